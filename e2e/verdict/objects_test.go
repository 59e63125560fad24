package verdict

import (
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

func output(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, program, args...).Output()
	if err != nil {
		t.Fatalf("%s %v: %v", program, args, err)
	}
	return out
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
			objects, err := object.Parse(output(t, testenv.Program(t, "helm"), "template", "release", chart, "--include-crds", "--kube-version", minor, "-f", values))
			if err != nil {
				t.Fatal(err)
			}
			sets[filepath.Base(chart)+" "+filepath.Base(values)] = objects
		}
	}
	return sets
}

// kubernetesManifests reads the add-ons and examples in the module of Kubernetes itself. Some are templates, or are invalid.
func kubernetesManifests(t *testing.T) (objects []object.Map) {
	t.Helper()
	module := strings.TrimSpace(string(output(t, "go", "list", "-m", "-f", "{{.Dir}}", "k8s.io/kubernetes")))
	for _, dir := range []string{"cluster/addons", "test/e2e/testing-manifests", "test/fixtures/doc-yaml"} {
		if err := filepath.WalkDir(filepath.Join(module, dir), func(path string, _ fs.DirEntry, err error) error {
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
