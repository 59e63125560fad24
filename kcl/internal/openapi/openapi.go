// Package openapi turns a KCL schema into the structural OpenAPI schema of an XRD.
//
// KCL has no reflection, and the runtime's own description of types leaves out checks. So
// the schema is read from the syntax trees of the program (tree.go): its types (types.go), its
// checks (checks.go) and its docs (docs.go). Whatever has no keyword in OpenAPI is an error.
package openapi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/kcl/internal/link"
	"github.com/weft/weft/kcl/internal/load"
)

// Plugin is the module through which the library asks.
const Plugin = "kcl_plugin.openapi"

// A Parser returns the runtime's syntax tree of a text, as JSON.
type Parser func(text string) (string, error)

type reader struct {
	program *load.Program
	parse   Parser
	bodies  map[*load.File][]tree
	// open has the definitions that are being read, to find one that holds itself.
	open     []tree
	problems diag.List
}

// Of returns the schema of a name such as Spec or types.Spec. A plugin is not told who
// calls it, so the name is looked up from each file that imports the library.
func Of(program *load.Program, parse Parser, name string) (*document.Node, diag.List) {
	r := &reader{program: program, parse: parse, bodies: map[*load.File][]tree{}}
	var (
		found []tree
		known []string
	)
	for _, file := range program.Files {
		if !r.importsLibrary(file) {
			continue
		}
		if def := r.lookup(file, strings.Split(name, ".")); def.exists() && def.sort() != "Assign" && !slices.Contains(found, def) {
			found = append(found, def)
		}
		for _, stmt := range r.body(file) {
			known = append(known, stmt.defines())
		}
	}
	switch {
	case len(r.problems) > 0:
		return nil, r.problems
	case len(found) == 0:
		return nil, diag.Of(fmt.Errorf("there is no schema %q%s", name, suggest.Hint(name, known)))
	case len(found) > 1:
		r.fail(found[1], "another package that imports openapi has a schema %s too; rename one", name)
	}
	schema := r.definition(found[0])
	return schema, r.problems.Sorted()
}

func (r *reader) importsLibrary(file *load.File) bool {
	for _, targets := range file.Targets {
		for _, i := range targets {
			if slices.ContainsFunc(r.program.Files[i].Imports, func(in link.Import) bool { return in.Path == Plugin }) {
				return true
			}
		}
	}
	return false
}

// fail returns an empty schema, so that reading goes on to the other problems.
func (r *reader) fail(at tree, format string, args ...any) *document.Node {
	r.problems.Addf(at.pos(), "", format, args...)
	return document.NewObject()
}

// set adds keywords to the part of a schema at a path.
func (r *reader) set(at tree, schema *document.Node, path []string, keywords ...*document.Node) *document.Node {
	for _, keyword := range keywords {
		keys := append(slices.Clip(path), keyword.Key())
		if old := schema.Get(keys...); old != nil && !document.Equal(old, keyword) {
			r.fail(at, "this gives the field a second %s, and an XRD has room for one", keyword.Key())
		}
		schema = schema.With(keyword, keys...)
	}
	return schema
}
