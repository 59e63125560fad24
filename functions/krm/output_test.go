package krm

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/document"
)

func TestMisnamedOutput(t *testing.T) {
	for output, want := range map[string]string{
		`{"result": [{"message": "no"}]}`: `the program sets "result", but neither items nor results; did you mean "results"?`,
		`{"limit": 8, "Items": []}`:       `the program sets "Items", but neither items nor results; did you mean "items"?`,
		`{"result": [], "items": []}`:     "<nil>",
		`{"result": true, "names": []}`:   "<nil>",
	} {
		docs, err := document.ParseJSON([]byte(output))
		if err != nil {
			t.Fatal(err)
		}
		_, _, err = readOutput(docs, nil)
		if diff := cmp.Diff(want, fmt.Sprint(err)); diff != "" {
			t.Errorf("%s: %s", output, diff)
		}
	}
}
