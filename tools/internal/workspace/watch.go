package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/weft/weft/tools/internal/render/project"
)

// pollInterval is how often files are looked at. Asking works on every file system, and with every way to save a file.
const pollInterval = 200 * time.Millisecond

// A Stamp changes when a file or the list of a folder does. It is zero if nothing is there.
type Stamp struct {
	Size int64
	// Modified is in nanoseconds since 1970.
	Modified int64
}

// StampOf follows links.
func StampOf(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}
	}
	return Stamp{info.Size(), info.ModTime().UnixNano()}
}

// AwaitChange returns once a file has changed that some outcomes depend on, or ctx has ended. A failure may have
// come before all was read, and not every read is known, so in doubt it watches the whole project at path. Since is when the jobs began.
func AwaitChange(ctx context.Context, path string, outcomes []*Outcome, since time.Time) {
	var watched inputs
	root, _ := project.FindRoot(FolderOf(path)) // Without a current folder, the jobs have failed too.
	watched.add(filepath.Join(root, project.ConfigName))
	var read []string
	isInDoubt := len(outcomes) == 0
	for _, o := range outcomes {
		paths, isVolatile := o.inputs()
		for _, input := range paths {
			watched.add(input)
		}
		read = append(read, paths...)
		isInDoubt = isInDoubt || isVolatile || o.Err != nil
	}
	if isInDoubt {
		watched.addTree(root)
	}
	paths := watched.list()
	state := func() (stamps []Stamp) {
		for _, path := range paths {
			stamps = append(stamps, StampOf(path))
		}
		return stamps
	}
	// What was saved while the jobs ran counts too, unless they wrote it.
	last := state()
	changed := slices.ContainsFunc(read, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && !info.IsDir() && info.ModTime().After(since) && info.ModTime().Before(time.Now()) && filepath.Base(path) != project.LockName
	})
	// An editor or git may write several files, so the change must have come to rest.
	for ticks := time.Tick(pollInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		now := state()
		if slices.Equal(now, last) && changed {
			return
		}
		changed, last = changed || !slices.Equal(now, last), now
	}
}
