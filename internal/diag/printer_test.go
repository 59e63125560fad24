package diag_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/diag"
)

func TestUsersTextStaysOnItsLine(t *testing.T) {
	for format, want := range map[string]string{
		"text":   `a,b:1.yaml:2:3: Cart x\n::y: spec: 5% \x1b\r\nz` + "\nwarning: nowhere\n",
		"github": "::error file=a%2Cb%3A1.yaml,line=2,col=3,title=Cart x%0A%3A%3Ay::spec: 5%25 \x1b%0D%0Az\n::warning::nowhere\n",
	} {
		var out strings.Builder
		r := diag.NewPrinter(&out, format)
		problem := diag.Diagnostic{Pos: diag.Position{File: "a,b:1.yaml", Line: 2, Column: 3}, Field: "spec", Message: "5% \x1b\r\nz"}
		problem.Object = diag.Object{Kind: "Cart", Name: "x\n::y"}
		r.Print(diag.Verdict{Object: problem.Object, Status: diag.Invalid, Findings: diag.List{problem}})
		r.Print(diag.Verdict{Findings: diag.List{{Severity: diag.Warning, Message: "nowhere"}}})
		if err := r.Close(diag.Summary{}); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, out.String()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", format, diff)
		}
	}
}

var errFull = errors.New("the disk is full")

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailedWriteIsAnError(t *testing.T) {
	for _, format := range diag.Formats {
		r := diag.NewPrinter(fullDisk{}, format)
		r.Print(diag.Verdict{Findings: diag.List{{Severity: diag.Warning, Message: "lost"}}})
		if err := r.Close(diag.Summary{}); !errors.Is(err, errFull) {
			t.Errorf("%s: got %v, want %v", format, err, errFull)
		}
	}
}
