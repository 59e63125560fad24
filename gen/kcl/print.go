package kcl

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/internal/emit"
	"github.com/weft/weft/gen/internal/program"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// shortList is the width up to which a list of scalars stays on one line.
const shortList = 72

// takenNames are KCL's own functions and modules, which a variable or an import would hide.
const takenNames = program.Reserved + ` abs all_true any_true base32 base64 bin bool collection crypto datetime dict file float hex int
	isnullish isunique json len list manifests math max min multiplyof net oct option ord pow print range regex round runtime sorted str
	sum template typeof units yaml zip`

// Print is the [gen.Printer] of KCL. Only a resource names its schema: KCL converts the dicts inside.
func Print(p gen.Program) ([]byte, diag.List) {
	variables, misfits := program.Language{Naming: naming}.Plan(p)
	w := &printer{comments: maps.Clone(p.Comments), names: emit.Words(takenNames), imports: map[string]string{}}
	types, names, private := make([]string, len(variables)), make([]string, len(variables)), ""
	if len(p.Layers) > 0 {
		w.imports["knit.kustomize"], private = w.names.Claim("kustomize", keywords), "_"
	}
	for i, v := range variables {
		if v.Type != nil {
			types[i] = w.use(v.Type) + "." + v.Type.Name + " "
		}
	}
	for _, path := range slices.Sorted(maps.Keys(w.imports)) {
		w.WriteString("import " + path)
		if name := w.imports[path]; !strings.HasSuffix(path, "."+name) {
			w.WriteString(" as " + name)
		}
		w.WriteByte('\n')
	}
	for i, v := range variables {
		if w.Len() > 0 {
			w.WriteByte('\n')
		}
		if len(w.comments) > 0 {
			w.liftComments(v.Root, nil)
		}
		w.comment(0, v.Comments)
		names[i] = private + w.names.Claim(strings.Join(v.Words, "_"), keywords)
		w.WriteString(names[i] + " = " + types[i])
		w.block(0, "{", v.Fields, "}", w.entry)
		w.WriteByte('\n')
		w.comment(0, v.Footer)
	}
	w.layers(p.Layers, names)
	return []byte(w.String()), misfits
}

// ImportPath returns folders as the steps of an import, if KCL can write them.
func ImportPath(folders []string) (path string, ok bool) {
	for _, folder := range folders {
		if !emit.IsIdentifier(folder) || keywords[folder] {
			return "", false
		}
		path += folder + "."
	}
	return path, true
}

type printer struct {
	strings.Builder
	comments map[*document.Node][]string
	names    emit.Names
	imports  map[string]string // Import path to local name.
}

// use imports a type's module: as cart for a kind's file, and as appsv1 for a folder.
func (w *printer) use(t *gen.Type) string {
	path := t.Package + t.Module
	if w.imports[path] == "" {
		steps := strings.Split(t.Module, ".")
		name := steps[len(steps)-1]
		if len(steps) > 1 && t.Source.IsBuiltin() {
			name = steps[len(steps)-2] + name
		} else if w.names[name] {
			name = strings.Join(steps, "_")
		}
		w.imports[path] = w.names.Claim(name, keywords)
	}
	return w.imports[path]
}

func (w *printer) indent(depth int) { w.WriteString(strings.Repeat("    ", depth)) }

func (w *printer) comment(depth int, lines []string) {
	for _, line := range lines {
		w.indent(depth)
		w.WriteString(strings.TrimSpace("# "+line) + "\n")
	}
}

// liftComments moves the comments inside a list on one line to that list.
func (w *printer) liftComments(n, list *document.Node) {
	if list != nil {
		w.comments[list] = slices.Concat(w.comments[list], w.comments[n])
	} else if n.Type() == document.Array && w.staysOnOneLine(n) {
		list = n
	}
	for _, child := range n.Children() {
		w.liftComments(child, list)
	}
}

func (w *printer) block(depth int, open string, members []*document.Node, end string, write func(int, *document.Node)) {
	w.WriteString(open)
	if len(members) > 0 {
		w.WriteByte('\n')
		for _, member := range members {
			w.comment(depth+1, w.comments[member])
			w.indent(depth + 1)
			write(depth+1, member)
			w.WriteByte('\n')
		}
		w.indent(depth)
	}
	w.WriteString(end)
}

