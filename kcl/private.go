package kcl

import (
	"context"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/weft/weft/internal/document"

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

func hasHiddenKey(v *document.Node) bool {
	return slices.ContainsFunc(v.Children(), func(c *document.Node) bool {
		return v.Type() == document.Object && isHidden(c.Key()) || hasHiddenKey(c)
	})
}

// noteData records the names that an answer of the host could give to a key.
func (r *run) noteData(v *document.Node) {
	v.Any(func(n *document.Node) bool {
		for _, text := range []string{n.Key(), n.Text()} {
			if isHidden(text) {
				r.data[text] = true
			}
		}
		return false
	})
}

// withoutPrivate returns what leaves the program, less its private keys: the arguments
// of a function, or the documents if function is empty.
func (r *run) withoutPrivate(ctx context.Context, function string, values *document.Node) (*document.Node, error) {
	if r.Settings.ShowHidden || r.search != nil || !hasHiddenKey(values) {
		return values, nil
	}
	values, marked := r.marked(ctx, function, values)
	s := &sieve{run: r, function: function, marked: sync.OnceValue(marked), ambiguous: map[string]bool{}}
	kept := s.sift(values)
	return kept, s.err
}

// A sieve takes the private keys out of one value.
type sieve struct {
	*run
	function string
	// marked returns the twin's form of the value, or nil.
	marked    func() *document.Node
	ambiguous map[string]bool
	path      []step
	err       error
}

// A step leads to a key of a map or, if length is not 0, to an item of a list.
type step struct {
	key           string
	index, length int
}

func (s *sieve) sift(v *document.Node) *document.Node {
	var kept []*document.Node
	switch v.Type() {
	case document.Array:
		for i, item := range v.Items() {
			kept = append(kept, s.descend(step{index: i, length: len(v.Items())}, item))
		}
		return document.NewArray(kept...)
	case document.Object:
		for _, field := range v.Fields() {
			if key := field.Key(); isHidden(key) && s.isPrivate(key) {
				s.dropped[key] = true
			} else {
				kept = append(kept, s.descend(step{key: key}, field).As(key))
			}
		}
		return document.NewObject(kept...)
	default:
		return v
	}
}

func (s *sieve) descend(to step, v *document.Node) *document.Node {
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
		s.err = engine.Failed(diag.Diagnostic{Code: diag.PrivateKey, Pos: s.position(place), Field: key, Message: "cannot tell this private key from data of the same name, " +
			"as the program depends on which keys an object has; rename it if it is private, or quote it to keep it"})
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
func (s *sieve) twinObject() *document.Node {
	v := s.marked()
	for _, to := range s.path {
		switch {
		case to.length == 0:
			v = v.Get(to.key)
		case len(v.Items()) == to.length:
			v = v.Items()[to.index]
		default:
			return nil
		}
	}
	return v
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
	return warnings.Sorted().Coded(diag.PrivateKey)
}

// position is zero for a place in no source.
func (p *plan) position(place link.Place) diag.Position {
	if place.Source < 0 {
		return diag.Position{}
	}
	file := p.Files[place.Source]
	before := file.Text[:place.Offset]
	return diag.Position{
		File: p.shown(file), Line: 1 + strings.Count(before, "\n"),
		Column: 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]),
	}
}
