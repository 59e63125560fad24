package kcl

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/gen/internal/emit"
	"github.com/weft/weft/gen/internal/layout"
	"github.com/weft/weft/schemas"
)

// addOtherDirs gives the types of models their second names.
func (g *generator) addOtherDirs(units []*layout.Unit) {
	files := map[string]*file{}
	for _, unit := range units {
		if unit.OtherDir == nil {
			continue
		}
		name := path.Join(path.Join(unit.OtherDir...), "aliases_gen.k")
		if files[name] == nil {
			files[name] = g.newFile(&layout.Unit{Dir: unit.OtherDir, Root: unit.Root})
			files[name].line(0)
		}
		for _, o := range unit.Objects() {
			files[name].line(0, "type ", o.Name, " = ", files[name].objectName(o.Type()))
		}
	}
	for name, f := range files {
		g.Add(name, f.source(emit.Header))
	}
}

// fillsDefault reports whether a model sets a field to its default. Those of Crossplane's CLI do so for all but an
// object with fields. Programs read the defaults, and a test's partial object must not gain a providerConfigRef.
func fillsDefault(t *layout.Type) bool { return t.Default != nil && t.Shape != layout.Struct }

// value returns a default as a literal.
func (f *file) value(v schemas.Value) string {
	var parts []string
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			parts = append(parts, f.value(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, quote(key)+": "+f.value(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		text, _ := f.constant(v)
		return text
	}
}
