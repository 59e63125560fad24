package kcl

import (
	"slices"
	"strings"

	"github.com/weft/weft/gen/internal/check"
	"github.com/weft/weft/gen/internal/emit"
	"github.com/weft/weft/gen/internal/layout"
)

type attribute struct {
	*layout.Field
	name, typ string
	required  bool
}

func (f *file) schema(o *layout.Object) {
	var attributes []attribute
	for _, field := range o.Fields {
		name, ok := attributeName(field.Name)
		if !ok {
			f.Checks.Limits.Addf(field.Type.Pos, field.Type.Path, "KCL cannot declare a field of this name, so its object takes any field")
			continue
		}
		a := attribute{Field: field, name: name, typ: quote(field.Const), required: true}
		if field.Const == "" {
			// A required attribute refuses None, so a nullable one is required by a check.
			a.typ, a.required = f.typeName(field.Type), field.Required && !field.Type.Nullable
		}
		attributes = append(attributes, a)
	}

	f.line(0)
	if notice, deprecated := emit.UnitDeprecation(o.Unit); deprecated && o.IsRoot() && !f.Options.Models {
		f.line(0, deprecation(notice))
	}
	f.line(0, "schema ", o.Name, f.bases[o], ":")
	f.docstring(o, attributes)
	if o.Open || len(attributes) < len(o.Fields) {
		f.line(1, "[...str]: any")
	}
	for _, a := range attributes {
		f.attribute(a)
	}
	f.checkBlock(o)
}

// docstring uses the layout from which the language server takes hover text.
func (f *file) docstring(o *layout.Object, attributes []attribute) {
	f.line(1, `r"""`)
	for _, line := range f.ObjectDoc(o) {
		f.line(1, docText(line))
	}
	heading := []string{"", "Attributes", "----------"}
	for _, a := range attributes {
		doc := f.FieldDoc(a.Field)
		if len(doc) == 0 {
			continue
		}
		for _, line := range heading {
			f.line(1, line)
		}
		heading = nil
		need := "optional"
		if a.Required {
			need = "required"
		}
		f.line(1, docText(strings.TrimPrefix(a.name, "$")+" : "+a.typ), ", ", need)
		for _, line := range doc {
			f.line(2, docText(line))
		}
	}
	f.line(1, `"""`)
}

func (f *file) attribute(a attribute) {
	if notice, deprecated := emit.FieldDeprecation(a.Field); deprecated && !f.Options.Models {
		f.line(1, deprecation(notice))
	}
	switch {
	case a.Const != "":
		f.line(1, a.name, ": ", a.typ, " = ", a.typ)
	case a.required:
		f.line(1, a.name, ": ", a.typ)
	case f.Options.Models && fillsDefault(a.Type):
		f.line(1, a.name, "?: ", a.typ, " = ", f.value(a.Type.Default))
	default:
		f.line(1, a.name, "?: ", a.typ)
	}
}

func deprecation(notice string) string {
	if notice == "" {
		return "@deprecated(strict=False)"
	}
	return "@deprecated(reason=" + quote(notice) + ", strict=False)"
}

var scalarNames = map[layout.Shape]string{
	layout.Boolean: "bool", layout.Integer: "int", layout.Number: "float", layout.String: "str",
}

func (f *file) typeName(t *layout.Type) string {
	if values, ok := check.Literals(t); ok {
		for i, v := range values {
			values[i] = quote(v)
		}
		return strings.Join(values, " | ")
	}
	if takesAny(t) {
		return "any"
	}
	switch t.Shape {
	case layout.Union:
		var members []string
		for _, member := range t.Members {
			members = append(members, scalarNames[member])
		}
		if t.Quantity {
			members = append(members, f.use("units", "units")+".NumberMultiplier")
		}
		return strings.Join(members, " | ")
	case layout.List:
		return "[" + f.typeName(t.Elem) + "]"
	case layout.Map:
		return "{str:" + f.typeName(t.Elem) + "}"
	case layout.Struct:
		if t.Kind != nil {
			return f.objectName(t) + " | " + f.objectName(t.Kind.Type())
		}
		return f.objectName(t)
	default:
		return scalarNames[t.Shape]
	}
}

// takesAny reports whether t is a place for an object of any schema. KCL's
// {str:any} refuses a schema's instance, so a check stands in for the type.
func takesAny(t *layout.Type) bool {
	if t.Shape == layout.Struct {
		return t.Object.Embedded && t.Object.Open && !slices.ContainsFunc(t.Object.Fields, func(f *layout.Field) bool { return !f.Implied })
	}
	return t.Shape == layout.Free || t.Shape == layout.FreeObject
}
