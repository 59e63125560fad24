package conformance

import (
	"testing"

	"github.com/weft/weft/e2e/internal/stock"
	"github.com/weft/weft/e2e/internal/typed"
	"github.com/weft/weft/gen"
	genkcl "github.com/weft/weft/gen/kcl"
	genpkl "github.com/weft/weft/gen/pkl"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas"
)

type language struct {
	name     string
	generate gen.Generator
	open     func(t *testing.T, dir string) (typed.Package, error)
}

var languages = []language{
	{name: "kcl", generate: genkcl.Generate, open: func(t *testing.T, dir string) (typed.Package, error) {
		t.Helper()
		// A worker for each suite keeps what the KCL runtime leaks small.
		kcl := &stock.KCL{Dir: t.TempDir()}
		t.Cleanup(func() {
			if err := kcl.Close(); err != nil {
				t.Error(err)
			}
		})
		return typed.OpenKCL(dir, kcl)
	}},
	{name: "pkl", generate: genpkl.Generate, open: func(t *testing.T, dir string) (typed.Package, error) {
		t.Helper()
		return typed.OpenPkl(dir, stock.Pkl{Exec: testenv.Program(t, "pkl"), Dir: t.TempDir()})
	}},
}

// build generates a package. Its files outlive the test under go test -artifacts.
func (l language) build(t *testing.T, kinds []*schemas.Kind, definitions ...*schemas.Definition) (typed.Package, diag.List) {
	t.Helper()
	generated, err := l.generate(kinds, gen.Options{Name: "conformance", Definitions: definitions})
	if err != nil {
		t.Fatal(err)
	}
	dir := t.ArtifactDir()
	writeFiles(t, dir, generated.Files...)
	p, err := l.open(t, dir)
	if err != nil {
		t.Fatal(err)
	}
	return p, generated.Limits
}
