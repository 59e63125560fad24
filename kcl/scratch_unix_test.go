//go:build unix

package kcl_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/weft/weft/internal/engine"
)

func TestAbandonedScratchIsRemoved(t *testing.T) {
	elsewhere := write(t, t.TempDir(), map[string]string{"owner": ""})
	// A killed engine leaves its owner's file unlocked.
	tmp := write(t, t.TempDir(), map[string]string{
		"weft-kcl-1/owner": "", "weft-kcl-1/p1/prog.k": "", "weft-kcl-2/a": "", "weft-kcl-3": "-> " + elsewhere, "weft-kcl-demo/owner": "",
	})
	t.Setenv("TMPDIR", tmp)
	alive, next := open(t, engine.Config{}), open(t, engine.Config{})
	expect(t, alive, engine.Request{Text: "a = 1"}, `{"a": 1}`)
	expect(t, next, engine.Request{Text: "a = 2"}, `{"a": 2}`)
	if err := next.Close(); err != nil {
		t.Fatal(err)
	}
	if programs, _ := filepath.Glob(filepath.Join(tmp, "weft-kcl-[0-9]*", "p*")); len(programs) != 1 {
		t.Errorf("the engine that lives has %q", programs)
	}
	for name, want := range map[string]bool{"weft-kcl-1": false, "weft-kcl-2/a": true, "weft-kcl-3/owner": true, "weft-kcl-demo/owner": true} {
		if _, err := os.Stat(filepath.Join(tmp, name)); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}
