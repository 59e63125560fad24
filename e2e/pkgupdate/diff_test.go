package pkgupdate

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestDiffAfterEitherGet holds that a diff has only the edits, although kpt reprints files and notes its use as it fetches.
func TestDiffAfterEitherGet(t *testing.T) {
	v1 := maps.Clone(shop)
	v1["bucket.yaml"] = `apiVersion: storage.cnrm.cloud.google.com/v1beta1
kind: StorageBucket
metadata:
    name: images

spec:
    location: EU

    storageClass: STANDARD
    note: |
      a line that ends in a space ` + `
      and another
`
	v1["Kptfile"] = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: shop
pipeline:
  mutators:
    - image: set-labels
      selectors:
        - kind: Service
      configMap:
        tier: web
`
	for _, tool := range []string{"kpt", "weft"} {
		t.Run(tool, func(t *testing.T) {
			w := newWorld(t, v1)
			changed := func(args ...string) []string {
				out, err := w.command(".", "weft", append([]string{"pkg", "diff"}, args...)...).Output()
				w.check(err)
				return slices.DeleteFunc(strings.Split(string(out), "\n"), func(line string) bool {
					return !strings.HasPrefix(line, "- ") && !strings.HasPrefix(line, "+ ") && line != "-" && line != "+"
				})
			}
			w.must(".", tool, "pkg", "get", w.address("@v1"), "edge")
			if lines := changed("edge"); len(lines) > 0 {
				t.Errorf("a new copy differs by %q", lines)
			}
			w.edit("edge", []edit{{"bucket.yaml", "location: EU", "location: US"}})
			if diff := cmp.Diff([]string{"-  location: EU", "+  location: US"}, changed("edge")); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// TestDiffToolAsInKpt compares what diff prints for either tool, but for the names of the folders.
func TestDiffToolAsInKpt(t *testing.T) {
	w := newWorld(t, shop)
	w.must(".", "kpt", "pkg", "get", w.address("@v1"), "edge")
	w.edit("edge", []edit{{"web.yaml", "replicas: 1", "replicas: 5"}})
	w.release("v2", w.edited(shop, []edit{{"config/settings.yaml", "red", "green"}}))
	for _, kind := range []string{"local", "remote", "combined"} {
		var printed [2][]string
		for i, tool := range []string{"kpt", "weft"} {
			out, err := w.command(".", tool, "pkg", "diff", "edge@v2", "--diff-type", kind, "--diff-tool", "diff", "--diff-tool-opts", "-r").Output()
			w.check(err)
			printed[i] = slices.DeleteFunc(strings.Split(string(out), "\n"), func(line string) bool {
				return !strings.HasPrefix(line, "<") && !strings.HasPrefix(line, ">")
			})
		}
		if diff := cmp.Diff(printed[0], printed[1]); diff != "" || len(printed[0]) == 0 {
			t.Errorf("%s (-kpt +weft):\n%s", kind, diff)
		}
	}
}
