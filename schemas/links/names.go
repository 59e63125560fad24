package links

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/schemas/augment"
)

// A name that is shorter is a slip away from too many others, and none is longer.
const shortestName, longestName = 3, 253

func (x *Index) checkName(realm string, l link) diag.List {
	var named []*target
	for kind, g := range x.reach(realm, l) {
		if g.byName == nil {
			g.byName = indexBy(g.members, func(t *target) []string { return []string{t.Name} })
		}
		if len(g.byName[l.name]) > mostCompared {
			return nil
		}
		named = append(named, ofKind(g.byName[l.name], kind)...)
	}
	if len(named) > 0 {
		return lacking(l, named, "")
	}
	for kind, g := range x.reach(realm, l) {
		if g.bySlip == nil {
			g.bySlip = indexBy(g.members, func(t *target) []string { return slips(t.Name) })
		}
		for _, key := range slips(l.name) {
			for _, t := range ofKind(g.bySlip[key], kind) {
				if isSlip(l.name, t.Name) {
					d := l.at.finding(diag.NearMiss, t, fmt.Sprintf("no %s here has the name %q; did you mean %q?", t.Kind, l.name, t.Name))
					d.Fix = diag.ValueFix(l.name, t.Name)
					return diag.List{d}
				}
			}
		}
	}
	return nil
}

// reach yields each group that a link may lead into.
func (x *Index) reach(realm string, l link) iter.Seq2[augment.Target, *group] {
	return func(yield func(augment.Target, *group) bool) {
		for _, kind := range l.kinds {
			for _, g := range x.within(realm, kind.Kind, l.namespace) {
				if !yield(kind, g) {
					return
				}
			}
		}
	}
}

// mostCompared bounds the targets of one link that are looked at, where very many share a name or nearly so.
const mostCompared = 100

func ofKind(targets []*target, kind augment.Target) []*target {
	return slices.DeleteFunc(slices.Clone(targets[:min(len(targets), mostCompared)]), func(t *target) bool { return !kind.Matches(t.Group, t.Kind) })
}

func indexBy[K comparable](targets []*target, keys func(*target) []K) map[K][]*target {
	index := make(map[K][]*target, len(targets))
	for _, t := range targets {
		for _, key := range keys(t) {
			index[key] = append(index[key], t)
		}
	}
	return index
}

// slips returns a name, and that name without each of its letters. Two names that are one slip apart share one of those.
func slips(name string) []string {
	if name = strings.ToLower(name); len(name) < shortestName || len(name) > longestName {
		return nil
	}
	keys := []string{name}
	for i := range len(name) {
		keys = append(keys, name[:i]+name[i+1:])
	}
	return keys
}

// isSlip tells a misspelling from another of a series, as db-2 is beside db-1, or zone-b beside zone-a.
func isSlip(typed, name string) bool {
	typed, name = strings.ToLower(typed), strings.ToLower(name)
	if suggest.Distance([]rune(typed), []rune(name)) > 1 {
		return false
	}
	words := func(s string) []string {
		return strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) })
	}
	long := func(s string) string {
		return strings.Join(slices.DeleteFunc(words(s), func(word string) bool { return len(word) < shortestName }), " ")
	}
	// What differs must be a long word, a separator or the case.
	plain := strings.NewReplacer("-", "", "_", "", ".", "")
	return long(typed) != long(name) || plain.Replace(typed) == plain.Replace(name)
}
