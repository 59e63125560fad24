// Package helm loads the values of a Helm chart into the model.
//
// The result describes what a user may lay over the chart's defaults, not the
// merged values: every field is optional and takes null, which removes a default.
// Rules that hold only after the merge are left to Helm, which checks them
// whenever it renders.
//
// Types come from values.schema.json (references.go, declared.go) or else from values.yaml
// (infer.go). The templates say which objects can refuse unknown keys
// (usage.go). The result is a tree, with a reference only where a type holds itself.
package helm

import (
	"regexp"
	"sync"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

// A File is a file of a chart. Messages show its name.
type File struct {
	Name string
	Data []byte
}

// A Chart holds what tells about a chart's values. Any part may be empty.
type Chart struct {
	Values, Schema File
	// Referred holds the documents that the schema refers to, by URL. The chart's
	// own files are below file:///.
	Referred map[string][]byte
	// Templates are all the texts that can read the values.
	Templates []File
	// Subcharts are the keys under which values go to other charts.
	Subcharts []string
	// Conditions are the dotted paths of the values that switch subcharts on.
	Conditions []string
}

// Load returns the schema of a chart's values, and warnings. A file that cannot
// be read costs types, and never the use of the chart.
func Load(chart Chart) (*schemas.Schema, diag.List) { return load(chart, false) }

// Keys returns a schema that says only which keys the chart has a name for, and where others may matter to its own templates.
func Keys(chart Chart) *schemas.Schema {
	s, _ := load(chart, true) // Load has the warnings.
	return s
}

func load(chart Chart, onlyKeys bool) (*schemas.Schema, diag.List) {
	at := place{use: scan(chart)}
	l := &loader{expanding: map[expansion]*schemas.Schema{}, onlyKeys: onlyKeys, isTemplated: at.use.templated && !onlyKeys}
	docs, problems := document.Read(chart.Values.Name, chart.Values.Data)
	if len(problems) > 0 {
		l.warn(problems, "the chart's defaults give no types")
		at.use.whole = true
	} else if len(docs) > 0 && docs[0].Root.Type() == document.Object {
		at.value = docs[0].Root
		l.comments = readComments(document.Normalize(chart.Values.Data), at.value)
	}
	declared := l.readSchema(chart)
	if declared == nil {
		declared = &schemas.Schema{PreserveUnknownFields: true}
	}
	root := &schemas.Schema{}
	l.object(root, declared, at.entered())
	if l.count > maxSchemas {
		l.warnings.Addf(declared.Pos, "", "the values have more than the limit of %d fields, so the rest take anything", maxSchemas)
	}
	return root, l.warnings.Sorted()
}

// lazily compiles a pattern on first use, as most runs read no chart.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// maxSchemas bounds the tree, which shared definitions could make exponential.
const maxSchemas = 50_000

type loader struct {
	comments  comments
	expanding map[expansion]*schemas.Schema
	count     int
	// isTemplated means that a value may be a template, which can read any key.
	onlyKeys, isTemplated bool
	warnings              diag.List
}

func (l *loader) warn(problems diag.List, outcome string) {
	l.warnings.Addf(problems[0].Pos, "", "%s: %s", outcome, problems[0].Message)
}
