package krm

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/objects"
)

var twins = map[string]string{bookkeeping.Path: bookkeeping.LegacyPath, bookkeeping.LegacyPath: bookkeeping.Path, bookkeeping.Index: bookkeeping.LegacyIndex, bookkeeping.LegacyIndex: bookkeeping.Index}

// Tracks reports whether an annotation is one by which an orchestrator follows an item.
func Tracks(key string) bool {
	return strings.HasPrefix(key, bookkeeping.Prefix) || twins[key] != "" || key == bookkeeping.LegacyID || key == bookkeeping.KustomizeID
}

// A pairing says which old value each new one stands for. Each is used once.
type pairing struct {
	before, after []*document.Node
	from          []int // By new value; -1 if it has no partner.
	taken         []bool
}

func newPairing(before, after []*document.Node) *pairing {
	return &pairing{before, after, slices.Repeat([]int{-1}, len(after)), make([]bool, len(before))}
}

// pairBy pairs, in order, the remaining values that have the same key, unless it is zero.
func pairBy[K comparable](p *pairing, key func(*document.Node) K) {
	waiting := map[K][]int{}
	for i, v := range p.before {
		if !p.taken[i] {
			k := key(v)
			waiting[k] = append(waiting[k], i)
		}
	}
	delete(waiting, *new(K))
	for i, v := range p.after {
		if p.from[i] < 0 && len(waiting) > 0 {
			k := key(v)
			if queue := waiting[k]; len(queue) > 0 {
				p.from[i], p.taken[queue[0]], waiting[k] = queue[0], true, queue[1:]
			}
		}
	}
}

// byPosition pairs the remaining values that are alike and stand at the same index.
func (p *pairing) byPosition(alike func(before, after *document.Node) bool) {
	for i := range min(len(p.before), len(p.after)) {
		if p.from[i] < 0 && !p.taken[i] && alike(p.before[i], p.after[i]) {
			p.from[i], p.taken[i] = i, true
		}
	}
}

func annotations(item *document.Node) *document.Node {
	return item.Get("metadata", "annotations")
}

// tracking returns the mark that an orchestrator gave an item, or "".
func tracking(item *document.Node) string {
	notes := annotations(item)
	place := cmp.Or(notes.Get(bookkeeping.Path).Text(), notes.Get(bookkeeping.LegacyPath).Text())
	if place != "" {
		place += "\x00" + cmp.Or(notes.Get(bookkeeping.Index).Text(), notes.Get(bookkeeping.LegacyIndex).Text(), "0")
	}
	return cmp.Or(notes.Get(bookkeeping.ID).Text(), notes.Get(bookkeeping.LegacyID).Text(), notes.Get(bookkeeping.Migration).Text(), notes.Get(bookkeeping.KustomizeID).Text(), place)
}

// replace returns items with those at the indexes in shown, whose values are
// before, replaced by after. The others keep their places.
func replace(items []*yaml.RNode, shown []int, before, after []*document.Node) []*yaml.RNode {
	p := newPairing(before, after)
	pairBy(p, func(v *document.Node) [2]any { return [2]any{objects.Named(v), tracking(v)} })
	pairBy(p, objects.Named)
	pairBy(p, tracking)
	// Without an orchestrator, only its position tells that an item was renamed.
	p.byPosition(func(a, b *document.Node) bool {
		return tracking(a) == "" && tracking(b) == "" && a.Get("kind").Text() == b.Get("kind").Text()
	})

	originals := map[string]*document.Node{}
	for _, v := range before {
		originals[tracking(v)] = v
	}
	delete(originals, "")
	// A run is an item that was kept, after the new ones that the program put before it.
	var runs [][]*yaml.RNode
	var run []*yaml.RNode
	for i, v := range after {
		if p.from[i] < 0 {
			run = append(run, yaml.NewRNode(document.ToYAML(asCopy(v, originals[tracking(v)]))))
			continue
		}
		item := items[shown[p.from[i]]]
		*item.YNode() = *patch(item.YNode(), withBookkeeping(v, before[p.from[i]]))
		runs, run = append(runs, append(run, item)), nil
	}
	var out []*yaml.RNode
	next := 0
	for i, item := range items {
		if next == len(shown) || shown[next] != i {
			out = append(out, item)
			continue
		}
		if p.taken[next] {
			out, runs = append(out, runs[0]...), runs[1:]
		}
		next++
	}
	return append(out, run...)
}

// withBookkeeping gives back the orchestrator's annotations to an item whose
// program replaced them all, so that it stays in its file.
func withBookkeeping(item, original *document.Node) *document.Node {
	own := annotations(item)
	for _, e := range annotations(original).Fields() {
		if Tracks(e.Key()) && own.Get(e.Key()) == nil && (twins[e.Key()] == "" || own.Get(twins[e.Key()]) == nil) {
			item = item.With(e, "metadata", "annotations", e.Key())
		}
	}
	return item
}

// asCopy removes what a new item took over from the bookkeeping of an original,
// since two items cannot have one place. A path of the program's own choice stays.
func asCopy(item, original *document.Node) *document.Node {
	if original == nil {
		return item
	}
	inherited := annotations(original)
	kept := slices.DeleteFunc(slices.Clone(annotations(item).Fields()), func(e *document.Node) bool {
		return Tracks(e.Key()) && e.Key() != bookkeeping.Indent && e.Text() == inherited.Get(e.Key()).Text()
	})
	if len(kept) == 0 {
		return item.With(nil, "metadata", "annotations")
	}
	return item.With(document.NewObject(kept...), "metadata", "annotations")
}
