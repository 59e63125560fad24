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
	s := &sieve{run: r, function: function, ambiguous: map[string]bool{}}
	kept := s.sift(values, sync.OnceValue(marked))
	return kept, s.err
}

// A sieve takes the private keys out of one value.
type sieve struct {
	*run
	function  string
	ambiguous map[string]bool
	err       error
}

// sift takes a value, and a function that gives the twin's form of it, or nil.
func (s *sieve) sift(v *document.Node, marked func() *document.Node) *document.Node {
	var kept []*document.Node
	for step, child := range v.Steps() {
		switch {
		case isHidden(step.Key) && s.isPrivate(step.Key, marked):
			s.dropped[step.Key] = true
		case hasHiddenKey(child):
			kept = append(kept, s.sift(child, func() *document.Node {
				if twin := marked(); len(twin.Items()) == len(v.Items()) {
					return twin.Follow(document.Route{step})
				}
				return nil
			}).As(step.Key))
		default:
			kept = append(kept, child)
		}
	}
	if v.Type() == document.Array {
		return document.NewArray(kept...)
	}
	return document.NewObject(kept...)
}

func (s *sieve) isPrivate(key string, marked func() *document.Node) bool {
	place, isBare := s.keys().Bare(key)
	// KCL cannot narrow the type of Chart.values, so a chart's values never become instances of theirs.
	if !isBare || s.function == "helm.template" && s.keys().IsChartValue(key) {
		return false
	}
	if !s.isAmbiguous(key) {
		return true
	}
	object := marked()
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
