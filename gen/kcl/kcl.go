// Package kcl generates a KCL package from schemas.
//
// Each kind gets a file that can be imported alone, which is the cheapest
// import, or with the rest of its folder. Imports inside the package are
// relative, so it works under any name.
//
// A schema's check block cannot name the schema as a whole, nor a quoted
// attribute. Checks that need either move up to the schemas that hold the
// value; see checks.go.
package kcl

import (
	"fmt"
	"path"
	"strings"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/internal/check"
	"github.com/weft/weft/gen/internal/emit"
	"github.com/weft/weft/gen/internal/layout"
	"github.com/weft/weft/schemas"
)

// definitionsFile holds the definitions and built-in kinds of a folder. They refer to
// each other, and KCL takes a schema imported by its file for another type than
// the same schema imported by its folder.
const definitionsFile = "types_gen"

// Generate compiles kinds into a KCL package.
func Generate(kinds []*schemas.Kind, opts gen.Options) (*gen.Package, error) {
	g := &generator{Package: emit.NewPackage("kcl", kinds, opts), used: map[string]bool{}, deferred: map[*layout.Object][]check.Check{}}
	g.Checks.Refuse = whyNotOwn

	var paths []string
	files := map[string][]*layout.Unit{}
	names := naming
	if opts.Models {
		names = naming.AsModels(true)
	}
	units := layout.Build(kinds, names, opts.Augments, opts.Definitions...)
	for _, unit := range units {
		if g.IsExternal(unit) {
			continue
		}
		name := path.Join(path.Join(unit.Dir...), fileName(unit))
		if files[name] == nil {
			paths = append(paths, name)
		}
		files[name] = append(files[name], unit)
	}
	for _, name := range paths {
		source, err := g.file(files[name])
		if err != nil {
			return nil, fmt.Errorf("cannot generate %s.k: %w", name, err)
		}
		g.Add(name+".k", source)
		for _, unit := range files[name] {
			g.Index(unit, strings.ReplaceAll(strings.TrimSuffix(name, "/"+definitionsFile), "/", "."))
		}
	}
	g.addOtherDirs(units)
	runtime, err := linkRuntime(g.used, hidingNames(units...))
	if err != nil {
		return nil, err
	}
	g.Add(layout.RuntimeName+".k", runtime)
	g.Add("kcl.mod", modFile(g.Options))
	return g.Finish()
}

type generator struct {
	*emit.Package
	used     map[string]bool // Runtime functions.
	deferred map[*layout.Object][]check.Check
}

func fileName(unit *layout.Unit) string {
	if unit.Kind == nil || unit.IsBuiltin() {
		return definitionsFile
	}
	// Without underscores, a kind such as LoadTest cannot pass for a test file.
	return folderName(strings.ToLower(unit.Name))
}

func modFile(opts gen.Options) []byte {
	text := fmt.Sprintf("[package]\nname = %s\nedition = \"v0.12.0\"\nversion = \"0.1.0\"\n", tomlString(opts.Name))
	switch dep := opts.K8s; {
	case dep == nil || dep.Undeclared:
	case dep.Path != "":
		text += fmt.Sprintf("\n[dependencies]\nk8s = { path = %s }\n", tomlString(dep.Path))
	default:
		text += fmt.Sprintf("\n[dependencies]\nk8s = %s\n", tomlString(dep.Remote))
	}
	return []byte(text)
}
