// Package pkl generates a Pkl package from schemas.
//
// Each kind and each shared definition is a module, and nested objects are its
// classes. Keywords become type constraints. Rules become functions that throw
// their message, called from a constraint.
//
// The output is laid out as pkl format would; doc.go holds the line breaking.
package pkl

import (
	_ "embed"
	"fmt"
	"path"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/internal/emit"
	"github.com/weft/weft/gen/internal/expr"
	"github.com/weft/weft/gen/internal/layout"
	"github.com/weft/weft/schemas"
)

// baseModule is the module that every kind extends, named as in the official k8s package.
const baseModule = "K8sResource"

//go:embed K8sResource.pkl
var baseModuleSource string

// Generate compiles kinds into a Pkl package.
func Generate(kinds []*schemas.Kind, opts gen.Options) (*gen.Package, error) {
	g := &generator{
		Package: emit.NewPackage("pkl", kinds, opts),
		used:    map[string]bool{"stream": true, "renderer": true, "fieldsOf": true},
	}
	g.Checks.Refuse = func(holds *expr.Expr) string {
		if holds.UsesWhole(expr.SelfVar) {
			return "a Pkl module cannot check itself as a whole"
		}
		return ""
	}
	names := naming
	if opts.Models {
		names = naming.AsModels(false)
	}
	units := layout.Build(kinds, names, opts.Augments, opts.Definitions...)
	g.reexports = reexports(units)
	all := templates{}
	for _, unit := range units {
		if g.IsExternal(unit) {
			continue
		}
		name := path.Join(path.Join(unit.Dir...), unit.Name+".pkl")
		source, err := g.module(unit)
		if err != nil {
			return nil, fmt.Errorf("cannot generate %s: %w", name, err)
		}
		g.Add(name, source)
		g.Index(unit, name)
		if unit.Kind != nil {
			all.add(unit.Kind.Name, unit.Kind.APIVersion(), name)
		}
	}
	runtime, err := linkRuntime(g.used)
	if err != nil {
		return nil, err
	}
	g.Add(layout.RuntimeName+".pkl", runtime)
	g.Add(baseModule+".pkl", []byte(header+baseModuleSource))
	g.Add(templatesModule+".pkl", all.source())
	g.Add("PklProject", projectFile(g.Options))
	return g.Finish()
}

type generator struct {
	*emit.Package
	reexports map[*layout.Unit][]*layout.Unit
	used      map[string]bool // Runtime declarations.
}

const header = "// " + emit.Header + "\n\n"

const projectTemplate = `amends "pkl:Project"

package {
  name = %s
  version = "0.1.0"
  baseUri = "package://pkg.pkl-lang.org/github.com/weft/weft/\(name)"
  packageZipUrl =
    "https://github.com/weft/weft/releases/download/\(name)@\(version)/\(name)@\(version).zip"
}
`

func projectFile(opts gen.Options) []byte {
	text := header + fmt.Sprintf(projectTemplate, quote(opts.Name))
	switch dep := opts.K8s; {
	case dep == nil || dep.Undeclared:
	case dep.Path != "":
		text += fmt.Sprintf("\ndependencies {\n  [\"k8s\"] = import(%s)\n}\n", quote(path.Join(dep.Path, "PklProject")))
	default:
		text += fmt.Sprintf("\ndependencies {\n  [\"k8s\"] {\n    uri = %s\n  }\n}\n", quote(dep.Remote))
	}
	return []byte(text)
}
