package crossplane

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/testenv"
)

func TestMain(m *testing.M) { weft.Main(m) }

const own = "e2e/crossplane/testdata"

func programs(t *testing.T) (cli, core, ours string) {
	t.Helper()
	if os.Getenv("WEFT_CROSSPLANE") == "" {
		t.Skip("run `go tool mage test:crossplane`")
	}
	ours, err := weft.Path()
	if err != nil {
		t.Fatal(err)
	}
	return testenv.Program(t, "crossplane"), testenv.Program(t, "crossplane-core"), ours
}

func TestSameAsCrossplane(t *testing.T) {
	cli, core, ours := programs(t)
	const (
		observed = "-o ../observed.yaml"
		asked    = `-e required.yaml --context-values region={"name":"north"} -c`
	)
	for name, c := range map[string]struct{ dir, xr, composition, xrd, flags string }{
		"KCL":         {"examples/network/kcl", "../xr.yaml", "composition.k", "xrd.k", ""},
		"KCLObserved": {"examples/network/kcl", "../xr.yaml", "composition.k", "xrd.k", observed},
		"Pkl":         {"examples/network/pkl", "../xr.yaml", "composition.pkl", "xrd.pkl", ""},
		"PklObserved": {"examples/network/pkl", "../xr.yaml", "composition.pkl", "xrd.pkl", observed},
		"Namespaced":  {own, "namespaced.yaml", "composition.yaml", "", asked},
		"Cluster":     {own, "legacy.yaml", "composition.yaml", "", asked},
		"Legacy":      {own, "legacy.yaml", "composition.yaml", "legacy-xrd.yaml", asked + " -x"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(testenv.Root(t), c.dir)
			// Crossplane reads only YAML.
			asYAML := func(file string) string {
				if filepath.Ext(file) == ".yaml" {
					return file
				}
				return save(t, output(t, dir, ours, "render", file))
			}
			functions := save(t, fmt.Appendf(nil, functionsFile, "weft", serve(t, dir, ours)))
			inProcess := []string{"xr", "render", c.xr, c.composition}
			theirs := []string{"composition", "render", c.xr, asYAML(c.composition), functions, "--crossplane-binary", core}
			if c.xrd != "" {
				inProcess, theirs = append(inProcess, "--xrd", c.xrd), append(theirs, "--xrd", asYAML(c.xrd))
			}
			flags := strings.Fields(c.flags)
			compare(t, output(t, dir, cli, slices.Concat(theirs, flags)...), output(t, dir, ours, slices.Concat(inProcess, flags)...))
		})
	}
}

// Crossplane calls a server for each embedded function, which runs its folder as its image would.
func TestProjectIsSameAsInCrossplane(t *testing.T) {
	cli, core, ours := programs(t)
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(t), own, "project"))); err != nil {
		t.Fatal(err)
	}
	inputs := []string{"examples/store.yaml", "apis/composition.yaml"}
	got := output(t, dir, ours, slices.Concat([]string{"xr", "render"}, inputs)...)
	var functions []byte
	for _, name := range []string{"store", "label"} {
		address := serve(t, dir, ours, "--default-source", filepath.Join(dir, "functions", name))
		functions = fmt.Appendf(functions, "---\n"+functionsFile, "acme-platform"+name, address)
	}
	compare(t, output(t, dir, cli, slices.Concat([]string{"composition", "render"}, inputs, []string{save(t, functions), "--xrd", "apis/xrd.yaml", "--crossplane-binary", core})...), got)
}

func TestOperationIsSameAsInCrossplane(t *testing.T) {
	cli, core, ours := programs(t)
	dir := filepath.Join(testenv.Root(t), own)
	functions := save(t, fmt.Appendf(nil, functionsFile, "weft", serve(t, dir, ours)))
	theirs := output(t, dir, cli, "operation", "render", "operation.yaml", functions, "-r", "-w", "namespaced.yaml", "--crossplane-binary", core)
	// That command prints the present time.
	theirs = regexp.MustCompile(`lastTransitionTime: .*`).ReplaceAll(theirs, []byte(`lastTransitionTime: "2024-01-01T00:00:00Z"`))
	compare(t, theirs, output(t, dir, ours, "xr", "render", "operation.yaml", "-r", "-w", "namespaced.yaml"))
}

func compare(t *testing.T, theirs, ours []byte) {
	t.Helper()
	want := objects(t, theirs)
	if len(want) < 2 {
		t.Fatalf("Crossplane composed nothing: %v", want)
	}
	if diff := cmp.Diff(want, objects(t, ours)); diff != "" {
		t.Errorf("(-crossplane +weft):\n%s", diff)
	}
	t.Logf("compared %d documents", len(want))
}

const functionsFile = `apiVersion: pkg.crossplane.io/v1
kind: Function
metadata:
  name: %s
  annotations:
    render.crossplane.io/runtime: Development
    render.crossplane.io/runtime-development-target: %s
spec: {package: example.org/function-weft:v0}
`

// serve starts the function in dir, on loopback, and returns its address.
func serve(t *testing.T, dir, program string, flags ...string) string {
	t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().String()
	if err := free.Close(); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program, append([]string{"xr", "serve", "--insecure", "--address", address, "--metrics-address=", "--allow-read", dir}, flags...)...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = dir, t.Output(), 10*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // Once it has served, it ends by a signal.
		close(ended)
	}()
	t.Cleanup(func() { <-ended })
	for {
		select {
		case <-ended:
			t.Fatal("the server ended before it listened")
		case <-time.After(50 * time.Millisecond):
		}
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close() // It was only a probe.
			return address
		}
	}
}

func output(t *testing.T, dir, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return out
}

func save(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input.yaml")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func objects(t *testing.T, stream []byte) (values []any) {
	t.Helper()
	docs, problems := document.Read("stdout", stream)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	for _, doc := range docs {
		values = append(values, doc.Value())
	}
	return values
}
