// Contribgen generates the modules of crossplane.contrib and crossplane.contrib.xrd
// that come from Crossplane's CRDs. Each kind's module lies where function-pkl has
// it, and what it imports lies in the folder generated. It also generates the
// folder apis of the KCL library, and the archive of Crossplane's kinds in
// schemas/builtin. Its argument is the top of the checkout.
package main

//go:generate go run . ../../../..

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/kcl"
	"github.com/weft/weft/gen/pkl"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/crd"
	"github.com/weft/weft/tools/internal/render/modulegen"
)

// release has the CRDs, which Crossplane's module of API types lacks.
const release = "github.com/crossplane/crossplane/v2@v" + builtin.CrossplaneVersion

type library struct {
	name, plural string
	// places says where each kind's module goes.
	places map[string]string
}

var libraries = []library{
	{"crossplane.contrib", "compositions", map[string]string{
		"apiextensions/v1/Composition.pkl": "Composition.pkl",
	}},
	{"crossplane.contrib.xrd", "compositeresourcedefinitions", map[string]string{
		"apiextensions/v1/CompositeResourceDefinition.pkl": "CompositeResourceDefinition.pkl",
		"apiextensions/v2/CompositeResourceDefinition.pkl": "v2/CompositeResourceDefinition.pkl",
	}},
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: contribgen DIR")
		os.Exit(2)
	}
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "contribgen:", err)
		os.Exit(1)
	}
}

func run(dir string) error {
	download := exec.Command("go", "mod", "download", "-json", release)
	download.Dir = os.TempDir() // Outside the module, no go.sum is changed.
	// Go names the verified zip even if the module's code needs a newer toolchain.
	text, err := download.Output()
	var module struct{ Zip, Sum string }
	if json.Unmarshal(text, &module) != nil || module.Sum == "" {
		return fmt.Errorf("cannot download %s: %w\n%s", release, err, text)
	}
	zipped, err := zip.OpenReader(module.Zip)
	if err != nil {
		return err
	}
	defer zipped.Close()
	own, err := ownKinds(zipped)
	if err == nil {
		err = output.Replace(filepath.Join(dir, "schemas", "builtin", builtin.CrossplaneFile), own)
	}
	if err != nil {
		return fmt.Errorf("cannot archive Crossplane's kinds: %w", err)
	}
	var all []*schemas.Kind
	for _, lib := range libraries {
		kinds, err := load(zipped, path.Join(release, "cluster", "crds", "apiextensions.crossplane.io_"+lib.plural+".yaml"))
		if err != nil {
			return err
		}
		all = append(all, kinds...)
		files, err := lib.generate(kinds)
		if err != nil {
			return fmt.Errorf("cannot generate %s: %w", lib.name, err)
		}
		if _, err := output.Write(filepath.Join(dir, "pkl", "packages", lib.name), files); err != nil {
			return err
		}
	}
	pkg, err := kcl.Generate(all, gen.Options{Name: "apis"})
	if err != nil {
		return fmt.Errorf("cannot generate the KCL types: %w", err)
	}
	_, err = output.Write(filepath.Join(dir, "kcl", "packages", "crossplane", "apis"), pkg.Files)
	return err
}

func load(files fs.FS, source string) ([]*schemas.Kind, error) {
	data, err := fs.ReadFile(files, source)
	if err != nil {
		return nil, err
	}
	docs, problems := document.Read(filepath.Base(source), data)
	if len(docs) != 1 {
		return nil, fmt.Errorf("%s must hold one CRD: %w", source, problems)
	}
	kinds, _, err := crd.Load(docs[0], nil)
	return kinds, err
}

func (l library) generate(kinds []*schemas.Kind) ([]output.File, error) {
	pkg, err := pkl.Generate(kinds, gen.Options{Name: l.name})
	if err != nil {
		return nil, err
	}
	// By the archive, weft render judges what a program makes of these types.
	schemasAt := slices.IndexFunc(pkg.Files, func(f output.File) bool { return f.Path == archive.FileName })
	return append(modulegen.Rearrange(pkg.Files, l.places, "generated"), pkg.Files[schemasAt]), nil
}
