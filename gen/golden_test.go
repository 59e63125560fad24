package gen_test

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/kcl"
	"github.com/weft/weft/gen/pkl"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/source"
)

var generators = []struct {
	language string
	generate gen.Generator
}{{"kcl", kcl.Generate}, {"pkl", pkl.Generate}}

func generate(t *testing.T, g gen.Generator, crds []byte, opts gen.Options) *gen.Package {
	t.Helper()
	loaded, err := source.Load(t.Context(), []string{"-"}, source.Options{Stdin: bytes.NewReader(crds)})
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := g(loaded.Kinds, opts)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

// TestGolden pins what users read and name: each kind's file, the index and the
// limits. That the code also behaves is for e2e/conformance to show.
func TestGolden(t *testing.T) {
	cases, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, name := range cases {
		t.Run(filepath.Base(name), func(t *testing.T) {
			want, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			got := &txtar.Archive{Comment: want.Comment, Files: want.Files[:1:1]}
			for _, g := range generators {
				pkg := generate(t, g.generate, want.Files[0].Data, gen.Options{Name: "models"})
				for _, f := range pkg.Files {
					if f.Path == gen.IndexFile || strings.Contains(f.Path, "/") && !strings.HasPrefix(f.Path, "apimachinery/") {
						got.Files = append(got.Files, txtar.File{Name: path.Join(g.language, f.Path), Data: f.Data})
					}
				}
				report := fmt.Sprintf("%+v\n%s", pkg.Rules, pkg.Limits.Error())
				got.Files = append(got.Files, txtar.File{Name: g.language + "/report", Data: []byte(strings.TrimSpace(report) + "\n")})
			}
			if testenv.Update() {
				if err := os.WriteFile(name, txtar.Format(got), 0o600); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(txtar.Format(want)), string(txtar.Format(got))); diff != "" {
				t.Errorf("the output changed; review it with UPDATE=1 (-want +got):\n%s", diff)
			}
		})
	}
}

func TestSameInputSameBytes(t *testing.T) {
	input, err := txtar.ParseFile("testdata/rules.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range generators {
		first := generate(t, g.generate, input.Files[0].Data, gen.Options{})
		if diff := cmp.Diff(first, generate(t, g.generate, input.Files[0].Data, gen.Options{})); diff != "" {
			t.Errorf("two runs of the %s generator differ:\n%s", g.language, diff)
		}
	}
}

func TestK8sDependency(t *testing.T) {
	input, err := txtar.ParseFile("testdata/shapes.txtar")
	if err != nil {
		t.Fatal(err)
	}
	want := map[string][]string{
		"kcl": {`k8s = { path = "../k8s" }`, "import k8s.apimachinery.pkg.apis.meta.v1 as metav1"},
		"pkl": {`["k8s"] = import("../k8s/PklProject")`, `import "@k8s/apimachinery/pkg/apis/meta/v1/ObjectMeta.pkl"`},
	}
	for _, g := range generators {
		var all strings.Builder
		for _, f := range generate(t, g.generate, input.Files[0].Data, gen.Options{K8s: &gen.Dependency{Path: "../k8s"}}).Files {
			if strings.HasPrefix(f.Path, "apimachinery/") {
				t.Errorf("%s is bundled although the package depends on k8s", f.Path)
			}
			all.Write(f.Data)
		}
		for _, text := range want[g.language] {
			if !strings.Contains(all.String(), text) {
				t.Errorf("the %s package lacks %s", g.language, text)
			}
		}
	}
}

func TestIndexVersions(t *testing.T) {
	for name, c := range map[string]struct {
		index string
		want  []gen.IndexEntry
	}{
		"Version1": {
			index: `{"version": 1, "language": "kcl", "types": [{"apiVersion": "a.io/v1", "kind": "B", "module": "a.v1.b", "name": "B"}]}`,
			want:  []gen.IndexEntry{{APIVersion: "a.io/v1", Kind: "B", Module: "a.v1.b", Name: "B"}},
		},
		"WithBOM":       {index: "\ufeff{\"version\": 1, \"types\": []}\r\n", want: []gen.IndexEntry{}},
		"NameIsCode":    {index: `{"version": 1, "types": [{"module": "a.v1.b", "name": "B {}"}]}`},
		"ModuleOutside": {index: `{"version": 1, "types": [{"module": "../B.pkl", "name": "B"}]}`},
		"Later":         {index: `{"version": 2, "types": []}`},
		"Broken":        {index: `{"types": `},
	} {
		index, err := gen.ParseIndex([]byte(c.index))
		if (err != nil) != (c.want == nil) || err == nil && !cmp.Equal(index.Types, c.want) {
			t.Errorf("%s: got %+v, %v", name, index, err)
		}
	}
}
