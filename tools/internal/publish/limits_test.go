package publish

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLimits(t *testing.T) {
	for name, tc := range map[string]struct {
		depth int
		size  int64
		want  string
	}{
		"Deepest":  {depth: maxDepth, want: "<nil>"},
		"TooDeep":  {depth: maxDepth + 1, want: "the limit of 64 folders"},
		"TooLarge": {size: maxBytes + 1, want: "big takes the package past the limit of 256 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			big := filepath.Join(dir, strings.Repeat("d/", tc.depth), "big")
			manifest := os.WriteFile(filepath.Join(dir, kclManifest), []byte("[package]\n"), 0o600)
			if err := errors.Join(manifest, os.MkdirAll(filepath.Dir(big), 0o700), os.WriteFile(big, nil, 0o600), os.Truncate(big, tc.size)); err != nil {
				t.Fatal(err)
			}
			_, err := Publish(t.Context(), dir, t.TempDir(), Options{Form: KCL, Name: "a", Version: "1.0.0"})
			if !strings.Contains(fmt.Sprint(err), tc.want) {
				t.Errorf("got %v, want %q", err, tc.want)
			}
		})
	}
}
