package merge

import (
	"slices"
	"strings"
)

// An ordering is the items of a list, or the resources of a file, as the origin, upstream and the local side have them.
type ordering[K comparable] struct {
	sides [3][]K
	index [3]map[K]int
}

func newOrdering[K comparable](sides [3][]K) ordering[K] {
	r := ordering[K]{sides: sides}
	for side, keys := range sides {
		r.index[side] = make(map[K]int, len(keys))
		for i, k := range keys {
			r.index[side][k] = i
		}
	}
	return r
}

func (r ordering[K]) has(side int, k K) bool {
	_, ok := r.index[side][k]
	return ok
}

// shared returns what all sides have, in the order of each.
func (r ordering[K]) shared() (shared [3][]K) {
	for side, keys := range r.sides {
		shared[side] = slices.DeleteFunc(slices.Clone(keys), func(k K) bool { return !r.has(0, k) || !r.has(1, k) || !r.has(2, k) })
	}
	return shared
}

// lead returns the side that reordered what all have, else the local one. It is not ok if both did, differently.
func (r ordering[K]) lead() (side int, ok bool) {
	switch shared := r.shared(); {
	case slices.Equal(shared[0], shared[1]) || slices.Equal(shared[1], shared[2]):
		return 2, true
	case slices.Equal(shared[0], shared[2]):
		return 1, true
	}
	return 2, false
}

// fits reports whether, in the order of lead, all that the other side inserted can stay between its neighbours.
func (r ordering[K]) fits(lead int) bool {
	before, inserted := -1, false
	for _, k := range r.sides[3-lead] {
		inserted = inserted || !r.has(0, k)
		if i, ok := r.index[lead][k]; ok {
			if inserted && i < before {
				return false
			}
			before, inserted = i, !r.has(0, k)
		}
	}
	return true
}

// overOrder makes c a conflict over three orders.
func overOrder[K any](c Conflict, sides [3][]K, secret bool, name func(K) string) Conflict {
	var shown [3]Value
	for side, keys := range sides {
		names := make([]string, len(keys))
		for i, k := range keys {
			names[i] = name(k)
		}
		shown[side] = showText(strings.Join(names, "; "), secret)
	}
	return c.about("(order)").between(shown[0], shown[1], shown[2])
}

// merged returns the order of lead, with what only the other side has among its
// neighbours. Where both inserted at one place, the local ones come first.
func (r ordering[K]) merged(lead int) (out []K) {
	list, other := r.sides[lead], r.sides[3-lead]
	runs := map[int][]K{} // By the index in list that they go before.
	for i := 0; i < len(other); i++ {
		from, at := i, 0
		for i < len(other) && !r.has(lead, other[i]) {
			i++
		}
		if from == i {
			continue
		}
		if from > 0 {
			at = r.index[lead][other[from-1]] + 1
		}
		// What preceded the run still does, where it can.
		for next := at; next < len(list); next++ {
			j, ok := r.index[3-lead][list[next]]
			if ok && j >= from {
				break
			}
			if ok || lead == 2 && next == at && !r.has(0, list[next]) {
				at = next + 1
			}
		}
		runs[at] = append(runs[at], other[from:i]...)
	}
	for i, k := range list {
		out = append(append(out, runs[i]...), k)
	}
	return append(out, runs[len(list)]...)
}
