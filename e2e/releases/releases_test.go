package releases

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/weft/weft/e2e/cluster"
	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/testenv"
)

func TestMain(m *testing.M) { weft.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// serve returns a server that has the CRDs of a folder, and those by name.
func serve(t *testing.T, dir string) (*cluster.Cluster, map[string]cluster.Object) {
	t.Helper()
	var crds []*extv1.CustomResourceDefinition
	byName := map[string]cluster.Object{}
	for _, file := range must(filepath.Glob(filepath.Join(dir, "*.yaml"))) {
		docs, _ := document.Read(file, must(os.ReadFile(file)))
		for _, doc := range docs {
			if crd := new(extv1.CustomResourceDefinition); doc.Kind == "CustomResourceDefinition" && json.Unmarshal([]byte(doc.Root.String()), crd) == nil {
				crds, byName[crd.Name] = append(crds, crd), doc.Value().(map[string]any)
			}
		}
	}
	c := cluster.ForTest(t)
	if err := c.InstallCRDs(t.Context(), crds...); err != nil {
		t.Fatal(err)
	}
	return c, byName
}

// WEFT_RELEASES lists folders of CRDs, each of which is compared with the next.
func TestEachErrorHoldsOnAServer(t *testing.T) {
	releases := filepath.SplitList(os.Getenv("WEFT_RELEASES"))
	if fixtures := filepath.Join(testenv.Root(t), "schemas", "compat", "testdata"); len(releases) == 0 {
		releases = []string{filepath.Join(fixtures, "old"), filepath.Join(fixtures, "new")}
	}
	for i, dir := range releases[1:] {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			var report struct {
				Findings []struct {
					Severity, Code, Object, Message string
					Example                         json.RawMessage
				}
			}
			result := must(weft.Run(t.Context(), ".", "diff", releases[i], dir, "--output", "json"))
			if err := json.Unmarshal(result.Stdout, &report); err != nil {
				t.Fatalf("%v\n%s", err, result.Stderr)
			}
			before, _ := serve(t, releases[i])
			after, crds := serve(t, dir)
			counts := map[string]int{}
			for _, f := range report.Findings {
				switch counts[f.Code]++; {
				case f.Severity != "error":
				case f.Example == nil: // It is the update of the CRD itself that is refused.
					if v := must(before.DryRunUpdate(t.Context(), crds[strings.TrimPrefix(f.Object, "CustomResourceDefinition ")])); v.Valid() {
						t.Errorf("%s: %s: the server takes the update", f.Object, f.Message)
					}
				default:
					if v := must(before.DryRunCreateYAML(t.Context(), f.Example)); !v.Valid() {
						t.Errorf("%s: the old release refuses %s: %s", f.Message, f.Example, v)
					}
					if v, err := after.DryRunCreateYAML(t.Context(), f.Example); err == nil && v.Valid() || err != nil && !strings.HasSuffix(f.Message, ") was removed") {
						t.Errorf("%s: the new release does not refuse %s: %v", f.Message, f.Example, err)
					}
				}
			}
			if t.Log(counts); os.Getenv("WEFT_RELEASES") == "" && counts["schema-narrowed"] < 10 {
				t.Error("too few changes are proven")
			}
		})
	}
}
