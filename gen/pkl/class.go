package pkl

import (
	"slices"

	"github.com/weft/weft/gen/internal/emit"
	"github.com/weft/weft/gen/internal/layout"
)

// undeclaredProperty holds the further fields of a kind that keeps unknown
// ones, since amending a module cannot add a property to it.
const undeclaredProperty = "undeclared"

const toManifest = "toManifest(): Map<String, Any>"

func (m *module) class(o *layout.Object) {
	m.body.WriteByte('\n')
	m.body.docComment(0, m.ObjectDoc(o))
	heading := "class " + o.Name
	if needsWireForm(o) {
		heading += " extends " + m.helper("WireForm")
	}
	if len(o.Fields) == 0 {
		m.body.WriteString(heading + "\n")
		return
	}
	m.body.WriteString(heading + " {")
	m.members(o, 1)
	m.body.WriteString("}\n")
}

// members prints what a module or a class holds. Each member starts by ending
// the line before it, or by leaving a blank one.
func (m *module) members(o *layout.Object, depth int) {
	for _, f := range o.Fields {
		m.body.WriteByte('\n')
		m.property(f, depth)
	}
	if o.IsKind() && o.Open {
		m.undeclaredFields(o)
	}
	m.wireForm(o, depth)
}

func (m *module) property(f *layout.Field, depth int) {
	name := propertyName(f)
	lines := m.FieldDoc(f)
	if name != f.Name {
		m.Checks.Limits.Addf(f.Type.Pos, f.Type.Path, "Pkl cannot have a property of this name here, so it is called %s", name)
		lines = append([]string{"Rendered as the field " + quote(f.Name) + "."}, lines...)
	}
	m.body.docComment(depth, lines)
	if notice, deprecated := emit.FieldDeprecation(f); deprecated {
		m.body.line(depth, deprecation(notice))
	}

	declaration := sequence(text(identifier(name)+": "), m.propertyType(f))
	if initial, ok := m.initialValue(f); ok {
		declaration = assignment(declaration, initial)
	}
	m.body.line(depth, declaration)
}

func (m *module) propertyType(f *layout.Field) doc {
	switch {
	case f.Const == "":
		// A kind checks the rules of its own fields together; see kindFunction.
		return m.typeAt(f.Type, f.Name, !f.Required || f.Type.Nullable, !f.Owner.IsKind())
	case f.Name == "apiVersion":
		if name, ok := m.kindFunction(f.Owner); ok {
			return sequence(text(quote(f.Const)), bracketed("(", []doc{call(name, text("module"))}, ")"))
		}
	}
	return text(quote(f.Const))
}

// initialValue returns what a property holds until it is set, where Pkl's own
// choice will not do.
func (m *module) initialValue(f *layout.Field) (doc, bool) {
	t := f.Type
	amendable := t.Shape == layout.List || t.Shape == layout.Map || t.Shape == layout.Struct
	free := t.Shape == layout.Free || t.Shape == layout.FreeObject
	switch {
	case t.Nullable:
		// The null of an amendable type already differs from a written one.
		if amendable && !startsDynamic(t) {
			return doc{}, false
		}
		return text(m.helper("unset")), true
	case !f.Required || t.Object != nil && slices.ContainsFunc(t.Object.Fields, func(f *layout.Field) bool { return f.Required }):
		return doc{}, false
	case free:
		return text("Null(new Dynamic {})"), true
	case amendable:
		// Left alone, Pkl would fill in an empty value. This null is refused, yet can be amended.
		return call("Null", sequence(text("new "), m.bareType(t, true), text(" {}"))), true
	default:
		// A type with one value is its own default.
		return text("Undefined()"), len(t.Schema.Enum) == 1
	}
}

func (m *module) undeclaredFields(o *layout.Object) {
	m.Checks.Limits.Addf(o.Schema.Pos, "", "%s keeps unknown top-level fields, which a Pkl module cannot: set them inside `%s`", o.Unit.Kind, undeclaredProperty)
	for _, name := range []string{"spec", "status"} {
		if o.Field(name) == nil {
			m.body.WriteString("\n/// Free-form: the schema does not describe it.\n" + name + ": " + m.helper("FreeValue") + "?\n")
		}
	}
	m.body.WriteString("\n/// Further top-level fields. A module that extends this one can also declare them.\n")
	m.body.WriteString("hidden " + undeclaredProperty + ": Dynamic\n\n")
	m.body.line(0, assignment(
		text("function "+toManifest),
		chain([]doc{text("super.toManifest()"), call(m.helper("plain"), text(undeclaredProperty))}, "+"),
	))
}

func needsWireForm(o *layout.Object) bool {
	return slices.ContainsFunc(o.Fields, func(f *layout.Field) bool { return f.Type.Nullable || propertyName(f) != f.Name })
}

// wireForm tells the renderer how an object's manifest differs from its properties.
func (m *module) wireForm(o *layout.Object, depth int) {
	var nullable, renamed []doc
	for _, f := range o.Fields {
		name := propertyName(f)
		if f.Type.Nullable {
			nullable = append(nullable, text(quote(name)))
		}
		if name != f.Name {
			renamed = append(renamed, text(quote(name)), text(quote(f.Name)))
		}
	}
	method := func(signature string, body doc) {
		m.body.WriteByte('\n')
		m.body.line(depth, assignment(text("function "+signature), body))
	}
	switch isDefinition := o.IsRoot() && !o.IsKind(); {
	case isDefinition && needsWireForm(o):
		// A definition has no base, so it does the base's work itself.
		method(toManifest, call(m.helper("fieldsOf"), text("module"), call("Set", nullable...), mapCall(renamed)))
	case len(nullable) > 0:
		method("nullableFields(): Set<String>", call("Set", nullable...))
	}
	if len(renamed) > 0 {
		method("wireNames(): Map<String, String>", mapCall(renamed))
	}
}
