package pkl_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/enginetest"
)

func TestCompile(t *testing.T) {
	e := configured(t, engine.Config{Sandbox: &engine.Sandbox{}})
	base := enginetest.Write(t, "base.pkl", "size: Int\n")
	if err := os.WriteFile(filepath.Join(filepath.Dir(base), "broken.pkl"), []byte("\n\na = = 1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for text, line := range map[string]int{
		"import \"base.pkl\"\na = throw(\"no\")\nb = read(\"crossplane:request\")\n": 0,
		"abstract module m\nimport* \"*.pkl\" as all\nimport \"pkl:json\"\na: Int\n": 0,
		"a = 1\nb = = 2\n":                        2,
		"\nimport \"nope.pkl\"\na = nope.a\n":     2,
		"\nimport \"@nope/a.pkl\"\nb = a.a\n":     2,
		"\nimport \"../far.pkl\"\nb = far.a\n":    2,
		"amends \"nope.pkl\"\n":                   1,
		"amends \"base.pkl\"\nsize = 1\nsise = 1": 3,
		"import \"broken.pkl\"\na = broken.a\n":   3,
	} {
		enginetest.CheckCompile(t, e, filepath.Join(filepath.Dir(base), "main.pkl"), text, line)
	}
}
