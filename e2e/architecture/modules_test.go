package architecture

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/testenv"
)

// mayNotLink lists, by program, the packages that it must stay free of, with
// all below them. The rule applies to a main package of that name anywhere.
var mayNotLink = map[string][]string{
	// The last two would add a third to the time that it takes to start.
	"weft-krm": {"helm.sh/helm", "github.com/crossplane/function-sdk-go", "sigs.k8s.io/controller-runtime", "k8s.io/kubernetes/pkg/printers"},
	"weft":     {"sigs.k8s.io/controller-runtime", "k8s.io/kubernetes/pkg/printers"},
}

// goOutput runs the go command as go install would see the module in dir.
func goOutput(t *testing.T, dir string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return out
}

func wrongLinks(t *testing.T, dir string) []string {
	t.Helper()
	var wrong []string
	const format = `{{if eq .Name "main"}}{{.ImportPath}} {{join .Deps " "}}{{end}}`
	for line := range strings.Lines(string(goOutput(t, dir, "list", "-f", format, "./..."))) {
		main, deps, _ := strings.Cut(line, " ")
		for dep := range strings.FieldsSeq(deps) {
			within := func(banned string) bool { return strings.HasPrefix(dep+"/", banned+"/") }
			if program := path.Base(main); slices.ContainsFunc(mayNotLink[program], within) {
				wrong = append(wrong, program+" links "+dep)
			}
		}
	}
	return wrong
}

// installBlockers returns the directives for which go install refuses a module.
func installBlockers(t *testing.T, dir string) []string {
	t.Helper()
	var mod struct {
		Replace []struct{ Old struct{ Path string } }
		Exclude []struct{ Path string }
	}
	if err := json.Unmarshal(goOutput(t, dir, "mod", "edit", "-json"), &mod); err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, r := range mod.Replace {
		found = append(found, "replace "+r.Old.Path)
	}
	for _, e := range mod.Exclude {
		found = append(found, "exclude "+e.Path)
	}
	return found
}

func TestWhatProgramsLink(t *testing.T) {
	for _, problem := range wrongLinks(t, testenv.Root(t)) {
		t.Error(problem)
	}
}

func TestProductIsInstallable(t *testing.T) {
	for _, directive := range installBlockers(t, testenv.Root(t)) {
		t.Errorf("go.mod has %q, which breaks go install", directive)
	}
}

func TestWrongModulesAreFound(t *testing.T) {
	file := func(format string, args ...any) *fstest.MapFile {
		return &fstest.MapFile{Data: fmt.Appendf(nil, format, args...)}
	}
	const helm = "helm.sh/helm/v4"
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":              file("module m\ngo 1.26\nrequire %[1]s v4.0.0\nreplace %[1]s => ./helm\nexclude %[1]s v4.0.1\n", helm),
		"helm/go.mod":         file("module %s\ngo 1.26\n", helm),
		"helm/chart/chart.go": file("package chart"),
		"lib/lib.go":          file("package lib\nimport _ %q", helm+"/chart"),
		"fn/weft-krm/main.go": file("package main\nimport _ %q", "m/lib"),
		"weft/main.go":        file("package main\nimport _ %q", "m/lib"),
	}); err != nil {
		t.Fatal(err)
	}
	want := []string{"weft-krm links " + helm + "/chart", "replace " + helm, "exclude " + helm}
	if diff := cmp.Diff(want, append(wrongLinks(t, dir), installBlockers(t, dir)...)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
