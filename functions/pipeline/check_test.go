//go:build unix

package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/registry"
)

func confined(t *testing.T) catalog.Env {
	t.Helper()
	t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	both := engines.New(engines.Options{Config: engine.Config{Sandbox: &engine.Sandbox{}}, Fetch: fetch.Client{Offline: true, CacheDir: t.TempDir()}})
	t.Cleanup(func() { _ = both.Close() })
	return catalog.Env{Engines: both, Registry: catalog.Registries(registry.Options{})}
}

func places(dir string, found diag.List) string {
	var all []string
	for _, d := range found {
		all = append(all, strings.TrimSpace(fmt.Sprint(strings.TrimPrefix(d.Pos.String(), dir+"/"), " ", d.Severity)))
	}
	return strings.Join(all, ", ")
}

func TestCheck(t *testing.T) {
	const (
		steps   = head + "pipeline:\n  mutators:\n" // The first step is on line 7.
		run     = "  - image: weft-krm\n    configPath: config.yaml\n"
		foreign = "  - exec: touch ran\n"
		kcl     = "apiVersion: krm.kcl.dev/v1alpha1\nkind: KCLRun\nmetadata: {name: c}\nspec:\n  source: "
		pkl     = "apiVersion: weft.dev/v1alpha1\nkind: PklRun\nmetadata: {name: c}\nspec:\n  source: "
		labels  = "apiVersion: fn.kpt.dev/v1alpha1\nkind: SetLabels\nmetadata: {name: c}\nlabels: [a]\n"
	)
	env := confined(t)
	for name, c := range map[string]struct {
		steps, config, program, want, causes string
		// asRendered means that a render gives the same errors.
		asRendered bool
	}{
		"Valid":           {steps: run, config: kcl + "|\n    items = option(\"items\")\n", asRendered: true},
		"UnknownField":    {steps: "  - image: no-op\n    selector: []\n", want: "Kptfile:8:5", asRendered: true},
		"ExpressionType":  {steps: "  - image: no-op\n    when: 1 + nope\n", want: "Kptfile:8:15", asRendered: true},
		"ExpressionValue": {steps: "  - image: no-op\n    when: byKind['Service'].spec.nope\n", want: "Kptfile:8:33", asRendered: true},
		"NoConfig":        {steps: run, want: "Kptfile:8:5", asRendered: true},
		"CatalogConfig":   {steps: run, config: labels, want: "Kptfile:7:5", causes: "config.yaml:4:1", asRendered: true},
		"KCL":             {steps: run, config: kcl + "|\n    a = 1\n    items = nope\n", want: "config.yaml:7:13", asRendered: true},
		"Pkl":             {steps: run, config: pkl + "|\n    a = 1\n    items = throw(\"no\")\n", want: "config.yaml:7:13", asRendered: true},
		"Folded":          {steps: run, config: kcl + "\"a = 1\\nitems = nope\"\n", want: "config.yaml:5:3"},
		"ProgramFile":     {steps: run, config: kcl + "./main.k\n", program: "\nitems = nope\n", want: "Kptfile:7:5", causes: "main.k:2:9"},
		"OwnProgram":      {steps: "  - exec: weft-krm\n    configPath: config.yaml\n", config: kcl + "|\n    assert False\n", want: "config.yaml:6:5"},
		"NotFetched":      {steps: run, config: kcl + "oci://registry.invalid/a:1\n", want: "Kptfile:7:5 info"},
		"Result":          {steps: "  - image: search-replace\n    configMap: {by-path: 'spec.ports[0].port', put-value: x}\n  validators:\n  - image: kubeconform\n    selectors: [{kind: Service}]\n", want: "Kptfile:10:5, app.yaml:22:5 error"},

		"Starlark":     {steps: run, config: "apiVersion: fn.kpt.dev/v1alpha1\nkind: StarlarkRun\nmetadata: {name: c}\nsource: |\n  a = 1\n  fail('no')\n", want: "config.yaml:6:7", asRendered: true},
		"SelectorSlip": {steps: "  - image: no-op\n    selectors: [{kind: Job}, {kind: Servcie}]\n", want: "Kptfile:8:31 warning"},
		"ImageSlip":    {steps: "  - image: set-lables\n  - image: example.org/set-lables\n", want: "Kptfile:7:5 warning"},

		"ForeignValidator":       {steps: "  validators:\n" + foreign + "  - image: no-op\n    when: kptfile.nope\n", want: "Kptfile:10:18"},
		"ForeignExpression":      {steps: "  - image: example.org/fn\n    when: kptfile.nope\n", want: "Kptfile:8:18"},
		"NotRunAfterForeign":     {steps: foreign + run + "    when: byKind['Made'].spec.on\n", config: kcl + "|\n    assert False\n"},
		"KCLAfterForeign":        {steps: foreign + run, config: kcl + "|\n    items = nope\n", want: "config.yaml:6:13"},
		"PklAfterForeign":        {steps: foreign + run, config: pkl + "|\n    items = = 1\n", want: "config.yaml:6:13"},
		"ConfigAfterForeign":     {steps: foreign + run, config: labels, want: "Kptfile:8:5", causes: "config.yaml:4:1"},
		"NoConfigAfterForeign":   {steps: foreign + run, want: "Kptfile:9:5 warning"},
		"NoResourceAfterForeign": {steps: foreign + "  - image: create-setters\n    configMap: {a: b}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := save(t, map[string]string{"Kptfile": head, "app.yaml": app, "main.k": ""})
			t.Chdir(dir)
			overlay := document.Overlay{dir + "/Kptfile": steps + c.steps, dir + "/config.yaml": c.config, dir + "/main.k": c.program}
			got := must(pipeline.Check(t.Context(), "Kptfile", env, overlay, nil))(t)
			if places(dir, got.Findings) != c.want || places(dir, got.Causes) != c.causes {
				t.Errorf("want %q and %q, got\n%v\n%v", c.want, c.causes, got.Findings, got.Causes)
			}
			if entries := must(os.ReadDir(dir))(t); len(entries) != 3 {
				t.Errorf("the folder now has %v", entries)
			}
			if !c.asRendered {
				return
			}
			for file, text := range overlay {
				must(0, os.WriteFile(file, []byte(text), 0o600))(t)
			}
			r := pipeline.New(pipeline.Options{Registry: env.Registry, Lookup: func(image string) (krm.Function, bool) { return catalog.Lookup(env, image) }})
			_, _, err := r.RenderDir(t.Context(), dir, pipeline.Output{To: pipeline.Unwrapped, Stdout: io.Discard})
			if want := diag.Of(err); !slices.EqualFunc(want, got.Findings, func(a, b diag.Diagnostic) bool { return a.Code == b.Code && a.Error() == b.Error() }) {
				t.Errorf("a render gives\n%v\nand not\n%v", want, got.Findings)
			}
		})
	}
}

func TestCheckOfExamples(t *testing.T) {
	env := confined(t)
	for _, example := range []string{"krm/kcl", "krm/pkl", "pipeline/inputs"} {
		dir := must(filepath.Abs("../../examples/" + example))(t)
		var read []string
		got := must(pipeline.Check(t.Context(), dir+"/Kptfile", env, nil, func(path string) { read = append(read, path) }))(t)
		if len(got.Findings) > 0 || got.Resources == nil || !slices.Contains(read, dir+"/app.yaml") || !slices.Contains(read, dir) {
			t.Fatalf("%s: read %q, and found %v", example, read, got.Findings)
		}
		if text := string(must(got.Resources())(t)); !strings.Contains(text, "kind: Deployment") {
			t.Errorf("%s renders\n%s", example, text)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := pipeline.Check(ctx, dir+"/Kptfile", env, nil, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", example, err)
		}
	}
}
