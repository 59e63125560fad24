package helm

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/example"
	values "github.com/weft/weft/schemas/helm"
)

// A place is one value of a chart, as each chart that gets it sees it.
type place struct {
	top   *Chart
	route document.Route
	views []view
}

// A view is a route in the values of the chart, or of one of its subcharts.
type view struct {
	chart *chartv2.Chart
	route document.Route
}

func (c *Chart) rootPlace() place { return place{top: c, views: []view{{chart: c.Loaded}}} }

func (p place) inner(step document.Step) place {
	inner := place{top: p.top, route: append(slices.Clip(p.route), step)}
	var share func(*chartv2.Chart)
	share = func(chart *chartv2.Chart) {
		for _, sub := range chart.Dependencies() {
			inner.views = append(inner.views, view{sub, document.Route{step}})
			share(sub)
		}
	}
	for _, v := range p.views {
		inner.views = append(inner.views, view{v.chart, append(slices.Clip(v.route), step)})
		if sub := subchartAt(v.chart, step.Key); len(v.route) == 0 && sub != nil {
			inner.views = append(inner.views, view{chart: sub})
		} else if len(v.route) == 0 && step.Key == "global" {
			share(v.chart)
		}
	}
	return inner
}

// isShared reports whether the same values are often given to many charts, each of which takes what it knows.
func (p place) isShared() bool {
	return slices.ContainsFunc(p.views, func(v view) bool {
		return len(v.route) == 1 && (v.route[0].Key == "global" || v.route[0].Key == "tags")
	})
}

// defaultKeys returns those of the defaults. Each item of a list is a sample.
func (p place) defaultKeys() (keys []string) {
	var visit func(value any, route document.Route)
	visit = func(value any, route document.Route) {
		fields, _ := value.(map[string]any)
		items, _ := value.([]any)
		switch {
		case len(route) == 0:
			keys = slices.AppendSeq(keys, maps.Keys(fields))
		case route[0].Index < 0:
			visit(fields[route[0].Key], route[1:])
		default:
			for _, item := range items {
				visit(item, route[1:])
			}
		}
	}
	for _, v := range p.views {
		visit(v.chart.Values, v.route)
	}
	return keys
}

func (p place) hasDefault(key string) bool {
	return slices.Contains(p.defaultKeys(), key) || slices.ContainsFunc(p.views, func(v view) bool {
		return len(v.route) == 0 && (key == "global" || subchartAt(v.chart, key) != nil)
	})
}

// isOff reports whether a key is false: in the value that it is given, or else by default.
func (p place) isOff(key string, given *document.Node) bool {
	for _, v := range p.views {
		if given == nil {
			given = document.From(v.chart.Values).Follow(v.route.Field(key))
		}
	}
	return given != nil && given.Type() == document.Bool && !given.Bool()
}

// isSpeltOut reports whether a template has the whole path of a key.
func (p place) isSpeltOut(key string) bool {
	return slices.ContainsFunc(p.views, func(v view) bool {
		return hasWord(p.top.textOf(v.chart), "Values."+v.route.Field(key).String())
	})
}

// shapes returns what each chart says of the value. That takes a scan of its templates.
func (p place) shapes() (all []*schemas.Schema) {
	for _, v := range p.views {
		shape := p.top.shapes.Get(v.chart, func() *schemas.Schema { return values.Keys(Sources(v.chart)) })
		for _, step := range v.route {
			shape = example.Inner(shape, step)
		}
		// A parent only passes on what is for its subchart.
		if len(v.route) == 0 || subchartAt(v.chart, v.route[0].Key) == nil || len(shape.Properties) > 0 {
			all = append(all, shape.Resolved())
		}
	}
	return all
}

