package report

import (
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/kcl/internal/link"
)

// maxSuspects is how many places are listed when the right one is not known.
const maxSuspects = 5

// A target is a field that the runtime has refused.
type target struct {
	keys []string
	// object means that the fault is in the object there, or in one of a list of
	// them. lacks is a key that it needs. member means one of a list's or a map's values.
	object, member bool
	lacks          string
	// schema is the type of the field, if no frame names it. Required attributes, for
	// one, are checked when the frames are gone.
	schema string
	// message, if set, is the message without the field's name.
	message string
	// optional means that keys is a guess, to be ignored unless the literal has it.
	optional bool
}

// instanceAt returns the instance that begins at a place, or nil.
func (s *Source) instanceAt(at place) *link.Part {
	offset, parts := at.offset(), s.outline().Parts
	if i := slices.IndexFunc(parts, func(p *link.Part) bool { return p.Kind == link.Instance && p.Start == offset }); i >= 0 {
		return parts[i]
	}
	return nil
}

// spans reports whether an instance begins at p and has the line of other.
func (p place) spans(other place) bool {
	instance := p.source.instanceAt(p)
	return instance != nil && p.column > 0 && p.source == other.source && p.line <= other.line && other.line <= p.source.atOffset(instance.End).line
}

// scopes returns the instances that a frame may be about, or else its statement.
func (p place) scopes() []*link.Part {
	if instance := p.source.instanceAt(p); instance != nil && p.column > 0 {
		return []*link.Part{instance}
	}
	text, start := p.source.line(p.line)
	var instances, statement []*link.Part
	for _, part := range p.source.outline().Parts {
		switch {
		case part.End <= start || part.Start >= start+len(text):
		case part.Kind == link.Instance:
			instances = append(instances, part)
		case part.Kind == link.Statement:
			statement = []*link.Part{part}
		}
	}
	if instances == nil {
		return statement
	}
	return instances
}

func (s *Source) filter(keep func(*link.Part) bool) []*link.Part {
	return slices.DeleteFunc(slices.Clone(s.outline().Parts), func(p *link.Part) bool { return !keep(p) })
}

// deepest returns the fields of the scopes that go furthest along keys, and the keys that remain.
func (s *Source) deepest(scopes []*link.Part, keys []string) (fields []*link.Part, rest []string) {
	for n := len(keys); n > 0; n-- {
		fields = s.filter(func(p *link.Part) bool {
			return p.Kind == link.Field && slices.Contains(scopes, owner(p)) && leadsTo(keysOf(p), keys[:n], len(p.Keys))
		})
		if len(fields) > 0 {
			return fields, keys[n:]
		}
	}
	return nil, keys
}

// locate moves a problem from the frame at to the field that the target names.
func (f *failure) locate(found *problem, at place, want target) {
	source, scopes := at.source, at.scopes()
	parts, rest := source.deepest(scopes, want.keys)
	if want.optional && len(parts) != 1 {
		return
	}
	sought := map[string]bool{}
	if n := len(want.keys) - len(rest); n > 0 {
		sought[want.keys[n-1]] = true
	}
	if want.schema != "" {
		sought = f.typedAs(want.schema)
		parts = source.filter(func(p *link.Part) bool {
			return p.Kind == link.Field && slices.Contains(scopes, owner(p)) && slices.ContainsFunc(p.Keys, func(key string) bool { return sought[key] })
		})
	}
	// Dotted keys, such as spec.min and spec.max, give one object in pieces.
	parts = slices.CompactFunc(parts, func(a, b *link.Part) bool {
		return a.Parent == b.Parent && slices.Equal(upTo(a, sought).Keys, upTo(b, sought).Keys) && (upTo(a, sought) != a || upTo(b, sought) != b)
	})
	prefix := ""
	if len(parts) == 1 && len(rest) > 0 && parts[0].Variable != "" {
		// The value may be written out where its variable is assigned.
		assigned := source.filter(func(p *link.Part) bool {
			return p.Kind == link.Statement && slices.Equal(p.Keys, []string{parts[0].Variable})
		})
		if inner, left := source.deepest(assigned, rest); len(assigned) == 1 && len(inner) > 0 {
			prefix, parts, rest, sought = pathOf(parts[0])+".", inner, left, nil
		}
	}
	if len(rest) == 0 && (want.object || want.member) {
		parts = source.members(parts, want, sought)
	}
	if len(parts) == 0 && len(scopes) > 0 && scopes[0].Kind == link.Instance {
		found.place = source.atOffset(scopes[0].Start)
	}
	part, suspects := f.choose(source, parts, want.member && len(rest) == 0)
	if part != nil {
		found.place = source.atOffset(part.Start)
		// A required attribute is checked late, so the last evaluation need not be the one at fault.
		if _, selects := part.Selects(); selects {
			if at, raw := f.SetAt(source, part, want.lacks == "" && !part.Repeats()); at.Line > 0 && f.isIn(raw) {
				found.notes = append(found.notes, diag.Related{Message: "set at", Pos: at})
			}
		}
	}
	for _, p := range suspects[:min(len(suspects), maxSuspects)] {
		found.notes = append(found.notes, diag.Related{Message: "perhaps at", Pos: source.atOffset(p.Start).position()})
	}
	switch {
	case len(suspects) > 0 && !slices.ContainsFunc(suspects, func(p *link.Part) bool { return !slices.Equal(keysOf(p), keysOf(suspects[0])) }):
		found.field = extend(prefix+extend("", keysOf(upTo(suspects[0], sought))), rest)
	case part == nil || !slices.Contains(parts, part):
		found.field = extend("", want.keys)
	default:
		found.field = extend(prefix+pathOf(upTo(part, sought)), rest)
	}
	if want.message != "" {
		found.message = want.message
	}
}

// members replaces each field by what is written out in it, if that is where the fault is.
func (s *Source) members(fields []*link.Part, want target, sought map[string]bool) []*link.Part {
	var all []*link.Part
	for _, field := range fields {
		inner := s.filter(func(p *link.Part) bool {
			return p.Parent == field && (p.Kind == link.Item || want.member && p.Kind == link.Field)
		})
		if len(inner) == 0 || upTo(field, sought) != field {
			inner = []*link.Part{field}
		}
		all = append(all, inner...)
	}
	lacking := slices.DeleteFunc(slices.Clone(all), func(object *link.Part) bool { return s.gives(object, want.lacks) })
	if len(lacking) > 0 {
		return lacking
	}
	return all
}
