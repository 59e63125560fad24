package archive

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/weft/weft/schemas"
)

// Options adjust [Encode].
type Options struct {
	// Descriptions keeps descriptions, which validation does not need.
	Descriptions bool
	// Uncompressed makes an archive that is larger, and quicker to read.
	Uncompressed bool
}

// Encode returns an archive of kinds and of the definitions that they refer to.
// The same kinds give the same bytes, in whatever order they come.
func Encode(kinds []*schemas.Kind, opts Options) ([]byte, error) {
	e := encoder{
		opts:    opts,
		entries: map[string][]byte{formatEntry: []byte(strconv.Itoa(format) + "\n")},
		seen:    make(map[*schemas.Definition]bool),
	}
	for _, k := range kinds {
		if k.Schema == nil {
			return nil, fmt.Errorf("cannot archive %s: it has no schema", k)
		}
		id := ID{APIVersion: k.APIVersion(), Kind: k.Name}
		if err := e.add(id.entry(), &wireKind{Kind: *k, Root: e.wire(k.Schema)}); err != nil {
			return nil, fmt.Errorf("cannot archive %s: %w", k, err)
		}
	}
	for i := 0; i < len(e.definitions); i++ { // The list grows as it is written.
		def := e.definitions[i]
		if def.Name == "" || def.Schema == nil {
			return nil, fmt.Errorf("cannot archive the definition %q: it needs a name and a schema", def.Name)
		}
		if err := e.add(definitionEntry(def.Name), e.wire(def.Schema)); err != nil {
			return nil, fmt.Errorf("cannot archive the definition %q: %w", def.Name, err)
		}
	}
	return e.zip()
}

type encoder struct {
	opts        Options
	entries     map[string][]byte
	definitions []*schemas.Definition
	seen        map[*schemas.Definition]bool
}

func (e *encoder) refer(def *schemas.Definition) {
	if !e.seen[def] {
		e.seen[def] = true
		e.definitions = append(e.definitions, def)
	}
}

func (e *encoder) add(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if len(data) > maxEntryBytes {
		return errEntryTooLarge
	}
	if earlier, ok := e.entries[name]; ok && !bytes.Equal(earlier, data) {
		return errors.New("it is given twice, with different content")
	}
	e.entries[name] = data
	return nil
}

func (e *encoder) zip() ([]byte, error) {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	method := zip.Deflate
	if e.opts.Uncompressed {
		method = zip.Store
	}
	for _, name := range slices.Sorted(maps.Keys(e.entries)) {
		// The time is left at zero, so the bytes do not depend on the clock.
		entry, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		if err == nil {
			_, err = entry.Write(e.entries[name])
		}
		if err != nil {
			return nil, fmt.Errorf("cannot archive %s: %w", name, err)
		}
	}
	if err := w.Close(); err != nil {
		return nil, fmt.Errorf("cannot finish the archive: %w", err)
	}
	return buf.Bytes(), nil
}

// Describes reports whether the archive has a kind that refers to no definition, exactly so but for descriptions. It decodes nothing.
func (a *Archive) Describes(k *schemas.Kind) bool {
	e := encoder{seen: map[*schemas.Definition]bool{}}
	given, err := json.Marshal(&wireKind{Kind: *k, Root: e.wire(k.Schema)})
	return err == nil && len(e.definitions) == 0 && bytes.Equal(a.Text(ID{APIVersion: k.APIVersion(), Kind: k.Name}), given)
}
