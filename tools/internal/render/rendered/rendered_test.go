package rendered

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/document"
)

// FuzzFiles reads each line as APIVERSION,KIND,NAMESPACE,NAME.
func FuzzFiles(f *testing.F) {
	long := strings.Repeat("é", 150)
	for _, seed := range []string{
		"v1,A,,b\nv1,a,,B\nv1,a,,b", "v1,A,,b\nv1,B,a,\nv1,B,a,2", "v1,A,,\nv1,A,,\nv1,A,,2\nv1,A,,", "x.org/v1,A,..,../b\nv1,.git,,",
		"v1,A,," + long + "a\nv1,A,," + long + "b", "v1,Event,n,e\nevents.k8s.io/v1,Event,n,e",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var manifests []*document.Node
		for line := range strings.SplitSeq(strings.ToValidUTF8(text, "?"), "\n") {
			part := append(strings.Split(line, ","), "", "", "")
			manifests = append(manifests, document.NewObject(
				document.NewString(part[0]).As("apiVersion"),
				document.NewString(part[1]).As("kind"),
				document.NewObject(document.NewString(part[2]).As("namespace"), document.NewString(part[3]).As("name")).As("metadata"),
			))
		}
		files, err := Files(manifests)
		if err != nil || len(files) != len(manifests) {
			t.Fatalf("got %d files and %v", len(files), err)
		}
		seen := map[string]bool{}
		for _, file := range files {
			// No disk folds or normalizes these characters into one another.
			plain := strings.Trim(file.Path, "abcdefghijklmnopqrstuvwxyz0123456789-._%") == ""
			if !plain || seen[file.Path] || len(file.Path) > 255 || file.Path[0] == '.' && file.Path != ".yaml" {
				t.Errorf("%q is taken, or is no plain name", file.Path)
			}
			seen[file.Path] = true
		}
	})
}
