package document

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/suggest"
)

// A Leniency makes [Decode] take what the tool that defines a format takes. They can be or-ed.
type Leniency uint8

// The leniencies.
const (
	// Strict is none.
	Strict Leniency = 0
	// AnyScalar takes a number or a boolean for a string, as it is spelt.
	AnyScalar Leniency = 1 << iota
	// UnknownFields passes over the fields that a struct lacks.
	UnknownFields
	// AnyCase ignores the case of a struct's keys, as encoding/json does.
	AnyCase
)

// A Decoder is a type that reads itself. Its error is placed at the node, unless it is a [diag.List].
type Decoder interface {
	DecodeNode(n *Node) error
}

// An Origin is embedded in a struct, and is given the node that the struct is read from.
type Origin struct {
	Node *Node `json:"-" yaml:"-"`
}

func (o *Origin) setOrigin(n *Node) { o.Node = n }

// Decode fills what into points to, and returns all that does not fit, each at its field. No message quotes a value.
//
// A struct's field is named by its yaml or json tag, and the tag weft:"required" demands it. Null is as good as
// absent. A field may also be a [*Node], which takes any value, a [Decoder], a [json.Unmarshaler] or bytes in base64.
// An interface with methods must hold a pointer, which is followed.
func Decode[T any](n *Node, into *T, lenient Leniency) diag.List {
	d := decoder{lenient: lenient}
	d.value(n, reflect.ValueOf(into).Elem())
	return d.problems
}

type decoder struct {
	lenient  Leniency
	problems diag.List
}

func (d *decoder) is(n *Node, want Type) bool {
	if n.Type() != want {
		d.problems = append(d.problems, n.Mismatch(want.String()))
	}
	return n.Type() == want
}

func (d *decoder) value(n *Node, v reflect.Value) {
	target := v.Addr().Interface()
	if o, ok := target.(interface{ setOrigin(*Node) }); ok {
		o.setOrigin(n)
	}
	if n.Type() == Null {
		return
	}
	switch target := target.(type) {
	case **Node:
		*target = n
	case *any:
		*target = n.Value()
	case Decoder:
		if err := target.DecodeNode(n); err != nil {
			d.problems = append(d.problems, diag.Of(err).Map(func(p *diag.Diagnostic) {
				if p.Field == "" && p.Pos == (diag.Position{}) {
					*p = n.Problem(diag.InvalidValue, "%s", p.Message)
				}
			})...)
		}
	case *[]byte:
		// This also takes a list of numbers.
		if json.Unmarshal(AppendJSON(nil, n), target) != nil {
			d.problems = append(d.problems, n.Problem(diag.WrongType, "must be in base64"))
		}
	case json.Unmarshaler:
		if target.UnmarshalJSON(AppendJSON(nil, From(n.Value()))) != nil { // As kubectl would send it.
			d.problems = append(d.problems, n.Problem(diag.WrongType, "cannot be %s of this form", n.Type()))
		}
	default:
		d.plain(n, v)
	}
}

func (d *decoder) plain(n *Node, v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(n, v.Elem())
	case kind == reflect.Interface && !v.IsNil():
		d.value(n, v.Elem().Elem())
	case kind == reflect.String && (d.lenient&AnyScalar != 0 && n.typ < Array || d.is(n, String)):
		v.SetString(n.Spelling())
	case kind == reflect.Bool && d.is(n, Bool):
		v.SetBool(n.Bool())
	case v.CanInt():
		if i, ok := n.Value().(int64); ok && !v.OverflowInt(i) {
			v.SetInt(i)
		} else {
			d.problems = append(d.problems, n.Mismatch("an integer"))
		}
	case kind == reflect.Slice && d.is(n, Array):
		v.Set(reflect.MakeSlice(v.Type(), len(n.children), len(n.children)))
		for i, item := range n.Children() {
			d.value(item, v.Index(i))
		}
	case kind == reflect.Map && d.is(n, Object):
		v.Set(reflect.MakeMapWithSize(v.Type(), len(n.children)))
		for _, field := range n.Children() {
			entry := reflect.New(v.Type().Elem()).Elem()
			d.value(field, entry)
			v.SetMapIndex(reflect.ValueOf(field.key).Convert(v.Type().Key()), entry)
		}
	case kind == reflect.Struct && d.is(n, Object):
		d.fields(n, v)
	}
}

func (d *decoder) fields(n *Node, v reflect.Value) {
	known := layoutOf(v.Type())
	var meant []string
	for _, field := range n.Children() {
		key := field.key
		if d.lenient&AnyCase != 0 {
			if i := slices.IndexFunc(known.names, func(name string) bool { return strings.EqualFold(name, key) }); i >= 0 {
				if key = known.names[i]; field.typ != Null {
					meant = append(meant, key)
				}
			}
		}
		if index, ok := known.index[key]; ok {
			d.value(field, v.FieldByIndex(index))
		} else if d.lenient&UnknownFields == 0 {
			p := field.Unknown(known.names)
			if p.Fix.New == "" {
				p.Message += "; known are: " + strings.Join(known.names, ", ")
			} else {
				meant = append(meant, p.Fix.New)
			}
			d.problems = append(d.problems, p)
		}
	}
	// A misspelt key has been reported, and is the line to change.
	for _, name := range known.required {
		if n.Get(name).Type() == Null && !slices.Contains(meant, name) {
			d.problems = append(d.problems, n.ProblemAt(name, diag.Required, "is required"))
		}
	}
}

// Problem returns an error about the node.
func (n *Node) Problem(code diag.Code, format string, args ...any) diag.Diagnostic {
	return diag.Diagnostic{Code: code, Pos: n.Pos(), Width: int(n.width), Field: n.Path(), Message: fmt.Sprintf(format, args...)}
}

// ProblemAt returns an error about the field at a path below n. It is placed at the nearest enclosing field if there is no such.
func (n *Node) ProblemAt(path string, code diag.Code, format string, args ...any) diag.Diagnostic {
	found, rest := n.Locate(path)
	p := found.Problem(code, format, args...)
	p.Field = strings.TrimPrefix(p.Field+rest, ".")
	return p
}

// Unknown returns the error for a field that has none of the known keys, and offers the nearest.
func (n *Node) Unknown(known []string) diag.Diagnostic {
	p := n.Problem(diag.UnknownField, "unknown field")
	if near := suggest.Nearest(n.key, known); near != "" && near != n.key {
		p.Message, p.Fix = fmt.Sprintf("unknown field; did you mean %q?", near), diag.Fix{Old: n.key, New: near}
	}
	return p
}

// Mismatch returns the error for a value that is not what is wanted, such as "a string".
func (n *Node) Mismatch(want string) diag.Diagnostic {
	switch {
	case n.typ == Number && strings.HasPrefix(want, "an integer"):
		return n.Problem(diag.WrongType, "must be %s, and this number has a fraction or is too large", want)
	case want == "a string" && (n.typ == Number || n.typ == Bool):
		return n.Problem(diag.WrongType, "must be a string, not %s; put it in quotes", n.typ)
	default:
		return n.Problem(diag.WrongType, "must be %s, not %s", want, n.typ)
	}
}
