package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/kcl/internal/link"
)

// holds reports whether inner is outer, or within it.
func holds(outer, inner *link.Part) bool {
	for inner != nil && inner != outer {
		inner = inner.Parent
	}
	return inner != nil
}

// owner returns the nearest instance or statement that is, or holds, a part.
func owner(p *link.Part) *link.Part {
	for p.Kind != link.Instance && p.Kind != link.Statement {
		p = p.Parent
	}
	return p
}

// lineage returns the parts that lead to p from the outermost instance of its
// statement, or else from the statement.
func lineage(p *link.Part) []*link.Part {
	var parts []*link.Part
	for ; p != nil && p.Kind != link.Statement; p = p.Parent {
		parts = append(parts, p)
	}
	slices.Reverse(parts)
	return parts[max(0, slices.IndexFunc(parts, func(p *link.Part) bool { return p.Kind == link.Instance })):]
}

// keysOf returns the keys that lead to a part.
func keysOf(p *link.Part) []string {
	var keys []string
	for _, step := range lineage(p) {
		keys = append(keys, step.Keys...)
	}
	return keys
}

// pathOf returns a path such as spec.ports[0].name.
func pathOf(p *link.Part) string {
	path := ""
	for _, step := range lineage(p) {
		if path = extend(path, step.Keys); step.Kind == link.Item && path != "" {
			path += "[" + step.Index + "]"
		}
	}
	return path
}

func extend(path string, keys []string) string {
	for _, key := range keys {
		if strings.ContainsAny(key, ". \t\n") || key == "" {
			path += "[" + strconv.Quote(key) + "]"
		} else {
			path += "." + key
		}
	}
	return strings.TrimPrefix(path, ".")
}

// leadsTo reports whether keys have all of want in order, and the last of them within
// the final n. Other keys may come between: those of a map, or those of lost frames.
func leadsTo(keys, want []string, n int) bool {
	for i, key := range keys {
		if key == want[0] && len(want) > 1 {
			want = want[1:]
		} else if key == want[0] && i >= len(keys)-n {
			return true
		}
	}
	return false
}

// upTo returns a part with its dotted key cut after the last name that is sought.
// If that cuts nothing, it is p itself.
func upTo(p *link.Part, sought map[string]bool) *link.Part {
	for i, key := range slices.Backward(p.Keys) {
		if sought[key] && i == len(p.Keys)-1 {
			break
		}
		if sought[key] {
			short := *p
			short.Keys = p.Keys[:i+1]
			return &short
		}
	}
	return p
}