// entry folds a chain of objects with one field each into a dotted path.
func (w *printer) entry(depth int, n *document.Node) {
	w.WriteString(keyOf(n))
	for keyOf(n) == n.Key() && n.Type() == document.Object && len(n.Children()) == 1 {
		only := n.Children()[0]
		if keyOf(only) != only.Key() || only.Type() == document.Null || len(w.comments[only]) > 0 {
			break
		}
		n = only
		w.WriteString("." + n.Key())
	}
	w.WriteString(" = ")
	w.value(depth, n)
}

func keyOf(n *document.Node) string {
	if name, ok := identifier(n.Key()); ok && name[0] != '_' {
		return name
	}
	return stringLiteral(n.Key())
}

func (w *printer) value(depth int, n *document.Node) {
	switch {
	case n.Type() == document.Object:
		w.block(depth, "{", n.Children(), "}", w.entry)
	case n.Type() == document.Array && !w.staysOnOneLine(n):
		w.block(depth, "[", n.Children(), "]", w.value)
	case program.IsMultiline(n) && !survivesLongQuotes(n.Text()):
		w.WriteString(`"\n".join([` + "\n")
		for line := range strings.SplitSeq(n.Text(), "\n") {
			w.indent(depth + 1)
			w.WriteString(stringLiteral(line) + "\n")
		}
		w.indent(depth)
		w.WriteString("])")
	case program.IsMultiline(n) && !strings.Contains(n.Text(), "${"):
		w.WriteString(`"""\` + "\n" + strings.Join(program.TextLines(n.Text(), quote, `\u0020`), "\n") + `"""`)
	case program.IsMultiline(n) && canBeRaw(strings.ReplaceAll(n.Text(), "\n", " "), `"""`):
		w.WriteString(`r"""` + n.Text() + `"""`)
	default:
		w.WriteString(oneLine(n))
	}
}

// survivesLongQuotes reports whether KCL leaves a text in triple quotes as it is. It takes away
// an empty first line and the indent that all lines share, even if they are escaped or raw.
func survivesLongQuotes(text string) bool {
	return text[0] != '\n' && slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		return strings.TrimSpace(line) != "" && line[0] != ' ' && line[0] != '\t'
	})
}

func (w *printer) staysOnOneLine(list *document.Node) bool {
	items := list.Children()
	// The formatter drops the commas of a list on several lines, and then an item that
	// starts with - or [ would continue the one before.
	if len(items) > 1 && slices.ContainsFunc(items[1:], func(n *document.Node) bool { return program.IsNegative(n) || n.Type() == document.Array }) {
		return true
	}
	return !slices.ContainsFunc(items, func(n *document.Node) bool {
		return program.IsBlock(n) || program.IsMultiline(n) || len(w.comments[n]) > 0
	}) && (len(items) == 1 || len(oneLine(list)) <= shortList)
}

func oneLine(n *document.Node) string {
	var members []string
	switch n.Type() {
	case document.Object:
		for _, field := range n.Children() {
			members = append(members, keyOf(field)+" = "+oneLine(field))
		}
		return "{" + strings.Join(members, ", ") + "}"
	case document.Array:
		for _, item := range n.Children() {
			members = append(members, oneLine(item))
		}
		return "[" + strings.Join(members, ", ") + "]"
	case document.String:
		return stringLiteral(n.Text())
	case document.Number:
		if n.Value() == int64(math.MinInt64) {
			// The minus is an operator, and the digits alone do not fit.
			return "-9223372036854775807 - 1"
		}
		if f, ok := n.Value().(float64); ok && f == math.Trunc(f) {
			// The formatter would spell it as an integer, and it is too large for one.
			return `float("` + strconv.FormatFloat(f, 'g', -1, 64) + `")`
		}
		return program.Number(n)
	case document.Bool:
		if n.Value() == true {
			return "True"
		}
		return "False"
	default:
		return "None"
	}
}

// stringLiteral keeps ${ from the parser, which takes even an escaped one for an
// expression that the formatter then rewrites.
func stringLiteral(text string) string {
	if strings.Contains(text, "${") && canBeRaw(text, `"`) {
		return `r"` + text + `"`
	}
	return strings.ReplaceAll(quote(text), `\${`, `\u0024{`)
}

func canBeRaw(text, delimiter string) bool {
	return !strings.Contains(text, delimiter) && !strings.HasSuffix(text, `"`) && !strings.HasSuffix(text, `\`) && !strings.ContainsFunc(text, needsEscape)
}
