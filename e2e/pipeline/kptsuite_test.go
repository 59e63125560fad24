//go:build unix

package pipeline

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/testenv"
)

// kptVariable names a checkout of github.com/kptdev/kpt. The test runs the scripts of its cases.
const kptVariable = "WEFT_KPT_CHECKOUT"

// knownDifferences is a ratchet: the cases that give other resources or another
// exit code than kpt's, each with its reason. An entry whose case agrees fails the test.
var knownDifferences = map[string]string{
	"krm-check-exclude-kustomize": "set-labels takes a document with no kind for one of every kind, " +
		"and so gives a kustomization.yaml a spec.selector, which kustomize then refuses",
}

// A kptCase is a folder of kpt's suite that has a folder .expected.
type kptCase struct {
	ExitCode        int     `yaml:"exitCode"`
	Stdout          string  `yaml:"stdOut"`
	ImagePullPolicy string  `yaml:"imagePullPolicy"`
	AllowExec       bool    `yaml:"allowExec"`
	AllowWasm       bool    `yaml:"allowWasm"`
	NoTruncation    bool    `yaml:"disableOutputTruncate"`
	Skip            bool    `yaml:"skip"`
	Eval            kptEval `yaml:",inline"`

	suite, name string
}

func TestKptSuite(t *testing.T) { runKptSuite(t, "fn-render", knownDifferences) }

func runKptSuite(t *testing.T, suite string, knownDifferences map[string]string) {
	t.Helper()
	checkout := os.Getenv(kptVariable)
	if checkout == "" {
		t.Skipf("third-party test data is absent: set %s to a checkout of github.com/kptdev/kpt", kptVariable)
	}
	var (
		cases   = kptCases(t, filepath.Join(checkout, "e2e", "testdata", suite))
		stale   = maps.Clone(knownDifferences)
		leftOut = map[string][]string{}

		ran, agreed int
	)
	for _, c := range cases {
		delete(stale, c.name)
		t.Run(c.name, func(t *testing.T) {
			diff, why := c.run(t)
			if why != "" {
				leftOut[why] = append(leftOut[why], c.name)
				t.Skip(why)
			}
			if ran++; diff == "" {
				agreed++
			}
			switch reason, known := knownDifferences[c.name]; {
			case known && diff == "":
				t.Error("it agrees now; remove it from knownDifferences")
			case known:
				t.Log("known difference:", reason)
			case diff != "":
				t.Error(diff)
			}
		})
	}
	for name := range stale {
		t.Errorf("there is no case %s; remove it from knownDifferences", name)
	}
	t.Logf("%d of the %d cases that ran agree with kpt (%.1f%%); the suite has %d", agreed, ran, 100*float64(agreed)/float64(max(ran, 1)), len(cases))
	for _, why := range slices.Sorted(maps.Keys(leftOut)) {
		t.Logf("%d left out, as %s: %s", len(leftOut[why]), why, strings.Join(leftOut[why], ", "))
	}
}

func kptCases(t *testing.T, suite string) []kptCase {
	t.Helper()
	var (
		cases []kptCase
		root  = os.DirFS(suite)
	)
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Base(name) != ".expected" {
			return err
		}
		c := kptCase{suite: suite, name: path.Dir(name)}
		data, err := fs.ReadFile(root, name+"/config.yaml")
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		err = yaml.Unmarshal(data, &c)
		cases = append(cases, c)
		return err
	})
	if err != nil || len(cases) == 0 {
		t.Fatalf("cannot read the cases in %s: %v", suite, err)
	}
	return cases
}

