// Package modulegen is the host's side of generate.pkl in crossplane.contrib.xrd. It lays
// out what gen/pkl makes as function-pkl's generator does: a module for each definition, named after its kind.
package modulegen

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/pkl"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/source"
)

// Name is that of the host function.
const Name = "modules.generate"

type request struct {
	Sources []struct {
		Name string `yaml:"name"`
		Text string `yaml:"text"`
	} `yaml:"sources"`
	// K8s is what imports of ObjectMeta begin with. Without it, that is generated too.
	K8s string `yaml:"k8s"`
	// Converters has paths of fields, by the name of their definition.
	Converters map[string][][]string `yaml:"converters"`
}

var k8sPrefix = lazy.Regexp(`^(@[\w.-]+|package://[\w.:/@+-]+#)?$`)

// Function returns the text of each file by its path.
func Function(_ context.Context, call engine.Call) (*document.Node, error) {
	var req request
	if err := document.Decode(call.Keywords, &req, 0).Err(); err != nil {
		return nil, err
	}
	if !k8sPrefix().MatchString(req.K8s) {
		return nil, errors.New(`k8sImportPath must be a dependency such as "@k8s", or a package URI that ends in #`)
	}
	files := map[string]string{}
	var found diag.List
	for _, s := range req.Sources {
		docs, problems := document.Read(s.Name, []byte(s.Text))
		found = append(found, problems...)
		for _, doc := range docs {
			found = append(found, req.generate(doc, files)...)
		}
	}
	if err := found.Errors().Err(); err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errors.New("no CRD or XRD with a served version found; set source or crds")
	}
	for _, warning := range found {
		if call.Warn != nil {
			call.Warn(warning)
		}
	}
	return document.ObjectOf(files, document.NewString), nil
}

// generate adds the files of one document, if it is a definition.
func (r request) generate(doc *document.Document, files map[string]string) diag.List {
	def := source.Define(doc)
	if def == nil {
		return nil
	}
	if len(def.Kinds) == 0 || len(def.Problems) > 0 {
		return def.Problems
	}
	kind := storedKind(doc, def.Kinds)
	if files[kind.Name+".pkl"] != "" {
		return diag.List{doc.Root.ProblemAt("spec.names.kind", diag.InvalidValue, "%s.pkl is taken by another definition; weft import keeps groups apart", kind.Name)}
	}
	for _, names := range r.Converters[doc.Root.Get("metadata", "name").Text()] {
		if !isFreeForm(kind.Schema, names) {
			return diag.List{doc.Root.Problem(diag.InvalidValue, "converters: %s is not a free-form field of %s, so it keeps the type of its schema; remove the converter", strings.Join(names, "."), kind.Name)}
		}
	}
	opts := gen.Options{Name: kind.Name}
	if r.K8s != "" {
		opts.K8s = &gen.Dependency{Remote: r.K8s}
	}
	generated, limits, err := flatten(kind, opts)
	if err != nil {
		return diag.Of(err)
	}
	for _, file := range generated {
		files[file.Path] = strings.ReplaceAll(string(file.Data), "\nimport \"@k8s/", "\nimport \""+r.K8s+"/")
	}
	return slices.Concat(def.Warnings, limits).AsWarnings()
}

// storedKind returns the version that is stored or referenceable, or else the first that is served. Claims come after composites.
func storedKind(doc *document.Document, kinds []*schemas.Kind) *schemas.Kind {
	for _, version := range doc.Root.Get("spec", "versions").Items() {
		i := slices.IndexFunc(kinds, func(k *schemas.Kind) bool { return k.Version == version.Get("name").Text() })
		if i >= 0 && (version.Get("storage").Bool() || version.Get("referenceable").Bool()) {
			return kinds[i]
		}
	}
	return kinds[0]
}

// isFreeForm reports whether a field takes an object of any class, so that a converter has nothing to add.
func isFreeForm(s *schemas.Schema, names []string) bool {
	for _, name := range names {
		// The element of a list has the list's name again.
		if s != nil && s.Items != nil {
			s = s.Items
		} else if s != nil {
			s = s.Property(name)
		}
	}
	return s != nil && s.PreserveUnknownFields
}

// flatten gives each kind a folder of its own for what it imports, so that several runs can share an output folder.
func flatten(kind *schemas.Kind, opts gen.Options) ([]gen.File, diag.List, error) {
	pkg, err := pkl.Generate([]*schemas.Kind{kind}, opts)
	if err != nil {
		return nil, nil, err
	}
	index, err := gen.ParseIndex(pkg.Files[slices.IndexFunc(pkg.Files, func(f gen.File) bool { return f.Path == gen.IndexFile })].Data)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot generate %s: %w", kind.Name, err)
	}
	return Rearrange(pkg.Files, map[string]string{index.Types[0].Module: kind.Name + ".pkl"}, path.Join("generated", kind.Name)), pkg.Limits, nil
}

var relativeImport = lazy.Regexp(`(?m)^(import|extends) "([^":@]+)"`)

// Rearrange returns the modules of a package, with some kinds moved to other places, and what those import in the folder rest.
func Rearrange(files []gen.File, places map[string]string, rest string) (moved []gen.File) {
	for _, file := range files {
		place, moves := places[file.Path]
		switch {
		case moves:
			top := path.Join(strings.Repeat("../", strings.Count(place, "/")), rest)
			moved = append(moved, gen.File{Path: place, Data: relativeImport().ReplaceAllFunc(file.Data, func(line []byte) []byte {
				found := relativeImport().FindSubmatch(line)
				return fmt.Appendf(nil, `%s "%s"`, found[1], path.Join(top, path.Dir(file.Path), string(found[2])))
			})})
		case path.Ext(file.Path) == ".pkl" && file.Path != "k8sSchema.pkl":
			moved = append(moved, gen.File{Path: path.Join(rest, file.Path), Data: file.Data})
		}
	}
	return moved
}
