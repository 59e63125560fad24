// Package action_test checks the GitHub Action at the root.
package action_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/testenv"
)

func TestMain(m *testing.M) { weft.Main(m) }

func read(t *testing.T, elem ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elem...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// actionlint reads an action only through a workflow that uses it. The misspelt input shows that it did.
func TestActionlint(t *testing.T) {
	workflow := read(t, "testdata", "workflow.yml")
	for input, wantOK := range map[string]bool{"filepath:": true, "filepth:": false} {
		cmd := exec.CommandContext(t.Context(), testenv.Program(t, "actionlint"))
		cmd.Dir = folderWith(t, map[string]string{
			".git/HEAD": "", "action.yml": read(t, testenv.Root(t), "action.yml"),
			".github/workflows/render.yml": strings.Replace(workflow, "filepath:", input, 1),
		})
		out, err := cmd.CombinedOutput()
		if (err == nil) != wantOK || !wantOK && !strings.Contains(string(out), `"filepth" is not defined`) {
			t.Errorf("with %s actionlint gave %v\n%s", input, err, out)
		}
	}
}

// The build step runs on a stand-in for the module, which is quick to compile for another system.
func TestBuildStep(t *testing.T) {
	var action struct {
		Runs struct{ Steps []struct{ ID, Run string } }
	}
	if err := yaml.Unmarshal([]byte(read(t, testenv.Root(t), "action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	var script string
	for _, step := range action.Runs.Steps {
		if step.ID == "build" {
			script = step.Run
		}
	}
	for goos, name := range map[string]string{"linux": "weft", "windows": "weft.exe"} {
		dir := folderWith(t, map[string]string{"go.mod": "module example.org/m\n", "tools/weft/main.go": "package main\nfunc main() {}\n"})
		cmd := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-e", "-c", script)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "GOOS="+goos, "GOWORK=off", "RUNNER_TEMP="+dir, "GITHUB_OUTPUT="+filepath.Join(dir, "output"))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", goos, err, out)
		}
		program := strings.TrimPrefix(strings.TrimSpace(read(t, dir, "output")), "program=")
		if _, err := os.Stat(program); err != nil || filepath.Base(program) != name {
			t.Errorf("%s: the step gave %s (%v), want a file called %s", goos, program, err, name)
		}
	}
}

func TestScript(t *testing.T) {
	binary, err := weft.Path()
	if err != nil {
		t.Fatal(err)
	}
	dir := folderWith(t, map[string]string{
		"my app.k": `c = {apiVersion = "v1", kind = "ConfigMap", metadata.name = "c", data = {a = option("a"), b = option("b")}}`,
		"secret.k": `s = {apiVersion = "v1", kind = "Secret", metadata.name = "s", stringData.password = "hunter2"}`,
		"main.pkl": `c { apiVersion = "v1"; kind = "ConfigMap"; metadata { name = "from-pkl" } }`,
	})
	const program, arguments = "INPUT_FILEPATH=my app.k", "INPUT_ARGUMENTS=a=$(echo x) y\n\nb=two\n"
	// Each step starts from what the one before left.
	for _, step := range []struct {
		name, want string
		env        []string
		code       int
	}{
		{"an argument stays text", "$(echo x) y", []string{program, arguments}, 0},
		{"a folder is written", "Rendered 1 file", []string{program, arguments, "INPUT_OUTPUT=out dir"}, 0},
		{"a fresh folder passes", "", []string{program, arguments, "INPUT_OUTPUT=out dir", "INPUT_CHECK=true"}, 0},
		{"a stale one fails", "out of date", []string{program, "INPUT_ARGUMENTS=a=x\nb=z", "INPUT_OUTPUT=out dir", "INPUT_CHECK=true"}, 1},
		{"a switch is true or false", "check must be true or false", []string{program, "INPUT_CHECK=yes"}, 2},
		{"a Secret stays out of the log", "are not shown", []string{"INPUT_FILEPATH=secret.k"}, 0},
		{"a failure is passed on", "absent.k", []string{"INPUT_FILEPATH=absent.k"}, 1},
		{"the default program", "from-pkl", []string{"PKL_EXEC=" + testenv.Program(t, "pkl")}, 0},
	} {
		cmd := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), filepath.Join(testenv.Root(t), "tools", "action", "render.sh"))
		cmd.Dir = dir
		cmd.Env = append(append(os.Environ(), "WEFT_EXEC="+binary), step.env...)
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != step.code || !strings.Contains(string(out), step.want) || strings.Contains(string(out), "hunter2") {
			t.Errorf("%s: got %v, want code %d and %q in:\n%s", step.name, err, step.code, step.want, out)
		}
	}
}

// A stand-in for gh notes its arguments and its input, and lists a comment once it has made one.
const commentingGH = `#!/usr/bin/env bash
echo "$*" >>"$CALLS"
if [[ "$*" == *--paginate* ]]; then
  ! grep -q POST "$CALLS" || echo 77
else
  cat >>"$CALLS"
fi
`

func TestReviewScript(t *testing.T) {
	testenv.Program(t, "git")
	binary, err := weft.Path()
	if err != nil {
		t.Fatal(err)
	}
	const service = `s = {apiVersion = "v1", kind = "Service", metadata.name = "s", spec = {clusterIP = "10.0.0.1", ports = [{port = 80}]}}`
	dir := folderWith(t, map[string]string{"origin/main.k": service, "bin/gh": commentingGH})
	bash := func(script string, env ...string) (string, int) {
		cmd := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-e", "-c", script)
		cmd.Dir = dir
		cmd.Env = append(append(os.Environ(), "WEFT_EXEC="+binary, "CALLS="+dir+"/calls", "GITHUB_STEP_SUMMARY="+dir+"/summary", "PATH="+dir+"/bin:"+os.Getenv("PATH")), env...)
		out, _ := cmd.CombinedOutput()
		return string(out), cmd.ProcessState.ExitCode()
	}
	if out, code := bash(`chmod +x bin/gh; cd origin; git init -qb trunk; git add .; commit() { git -c user.name=t -c user.email=t@example.org commit -qam "$1"; }
commit one; git switch -qc change; sed -i.old s/10.0.0.1/10.0.0.2/ main.k; commit two; cd ..; git clone -q --depth=1 "file://$PWD/origin" clone`); code != 0 {
		t.Fatal(out)
	}
	for range 2 {
		out, code := bash("cd clone; bash "+filepath.Join(testenv.Root(t), "tools", "action", "diff.sh"), "INPUT_BASE=trunk", "INPUT_COMMENT=true", "PULL_REQUEST=5", "GITHUB_REPOSITORY=o/r")
		if code != 1 || !strings.Contains(read(t, dir, "summary"), "spec.clusterIP: may not change") {
			t.Fatalf("got the code %d, want 1 and the refusal in the summary\n%s", code, out)
		}
	}
	calls := read(t, dir, "calls")
	for text, want := range map[string]int{"POST repos/o/r/issues/5/comments": 1, "PATCH repos/o/r/issues/comments/77": 1, "-->\n### Weft": 2} {
		if got := strings.Count(calls, text); got != want {
			t.Errorf("gh got %q %d times, want %d:\n%s", text, got, want, calls)
		}
	}
}
