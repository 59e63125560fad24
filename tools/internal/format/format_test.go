package format_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/tools/internal/format"
)

func TestEncodingStays(t *testing.T) {
	t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	dir := t.TempDir()
	files := map[string]struct{ text, want string }{
		"crlf.k":   {"\ufeffa=1 # c\r\nb=\"\"\"x\r\ny\"\"\"\r\n", "\ufeffa = 1 # c\r\nb = \"\"\"x\r\ny\"\"\"\r\n"},
		"crlf.pkl": {"a=1 // c\r\nb=2\n", "a = 1 // c\r\nb = 2\r\n"},
		"tidy.pkl": {"a = 1\r\n", "a = 1\r\n"},
		"latin.k":  {"a='\xe9'", "a='\xe9'"},
		"edited.k": {"a=1", "b=2"},
	}
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, f := range files {
		write(name, f.text)
	}
	result, err := format.Plan(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := result.Problems.Error(), filepath.Join(dir, "latin.k")+": it must be saved as UTF-8"; got != want || len(result.Changes) != 3 {
		t.Errorf("got %d changes and %q, want 3 and %q", len(result.Changes), got, want)
	}
	write("edited.k", "b=2")
	for _, change := range result.Changes {
		if err := change.Write(); (err != nil) != (filepath.Base(change.Path) == "edited.k") {
			t.Errorf("writing %s: got %v", change.Path, err)
		}
	}
	for name, f := range files {
		if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != f.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, f.want)
		}
	}
}
