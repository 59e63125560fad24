package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/e2e/internal/literal"
	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/e2e/internal/random"
	"github.com/weft/weft/e2e/internal/shape"
	"github.com/weft/weft/e2e/internal/stock"
	"github.com/weft/weft/gen"
	genkcl "github.com/weft/weft/gen/kcl"
	genpkl "github.com/weft/weft/gen/pkl"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/helm"
)

const randomCharts = 6

// The bases of a chart's types. The real library needs Weft to run Helm.
const (
	kclChartBase = "schema Values:\n    [...str]: any\n\nschema Chart:\n    repository: str\n    name: str\n    version: str\n    releaseName: str\n    values: Values\n"
	pklChartBase = "open class Chart {\n  repository: String\n  name: String\n  version: String\n  values: Any\n}\n"
)

const pklChartProgram = `import "pkl:reflect"
import "chart/Chart.pkl" as chart

types = reflect.Module(chart).classes.values.flatMap((c) -> c.properties.values.map((p) -> p.type)).length
output { text = if (types > 0) new JsonRenderer {}.renderDocument(new chart.Chart {}.values.toManifest()) else "" }
`

// TestRandomCharts checks that a chart's types compile and send nothing unasked.
// Those made from values.yaml alone must also take its values in KCL.
func TestRandomCharts(t *testing.T) {
	t.Parallel()
	eachSeed(t, func(t *testing.T, seed uint64) {
		s := random.New(seed)
		kcl := &stock.KCL{Dir: t.TempDir()}
		t.Cleanup(func() {
			if err := kcl.Close(); err != nil {
				t.Error(err)
			}
		})
		for i := range randomCharts {
			text, values := s.ValuesFile()
			files := helm.Chart{Values: helm.File{Name: "values.yaml", Data: []byte(text)}}
			if i%2 == 1 {
				files.Schema, values = helm.File{Name: "values.schema.json", Data: []byte(object.JSON(s.JSONSchema()))}, object.Map{}
			}
			schema, warnings := helm.Load(files)
			if len(warnings) > 0 {
				t.Errorf("%v\n%s", warnings, text)
			}
			chart := gen.Chart{Repository: "oci://example.org", Name: s.Name(), Version: "1.0.0", Description: s.Prose(), Values: schema, Library: "../knit"}
			dir := filepath.Join(t.ArtifactDir(), string(rune('a'+i)))
			writeFiles(t, dir, []gen.File{
				{Path: "knit/helm.k", Data: []byte(kclChartBase)}, {Path: "knit/helm.pkl", Data: []byte(pklChartBase)},
				{Path: "knit/kcl.mod"}, {Path: "chart/kcl.mod"},
				{Path: "values.yaml", Data: files.Values.Data}, {Path: "values.schema.json", Data: files.Schema.Data},
			}...)
			for _, generate := range []func(gen.Chart) (*gen.Package, error){genkcl.GenerateChart, genpkl.GenerateChart} {
				writeFiles(t, filepath.Join(dir, "chart"), must(t, func() (*gen.Package, error) { return generate(chart) }).Files...)
			}

			// KCL's literals leave out these two, as a kind supplies them.
			values = literal.Fields(values)
			out, err := kcl.Run(t.Context(), stock.KCLProgram{
				Source:   "import chart\n\nsent = chart.Chart {values = chart.Values " + literal.KCL(values) + "}.values\n",
				Packages: map[string]string{"chart": filepath.Join(dir, "chart"), "knit": filepath.Join(dir, "knit")},
			})
			checkSent(t, dir+" in KCL", object.Map{"sent": values}, out, err)
			out, err = stock.Pkl{Exec: testenv.Program(t, "pkl"), Dir: dir}.EvalSource(t.Context(), pklChartProgram)
			checkSent(t, dir+" in Pkl", object.Map{}, out, err)
		}
	})
}

func checkSent(t *testing.T, what string, want object.Map, out string, err error) {
	t.Helper()
	var got object.Map
	if err == nil {
		got, err = object.ParseJSON([]byte(out))
	}
	if err != nil {
		t.Errorf("%s: %v", what, err)
	} else if changes := (*shape.Node)(nil).Changes(want, got); len(changes) > 0 {
		t.Errorf("%s:\n%s", what, strings.Join(changes, "\n"))
	}
}

func writeFiles(t *testing.T, dir string, files ...gen.File) {
	t.Helper()
	for _, f := range files {
		path := filepath.Join(dir, filepath.FromSlash(f.Path))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, f.Data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
