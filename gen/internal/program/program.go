// Package program holds the steps of writing manifests as source that both languages
// share: deciding which keep their types, naming them, and spelling numbers.
package program

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/internal/layout"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// A Language is what the shared steps need to know of one.
type Language struct {
	Naming layout.Naming
	// DropsNulls means that a class does not render a null unless the field is nullable.
	DropsNulls bool
}

// A Variable is a resource as it is to be written.
type Variable struct {
	gen.Resource
	// Object is the layout of Type. Both are nil for a resource that goes untyped.
	Object *layout.Object
	// Fields leave out those that the type supplies, whose comments join Comments.
	Fields   []*document.Node
	Comments []string
	// Words make up a name for the variable. The first begins with a letter.
	Words []string
}

// Plan returns a variable for each resource, and the reasons why some lost their types.
func (l Language) Plan(p gen.Program) (variables []Variable, misfits diag.List) {
	roots := map[*gen.Type]*layout.Object{}
	for _, r := range p.Resources {
		v := Variable{Resource: r, Comments: slices.Clone(p.Comments[r.Root]), Words: words(r.Document)}
		if r.Type != nil {
			if roots[r.Type] == nil {
				roots[r.Type] = l.root(r.Type)
			}
			if problems := l.Misfits(roots[r.Type].Type(), r.Root); len(problems) > 0 {
				v.Type, misfits = nil, append(misfits, problems...)
			} else {
				v.Object = roots[r.Type]
			}
		}
		for _, field := range r.Root.Children() {
			if v.Type != nil && (field.Key() == "apiVersion" || field.Key() == "kind") {
				v.Comments = append(v.Comments, p.Comments[field]...)
			} else {
				v.Fields = append(v.Fields, field)
			}
		}
		variables = append(variables, v)
	}
	return variables, misfits
}

var word = regexp.MustCompile(`[A-Z]+[0-9]*(?:[a-z][a-z0-9]*)?|[a-z0-9]+`)
var acronymEnd = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)

func split(text string) []string {
	found := word.FindAllString(acronymEnd.ReplaceAllString(text, "$1 $2"), -1)
	for i, w := range found {
		found[i] = strings.ToLower(w)
	}
	return found
}

// words joins a resource's name and its kind, without saying the kind twice.
func words(doc *document.Document) []string {
	metadata := doc.Root.Get("metadata")
	name, kind := split(metadata.Get("name").Text()), split(doc.Kind)
	if len(name) == 0 {
		name = split(metadata.Get("generateName").Text())
	}
	all := name
	switch {
	case len(name) > 0 && name[0][0] <= '9':
		all = slices.Concat(kind, name)
	case !strings.HasSuffix(strings.Join(name, ""), strings.Join(kind, "")):
		all = slices.Concat(name, kind)
	}
	if len(all) == 0 || all[0][0] <= '9' {
		return slices.Insert(all, 0, "resource")
	}
	return all
}

// Reserved are the names of top-level variables that mean something to weft render.
const Reserved = "items kind apiVersion metadata"

// Number spells a number in the way that both languages share.
func Number(n *document.Node) string {
	if i, ok := n.Value().(int64); ok {
		return strconv.FormatInt(i, 10)
	}
	f, _ := n.Value().(float64)
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// IsNegative reports whether n is written with a minus, which would subtract it from
// an element on the line before.
func IsNegative(n *document.Node) bool {
	return n.Type() == document.Number && Number(n)[0] == '-'
}

// IsBlock reports whether n is an object or a list.
func IsBlock(n *document.Node) bool {
	return n.Type() == document.Object || n.Type() == document.Array
}

// IsMultiline reports whether n is a string that reads better on several lines.
func IsMultiline(n *document.Node) bool {
	return strings.Contains(strings.TrimSpace(n.Text()), "\n")
}

// TextLines returns the lines of a string for a literal in triple quotes. quote is the
// language's, and space its escape for a space, which an editor would trim from a line's end.
func TextLines(text string, quote func(string) string, space string) []string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		cells := strings.Split(line, "\t")
		for j, cell := range cells {
			cell = quote(cell)
			cells[j] = cell[1 : len(cell)-1]
		}
		quoted := strings.Join(cells, `\t`)
		if !strings.Contains(line, `"""`) && (i < len(lines)-1 || !strings.HasSuffix(line, `"`)) {
			quoted = strings.ReplaceAll(quoted, `\"`, `"`)
		}
		if rest, ok := strings.CutSuffix(quoted, " "); ok {
			quoted = rest + space
		}
		lines[i] = quoted
	}
	return lines
}

// LayerWords make up a name for a layer's variable.
func LayerWords(l gen.Layer) []string {
	if words := split(l.Name); len(words) > 0 && words[0][0] > '9' {
		return words
	}
	return append([]string{"layer"}, split(l.Name)...)
}

// PartNames returns the variable of each of a layer's parts.
func PartNames(l gen.Layer, resources, layers []string) (names []string) {
	for _, part := range l.Parts {
		if part.IsLayer {
			names = append(names, layers[part.Index])
		} else {
			names = append(names, resources[part.Index])
		}
	}
	return names
}
