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
		"weft-kcl-killed/owner": "", "weft-kcl-killed/p1/prog.k": "", "weft-kcl-notes/a": "", "weft-kcl-link": "-> " + elsewhere,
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
	for name, want := range map[string]bool{"weft-kcl-killed": false, "weft-kcl-notes/a": true, "weft-kcl-link/owner": true} {
		if _, err := os.Stat(filepath.Join(tmp, name)); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}