// run returns how Weft differs from what the case expects, or why that cannot be known.
func (c kptCase) run(t *testing.T) (diff, leftOut string) {
	t.Helper()
	if c.Skip {
		return "", "kpt skips it"
	}
	cli, err := weft.Path()
	if err != nil {
		t.Fatal(err)
	}
	// Exec functions are named from kpt's folder e2e, for which top stands.
	top, source := folder{t, t.TempDir()}, filepath.Join(c.suite, c.name)
	got, want := folder{t, filepath.Join(top.dir, "testdata", "fn-render", c.name)}, copyOf(t, source)
	// The engine has no images. It only notes that one was asked for.
	engine := filepath.Join(top.dir, "engine")
	err = errors.Join(
		os.CopyFS(got.dir, os.DirFS(source)),
		os.Symlink(cli, filepath.Join(top.dir, "kpt")),
		os.WriteFile(engine, []byte("#!/bin/sh\n[ $1 = version ] || { touch \"$0.asked\"; exit 1; }\n"), 0o700),
	)
	if err != nil {
		t.Fatal(err)
	}
	env := []string{"PATH=" + top.dir + string(os.PathListSeparator) + os.Getenv("PATH"), "KRM_FN_RUNTIME=" + engine, "KPT_IMAGE_PREFIX="}
	expected, bash := want.files(), testenv.Program(t, "bash")
	if needsNetwork(expected[".expected/exec.sh"]) {
		return "", "it needs the network"
	}
	if _, ok := expected[".expected/setup.sh"]; ok {
		got.execute(env, bash, ".expected/setup.sh")
	}
	var result weft.Result
	if _, ok := expected[".expected/exec.sh"]; ok {
		result = got.execute(env, bash, ".expected/exec.sh")
	} else {
		result = top.execute(env, cli, c.args(got.dir)...)
	}
	if _, err := os.Stat(engine + ".asked"); err == nil {
		return "", "it needs a container"
	}
	if result.Code != c.ExitCode {
		return fmt.Sprintf("got exit code %d, want %d:\n%s", result.Code, c.ExitCode, result.Stderr), ""
	}
	if strings.TrimSpace(expected[".expected/diff.patch"]) != "" {
		outside := []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(want.dir)}
		if patched := want.execute(outside, testenv.Program(t, "git"), "apply", "--recount", ".expected/diff.patch"); patched.Code != 0 {
			t.Fatalf("cannot apply the expected diff:\n%s", patched.Stderr)
		}
	}
	if diff = cmp.Diff(want.values(), got.values()); c.Stdout != "" {
		diff += cmp.Diff(printed(t, c.Stdout), printed(t, string(result.Stdout)))
	}
	if diff != "" {
		diff = fmt.Sprintf("(-kpt +weft):\n%s\n%s", diff, result.Stderr)
	}
	return diff, ""
}

func (c kptCase) args(dir string) []string {
	args, last := []string{"fn", "render", dir}, []string(nil)
	if filepath.Base(c.suite) == "fn-eval" {
		args[1], last = "eval", c.Eval.args(filepath.Join(c.suite, c.name))
	}
	for flag, wanted := range map[string]bool{
		"--image-pull-policy=" + c.ImagePullPolicy: c.ImagePullPolicy != "",
		"--allow-exec":            c.AllowExec,
		"--allow-alpha-wasm":      c.AllowWasm,
		"--truncate-output=false": c.NoTruncation,
	} {
		if wanted {
			args = append(args, flag)
		}
	}
	return append(args, last...)
}

func (f folder) execute(env []string, program string, args ...string) weft.Result {
	f.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(f.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = f.dir, append(os.Environ(), env...), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		f.Fatal(err)
	}
	return weft.Result{Stdout: stdout.Bytes(), Stderr: stderr.Bytes(), Code: cmd.ProcessState.ExitCode()}
}

// values returns the resources of each file, or its text if it has none.
func (f folder) values() map[string]any {
	values := map[string]any{}
	for name, text := range f.files() {
		values[name] = text
		if resources, err := resourcesOf(text); err == nil && kptfile.IsResourceFile(name) {
			values[name] = resources
		}
	}
	return values
}

// printed returns the resources of an output, whose order is each function's own affair.
func printed(t *testing.T, text string) []map[string]any {
	t.Helper()
	resources, err := resourcesOf(text)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	slices.SortFunc(resources, func(a, b map[string]any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return resources
}

// resourcesOf reads a stream or a ResourceList, without the status that kpt gives a Kptfile when it renders.
func resourcesOf(text string) ([]map[string]any, error) {
	items, err := (&kio.ByteReader{Reader: strings.NewReader(text), OmitReaderAnnotations: true}).Read()
	resources := make([]map[string]any, len(items))
	for i, item := range items {
		err = errors.Join(err, item.YNode().Decode(&resources[i]))
		status, _ := resources[i]["status"].(map[string]any)
		if resources[i]["kind"] != kptfile.Name || status == nil {
			continue
		}
		conditions, _ := status["conditions"].([]any)
		conditions = slices.DeleteFunc(conditions, func(c any) bool {
			condition, _ := c.(map[string]any)
			return condition["type"] == "Rendered"
		})
		if resources[i]["status"] = conditions; len(conditions) == 0 {
			delete(resources[i], "status")
		}
	}
	return resources, err
}
