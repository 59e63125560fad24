package workspace

import (
	"bytes"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/tools/internal/render/project"
)

// ComposedName is the annotation with the name that the steps of a Composition know a resource by.
const ComposedName = "crossplane.io/composition-resource-name"

// IsObservedSlip reports whether a finding counts in an observed resource, which may lack any field, and have some that are newer than its schema.
func IsObservedSlip(d diag.Diagnostic) bool {
	return d.Code == diag.WrongType || d.Code == diag.UnknownField && d.Fix.New != ""
}

// fixtures are the documents of a file that no server sees. Tests are by the places of their kinds, and are checked where they run.
type fixtures struct{ tests, observed map[diag.Position]bool }

func (w *Workspace) fixtures(file string) (f fixtures) {
	data, _ := w.opts.Overlay.ReadFile(file) // Its check says why not.
	if !bytes.Contains(data, []byte(project.UpboundGroup)) && !bytes.Contains(data, []byte(ComposedName)) {
		return f
	}
	f = fixtures{map[diag.Position]bool{}, map[diag.Position]bool{}}
	docs, _ := document.Read(file, data)
	for _, doc := range docs {
		f.tests[doc.Pos("kind")] = strings.HasPrefix(doc.APIVersion, project.UpboundGroup)
		f.observed[doc.Root.Pos()] = doc.Root.Get("metadata", "annotations", ComposedName) != nil
	}
	return f
}

// findings returns those of a verdict that count.
func (f fixtures) findings(v diag.Verdict) diag.List {
	if f.observed[v.Pos] && v.Status != "" {
		return v.Findings.Filter(IsObservedSlip).AsWarnings()
	}
	return v.Findings.Filter(func(d diag.Diagnostic) bool { return d.Code != diag.NoSchema || !f.tests[d.Pos] })
}
