package enginetest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/weft/weft/internal/engine"
)

// RunUnits runs the unit tests of the first file of an archive, and compares what comes of
// them with its last file, which UPDATE=1 fills in. It returns the archive's folder and the results.
func RunUnits(t *testing.T, e engine.Engine, path string) (string, []engine.TestResult) {
	t.Helper()
	archive, dir := unpack(t, path)
	results, err := e.Test(t.Context(), engine.Request{Dir: dir, File: archive.Files[0].Name}, func(name string) bool { return !strings.Contains(name, "unwanted") })
	var got strings.Builder
	if err != nil {
		fmt.Fprintln(&got, err)
	}
	for _, r := range results {
		fmt.Fprintf(&got, "== %s at %s\n%s", r.Name, r.Pos, r.Output)
		if len(r.Failure) > 0 {
			fmt.Fprintln(&got, r.Failure.Error())
		}
		if r.Want != nil {
			fmt.Fprintf(&got, "want %s\ngot  %s\n", r.Want, r.Got)
		}
		for _, file := range r.Expected {
			fmt.Fprintln(&got, "would write", filepath.Base(file.Place))
		}
	}
	want := &archive.Files[len(archive.Files)-1]
	if os.Getenv("UPDATE") != "" {
		want.Data = []byte(got.String())
		if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(want.Data), got.String()); diff != "" {
		t.Errorf("%s(-want +got):\n%s", archive.Comment, diff)
	}
	return dir, results
}
