package krm

import (
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

func tooDeep(line int) error {
	return problem(line, diag.Limit, "values nest more than %d levels deep", document.MaxDepth)
}

// checkSize refuses text that may hold too many values. It counts what can begin
// one, as a node takes a hundred times the bytes of the shortest value, and the
// parser cannot be stopped.
func checkSize(text string) error {
	marks := 0
	for _, mark := range []string{"\n", ",", "[", "{", "- - "} {
		marks += strings.Count(text, mark)
	}
	if marks > document.MaxValues {
		return problem(0, diag.Limit, "it has more than the limit of %d values, counted as lines, commas and brackets", document.MaxValues)
	}
	return nil
}
