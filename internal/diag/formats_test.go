package diag_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
)

var misspelt = diag.Diagnostic{
	Code: diag.UnknownField, Pos: diag.Position{File: "./my app/a.yaml", Line: 5, Column: 3}, Width: 5,
	Object: diag.Object{APIVersion: "v1", Kind: "Cart", Namespace: "shop", Name: "main"}, Field: "spec.notes",
	Message: "short", Full: "long", Fix: diag.Fix{Old: "nte", New: "note"}, Related: []diag.Related{{Message: "set at", Pos: diag.Position{File: "/b.k", Line: 2}}},
}

func printed(t *testing.T, format string, found ...diag.Diagnostic) string {
	t.Helper()
	var out strings.Builder
	p := diag.NewPrinter(&out, format)
	p.Print(diag.Verdict{Findings: found})
	if err := p.Close(diag.Summary{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func decoded(t *testing.T, text string) (value map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return value
}

func TestPeopleGetTheShortMessage(t *testing.T) {
	for format, want := range map[string]string{
		"text":   "./my app/a.yaml:5:3: Cart shop/main: spec.notes: short\n  set at /b.k:2\n",
		"github": "::error file=my app/a.yaml,line=5,col=3,title=Cart shop/main::spec.notes: short%0A  set at /b.k:2\n",
	} {
		if diff := cmp.Diff(want, printed(t, format, misspelt)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", format, diff)
		}
	}
}

func TestJSON(t *testing.T) {
	want := decoded(t, `{"findings": [
		{"severity": "error", "file": "./my app/a.yaml", "line": 5, "column": 3, "field": "spec.notes", "message": "long", "code": "unknown-field",
		 "related": [{"file": "/b.k", "line": 2, "message": "set at"}]},
		{"severity": "warning", "message": "see https://(redacted)@example.org/", "code": "invalid-input"}]}`)
	got := decoded(t, printed(t, "json", misspelt, diag.Diagnostic{Severity: diag.Warning, Message: "see https://me:s3cret@example.org/"}))
	if diff := cmp.Diff(want["findings"], got["findings"]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSARIF(t *testing.T) {
	const artifact, region = `"artifactLocation": {"uri": "my%20app/a.yaml"}`, `{"startLine": 5, "startColumn": 3, "endColumn": 8}`
	want := decoded(t, `{"results": [
		{"ruleId": "unknown-field", "level": "error", "message": {"text": "Cart shop/main: spec.notes: long"},
		 "locations": [{"physicalLocation": {`+artifact+`, "region": `+region+`}}],
		 "relatedLocations": [{"physicalLocation": {"artifactLocation": {"uri": "file:///b.k"}, "region": {"startLine": 2}}, "message": {"text": "set at"}}],
		 "fixes": [{"artifactChanges": [{`+artifact+`, "replacements": [{"deletedRegion": `+region+`, "insertedContent": {"text": "note"}}]}]}]},
		{"ruleId": "invalid-input", "level": "note", "message": {"text": "nowhere"}}]}`)
	results := func(found ...diag.Diagnostic) any {
		return decoded(t, printed(t, "sarif", found...))["runs"].([]any)[0].(map[string]any)["results"]
	}
	if diff := cmp.Diff(want["results"], results(misspelt, diag.Diagnostic{Severity: diag.Info, Message: "nowhere"})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	// To code scanning, an empty list closes old alerts, and none at all is a failed run.
	if diff := cmp.Diff([]any{}, results()); diff != "" {
		t.Errorf("without findings (-want +got):\n%s", diff)
	}
}

func TestResult(t *testing.T) {
	file := &diag.ResultFile{Path: "a.yaml"}
	if got, want := misspelt.Result(file).String(), "a.yaml: error: Cart shop/main: spec.notes: short\n  set at /b.k:2"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	loose := diag.Diagnostic{Severity: diag.Warning, Pos: diag.Position{File: "f.yaml", Within: "spec.source", Line: 2}, Field: "_a", Message: "left out"}
	if got, want := loose.Result(nil).String(), "warning: f.yaml: spec.source line 2: _a: left out"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheMarkFollowsAHiddenSecret(t *testing.T) {
	var secrets conceal.Set
	secrets.Add("a-rather-long-password")
	const line = `é = ["a-rather-long-password", wrong]`
	found := diag.List{{
		Pos: diag.Position{File: "a.k", Line: 7, Column: 32}, Excerpt: diag.Excerpt{Text: line, Column: 32},
		Message: "got a-rather-long-password", Full: "a-rather-long-password", Related: []diag.Related{{Message: "not a-rather-long-password"}},
	}}
	want := "a.k:7:32: got (redacted)\n" +
		`    7 | é = ["(redacted)", wrong]` + "\n" +
		"      |                    ^\n  not (redacted)"
	hidden := found.Hidden(&secrets)
	if diff := cmp.Diff(want, hidden.Error()); diff != "" || hidden[0].Full != conceal.Mark {
		t.Errorf("got %q in full, and (-want +got):\n%s", hidden[0].Full, diff)
	}
	if found[0].Excerpt.Text != line || !strings.Contains(found[0].Related[0].Message, "password") {
		t.Error("the original was changed")
	}
}

func TestColor(t *testing.T) {
	d := diag.Diagnostic{Pos: diag.Position{File: "a.k", Line: 1, Column: 1}, Excerpt: diag.Excerpt{Text: "a", Column: 1}, Message: "no"}
	colored := d.Text(true)
	if plain := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(colored, ""); plain == colored || plain != d.Error() {
		t.Errorf("got %q, want %q in colour", colored, d.Error())
	}
}

func TestTheManualHasEveryCode(t *testing.T) {
	codes := func(file, pattern string) (found []string) {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		_, after, _ := strings.Cut(string(text), map[bool]string{true: "## Codes", false: "const"}[strings.HasSuffix(file, ".md")])
		for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(after, -1) {
			found = append(found, m[1])
		}
		return found
	}
	want := codes("codes.go", `Code = "(.*)"`)
	if diff := cmp.Diff(want, codes("../../docs/reference/findings.md", "(?m)^\\| `(.*?)` \\|")); diff != "" || !slices.Contains(want, string(diag.Syntax)) {
		t.Errorf("(-code +manual):\n%s", diff)
	}
	for _, code := range want {
		if err := diag.Code(code).Check(); err != nil {
			t.Error(err)
		}
	}
}