func (p place) knownKeys() []string {
	keys := p.defaultKeys()
	for _, shape := range p.shapes() {
		keys = append(keys, shape.PropertyNames()...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (p place) declares(key string) bool { return slices.Contains(p.knownKeys(), key) }

// isOpen reports whether the value goes where any key may matter.
func (p place) isOpen() bool {
	return slices.ContainsFunc(p.shapes(), func(s *schemas.Schema) bool { return s.PreserveUnknownFields || s.AdditionalProperties != nil })
}

// textOf returns, as one, the texts that can read the values of the chart or of a subchart.
func (c *Chart) textOf(chart *chartv2.Chart) string {
	return c.texts.Get(chart, func() string {
		var text strings.Builder
		for _, file := range templates(chart, true) {
			text.Write(file.Data)
		}
		return text.String()
	})
}

func (c *Chart) anyText(test func(text string) bool) bool {
	var visit func(chart *chartv2.Chart) bool
	visit = func(chart *chartv2.Chart) bool {
		return test(c.textOf(chart)) || slices.ContainsFunc(chart.Dependencies(), visit)
	}
	return visit(c.Loaded)
}

func (c *Chart) mentions(word string) bool {
	return c.anyText(func(text string) bool { return hasWord(text, word) })
}

var (
	action   = lazy.Regexp(`(?s)\{\{.*?\}\}`)
	deepPath = lazy.Regexp(`\.Values(\.\w+){2,}`)
	readName = lazy.Regexp(`\.[A-Za-z_]\w*|"[\w./-]+"`)
)

// readNames returns the fields and the constants in the actions of all templates, sorted.
func (c *Chart) readNames() []string {
	c.namesOnce.Do(func() {
		names := map[string]bool{}
		c.anyText(func(text string) bool {
			for _, code := range action().FindAllString(text, -1) {
				for _, name := range readName().FindAllString(code, -1) {
					names[strings.Trim(name, `."`)] = true
				}
			}
			return false
		})
		c.names = slices.Sorted(maps.Keys(names))
	})
	return c.names
}

// readsAnywhere reports whether an action has a name as a constant, or as a field of a value that is not known by its path.
func (c *Chart) readsAnywhere(name string) bool {
	return c.anyText(func(text string) bool {
		return hasWord(text, name) && slices.ContainsFunc(action().FindAllString(text, -1), func(code string) bool {
			return strings.Contains(code, `"`+name+`"`) || hasWordAfter(code, ".", name) && hasWordAfter(deepPath().ReplaceAllString(code, ""), ".", name)
		})
	})
}

// Sources returns what tells about the values of a chart, or of a subchart.
func Sources(chart *chartv2.Chart) values.Chart {
	c := values.Chart{Schema: values.File{Name: chart.Name() + "/values.schema.json", Data: chart.Schema}, Templates: templates(chart, true)}
	for _, file := range chart.Raw {
		if file.Name == "values.yaml" {
			c.Values = values.File{Name: chart.Name() + "/" + file.Name, Data: file.Data}
		}
	}
	for _, dependency := range chart.Metadata.Dependencies {
		c.Subcharts = append(c.Subcharts, cmp.Or(dependency.Alias, dependency.Name))
		if dependency.Condition != "" {
			c.Conditions = append(c.Conditions, strings.Split(dependency.Condition, ",")...)
		}
	}
	for _, subchart := range chart.Dependencies() {
		c.Subcharts = append(c.Subcharts, subchart.Name())
	}
	return c
}

// templates returns the texts that can read a chart's values: its templates, the
// files that it may pass to tpl, and the helpers of its library charts.
func templates(chart *chartv2.Chart, isOwn bool) []values.File {
	var files []values.File
	for _, file := range chart.Templates {
		if isOwn || chart.Metadata.Type == "library" {
			files = append(files, values.File{Name: file.Name, Data: file.Data})
		}
	}
	for _, file := range chart.Files {
		if isOwn && path.Ext(file.Name) != ".md" && bytes.Contains(file.Data, []byte(".Values")) {
			files = append(files, values.File{Name: file.Name, Data: file.Data})
		}
	}
	for _, subchart := range chart.Dependencies() {
		files = append(files, templates(subchart, false)...)
	}
	return files
}

// subchartAt returns the one that gets the values under a key, whether it is enabled or not, or nil.
func subchartAt(parent *chartv2.Chart, key string) *chartv2.Chart {
	name := key
	for _, d := range parent.Metadata.Dependencies {
		if d.Alias == key {
			name = d.Name
		}
	}
	if i := slices.IndexFunc(parent.Dependencies(), func(sub *chartv2.Chart) bool { return sub.Name() == name }); i >= 0 {
		return parent.Dependencies()[i]
	}
	return nil
}
