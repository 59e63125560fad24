package pkl

import (
	"path"
	"slices"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/internal/emit"
	"github.com/weft/weft/gen/internal/layout"
)

// GenerateChart returns the package of a Helm chart, for a project that has knit/helm.pkl.
func GenerateChart(chart gen.Chart) (*gen.Package, error) {
	g := &generator{Package: emit.NewPackage("pkl", nil, gen.Options{}), used: map[string]bool{}}
	unit := layout.BuildValues(chart.Values, naming)
	m := g.newModule(unit)

	m.body.WriteByte('\n')
	m.body.docComment(0, emit.ChartDoc(chart))
	m.body.WriteString("open class Chart extends " + m.use(path.Join(chart.Library, "helm.pkl"), "helm") + ".Chart {\n")
	for _, field := range [][2]string{{"repository", chart.Repository}, {"name", chart.Name}, {"version", chart.Version}} {
		m.body.line(1, text(field[0]+": "+quote(field[1])+" = "+quote(field[1])))
	}
	if values := unit.Root.Fields[0].Type; startsDynamic(values) {
		m.body.line(1, assignment(sequence(text("values: "), m.typeAt(values, "values", false, false)), text("new Dynamic {}")))
	} else {
		m.body.WriteString("  values: Values = new Values {}\n")
	}
	if !slices.ContainsFunc(unit.Nested, func(o *layout.Object) bool { return o.Field(undeclaredProperty) != nil }) {
		m.body.WriteString("\n  function " + toManifest + " = " + m.helper("release") + "(this)\n")
	}
	m.body.WriteString("}\n")
	for _, o := range unit.Nested {
		m.valuesClass(o)
	}
	for _, f := range m.functions {
		m.body.WriteByte('\n')
		m.body.line(0, f.declaration)
	}
	if m.err != nil {
		return nil, m.err
	}
	var source page
	source.WriteString("// " + emit.ChartHeader + "\n\nmodule " + identifier(layout.Identifier(chart.Name)) + "\n")
	m.importList(&source)
	source.Write(m.body.Bytes())
	runtime, err := linkRuntime(g.used)
	if err != nil {
		return nil, err
	}
	files := []gen.File{{Path: "Chart.pkl", Data: source.Bytes()}, {Path: layout.RuntimeName + ".pkl", Data: runtime}}
	return &gen.Package{Files: files, Limits: g.Checks.Limits.Sorted()}, nil
}

func (m *module) valuesClass(o *layout.Object) {
	m.body.WriteByte('\n')
	m.body.docComment(0, m.ObjectDoc(o))
	m.body.WriteString("class " + o.Name + " extends " + m.helper("WireForm") + " {")
	m.members(o, 1)
	m.body.WriteString("\n  /// Further keys, which are sent unchecked.\n  hidden " + undeclaredProperty + ": Dynamic\n\n")
	m.body.line(1, assignment(
		text("function "+toManifest),
		chain([]doc{text("super.toManifest()"), call(m.helper("plain"), text(undeclaredProperty))}, "+"),
	))
	m.body.WriteString("}\n")
}

// startsDynamic reports whether a value is amended as a Dynamic, so that it
// takes any key, and is then checked against its class.
func startsDynamic(t *layout.Type) bool {
	return t.Object != nil && t.Object.Unit.IsValues && t.Object.Open
}
