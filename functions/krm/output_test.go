package krm

import (
	"fmt"
	"testing"

	"github.com/weft/weft/internal/document"

	"github.com/google/go-cmp/cmp"
)

func TestMisnamedOutput(t *testing.T) {
	for output, want := range map[string]string{
		`{"result": [{"message": "no"}]}`: `the program sets "result", but neither items nor results; did you mean "results"?`,
		`{"limit": 8, "Items": []}`:       `the program sets "Items", but neither items nor results; did you mean "items"?`,
		`{"result": [], "items": []}`:     "<nil>",
		`{"result": true, "names": []}`:   "<nil>",
	} {
		doc, err := parseOneJSON([]byte(output))
		if err != nil {
			t.Fatal(err)
		}
		_, _, err = readOutput([]*document.Node{doc}, nil)
		if diff := cmp.Diff(want, fmt.Sprint(err)); diff != "" {
			t.Errorf("%s: %s", output, diff)
		}
	}
}
