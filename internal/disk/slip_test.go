package disk

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestHint(t *testing.T) {
	root := t.TempDir()
	files := fstest.MapFS{"in/source_a_io/v1/other.k": {}, "in/source_b_io/v1/repo.k": {}, "in/helm/v2/release.k": {}, "private.k": {}}
	if err := os.CopyFS(root, files); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"in/helm/v2/relase":  `; did you mean "release" in place of "relase"?`,
		"in/hlem/v2/release": `; did you mean "helm" in place of "hlem"?`,
		"in/source/v1/repo":  `; did you mean "source_b_io" in place of "source"?`,
		"in/hlem/v2/gone":    "",
		"privat":             "",
	} {
		if got := Hint(filepath.Join(root, path), ".k", Within(filepath.Join(root, "in"))); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
