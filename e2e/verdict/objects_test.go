package verdict

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/internal/testenv"
)

func read(t *testing.T, file string) []object.Map {
	t.Helper()
	objects, err := object.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func output(t *testing.T, program string, args ...string) ([]byte, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	return exec.CommandContext(ctx, program, args...).Output()
}

// chartOutput renders each chart of the corpus, if that is there, with its default values and each set that it ships.
func chartOutput(t *testing.T, minor string) map[string][]object.Map {
	t.Helper()
	dir, err := testenv.FindShared("corpus", "charts")
	if err != nil {
		t.Log(err)
		return nil
	}
	sets := map[string][]object.Map{}
	charts, _ := filepath.Glob(filepath.Join(dir, "*", "Chart.yaml"))
	for _, file := range charts {
		chart := filepath.Dir(file)
		forCI, _ := filepath.Glob(filepath.Join(chart, "ci", "*.yaml"))
		forUse, _ := filepath.Glob(filepath.Join(chart, "values-*.yaml"))
		for _, values := range slices.Concat([]string{os.DevNull}, forCI, forUse) {
			out, err := output(t, testenv.Program(t, "helm"), "template", "release", chart, "--include-crds", "--kube-version", minor, "-f", values)
			if err != nil && values == os.DevNull {
				continue // The chart insists on some values.
			}
			objects, unreadable := object.Parse(out)
			if err := cmp.Or(err, unreadable); err != nil {
				t.Fatalf("%s: %v", values, err)
			}
			sets[filepath.Base(chart)+" "+filepath.Base(values)] = objects
		}
	}
	return sets
}

// kubernetesManifests reads the add-ons and examples in the module of Kubernetes itself. Some are templates, or are invalid.
func kubernetesManifests(t *testing.T) (objects []object.Map) {
	t.Helper()
	module, err := output(t, "go", "list", "-m", "-f", "{{.Dir}}", "k8s.io/kubernetes")
	if err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{"cluster/addons", "test/e2e/testing-manifests", "test/fixtures/doc-yaml"} {
		if err := filepath.WalkDir(filepath.Join(strings.TrimSpace(string(module)), dir), func(path string, _ fs.DirEntry, err error) error {
			if filepath.Ext(path) == ".yaml" {
				read, _ := object.ReadFile(path)
				objects = append(objects, read...)
			}
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	return objects
}
