package report

import (
	"slices"
	"sort"
	"strings"

	"github.com/weft/weft/kcl/internal/link"
)

// choose returns the part that is at fault. If it cannot tell, it returns the nearest
// that holds them all, and the suspects.
func (f *failure) choose(source *Source, parts []*link.Part, removable bool) (part *link.Part, suspects []*link.Part) {
	if len(parts) == 0 {
		return nil, nil
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	// The runtime does not say which item of a list it refused, so items are taken away until it stops.
	var cuts []*link.Part
	for _, p := range parts {
		for p != nil && !removable && p.Kind != link.Item {
			p = p.Parent
		}
		if p != nil && !slices.ContainsFunc(cuts, func(old *link.Part) bool { return holds(old, p) || holds(p, old) }) {
			cuts = append(cuts, p)
		}
	}
	able := len(cuts) == len(parts)
	kept := sort.Search(len(cuts), func(n int) bool {
		if !able {
			return false
		}
		raw, ok := f.Rerun(source, blank(source.Text, cuts[n:]))
		able = ok && (raw == "" || strings.Contains(raw, evaluationError))
		return f.isIn(raw)
	})
	switch {
	case !able:
		suspects = parts
	case kept > 0:
		return parts[kept-1], nil
	}
	for part = parts[0].Parent; part != nil && !holds(part, parts[len(parts)-1]); {
		part = part.Parent
	}
	return part, suspects
}

// blank replaces parts by spaces, so that all else keeps its line and column.
func blank(text string, parts []*link.Part) string {
	for _, p := range slices.Backward(parts) {
		text = text[:p.Start] + strings.Map(func(r rune) rune {
			if r == '\n' || r == '\r' {
				return r
			}
			return ' '
		}, text[p.Start:p.End]) + text[p.End:]
	}
	return text
}
