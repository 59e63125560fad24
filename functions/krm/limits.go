package krm

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/document"
)

var errTooDeep = fmt.Errorf("values nest more than %d levels deep", document.MaxDepth)

// checkSize refuses text that may hold too many values. It counts what can begin
// one, as a node takes a hundred times the bytes of the shortest value, and the
// parser cannot be stopped.
func checkSize(text string) error {
	marks := 0
	for _, mark := range []string{"\n", ",", "[", "{", "- - "} {
		marks += strings.Count(text, mark)
	}
	if marks > document.MaxValues {
		return fmt.Errorf("it has more than the limit of %d values, counted as lines, commas and brackets", document.MaxValues)
	}
	return nil
}
