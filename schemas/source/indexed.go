package source

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/internal/openapi"
)

// The public catalogs of JSON Schemas name a kind only by its file, GROUP/KIND_VERSION.json, in lower case.
var indexedName = lazy.Regexp(`(?:^|/)([a-z0-9-]+(?:\.[a-z0-9-]+)+)/([a-z][a-z0-9-]*)_(v\d[a-z0-9]*)\.json$`)

// indexed are the files of such catalogs, of which there can be thousands. Each is read when its kind is asked for.
type indexed struct {
	files  map[archive.ID]Input
	loaded sync.Map
}

// takeIndexed returns those among some inputs, and the other inputs.
func takeIndexed(inputs []Input) (x *indexed, others []Input) {
	x = &indexed{files: map[archive.ID]Input{}}
	for _, in := range inputs {
		name := in.name
		if in.File() != "" && strings.HasSuffix(name, ".json") {
			name, _ = filepath.Abs(name) // The source may be the folder of a group.
		}
		if m := indexedName().FindStringSubmatch(filepath.ToSlash(name)); m == nil {
			others = append(others, in)
		} else if id := (archive.ID{APIVersion: path.Join(m[1], m[3]), Kind: m[2]}); x.files[id].read == nil {
			x.files[id] = in
		}
	}
	return x, others
}

// kind returns nil if no file is for the kind. The case of only its first letter can be known.
func (x *indexed) kind(id archive.ID) (*schemas.Kind, error) {
	if x == nil || id.Kind == "" || !unicode.IsUpper(rune(id.Kind[0])) {
		return nil, nil
	}
	in, ok := x.files[archive.ID{APIVersion: id.APIVersion, Kind: strings.ToLower(id.Kind)}]
	if !ok {
		return nil, nil
	}
	load, _ := x.loaded.LoadOrStore(id, sync.OnceValues(func() (*schemas.Kind, error) { return loadIndexed(in, id) }))
	return load.(func() (*schemas.Kind, error))() //nolint:errcheck // Nothing else is stored.
}

// loadIndexed takes the kind to be namespaced and to have a status subresource, which refuses least.
func loadIndexed(in Input, id archive.ID) (*schemas.Kind, error) {
	ctx := context.Background() // A download has its own time limit.
	data, err := in.read(ctx)
	if err != nil {
		return nil, unreadable(in.name, err)
	}
	docs, problems := document.Read(in.name, data)
	// The name of a file does not outweigh what it holds.
	var def *Definition
	if len(docs) == 1 {
		def = Define(docs[0])
	}
	if def != nil {
		if i := slices.IndexFunc(def.Kinds, func(k *schemas.Kind) bool { return k.APIVersion() == id.APIVersion && k.Name == id.Kind }); i >= 0 {
			return def.Kinds[i], nil
		}
		problems = append(problems, def.Problems...)
	}
	if len(problems) == 0 && (len(docs) != 1 || docs[0].Root.Get("type").Text() != "object" && docs[0].Root.Get("properties") == nil) {
		problems.Addf(diag.Position{File: in.name}, "", "must be the JSON Schema of an object")
	}
	if len(problems) > 0 {
		return nil, problems[0]
	}
	// The catalogs' converter adds this wherever it sees properties, also where it refuses valid objects, as in a oneOf. A kind is closed without it.
	root := docs[0].Root.Edited(func(n *document.Node) *document.Node {
		if n.Key() == "additionalProperties" && n.Type() == document.Bool && !n.Bool() {
			return nil
		}
		return n
	})
	gvk := schema.FromAPIVersionAndKind(id.APIVersion, id.Kind)
	k, err := openapi.LoadAs(root, gvk, openapi.Options{Read: loading{ctx: ctx, input: in}.sibling})
	if err != nil {
		return nil, diag.Of(err)[0]
	}
	plural, _ := meta.UnsafeGuessKindToResource(gvk)
	k.Plural, k.StatusSubresource = plural.Resource, true
	return k, nil
}

// Indexed returns the versions of a kind that catalogs of JSON Schemas have, which [Catalog.List] leaves out.
func (c *Catalog) Indexed(kind string) (ids []archive.ID) {
	if c.indexed == nil || kind == "" {
		return nil
	}
	for id := range c.indexed.files {
		if strings.EqualFold(id.Kind, kind) {
			ids = append(ids, archive.ID{APIVersion: id.APIVersion, Kind: strings.ToUpper(kind[:1]) + kind[1:]})
		}
	}
	slices.SortFunc(ids, func(a, b archive.ID) int { return strings.Compare(a.APIVersion, b.APIVersion) })
	return ids
}
