// Package enginetest helps to hold both engines to the same standard.
package enginetest

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/tools/txtar"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

// Parse returns the documents of a JSON stream.
func Parse(t testing.TB, text string) []*document.Node {
	t.Helper()
	docs, err := document.ParseJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return docs
}

// Strings returns n distinct strings that YAML or a language's quoting is
// likely to get wrong. They are the same on every run.
func Strings(n int) []string {
	parts := []string{
		"", "yes", "No", "null", "~", "=", "<<", "1.20", "0x1f", "0o7", "1e3", "2001-01-01", "12:30", "0", "1", "e", "_", "+", ".",
		"-", "---", "...", "a", ":", "#", "?", ",", "[", "{", "*", "&", "!", "|", ">", "%", "@", "`", "'", `"`, `\`, "${", `\(`,
		" ", " ", "\n", "\n", "\t", "\r", "\x00", "\x1b", "\x7f", "\u0085", "\u00a0", "\u2028", "\ufeff", "é", "😀",
		strings.Repeat("long ", 30),
	}
	all := slices.Compact(slices.Sorted(slices.Values(parts)))
	seen := map[string]bool{}
	for _, s := range all {
		seen[s] = true
	}
	random := rand.New(rand.NewPCG(1, 2))
	for len(all) < n {
		var b strings.Builder
		for range 2 + random.IntN(4) {
			b.WriteString(parts[random.IntN(len(parts))])
		}
		if s := b.String(); !seen[s] {
			seen[s] = true
			all = append(all, s)
		}
	}
	return all[:n]
}

// Write saves text in a new folder and returns the file's path.
func Write(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// RunCases runs each archive in testdata. Its first file is the program, and
// these files say what to expect:
//
//	want.json   the documents
//	want.error  lines that the error must contain, or lack if they begin with "! "
//	want.log    the same for the log, which must otherwise be empty
func RunCases(t *testing.T, e engine.Engine) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", "*.txtar"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases in testdata: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) { runCase(t, e, path) })
	}
}

// unpack writes an archive to a new folder.
func unpack(t *testing.T, path string) (*txtar.Archive, string) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	files, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return archive, dir
}

func runCase(t *testing.T, e engine.Engine, path string) {
	archive, dir := unpack(t, path)
	want := map[string]string{}
	for _, f := range archive.Files {
		want[f.Name] = string(f.Data)
	}

	var log strings.Builder
	docs, err := Run(t.Context(), e, engine.Request{File: filepath.Join(dir, archive.Files[0].Name), Log: &log})
	if (err != nil) != (want["want.error"] != "") {
		t.Fatalf("got error %v, want %q", err, want["want.error"])
	}
	if err != nil {
		checkLines(t, filepath.ToSlash(err.Error()), want["want.error"]+"! \x1b")
	}
	if want["want.log"] == "" && log.Len() > 0 {
		t.Errorf("unexpected log:\n%s", &log)
	}
	checkLines(t, log.String(), want["want.log"])
	if diff := Diff(Parse(t, want["want.json"]), docs); diff != "" {
		t.Errorf("%s(-want +got):\n%s", archive.Comment, diff)
	}
}

func checkLines(t *testing.T, got, want string) {
	t.Helper()
	for line := range strings.Lines(want) {
		text, forbidden := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "! ")
		if strings.Contains(got, text) == forbidden {
			t.Errorf("%q does not hold for:\n%s", line, got)
		}
	}
}

// CheckDiagnostic runs a program that fails on its first line, and expects that as data.
func CheckDiagnostic(t *testing.T, e engine.Engine, file string) {
	t.Helper()
	_, err := e.Run(t.Context(), engine.Request{File: file})
	failure, ok := errors.AsType[*engine.ProgramError](err)
	if !ok || len(failure.Diagnostics) != 1 {
		t.Fatalf("got %q, want a program error with one diagnostic", err)
	}
	if d := failure.Diagnostics[0]; d.Code != diag.ProgramFailed || d.Pos.File != file || d.Pos.Line != 1 || d.Excerpt.Text == "" || strings.Contains(d.Message, file) {
		t.Errorf("got %#v, want a code, the place and its line, each apart from the message", d)
	}
}

// Run is [engine.Engine.Run] for a test that wants only the documents.
func Run(ctx context.Context, e engine.Engine, req engine.Request) ([]*document.Node, error) {
	out, err := e.Run(ctx, req)
	if err != nil {
		return nil, err
	}
	return out.Documents, nil
}

// Diff returns how two lists of documents differ, the order of keys and the point in 1.0 included, or "".
func Diff(want, got []*document.Node) string {
	return cmp.Diff(want, got, cmp.Transformer("JSON", (*document.Node).String), cmpopts.EquateEmpty())
}

// CheckCancelled expects a run under a context that has ended to say so.
func CheckCancelled(t *testing.T, e engine.Engine, file string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := e.Run(ctx, engine.Request{File: file}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
}
