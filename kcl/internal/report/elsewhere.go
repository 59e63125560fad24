package report

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/kcl/internal/link"
)

// lookElsewhere moves a problem that no frame leads to, if the text has only one place for it.
func (f *failure) lookElsewhere(found *problem, want *target) {
	isLack := want != nil && want.lacks != ""
	var places []place
	if isLack {
		places = f.lacking(*want)
	} else {
		places = f.libraryCalls()
	}
	switch {
	case slices.Contains(places, found.place):
	case len(places) == 1:
		if found.place = places[0]; isLack {
			f.locate(found, places[0], *want)
		}
		if first := f.callers[0]; first.source != places[0].source || first.line != places[0].line {
			f.callers = slices.Insert(f.callers, 0, places[0])
		}
	default:
		for _, at := range places[:min(len(places), maxSuspects)] {
			found.notes = append(found.notes, diag.Related{Message: "perhaps at", Pos: at.position()})
		}
	}
}

// lacking returns the instances in the user's files that leave out a required attribute.
// The runtime checks those once a top-level variable is complete, when the frames of
// the lambda that wrote the instance are gone.
func (f *failure) lacking(want target) []place {
	// A generated file holds a kind together with the schemas of its fields.
	var related []string
	for _, source := range f.Sources {
		if strings.Contains(source.Text, "schema "+want.schema) {
			related = append(related, source.outline().Schemas...)
		}
	}
	sought := f.typedAs(want.schema)
	var found []place
	for _, path := range slices.Sorted(maps.Keys(f.Sources)) {
		source := f.Sources[path]
		if source.Library {
			continue
		}
		for _, part := range source.outline().Parts {
			instance := owner(part)
			holder := part.Kind == link.Field && slices.ContainsFunc(part.Keys, func(key string) bool { return sought[key] }) && slices.Contains(related, instance.Schema)
			if !holder && part.Schema != want.schema {
				continue
			}
			objects := []*link.Part{part}
			if holder {
				objects = source.members(objects, want, sought)
			}
			lacks := slices.ContainsFunc(objects, func(object *link.Part) bool { return !source.gives(object, want.lacks) })
			if at := source.atOffset(instance.Start); lacks && !slices.Contains(found, at) {
				found = append(found, at)
			}
		}
	}
	return found
}

// gives reports whether an object's literal has a key, in it or in a dotted key beside it.
func (s *Source) gives(object *link.Part, key string) bool {
	return slices.ContainsFunc(s.outline().Parts, func(p *link.Part) bool {
		beside := object.Kind == link.Field && p.Parent == object.Parent && len(p.Keys) > 1 && p.Keys[0] == object.Keys[0]
		return p.Parent == object && len(p.Keys) > 0 && p.Keys[0] == key || beside && slices.Contains(p.Keys[1:], key)
	})
}

// libraryCalls returns the user's call of the library's lambda that has failed, for which the runtime may keep no frame.
func (f *failure) libraryCalls() []place {
	at := f.innermost
	_, offset := at.source.line(at.line)
	declared := regexp.MustCompile(`(?m)^(\w+) = lambda\b|^schema `).FindAllStringSubmatch(at.source.Text[:offset], -1)
	if !at.source.Library || len(declared) == 0 || declared[len(declared)-1][1] == "" {
		return nil
	}
	if source, start, raw := f.Caller(); source != nil && f.isIn(raw) {
		return []place{source.atOffset(start)}
	}
	return nil
}
