package pkl

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/internal/emit"
	"github.com/weft/weft/gen/internal/layout"
	"github.com/weft/weft/gen/internal/program"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

var printed = program.Language{Naming: naming, DropsNulls: true}

// Print is the [gen.Printer] of Pkl. A typed value amends the default of its type, and
// any other is a Dynamic or a Listing.
func Print(p gen.Program) ([]byte, diag.List) {
	variables, misfits := printed.Plan(p)
	w := &printer{comments: p.Comments}
	m := &module{names: emit.Words(program.Reserved + " output"), imports: map[string]string{}}
	names, private, library := make([]string, len(variables)), "", ""
	if len(p.Layers) > 0 {
		private, library = "local ", m.use(path.Join(p.Library, "kustomize.pkl"), "kustomize")
	}
	for i, v := range variables {
		class, members := "Dynamic", w.fields(nil, v.Fields)
		if v.Type != nil {
			class, members = m.useType(v.Type), w.resource(v)
		}
		w.WriteByte('\n')
		names[i] = m.names.Claim(camelCase(v.Words), keywords)
		w.member(0, member{head: private + names[i] + " = new " + class, comments: v.Comments, body: members})
		w.comment(0, v.Footer)
	}
	w.layers(m.names, library, p.Layers, names)
	var source page
	m.importList(&source)
	return []byte(strings.TrimPrefix(source.String()+w.String(), "\n")), misfits
}

func camelCase(words []string) string {
	var b strings.Builder
	for i, word := range words {
		if i > 0 {
			word = strings.ToUpper(word[:1]) + word[1:]
		}
		b.WriteString(word)
	}
	return b.String()
}

// useType imports a kind under its name, or after its version if that is taken.
func (m *module) useType(t *gen.Type) string {
	name := t.Name
	if m.names[name] || baseTypes[name] {
		name += camelCase([]string{"", layout.Identifier(t.Source.Version)})
	}
	return m.use((&url.URL{Path: path.Join(t.Package, t.Module)}).String(), name)
}

type printer struct {
	page
	comments map[*document.Node][]string
}

// A member is a property, an entry or an element. It has a scalar or else a body.
type member struct {
	comments []string
	// head comes before the body, or before the = of a scalar. A scalar element has none.
	head   string
	scalar *document.Node
	body   []member
	// follows means that an element comes before this one.
	follows bool
}

func (w *printer) resource(v program.Variable) []member {
	var members, undeclared []member
	for _, n := range v.Fields {
		switch {
		case v.Object.Field(n.Key()) != nil:
			members = append(members, w.fields(v.Object.Type(), []*document.Node{n})...)
		case (n.Key() == "spec" || n.Key() == "status") && n.Type() != document.Null:
			members = append(members, w.value(n.Key(), &layout.Type{Shape: layout.Free}, n))
		default:
			undeclared = append(undeclared, w.fields(nil, []*document.Node{n})...)
		}
	}
	if len(undeclared) > 0 {
		members = append(members, member{head: undeclaredProperty, body: undeclared})
	}
	return members
}

// fields returns the members of an object of a type, or of a Dynamic if t is nil.
func (w *printer) fields(t *layout.Type, fields []*document.Node) (members []member) {
	for _, n := range fields {
		name, of := "["+quote(n.Key())+"]", (*layout.Type)(nil)
		switch {
		case t == nil:
			// A Dynamic has a hidden property called default.
			if emit.IsIdentifier(n.Key()) && n.Key() != "default" {
				name = identifier(n.Key())
			}
		case t.Shape == layout.Map:
			of = t.Elem
		default:
			f := t.Object.Field(n.Key())
			name, of = identifier(propertyName(f)), f.Type
		}
		members = append(members, w.value(name, of, n))
	}
	return members
}

// value returns the member that gives n to a name, or an element if that is empty. t is
// nil where a new object is a Dynamic by default.
func (w *printer) value(name string, t *layout.Type, n *document.Node) member {
	m := member{comments: w.comments[n], head: name}
	if !program.IsBlock(n) {
		m.scalar = n
		return m
	}
	class := ""
	switch {
	case t != nil && amends(t, n):
	case n.Type() == document.Array:
		t, class = nil, " Listing"
	case t != nil:
		t, class = nil, " Dynamic"
	}
	if name == "" {
		m.head = "new" + class
	} else if class != "" {
		m.head += " = new" + class
	}
	if n.Type() == document.Object {
		m.body = w.fields(t, n.Children())
		return m
	}
	if t != nil {
		t = t.Elem
	}
	for i, item := range n.Children() {
		m.body = append(m.body, w.value("", t, item))
		m.body[i].follows = i > 0
	}
	return m
}

// amends reports whether the default of a type can be amended into n.
func amends(t *layout.Type, n *document.Node) bool {
	if t.Shape != layout.Struct || !t.Object.IsLoose() {
		return t.Shape == layout.Struct || t.Shape == layout.List || t.Shape == layout.Map
	}
	return !slices.ContainsFunc(n.Children(), func(child *document.Node) bool {
		f := t.Object.Field(child.Key())
		return f == nil || child.Type() == document.Null && !f.Type.Nullable || len(printed.Misfits(f.Type, child)) > 0
	})
}

func (w *printer) plain(depth int, line string) {
	if line != "" {
		w.WriteString(strings.Repeat("  ", depth) + line)
	}
	w.WriteByte('\n')
}

func fitsLine(depth int, line string) bool {
	return 2*depth+utf8.RuneCountInString(line) <= lineWidth
}

func (w *printer) comment(depth int, lines []string) {
	for _, line := range lines {
		w.plain(depth, strings.TrimSpace("// "+line))
	}
}

func (w *printer) member(depth int, m member) {
	w.comment(depth, m.comments)
	if line, ok := m.oneLine(); ok && (fitsLine(depth, line) || m.head == "") {
		w.plain(depth, line)
		return
	}
	if m.scalar == nil {
		w.body(depth, m)
		return
	}
	if m.head != "" {
		w.plain(depth, m.head+" =")
		depth++
	}
	if !program.IsMultiline(m.scalar) {
		w.plain(depth, m.scalarText())
		return
	}
	for _, line := range slices.Concat([]string{`"""`}, program.TextLines(m.scalar.Text(), quote, `\u{20}`), []string{`"""`}) {
		w.plain(depth, line)
	}
}

func (w *printer) body(depth int, m member) {
	if len(m.body) == 0 {
		w.plain(depth, m.head+" {}")
		return
	}
	w.plain(depth, m.head+" {")
	for _, inner := range m.body {
		w.member(depth+1, inner)
	}
	w.plain(depth, "}")
}

// oneLine returns a scalar, or a body that holds only one, on a single line.
func (m member) oneLine() (string, bool) {
	switch {
	case m.scalar != nil && m.head == "":
		return m.scalarText(), !program.IsMultiline(m.scalar)
	case m.scalar != nil:
		return m.head + " = " + m.scalarText(), !program.IsMultiline(m.scalar)
	case len(m.body) == 1 && m.body[0].scalar != nil && len(m.body[0].comments) == 0:
		inner, ok := m.body[0].oneLine()
		return m.head + " { " + inner + " }", ok
	default:
		return "", false
	}
}

func (m member) scalarText() string {
	switch n := m.scalar; {
	case n.Type() == document.String:
		return quote(n.Text())
	case m.follows && program.IsNegative(n):
		return "(" + program.Number(n) + ")"
	case n.Type() == document.Number:
		return program.Number(n)
	case n.Type() == document.Null:
		return "null"
	case n.Value() == true:
		return "true"
	default:
		return "false"
	}
}
