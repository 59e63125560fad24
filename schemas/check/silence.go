package check

import (
	"strings"
	"unicode"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// ignoreAnnotation lists the codes of the findings that an object is not to get.
const ignoreAnnotation = "weft.dev/ignore"

func silencesOf(root *document.Node) (silences []diag.Silence, faults diag.List) {
	n := root.Get("metadata", "annotations", ignoreAnnotation)
	for word := range strings.FieldsFuncSeq(n.Text(), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if err := diag.Code(word).Check(); err != nil {
			faults = append(faults, n.Problem(diag.InvalidInput, "%v", err))
		}
		silences = append(silences, diag.Silence{Code: diag.Code(word)})
	}
	return silences, faults
}
