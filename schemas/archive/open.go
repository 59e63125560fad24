package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"sigs.k8s.io/json"

	"github.com/weft/weft/schemas"
)

// maxEntryBytes is far more than the API server would store for one kind.
const maxEntryBytes = 32 << 20

var (
	// ErrNotFound reports a kind that the archive does not hold.
	ErrNotFound = errors.New("not in the schema archive")
	// ErrNewerFormat reports an archive that a later version of Weft wrote.
	ErrNewerFormat = errors.New("the schema archive needs a newer version of Weft")

	errEntryTooLarge = fmt.Errorf("larger than the limit of %d MiB", maxEntryBytes>>20)
)

// An Archive decodes kinds on demand, once each. Goroutines can share it.
type Archive struct {
	entries map[string]*zip.File

	mu          sync.Mutex
	kinds       map[ID]*schemas.Kind
	definitions map[string]*schemas.Definition
}

// Open reads the table of contents of data, and of any patches that [Patch] made for it. None may change afterwards.
func Open(data []byte, patches ...[]byte) (*Archive, error) {
	a := &Archive{kinds: make(map[ID]*schemas.Kind), definitions: make(map[string]*schemas.Definition)}
	for i, file := range append([][]byte{data}, patches...) {
		r, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			return nil, fmt.Errorf("not a schema archive: %w", err)
		}
		if i == 0 {
			a.entries = make(map[string]*zip.File, len(r.File))
		}
		for _, f := range r.File {
			if a.entries[f.Name] = f; i > 0 && f.UncompressedSize64 == 0 {
				delete(a.entries, f.Name)
			}
		}
	}
	text, err := a.read(formatEntry)
	if err != nil {
		return nil, fmt.Errorf("not a schema archive: %s: %w", formatEntry, err)
	}
	switch version, err := strconv.Atoi(string(bytes.TrimSpace(text))); {
	case err != nil || version < 1:
		return nil, errors.New("not a schema archive: its format is not a version number")
	case version > format:
		return nil, fmt.Errorf("%w: it has format %d, and this version reads up to %d", ErrNewerFormat, version, format)
	}
	return a, nil
}

// List returns the archive's kinds, sorted by apiVersion and kind. It decodes none.
func (a *Archive) List() []ID {
	var ids []ID
	for name := range a.entries {
		if id, ok := parseEntry(name); ok {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b ID) int {
		return cmp.Or(cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Kind, b.Kind))
	})
	return ids
}

// Has reports whether the archive holds a kind.
func (a *Archive) Has(id ID) bool { return a.entries[id.entry()] != nil }

// Kind decodes one kind and the definitions that it reaches, or fails with
// [ErrNotFound]. Kinds of one archive share their definitions.
func (a *Archive) Kind(apiVersion, kind string) (*schemas.Kind, error) {
	id := ID{APIVersion: apiVersion, Kind: kind}
	if !a.Has(id) {
		return nil, fmt.Errorf("%s (%s) is %w", kind, apiVersion, ErrNotFound)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if k, ok := a.kinds[id]; ok {
		return k, nil
	}
	l := linker{archive: a, fresh: make(map[string]*schemas.Definition)}
	k, err := l.kind(id)
	if err != nil {
		return nil, fmt.Errorf("the schema archive is damaged: %w", err)
	}
	a.kinds[id] = k
	maps.Copy(a.definitions, l.fresh)
	return k, nil
}

func (a *Archive) read(name string) ([]byte, error) {
	f, ok := a.entries[name]
	if !ok {
		return nil, errors.New("the entry is missing")
	}
	// The zip reader fails if an entry is longer than it claims.
	if f.UncompressedSize64 > maxEntryBytes {
		return nil, errEntryTooLarge
	}
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, f.UncompressedSize64+bytes.MinRead))
	_, err = data.ReadFrom(r)
	return data.Bytes(), errors.Join(err, r.Close())
}

// decode reads numbers as Kubernetes does, so that an int64 keeps every digit.
func (a *Archive) decode(name string, into any) error {
	data, err := a.read(name)
	if err == nil {
		err = json.UnmarshalCaseSensitivePreserveInts(data, into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// A linker decodes one kind. The definitions that it adds are kept apart until
// all are whole, so that a damaged entry leaves the archive as it was.
type linker struct {
	archive *Archive
	fresh   map[string]*schemas.Definition
	pending []*schemas.Definition
	err     error
}

func (l *linker) kind(id ID) (*schemas.Kind, error) {
	var w wireKind
	if err := l.archive.decode(id.entry(), &w); err != nil {
		return nil, err
	}
	k := w.Kind
	k.Schema = l.required(w.Root)
	for i := 0; i < len(l.pending); i++ { // The list grows as it is read.
		var s wireSchema
		if err := l.archive.decode(definitionEntry(l.pending[i].Name), &s); err != nil {
			return nil, err
		}
		def := l.pending[i]
		def.Schema = l.model(&s)
		// A chain of bare references must end, or Schema.Resolved would not.
		for next := def.Schema.Ref; next != nil && next.Schema != nil; next = next.Schema.Ref {
			if next == def {
				return nil, fmt.Errorf("the definition %q is only a reference to itself", def.Name)
			}
		}
	}
	if l.err != nil {
		return nil, fmt.Errorf("%s: %w", id.entry(), l.err)
	}
	if k.APIVersion() != id.APIVersion || k.Name != id.Kind {
		return nil, fmt.Errorf("%s: it holds %s", id.entry(), &k)
	}
	return &k, nil
}

func (l *linker) definition(name string) *schemas.Definition {
	def := cmp.Or(l.archive.definitions[name], l.fresh[name])
	if def == nil {
		def = &schemas.Definition{Name: name}
		l.fresh[name] = def
		l.pending = append(l.pending, def)
	}
	return def
}

// Text returns a kind as it is stored, or nothing.
func (a *Archive) Text(id ID) []byte {
	data, _ := a.read(id.entry()) // To decode the kind gives the error.
	return data
}
