package report_test

import (
	"testing"

	"github.com/weft/weft/pkl/internal/report"
)

func TestUnknownFormsAreLeftWhole(t *testing.T) {
	for _, text := range []string{
		"", "org.pkl.core.PklBugException: An unexpected error has occurred.\n\n1 | a\n    ^\nat a (file:///a.pkl)",
		"–– Pkl Error ––\nEvaluation timed out after 1 second(s).\n", "–– Pkl Error ––\nno\n\nat a (file:///a.pkl)",
	} {
		if got := report.Parse(text); got != nil {
			t.Errorf("%q is parsed as %+v", text, got)
		}
	}
}
