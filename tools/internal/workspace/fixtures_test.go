package workspace_test

import (
	"path/filepath"
	"testing"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/tools/internal/workspace"
)

func TestInspectFileKnowsFixtures(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "fixtures.yaml")
	w, err := workspace.Open(dir, workspace.Options{Dir: dir, Overlay: document.Overlay{file: `
{apiVersion: meta.dev.upbound.io/v1alpha1, kind: CompositionTest}
---
{apiVersion: v1, kind: ConfigMap, metadata: {annotations: {crossplane.io/composition-resource-name: a}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {annotations: {crossplane.io/composition-resource-name: b}}, dta: {}, newer: 1}
---
{apiVersion: v1, kind: ConfigMap}
`}})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	got := w.InspectFile(t.Context(), file, false).Findings
	if len(got) != 2 || got[0].Code != diag.UnknownField || got[0].Pos.Line != 6 || got[1].Code != diag.Required || got[1].Pos.Line != 8 {
		t.Errorf("got\n%v", got)
	}
}
