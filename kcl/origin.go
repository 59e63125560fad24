package kcl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/link"
)

// A mark says that a setter has given a key some value.
type mark struct {
	link.Setter

	key   string
	value *document.Node
}

// isAdded reports whether a field of the twin's may be one that the program's result lacks.
func isAdded(field *document.Node) bool {
	return isHidden(field.Key()) || strings.Contains(field.Key(), link.EntryMark)
}

// marksIn returns the marks of an object, the earliest first.
func (s *search) marksIn(object *document.Node) (marks []mark) {
	for _, field := range object.Fields() {
		key, number, _ := strings.Cut(field.Key(), link.EntryMark)
		if n, err := strconv.Atoi(number); err == nil && n >= 0 && n < len(s.Setters) && object.Get(key) != nil {
			marks = append(marks, mark{s.Setters[n], key, field})
		}
	}
	return marks
}

// origin follows a route through a value and its twin, for as long as they agree.
func (s *search) origin(value *document.Node, from marked, route document.Route) engine.Origin {
	twin, at := from.value, engine.Origin{Pos: from.at, Exact: from.at.Line > 0}
	var (
		setters []mark
		// literal is where the object in hand is written.
		literal engine.Origin
	)
	for i, step := range route {
		outer, marks, isItem := at, s.marksIn(twin), step.Index >= 0
		if literal.Exact {
			outer = literal
		}
		at = engine.Origin{Pos: outer.Pos}
		if !agree(value, twin) {
			return at
		}
		list := value
		if value, twin = value.Follow(route[i:i+1]), twin.Follow(route[i:i+1]); value == nil || !agree(value, twin) || isItem && i > 0 && !sameScalars(value, twin) {
			return at
		}
		var whole bool
		literal, whole = s.literal(value, twin)
		if isItem {
			at, setters = s.item(setters, list, step.Index, at), nil
		} else {
			setters = slices.DeleteFunc(marks, func(m mark) bool { return m.key != step.Key || !m.fits(value) })
			at = s.field(setters, value, whole, outer)
		}
		// An object that has none of the user's entries is only handed on.
		switch {
		case value.Type() != document.Object:
		case isItem && literal.Exact:
			at = literal
		case isItem || len(s.marksIn(twin)) == 0 && !slices.ContainsFunc(setters, func(m mark) bool { return m.Braces }):
			at.Exact = false
		}
	}
	return at
}

// agree reports whether two values are the same scalar, or have the same keys or number of items.
func agree(value, twin *document.Node) bool {
	if value.Type() != document.Object || twin.Type() != document.Object {
		return twin != nil && value.Type() == twin.Type() && len(value.Items()) == len(twin.Items()) && (value.Type() == document.Array || document.Equal(value, twin))
	}
	return !slices.ContainsFunc(value.Fields(), func(field *document.Node) bool { return twin.Get(field.Key()) == nil }) &&
		!slices.ContainsFunc(twin.Fields(), func(field *document.Node) bool {
			return value.Get(field.Key()) == nil && !isAdded(field) && field.Type() != document.Null
		})
}

// sameScalars tells an item of a list from another that has taken its place, and a list from one that has replaced it.
func sameScalars(value, twin *document.Node) bool {
	for step, child := range value.Steps() {
		if child.Type() < document.Array && !document.Equal(child, twin.Follow(document.Route{step})) {
			return false
		}
	}
	return true
}

// fits reports whether a value can be the one that was set, or for a list and an object, one that has grown from it.
func (m mark) fits(value *document.Node) bool {
	if value.Type() < document.Array {
		return m.Copies && document.Equal(m.value, value)
	}
	return !m.Copies || m.value.Type() == value.Type() && (value.Type() == document.Object || m.start(value) >= 0)
}

// start returns where the items that were set begin in a list, or -1. Those of += are at the end.
func (m mark) start(list *document.Node) int {
	more := len(list.Items()) - len(m.value.Items())
	starts := []int{0, more}
	if m.Merges {
		slices.Reverse(starts)
	}
	for _, start := range starts {
		if m.Copies && more >= 0 && sameScalars(m.value, document.NewArray(list.Items()[start:]...)) {
			return start
		}
	}
	return -1
}

