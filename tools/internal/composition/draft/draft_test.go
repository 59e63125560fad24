package draft_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/tools/internal/composition/compose"
	"github.com/weft/weft/tools/internal/composition/draft"
	"github.com/weft/weft/tools/internal/workspace"
)

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func open(t *testing.T, dir string, overlay document.Overlay) *workspace.Workspace {
	t.Helper()
	t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	t.Setenv("WEFT_OFFLINE", "1")
	w := must(workspace.Open(dir, workspace.Options{Dir: dir, Overlay: overlay, Fetch: fetch.Client{Offline: true}}))(t)
	t.Cleanup(w.Close)
	return w
}

func places(dir string, found diag.List) string {
	var all []string
	for _, d := range found {
		all = append(all, fmt.Sprintf("%s:%d %s", strings.TrimPrefix(d.Pos.File, dir+"/"), d.Pos.Line, d.Code))
	}
	return strings.Join(all, ", ")
}

func TestCheck(t *testing.T) {
	const (
		inline  = "apis/inline.yaml"
		named   = "apis/named.yaml"
		unused  = "apis/unused.yaml"
		foreign = "    - {step: other, functionRef: {name: function-other}}\n"
	)
	dir, overlay := t.TempDir(), document.Overlay{}
	must(0, os.CopyFS(dir, must(txtar.FS(must(txtar.ParseFile("testdata/project.txtar"))(t)))(t)))(t)
	w, checker := open(t, dir, overlay), new(draft.Checker)
	if got, want := must(draft.Files(w))(t), []string{dir + "/" + inline, dir + "/" + named, dir + "/apis/operation.yaml", dir + "/" + unused}; !slices.Equal(got, want) {
		t.Errorf("got the files %q", got)
	}
	// This comes first, as a render writes the models.
	overlay[dir+"/"+unused] = strings.NewReplacer("items = []", "import models.a", `"a = 1"`, `'amends "@models/A.pkl"'`).Replace(string(must(os.ReadFile(dir + "/" + unused))(t)))
	if got := must(checker.Check(t.Context(), w, dir+"/"+unused, nil))(t).Findings; places(dir, got) != unused+":9 not-evaluated, "+unused+":15 not-evaluated" {
		t.Errorf("without models, got\n%v", got)
	}
	for name, c := range map[string]struct {
		check, edited string
		// edits are pairs of old and new text.
		edits []string
		want  string
		runs  int
		// xr is that with which a render gives the same.
		xr string
	}{
		"Inline":        {check: inline, runs: 1},
		"Named":         {check: named, runs: 2},
		"Unused":        {check: unused},
		"Operation":     {check: "apis/operation.yaml", edits: []string{"= []", "= nope"}, want: "apis/operation.yaml:9 compile-error"},
		"KCLRule":       {check: inline, edits: []string{"min = 1", "min = 11"}, want: inline + ":18 rule-failed", runs: 1, xr: "inline"},
		"PklRule":       {check: inline, edits: []string{"min = 2", "min = 12"}, want: inline + ":37 rule-failed", runs: 1, xr: "inline"},
		"KCLFailure":    {check: inline, edits: []string{"min = 1", "min = nope"}, want: inline + ":18 compile-error", xr: "inline"},
		"PklFailure":    {check: inline, edits: []string{"min = 2", "min = throw(\"no\")"}, want: inline + ":37 program-failed"},
		"Input":         {check: inline, edits: []string{"source:", "sorce:"}, want: inline + ":15 program-failed", xr: "inline"},
		"KCLWithoutXR":  {check: unused, edits: []string{"= []", "= nope"}, want: unused + ":12 compile-error"},
		"PklWithoutXR":  {check: unused, edits: []string{"a = 1", "a = = 1"}, want: unused + ":15 program-failed"},
		"Escaped":       {check: unused, edits: []string{"items = []", `"a = 1\nitems = nope"`}, want: unused + ":12 compile-error"},
		"NotFetched":    {check: unused, edits: []string{"items = []", "oci://registry.invalid/a:1"}, want: unused + ":9 not-evaluated"},
		"OwnSchema":     {check: inline, edits: []string{"  pipeline:", "  nope: 1\n  pipeline:"}, runs: 1},
		"HalfTyped":     {check: inline, edits: []string{"step: kcl", "step: ["}},
		"PassedOver":    {check: inline, edits: []string{"  pipeline:\n", "  pipeline:\n" + foreign, "min = 1", "min = 11"}, want: inline + ":19 rule-failed", runs: 1},
		"NeedsAnother":  {check: inline, edits: []string{"  pipeline:\n", "  pipeline:\n" + foreign, "min = 1", `min = option("params").ctx.made + 1`}},
		"Function":      {check: named, edited: "functions/app/main.k", edits: []string{"min = 1", "min = 11"}, want: "functions/app/main.k:3 rule-failed", runs: 2, xr: "named"},
		"ProgramByPath": {check: named, edited: "apis/step.pkl", edits: []string{"min = 2", "min = 12"}, want: "apis/step.pkl:6 rule-failed", runs: 2},
		"Example":       {check: named, edited: "examples/named.yaml", edits: []string{"spec:\n", "spec:\n  size: 0\n"}, want: "functions/app/main.k:4 invalid-value", runs: 2},
		"Test":          {check: named, edited: "tests/app.yaml", edits: []string{"size: 3", "size: 0"}, want: "functions/app/main.k:4 invalid-value", runs: 2},
		"Assertion":     {check: named, edited: "tests/app.yaml", edits: []string{"min: 1", "min: 4"}, want: "tests/app.yaml:8 test-failed", runs: 2},
		"Misspelt":      {check: unused, edits: []string{"function-other", "function-autoready"}, want: unused + ":17 not-evaluated"},
		"XRD":           {check: inline, edited: "apis/xrd.yaml", edits: []string{"default: 5", "default: 0"}, want: inline + ":19 invalid-value", runs: 1},
	} {
		t.Run(name, func(t *testing.T) {
			if c.edited == "" {
				c.edited = c.check
			}
			file := filepath.Join(dir, c.edited)
			saved := must(os.ReadFile(file))(t)
			clear(overlay)
			overlay[file] = strings.NewReplacer(c.edits...).Replace(string(saved))
			read := map[string]bool{}
			got := must(checker.Check(t.Context(), w, filepath.Join(dir, c.check), func(path string) { read[path] = true }))(t)
			if places(dir, got.Findings) != c.want || len(got.Runs) != c.runs {
				t.Errorf("want %q and %d runs, got %d and\n%v", c.want, c.runs, len(got.Runs), got.Findings)
			}
			if !read[file] {
				t.Errorf("it depends on %q", slices.Sorted(maps.Keys(read)))
			}
			if c.xr == "" {
				return
			}
			must(0, os.WriteFile(file, []byte(overlay[file]), 0o600))(t)
			defer func() { must(0, os.WriteFile(file, saved, 0o600))(t) }()
			opts := compose.Options{Workspace: workspace.Options{Limits: w.Options().Limits}}
			_, warnings, err := compose.Render(t.Context(), opts, compose.Files{Arguments: []string{dir + "/examples/" + c.xr + ".yaml", dir + "/" + c.check}, XRD: dir + "/apis/xrd.yaml"})
			want := append(warnings, diag.Of(err)...).Moved(func(at *diag.Position) { at.File, _ = filepath.Abs(at.File) })
			if !slices.EqualFunc(want, got.Findings, func(a, b diag.Diagnostic) bool { return a.Code == b.Code && a.Compare(b) == 0 }) {
				t.Errorf("a render gives\n%v\nand not\n%v", want, got.Findings)
			}
		})
	}
}

