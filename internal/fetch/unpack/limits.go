package unpack

import (
	"cmp"
	"context"
	"fmt"
	"io"
)

const (
	// maxDepth limits the folders above one entry.
	maxDepth = 128
	// maxPath is the longest name, and target of a link, that Linux allows.
	maxPath = 4096
	// headerRoom is what a tar may spend on each entry, on average, beyond its content.
	headerRoom = 2 << 10
)

// Size words a limit in the largest unit that divides it.
func Size(n int64) string {
	switch {
	case n%(1<<30) == 0:
		return fmt.Sprintf("%d GiB", n>>30)
	case n%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", n>>20)
	default:
		return fmt.Sprintf("%d bytes", n)
	}
}

// A Tally counts entries against the limits, for a caller that can list an archive before making it.
type Tally struct {
	Options
	files int
	bytes int64
}

// Add counts an entry, and fails if that passes a limit.
func (t *Tally) Add(size int64) error {
	opts := t.withDefaults()
	if t.files++; t.files > opts.MaxFiles {
		return tooMany(opts)
	}
	if size < 0 || size > opts.MaxBytes-t.bytes {
		return tooLarge(opts)
	}
	t.bytes += size
	return nil
}

// limited goes by declared sizes, which the readers of both formats enforce.
func limited(ctx context.Context, walk walker, opts Options) walker {
	return func(visit func(entry) error) error {
		tally := Tally{Options: opts}
		return walk(func(e entry) error {
			if len(e.name) > maxPath || len(e.link) > maxPath {
				return fmt.Errorf("the archive's entry %.60q has a name or a link longer than the limit of %d bytes", e.name, maxPath)
			}
			if err := cmp.Or(tally.Add(cmp.Or(e.size, int64(len(e.link)))), context.Cause(ctx)); err != nil {
				return err
			}
			return visit(e)
		})
	}
}

func tooMany(opts Options) error {
	return fmt.Errorf("the archive has more than the limit of %d files", opts.MaxFiles)
}

func tooLarge(opts Options) error {
	return fmt.Errorf("the archive unpacks to more than the limit of %s", Size(opts.MaxBytes))
}

// A meter bounds a tar's stream. The sizes of its entries do not, since any
// number of extended headers may lie between them.
type meter struct {
	io.Reader
	ctx  context.Context
	opts Options
	read int64
}

// stopped says why no more may be read, if so.
func (m *meter) stopped() error {
	if m.read > m.opts.MaxBytes+int64(m.opts.MaxFiles)*headerRoom+1<<20 {
		return tooLarge(m.opts)
	}
	return context.Cause(m.ctx)
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.stopped(); err != nil {
		return 0, err
	}
	n, err := m.Reader.Read(p)
	m.read += int64(n)
	return n, err
}