// field chooses among the setters of a key in the object at outer. whole means that all in the value is the user's.
func (s *search) field(setters []mark, value *document.Node, whole bool, outer engine.Origin) engine.Origin {
	for _, m := range slices.Backward(setters) {
		if !m.Library && !m.Passes && (!m.Merges || value.Type() < document.Array) {
			return s.exactly(m.Source, m.Offset)
		}
	}
	for _, m := range setters {
		if !m.Library && (whole || value.Type() != document.Object) {
			return s.exactly(m.Source, m.Offset)
		}
	}
	// A library's default is the doing of whoever made the instance.
	outer.Exact = outer.Exact && slices.ContainsFunc(setters, func(m mark) bool { return m.Library })
	return outer
}

// uncopied returns the offset at which an item of a list seems to be written, or 0. A mark has no copy of a list of
// objects to prove that by, and an object that a library has made has no mark of its own.
func (m mark) uncopied(length, index int) int {
	switch fromEnd := length - index; {
	case m.Copies || m.Library || m.Passes || m.Merges, slices.Equal(m.Head, m.Tail) && len(m.Head) != length && m.Each == 0:
		return 0
	case index < len(m.Head):
		return m.Head[index]
	case fromEnd <= len(m.Tail):
		return m.Tail[len(m.Tail)-fromEnd]
	default:
		return m.Each
	}
}

// item returns where an item of a list is written, or else a place around it.
func (s *search) item(setters []mark, list *document.Node, index int, around engine.Origin) engine.Origin {
	if n := len(setters); n > 0 {
		if offset := setters[n-1].uncopied(len(list.Items()), index); offset > 0 {
			around = engine.Origin{Pos: s.exactly(setters[n-1].Source, offset).Pos}
		}
	}
	for _, m := range slices.Backward(setters) {
		start := m.start(list)
		i, fromEnd := index-start, start+len(m.value.Items())-index
		switch {
		case m.Library || m.Passes || start < 0 || i < 0 || fromEnd <= 0:
		case i < len(m.Head):
			return s.exactly(m.Source, m.Head[i])
		case fromEnd <= len(m.Tail):
			return s.exactly(m.Source, m.Tail[len(m.Tail)-fromEnd])
		case m.Each > 0:
			return s.exactly(m.Source, m.Each)
		default:
			around = engine.Origin{Pos: s.exactly(m.Source, m.Offset).Pos}
			if !m.Merges {
				return around
			}
		}
	}
	return around
}

// literal returns the instance that an object is, or else its last literal if each of its keys has a mark.
func (s *search) literal(value, twin *document.Node) (at engine.Origin, whole bool) {
	marks, keys := s.marksIn(twin), map[string]bool{}
	for _, m := range marks {
		keys[m.key] = keys[m.key] || m.fits(twin.Get(m.key))
	}
	whole = !slices.ContainsFunc(value.Fields(), func(field *document.Node) bool { return !keys[field.Key()] })
	for _, instance := range []bool{true, false} {
		for _, m := range slices.Backward(marks) {
			if m.Instance || !instance && whole && m.InLiteral && !m.Passes {
				return s.exactly(m.Source, m.Literal), true
			}
		}
	}
	return at, whole
}

func (s *search) exactly(source, offset int) engine.Origin {
	return engine.Origin{Pos: s.of.position(link.Place{Source: source, Offset: offset}), Exact: true}
}

// setAt returns where the field that a watched part selects was set. The last time that it was evaluated counts, or else all.
func (s *search) setAt(key string, last bool) (at diag.Position) {
	for i, object := range slices.Backward(s.watched) {
		origin := s.origin(mapObjects(object, func(fields []*document.Node) []*document.Node { return slices.DeleteFunc(fields, isAdded) }), marked{value: object}, document.Route{}.Field(key))
		if !origin.Exact || i < len(s.watched)-1 && origin.Pos != at {
			return diag.Position{}
		}
		if at = origin.Pos; last {
			break
		}
	}
	return at
}
