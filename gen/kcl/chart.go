package kcl

import (
	"strings"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/internal/check"
	"github.com/weft/weft/gen/internal/emit"
	"github.com/weft/weft/gen/internal/layout"
)

// GenerateChart returns the package of a Helm chart, for a project that has knit/helm.k.
func GenerateChart(chart gen.Chart) (*gen.Package, error) {
	g := &generator{Package: emit.NewPackage("kcl", nil, gen.Options{}), used: map[string]bool{}, deferred: map[*layout.Object][]check.Check{}}
	unit := layout.BuildValues(chart.Values, naming)
	f := g.newFile(unit)
	helm, values := f.use("knit.helm", "helm"), unit.Nested[0]

	f.line(0)
	f.line(0, "schema Chart(", helm, ".Chart):")
	f.line(1, `r"""`)
	for _, line := range emit.ChartDoc(chart) {
		f.line(1, docText(line))
	}
	f.line(1, `"""`)
	fixed := [][2]string{{"repository", chart.Repository}, {"name", chart.Name}, {"version", chart.Version}}
	for _, field := range fixed {
		f.line(1, field[0], ": str = ", quote(field[1]))
	}
	f.line(1, "releaseName: str = ", quote(chart.Name))
	// KCL does not let a schema narrow an attribute's type, so a check does.
	f.line(1, "values: ", helm, ".Values = Values {}")
	f.line(0)
	f.line(1, "check:")
	for _, field := range fixed {
		f.line(2, field[0], " == ", quote(field[1]), ", ", quote(field[0]+" is fixed by weft.yaml"))
	}
	f.line(2, "_areValid(values)")
	f.valuesCheck(values)
	f.bases = map[*layout.Object]string{values: "(" + helm + ".Values)"}
	for _, o := range unit.Nested {
		f.schema(o)
	}
	files := []gen.File{{Path: "chart.k", Data: f.source(emit.ChartHeader)}}
	if f.err != nil {
		return nil, f.err
	}
	if len(g.used) > 0 {
		runtime, err := linkRuntime(g.used, hidingNames(unit))
		if err != nil {
			return nil, err
		}
		// In a folder of its own, it is not compiled as part of the package too.
		files = append(files, gen.File{Path: layout.RuntimeName + "/" + layout.RuntimeName + ".k", Data: runtime})
	}
	return &gen.Package{Files: files, Limits: g.Checks.Limits.Sorted()}, nil
}

// valuesCheck prints the function that holds a chart's values to their schema.
// It passes an instance of a schema that extends Values, which may add keys.
func (f *file) valuesCheck(values *layout.Object) {
	f.line(0)
	f.line(0, "_areValid = lambda _given: any -> bool {")
	f.line(1, `if typeof(_given) in ["Values", "dict"]:`)
	if !values.Open {
		// The library's Values takes any key, and a schema cannot take that back.
		var keys []string
		for _, field := range values.Fields {
			keys = append(keys, quote(field.Name))
		}
		f.line(2, "_unknown = [_key for _key in _given if _key not in [", strings.Join(keys, ", "), "]]")
		f.line(2, `assert not _unknown, "the chart has no value called {}".format(", ".join(_unknown))`)
	}
	f.line(2, "_typed = Values {**_given}")
	f.line(1, "True")
	f.line(0, "}")
}
