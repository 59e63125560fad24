package chartgen_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/kcl"
	"github.com/weft/weft/pkl"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/tools/internal/render/chartgen"
	"github.com/weft/weft/tools/internal/render/helm"
	"github.com/weft/weft/tools/internal/render/knit"
)

// A project holds one chart's package, and a helm.template that only notes its values.
type project struct {
	*chartgen.Package
	language, root string
	chart          *helm.Chart
	engine         engine.Engine
	sent           any
	runs           int
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// inEachProject runs a test with our libraries, and with the one that a knit project has.
func inEachProject(t *testing.T, dir string, test func(*testing.T, *project)) {
	t.Helper()
	for _, name := range []string{"kcl", "knit", "pkl"} {
		t.Run(filepath.Base(dir)+"/"+name, func(t *testing.T) {
			p := &project{language: strings.Replace(name, "knit", "kcl", 1), root: t.TempDir()}
			loaded := must(loader.Load(dir))
			p.chart = &helm.Chart{Ref: helm.Ref{Repository: "https://example.org", Name: loaded.Name(), Version: "1.0.0"}, Loaded: loaded}
			p.Package = must(chartgen.Generate(t.Context(), p.chart, engines.LanguageNamed(p.language), "vendored/helm/demo"))
			for _, file := range p.Files {
				p.write(t, "vendored/helm/demo/"+file.Path, string(file.Data))
			}
			if name != "knit" {
				for _, file := range knit.Files(p.language) {
					p.write(t, "knit/"+file.Path, string(file.Data))
				}
			} else if err := os.CopyFS(filepath.Join(p.root, "knit"), os.DirFS("testdata/knit")); err != nil {
				t.Fatal(err)
			}
			config := engine.Config{Functions: map[string]engine.Function{"helm.template": func(_ context.Context, call engine.Call) (*document.Node, error) {
				p.sent = call.Args.Items()[0].Value().(map[string]any)["values"]
				return document.From([]any{}), nil
			}}}
			if name == "pkl" {
				t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
				p.engine = pkl.New(config)
			} else {
				p.write(t, "kcl.mod", "[package]\nname = \"test\"\n")
				p.engine = kcl.New(config)
			}
			t.Cleanup(func() { _ = p.engine.Close() })
			test(t, p)
		})
	}
}

func (p *project) write(t *testing.T, name, text string) string {
	t.Helper()
	name = filepath.Join(p.root, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

// run returns, as JSON, the values that a chart with this body sends to Helm.
func (p *project) run(t *testing.T, declarations, body string) (string, error) {
	t.Helper()
	p.runs++
	p.sent = nil
	name, text := "main%d.k", "import knit.helm\nimport vendored.helm.demo\n%s\nout = helm.template(demo.Chart {%s})\n"
	if p.language == "pkl" {
		name, text = "main%d.pkl", "import \"knit/helm.pkl\"\nimport \"vendored/helm/demo/Chart.pkl\" as demo\n%s\nresult = helm.template(new demo.Chart {%s})\n"
	}
	_, err := p.engine.Run(t.Context(), engine.Request{File: p.write(t, fmt.Sprintf(name, p.runs), fmt.Sprintf(text, declarations, body))})
	return asJSON(p.sent), err
}

func (p *project) set(t *testing.T, values any) (string, error) {
	t.Helper()
	if p.language == "pkl" {
		return p.run(t, "", "values "+pklBody(values, p.Values, true))
	}
	return p.run(t, "", "values = "+kclLiteral(values))
}

func asJSON(v any) string { return string(must(json.Marshal(v))) }

func kclLiteral(v any) string {
	var parts []string
	switch v := v.(type) {
	case nil:
		return "None"
	case bool:
		return map[bool]string{true: "True", false: "False"}[v]
	case []any:
		for _, item := range v {
			parts = append(parts, kclLiteral(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, kclLiteral(key)+" = "+kclLiteral(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		return strings.ReplaceAll(asJSON(v), "$", `\u0024`)
	}
}

var jsonEscape = regexp.MustCompile(`\\u([0-9a-f]{4})`)

// pklBody writes what follows a name, amending wherever a user would. S is nil within a Dynamic.
func pklBody(v any, s *schemas.Schema, isRoot bool) string {
	if s == nil {
		s = &schemas.Schema{}
	}
	s = s.Resolved()
	var parts []string
	switch v := v.(type) {
	case []any:
		if len(v) == 0 {
			return "= new Listing {}"
		}
		for _, item := range v {
			body := pklBody(item, s.Items, false)
			if strings.HasPrefix(body, "{") {
				body = "new " + body
			}
			parts = append(parts, strings.TrimPrefix(body, "= "))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			switch {
			case len(s.Properties) == 0 && s.AdditionalProperties != nil:
				parts = append(parts, "["+asJSON(key)+"] "+pklBody(v[key], s.AdditionalProperties, false))
			case s.PreserveUnknownFields && isRoot && s.Property(key) == nil:
				parts = append(parts, "undeclared { `"+key+"` "+pklBody(v[key], nil, false)+" }")
			case s.PreserveUnknownFields && !isRoot || s.Type != schemas.Object:
				parts = append(parts, "["+asJSON(key)+"] "+pklBody(v[key], nil, false))
			default:
				parts = append(parts, "`"+key+"` "+pklBody(v[key], s.Property(key), false))
			}
		}
	default:
		return "= " + jsonEscape.ReplaceAllString(asJSON(v), `\u{$1}`)
	}
	return "{\n" + strings.Join(parts, "\n") + "\n}"
}

// overrides returns the objects of a YAML file, or none if it is missing.
func overrides(t *testing.T, file string) (all []map[string]any) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		return nil
	}
	docs, problems := document.Read(file, data)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	for _, doc := range docs {
		if values, ok := doc.Root.Value().(map[string]any); ok {
			all = append(all, values)
		}
	}
	return all
}
