package k8stypes

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

	"github.com/weft/weft/e2e/internal/literal"
	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/e2e/internal/shape"
	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/builtin"
)

func TestOwnChart(t *testing.T) { passThrough(t, "testdata/chart") }

func TestCorpusCharts(t *testing.T) {
	charts, err := filepath.Glob(filepath.Join(testenv.Shared(t, "corpus", "charts"), "*", "Chart.yaml"))
	if err != nil || len(charts) == 0 {
		t.Fatalf("no charts: %v", err)
	}
	for i, file := range charts {
		charts[i] = filepath.Dir(file)
	}
	passThrough(t, charts...)
}

// passThrough checks that what helm makes of charts validates, and that the
// built-in kinds among it come back unchanged from the types of both languages.
func passThrough(t *testing.T, charts ...string) {
	t.Helper()
	var objects []object.Map
	for _, chart := range charts {
		objects = append(objects, template(t, chart)...)
	}
	for _, language := range []string{"kcl", "pkl"} {
		t.Run(language, func(t *testing.T) {
			dir := project(t, language)
			sent := typedObjects(t, dir, objects)
			file := map[string]func(*testing.T, string, []typedObject) string{"kcl": writeKCL, "pkl": writePkl}[language](t, dir, sent)
			rendered, err := object.Parse(mustRun(t, dir, "render", "--no-validate", file))
			if err != nil || len(rendered) != len(sent) || len(sent) == 0 {
				t.Fatalf("wrote %d objects and got %d back: %v", len(sent), len(rendered), err)
			}
			for i, o := range sent {
				if changes := o.shape.Changes(o.Map, rendered[i]); len(changes) > 0 {
					t.Errorf("%s changed:\n%s", o.entry.Kind, strings.Join(changes, "\n"))
				}
			}
			t.Logf("%d built-in objects of %d are unchanged", len(sent), len(objects))
		})
	}
}

// template renders a chart with its default values and with each set that it
// ships, and validates each result.
func template(t *testing.T, chart string) (objects []object.Map) {
	t.Helper()
	helm := testenv.Program(t, "helm")
	forCI, _ := filepath.Glob(filepath.Join(chart, "ci", "*.yaml"))
	forUse, _ := filepath.Glob(filepath.Join(chart, "values-*.yaml"))
	dir := t.TempDir()
	for _, values := range slices.Concat([]string{os.DevNull}, forCI, forUse) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		out, err := exec.CommandContext(ctx, helm, "template", "release", chart, "--include-crds", "--kube-version", builtin.Default, "-f", values).CombinedOutput()
		cancel()
		if err != nil {
			if values != os.DevNull || len(forCI) == 0 {
				t.Errorf("helm template %s -f %s: %v\n%s", chart, values, err, out)
			}
			continue // A chart may have values that must be set.
		}
		write(t, dir, "manifests.yaml", string(out))
		mustRun(t, dir, "validate", "manifests.yaml")
		parsed, err := object.Parse(out)
		if err != nil {
			t.Fatal(err)
		}
		objects = append(objects, parsed...)
	}
	return objects
}

type typedObject struct {
	object.Map
	entry gen.IndexEntry
	shape *shape.Node
}

// typedObjects returns the distinct objects whose kinds the package has.
func typedObjects(t *testing.T, dir string, objects []object.Map) (typed []typedObject) {
	t.Helper()
	index := readIndex(t, dir)
	kinds, err := builtin.Open(builtin.Default)
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for _, o := range objects {
		i := slices.IndexFunc(index.Types, func(e gen.IndexEntry) bool { return e.APIVersion == o["apiVersion"] && e.Kind == o["kind"] })
		key := object.JSON(withoutNulls(o))
		if i < 0 || seen[key] {
			continue
		}
		seen[key] = true
		kind, err := kinds.Kind(index.Types[i].APIVersion, index.Types[i].Kind)
		if err != nil {
			t.Fatal(err)
		}
		typed = append(typed, typedObject{Map: o, entry: index.Types[i], shape: shape.New(new(outline(kind.Schema, o)), false)})
	}
	return typed
}

func readIndex(t *testing.T, dir string) *gen.Index {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "k8s", gen.IndexFile))
	if err != nil {
		t.Fatal(err)
	}
	index, err := gen.ParseIndex(data)
	if err != nil {
		t.Fatal(err)
	}
	return index
}

func withoutNulls(v object.Value) object.Value {
	fields, ok := v.(object.Map)
	if !ok {
		return v
	}
	kept := object.Map{}
	for key, field := range fields {
		if field != nil {
			kept[key] = withoutNulls(field)
		}
	}
	return kept
}

// outline returns as much of a schema as the values reach, since a whole one can recur.
func outline(s *schemas.Schema, values ...object.Value) apiextensions.JSONSchemaProps {
	s = s.Resolved()
	props := apiextensions.JSONSchemaProps{Type: string(s.Type), XPreserveUnknownFields: &s.PreserveUnknownFields}
	var elements []object.Value
	fields := map[string][]object.Value{}
	for _, v := range values {
		list, _ := v.(object.List)
		elements = append(elements, list...)
		entries, _ := v.(object.Map)
		for key, field := range entries {
			elements, fields[key] = append(elements, field), append(fields[key], field)
		}
	}
	switch {
	case s.Items != nil:
		props.Items = &apiextensions.JSONSchemaPropsOrArray{Schema: new(outline(s.Items, elements...))}
	case s.AdditionalProperties != nil:
		props.AdditionalProperties = &apiextensions.JSONSchemaPropsOrBool{Allows: true, Schema: new(outline(s.AdditionalProperties, elements...))}
	case len(s.Properties) > 0:
		props.Properties = map[string]apiextensions.JSONSchemaProps{}
		for key, below := range fields {
			if declared := s.Property(key); declared != nil {
				props.Properties[key] = outline(declared, below...)
			}
		}
	}
	return props
}

func writeKCL(t *testing.T, dir string, objects []typedObject) string {
	t.Helper()
	var imports, items []string
	for _, o := range objects {
		alias := strings.ReplaceAll(o.entry.Module, ".", "_")
		imports = append(imports, fmt.Sprintf("import k8s.%s as %s\n", o.entry.Module, alias))
		items = append(items, fmt.Sprintf("%s.%s %s,\n", alias, o.entry.Name, literal.KCL(o.Map)))
	}
	slices.Sort(imports)
	write(t, dir, "main.k", strings.Join(slices.Compact(imports), "")+"items = [\n"+strings.Join(items, "")+"]\n")
	return "main.k"
}

func writePkl(t *testing.T, dir string, objects []typedObject) string {
	t.Helper()
	var items []string
	for _, o := range objects {
		items = append(items, fmt.Sprintf("(import(\"k8s/%s\")) {\n%s\n}", o.entry.Module, literal.Pkl(o.shape, o.Map)[0].Text))
	}
	write(t, dir, "main.pkl", "items = List(\n"+strings.Join(items, ",\n")+"\n)\n")
	return "main.pkl"
}
