package conformance

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/e2e/internal/stock"
	"github.com/weft/weft/gen"
	genpkl "github.com/weft/weft/gen/pkl"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/source"
)

const streamProgram = `import "example/v1/Corner.pkl"
import "weft.pkl"

output = weft.stream(List(new Corner {}, new Corner { spec { keys { ["<<"] = "0X1F" } } }, new Dynamic { a = "1e_3" }))
`

// TestPklStream checks that a resource in a stream is rendered as it is alone,
// without nulls for the top-level fields that it leaves unset.
func TestPklStream(t *testing.T) {
	t.Parallel()
	loaded := must(t, func() (*source.Result, error) {
		return source.Load(t.Context(), []string{"testdata/cases/corner-values/crd.yaml"}, source.Options{})
	})
	pkl := stock.Pkl{Exec: testenv.Program(t, "pkl"), Dir: t.TempDir()}
	writeFiles(t, pkl.Dir, must(t, func() (*gen.Package, error) { return genpkl.Generate(loaded.Kinds, gen.Options{}) }).Files...)
	out := must(t, func() (string, error) { return pkl.EvalSource(t.Context(), streamProgram) })
	want := []object.Map{
		{"apiVersion": "example.org/v1", "kind": "Corner"},
		{"apiVersion": "example.org/v1", "kind": "Corner", "spec": object.Map{"keys": object.Map{"<<": "0X1F"}}},
		{"a": "1e_3"},
	}
	if diff := cmp.Diff(want, must(t, func() ([]object.Map, error) { return object.Parse([]byte(out)) })); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
