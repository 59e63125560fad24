package links

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/suggest"
)

// A label is a key and a value. In an index, the value can be all, and so can a key of nameLabels.
type label struct{ key, value string }

// nameLabels say what a workload is, and are mixed up with each other.
var nameLabels = []string{"app", "name", "k8s-app", "app.kubernetes.io/name"}

func (g *group) with(l label) []*target {
	if g.byLabel == nil {
		g.byLabel = indexBy(g.members, func(t *target) (keys []label) {
			for key, value := range t.labels {
				if keys = append(keys, label{key, value}, label{key, all}); slices.Contains(nameLabels, key) {
					keys = append(keys, label{all, value})
				}
			}
			return keys
		})
	}
	return g.byLabel[l]
}

// wanted returns the labels that a selector asks for by name and value.
func wanted(selector labels.Requirements) (pairs []label) {
	for _, r := range selector {
		if values := r.ValuesUnsorted(); len(values) == 1 && (r.Operator() == selection.Equals || r.Operator() == selection.In) {
			pairs = append(pairs, label{r.Key(), values[0]})
		}
	}
	return pairs
}

// matching returns some of the members that a selector matches.
func (g *group) matching(selector labels.Requirements) (found []*target) {
	candidates, text := g.members, selector.String()
	if g.unmatched[text] {
		return nil
	}
	for _, pair := range wanted(selector) {
		if having := g.with(pair); len(having) < len(candidates) {
			candidates = having
		}
	}
	for _, t := range candidates {
		if failing(selector, t) == nil {
			if found = append(found, t); len(found) > mostCompared {
				break
			}
		}
	}
	if len(found) == 0 {
		g.unmatched[text] = true
	}
	return found
}

func failing(selector labels.Requirements, t *target) *labels.Requirement {
	if i := slices.IndexFunc(selector, func(r labels.Requirement) bool { return !r.Matches(t.labels) }); i >= 0 {
		return &selector[i]
	}
	return nil
}

func (x *Index) checkSelector(realm string, l link) diag.List {
	if l.loose && slices.ContainsFunc(x.within(realm, all, ""), func(g *group) bool { return len(g.matching(l.selector)) > 0 }) {
		return nil
	}
	var (
		matched []*target
		groups  []*group
	)
	for _, g := range x.reach(realm, l) {
		matched, groups = append(matched, g.matching(l.selector)...), append(groups, g)
	}
	owner, noun := "", l.kinds[0].Kind
	if l.kinds[0] == pod {
		owner, noun = "the pod of ", "workload"
	}
	if len(matched) > mostCompared {
		return nil
	} else if len(matched) > 0 {
		return lacking(l, matched, owner)
	}
	near := x.meant(l.selector, groups)
	if near == nil || l.isReference && !hasSlip(l.selector, near) {
		return nil
	}
	key := failing(l.selector, near).Key()
	has := "no label " + key
	if value, ok := near.labels[key]; ok {
		has = fmt.Sprintf("%s: %q", key, value)
	}
	return diag.List{l.at.finding(diag.UnmatchedSelector, near, fmt.Sprintf("matches no %s here; %s%s has %s", noun, owner, near, has))}
}

// meant returns the target that a selector seems to be for, or nil if it may be for what is elsewhere. That is so
// if it has no label or name in common with any and also a key that none has, or if such a key may be set at run time.
func (x *Index) meant(selector labels.Requirements, groups []*group) *target {
	rarest := func(best []*target, l label) []*target {
		for _, g := range groups {
			if having := g.with(l); len(having) > 0 && (best == nil || len(having) < len(best)) {
				best = having
			}
		}
		return best
	}
	var byPair, byValue, byKey []*target
	allKeysKnown := true
	for _, pair := range wanted(selector) {
		if rarest(nil, label{pair.key, all}) == nil {
			// Operators label pods with the name of their resource, and some pods mark themselves as the leader.
			if allKeysKnown = false; x.custom[pair.value] || x.relabels {
				return nil
			}
		}
		byPair, byValue, byKey = rarest(byPair, pair), rarest(byValue, label{all, pair.value}), rarest(byKey, label{pair.key, all})
	}
	if !allKeysKnown {
		byKey = nil
	}
	for _, candidates := range [][]*target{byPair, byValue, byKey} {
		if len(candidates) > 0 {
			return slices.MinFunc(candidates[:min(len(candidates), mostCompared)], func(a, b *target) int {
				return cmp.Compare(distance(selector, a), distance(selector, b))
			})
		}
	}
	return nil
}

func hasSlip(selector labels.Requirements, t *target) bool {
	return slices.ContainsFunc(wanted(selector), func(pair label) bool {
		return t.labels[pair.key] != pair.value && isSlip(pair.value, t.labels[pair.key])
	})
}

// distance counts the letters by which a target's labels miss a selector.
func distance(selector labels.Requirements, t *target) (letters int) {
	for _, pair := range wanted(selector) {
		letters += suggest.Distance([]rune(pair.value), []rune(t.labels[pair.key]))
	}
	return letters
}
