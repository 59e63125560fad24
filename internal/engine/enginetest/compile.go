package enginetest

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

// CheckCompile compiles text as the unsaved content of file. It expects the fault that
// a run gives, on a line, or none if that is zero.
func CheckCompile(t *testing.T, e engine.Engine, file, text string, line int) {
	t.Helper()
	var sources []string
	req := engine.Request{File: file, Overlay: document.Overlay{file: text}, Source: func(path string) { sources = append(sources, filepath.Base(path)) }}
	err := e.Compile(t.Context(), req)
	if !slices.Contains(sources, filepath.Base(file)) {
		t.Errorf("%q: the sources are %q", text, sources)
	}
	got, failed := errors.AsType[*engine.ProgramError](err)
	if line == 0 && err == nil {
		return
	}
	if !failed || got.Diagnostics[0].Pos.Line != line {
		t.Fatalf("%q: got %v, want a fault on line %d, if any", text, err, line)
	}
	_, err = e.Run(t.Context(), req)
	want, failed := errors.AsType[*engine.ProgramError](err)
	if !failed {
		t.Fatalf("%q: a run gave %v", text, err)
	}
	// Only a run knows who called.
	if diff := cmp.Diff(want.Diagnostics, got.Diagnostics, cmpopts.IgnoreFields(diag.Diagnostic{}, "Related")); diff != "" {
		t.Errorf("%q (-run +compile):\n%s", text, diff)
	}
}
