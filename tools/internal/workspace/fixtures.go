package workspace

import (
	"bytes"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/tools/internal/render/project"
)

// ComposedName is the annotation with the name that the steps of a Composition know a resource by.
const ComposedName = "crossplane.io/composition-resource-name"

// fixtures returns the codes that do not count in some documents of a file, by their places. No server sees
// these: a test is checked where it runs, and an observed resource may lack any field.
func (w *Workspace) fixtures(file string) map[diag.Position][]diag.Code {
	data, _ := w.opts.Overlay.ReadFile(file) // Its check says why not.
	if !bytes.Contains(data, []byte(project.UpboundGroup)) && !bytes.Contains(data, []byte(ComposedName)) {
		return nil
	}
	docs, _ := document.Read(file, data)
	excused := map[diag.Position][]diag.Code{}
	for _, doc := range docs {
		if strings.HasPrefix(doc.APIVersion, project.UpboundGroup) {
			excused[doc.Pos("kind")] = []diag.Code{diag.NoSchema}
		} else if doc.Root.Get("metadata", "annotations", ComposedName) != nil {
			excused[doc.Root.Pos()] = []diag.Code{diag.Required, diag.RuleFailed}
		}
	}
	return excused
}

// unexcused returns the findings of a verdict that count. One that is said once for many objects has only its own place.
func unexcused(v diag.Verdict, excused map[diag.Position][]diag.Code) diag.List {
	return v.Findings.Filter(func(d diag.Diagnostic) bool {
		return !slices.Contains(excused[v.Pos], d.Code) && !slices.Contains(excused[d.Pos], d.Code)
	})
}
