package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/source"
)

// withoutCharts takes out each Chart.yaml and the templates beside it, which are no manifests until they are rendered.
func withoutCharts(inputs []source.Input) (rest []source.Input, left diag.List) {
	isChart := func(in source.Input) bool { return filepath.Base(in.File()) == "Chart.yaml" }
	var templates []string
	for _, in := range inputs {
		if isChart(in) {
			templates = append(templates, filepath.Join(filepath.Dir(in.File()), "templates")+string(filepath.Separator))
			left = append(left, diag.Diagnostic{Code: diag.NotEvaluated, Pos: diag.Position{File: in.File()}, Message: "a chart is not checked until it is rendered; call helm.template, or pipe helm template to weft validate -"})
		}
	}
	return slices.DeleteFunc(inputs, func(in source.Input) bool {
		return isChart(in) || slices.ContainsFunc(templates, func(dir string) bool { return strings.HasPrefix(filepath.Clean(in.File()), dir) })
	}), left
}