func TestCheckOfPrograms(t *testing.T) {
	for _, lang := range [][2]string{{"kcl", ".k"}, {"pkl", ".pkl"}} {
		dir, overlay := must(filepath.Abs("../../../../examples/network/"+lang[0]))(t), document.Overlay{}
		w, composition, main := open(t, dir, overlay), dir+"/composition"+lang[1], dir+"/main"+lang[1]
		read, checker := map[string]bool{}, new(draft.Checker)
		got := must(checker.Check(t.Context(), w, composition, func(path string) { read[path] = true }))(t)
		if len(got.Findings) > 0 || len(got.Runs) < 2 || got.Runs[0].Composed["vpc"] == nil || !read[main] || !read[dir+"/xrd"+lang[1]] {
			t.Fatalf("%s: %d runs found %v, and read %q", dir, len(got.Runs), got.Findings, slices.Sorted(maps.Keys(read)))
		}
		overlay[main] = "\n\na = = 1\n"
		if got = must(checker.Check(t.Context(), w, composition, nil))(t); len(got.Findings) != 1 || got.Findings[0].Pos.File != main || got.Findings[0].Pos.Line != 3 {
			t.Errorf("%s: got %v", dir, got.Findings)
		}
		overlay[composition] = strings.Replace(string(must(os.ReadFile(composition))(t)), "./main", "./gone", 1)
		if got = must(checker.Check(t.Context(), w, composition, nil))(t); len(got.Findings) != 1 || got.Findings[0].Pos.File != composition || got.Findings[0].Pos.Line == 0 {
			t.Errorf("%s: after an edit of what was kept, got %v", dir, got.Findings)
		}
	}
}
