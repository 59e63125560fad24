package pipeline

import (
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/testenv"
)

// function builds weft-krm beside weft, once, and returns its path.
func function(t *testing.T) string {
	t.Helper()
	cli, err := weft.Path()
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(filepath.Dir(cli), "weft-krm"+filepath.Ext(cli))
	if _, err := os.Stat(program); err != nil {
		build := exec.CommandContext(t.Context(), "go", "build", "-o", program, "./functions/weft-krm")
		build.Dir, build.Env = testenv.Root(t), append(os.Environ(), "CGO_ENABLED=0")
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("cannot build weft-krm: %v\n%s", err, out)
		}
	}
	return program
}

var imageLine = regexp.MustCompile(`- image: \S+`)

// asExec has program run each function of a Kptfile.
func asExec(kptfile, program string) string {
	return imageLine.ReplaceAllStringFunc(kptfile, func(line string) string {
		return "- exec: " + filepath.ToSlash(program) + " " + path.Base(line[len("- image: "):])
	})
}

func corpus(t *testing.T) map[string]string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(testenv.Shared(t, "corpus", "kpt"), "*", "Kptfile"))
	if err != nil || len(found) == 0 {
		t.Fatalf("no packages: %v", err)
	}
	dirs := map[string]string{}
	for _, kptfile := range found {
		dirs[filepath.Base(filepath.Dir(kptfile))] = filepath.Dir(kptfile)
	}
	return dirs
}

func TestCorpusWithoutContainers(t *testing.T) {
	dirs := corpus(t)
	if _, err := weft.Path(); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", t.TempDir()) // No docker, no podman.
	t.Setenv("KRM_FN_RUNTIME", "")
	for name, dir := range dirs {
		t.Run(name, func(t *testing.T) { copyOf(t, dir).settles() })
	}
}

// usageStamp is what kpt adds to Config Connector resources, to count its users.
var usageStamp = regexp.MustCompile(`(?m)^ +cnrm\.cloud\.google\.com/blueprint: 'kpt-fn'\n`)

// equalsKpts compares with what kpt wrote, byte for byte. Whatever the function, kpt drops some
// blank lines and requotes some strings, where weft keeps the text as it was. So files that differ
// first pass through kpt with a function that does nothing.
func (f folder) equalsKpts(want map[string]string, what string) {
	f.Helper()
	if !maps.Equal(want, f.files()) {
		f.Logf("%s: equal only as kpt rewrites them", what)
		if err := f.kpt("fn", "eval", "--exec", "cat"); err != nil {
			f.Fatal(err)
		}
	}
	f.equals(want, what)
}

// agreesWithKpt renders a package three ways: by kpt and by weft with exec functions, and in process.
func agreesWithKpt(t *testing.T, dir string) {
	t.Helper()
	testenv.Program(t, "kpt")
	theirs, ours, inProcess := copyOf(t, dir), copyOf(t, dir), copyOf(t, dir)
	for name, text := range ours.files() {
		if path.Base(name) == "Kptfile" {
			text = asExec(text, function(t))
			ours.write(name, text)
			theirs.write(name, text)
		}
	}
	if err := theirs.kpt("fn", "render", "--allow-exec"); err != nil {
		t.Fatal(err)
	}
	want := theirs.files()
	for name, text := range want {
		want[name] = usageStamp.ReplaceAllString(text, "")
	}
	ours.renders("--allow-exec")
	ours.equalsKpts(want, "exec functions, against kpt")

	inProcess.renders()
	for name, text := range inProcess.files() {
		if path.Base(name) == "Kptfile" {
			inProcess.write(name, asExec(text, function(t)))
		}
	}
	inProcess.equalsKpts(want, "functions in process, against kpt")
}

func TestCorpusAgainstKpt(t *testing.T) {
	for name, dir := range corpus(t) {
		t.Run(name, func(t *testing.T) { agreesWithKpt(t, dir) })
	}
}

func TestSelectorsAgainstKpt(t *testing.T) {
	f := example(t, "inputs")
	f.write("more.yaml", "# Two in one file.\napiVersion: v1\nkind: Service\nmetadata:\n  name: foo\nspec:\n  ports:\n    - port: 80\n---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: key\n")
	f.pipeline(`pipeline:
  mutators:
  - image: set-namespace:v0.4.1
    configPath: package-context.yaml
  - image: set-labels:v0.2.0
    configMap:
      tier: "1"
    exclude:
    - kind: Secret
  - image: ensure-name-substring:v0.2.0
    configMap:
      append: -a
    selectors:
    - name: foo
`)
	agreesWithKpt(t, f.dir)
}
