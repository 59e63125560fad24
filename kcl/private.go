package kcl

import (
	"context"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"kcl-lang.io/lib/go/api"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/link"
)

// A key that begins with an underscore is private if the program wrote it bare, unless
// the same object also has it in quotes, from a quoted attribute or from data. The
// runtime does not keep how a key was written. Where the program has only one way to
// make a key, its name tells. Where it has both, the twin does (twin.go).

// isHidden reports whether the stock runtime would leave a key out.
func isHidden(key string) bool { return strings.HasPrefix(key, "_") }

func hasHiddenKey(v engine.Value) bool {
	switch v := v.(type) {
	case engine.List:
		return slices.ContainsFunc(v, hasHiddenKey)
	case engine.Map:
		return slices.ContainsFunc(v, func(e engine.Entry) bool { return isHidden(e.Key) || hasHiddenKey(e.Value) })
	default:
		return false
	}
}

// noteData records the names that an answer of the host could give to a key.
func (r *run) noteData(v engine.Value) {
	switch v := v.(type) {
	case engine.String:
		if isHidden(string(v)) {
			r.data[string(v)] = true
		}
	case engine.List:
		for _, item := range v {
			r.noteData(item)
		}
	case engine.Map:
		for _, e := range v {
			r.noteData(engine.String(e.Key))
			r.noteData(e.Value)
		}
	}
}

// withoutPrivate returns what leaves the program, less its private keys: the arguments
// of a function, or the documents if function is empty.
func (r *run) withoutPrivate(ctx context.Context, function string, values engine.List) (engine.List, error) {
	if r.Settings.ShowHidden || !hasHiddenKey(values) {
		return values, nil
	}
	values, marked := r.marked(ctx, function, values)
	s := &sieve{run: r, function: function, marked: sync.OnceValue(marked), ambiguous: map[string]bool{}}
	kept, _ := s.sift(values).(engine.List)
	return kept, s.err
}

// A sieve takes the private keys out of one value.
type sieve struct {
	*run
	function string
	// marked returns the twin's form of the value, or nil.
	marked    func() engine.Value
	ambiguous map[string]bool
	path      []step
	err       error
}

// A step leads to a key of a map or, if length is not 0, to an item of a list.
type step struct {
	key           string
	index, length int
}

func (s *sieve) sift(v engine.Value) engine.Value {
	switch v := v.(type) {
	case engine.List:
		kept := make(engine.List, len(v))
		for i, item := range v {
			kept[i] = s.descend(step{index: i, length: len(v)}, item)
		}
		return kept
	case engine.Map:
		kept := make(engine.Map, 0, len(v))
		for _, e := range v {
			if isHidden(e.Key) && s.isPrivate(e.Key) {
				s.dropped[e.Key] = true
			} else {
				kept = append(kept, engine.Entry{Key: e.Key, Value: s.descend(step{key: e.Key}, e.Value)})
			}
		}
		return kept
	default:
		return v
	}
}

func (s *sieve) descend(to step, v engine.Value) engine.Value {
	s.path = append(s.path, to)
	v = s.sift(v)
	s.path = s.path[:len(s.path)-1]
	return v
}

func (s *sieve) isPrivate(key string) bool {
	place, isBare := s.keys().Bare(key)
	// KCL cannot narrow the type of Chart.values, so a chart's values never become instances of theirs.
	if !isBare || s.function == "helm.template" && s.keys().IsChartValue(key) {
		return false
	}
	if !s.isAmbiguous(key) {
		return true
	}
	object := s.twinObject()
	if object.Get(key) == nil && s.err == nil {
		s.err = &engine.ProgramError{Report: diag.Diagnostic{Pos: s.position(place), Field: key, Message: "cannot tell this private key from data of the same name, " +
			"as the program depends on which keys an object has; rename it if it is private, or quote it to keep it"}.Error()}
	}
	return object.Get(key+link.BareMark) != nil && object.Get(key+link.QuotedMark) == nil
}

// isAmbiguous reports whether a key could have a bare one's name in any other way.
func (s *sieve) isAmbiguous(key string) bool {
	ambiguous, known := s.ambiguous[key]
	if !known {
		gives := func(option *api.Argument) bool {
			return option.Value == key || strings.Contains(option.Value, `"`+key+`"`)
		}
		ambiguous = s.System["file"] || s.data[key] || s.keys().FromText(key) || slices.ContainsFunc(s.given, gives)
		s.ambiguous[key] = ambiguous
	}
	return ambiguous
}

// twinObject returns the twin's form of the object in hand, or nil if it has none.
func (s *sieve) twinObject() engine.Map {
	v := s.marked()
	for _, to := range s.path {
		object, _ := v.(engine.Map)
		switch list, _ := v.(engine.List); {
		case to.length == 0:
			v = object.Get(to.key)
		case len(list) == to.length:
			v = list[to.index]
		default:
			return nil
		}
	}
	object, _ := v.(engine.Map)
	return object
}

// unreadKeys returns a warning for each private key that was left out and served nothing.
func (r *run) unreadKeys() (warnings diag.List) {
	for key := range r.dropped {
		for _, place := range r.keys().Unread(key) {
			if !r.IsLibrary(r.Files[place.Source]) {
				warnings.Addf(r.position(place), key, "left out, as it is private, and nothing reads it; to keep it, quote it: %q", key)
			}
		}
	}
	return warnings.Sorted()
}

func (p *plan) position(place link.Place) diag.Position {
	file := p.Files[place.Source]
	before := file.Text[:place.Offset]
	return diag.Position{
		File: p.hideInline(p.shown(file)), Line: 1 + strings.Count(before, "\n"),
		Column: 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]),
	}
}
