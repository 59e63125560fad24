package searchreplace

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/yamllayout"
)

// matchSegments matches segments against a pattern in which ** stands for any
// number of them. It goes back only to the last **, so it is never exponential.
func matchSegments(pattern, segments []string, matches func(pattern, segment string) bool) bool {
	p, s, star, resume := 0, 0, -1, 0
	for s < len(segments) {
		switch {
		case p < len(pattern) && pattern[p] == "**":
			star, resume, p = p, s, p+1
		case p < len(pattern) && matches(pattern[p], segments[s]):
			p, s = p+1, s+1
		case star >= 0:
			resume++
			p, s = star+1, resume
		default:
			return false
		}
	}
	return !slices.ContainsFunc(pattern[p:], func(rest string) bool { return rest != "**" })
}

// matchField matches a segment such as ports[0] against name, *, name[0], name[*] or *[0].
func matchField(pattern, segment string) bool {
	if pattern == "*" || pattern == segment {
		return true
	}
	if !strings.ContainsAny(pattern, "*") {
		return false
	}
	return slices.EqualFunc(strings.Split(pattern, "["), strings.Split(segment, "["), func(want, got string) bool {
		return want == got || want == "*" || want == "*]"
	})
}

func matchFile(pattern, name string) bool {
	ok, _ := path.Match(pattern, name) // The pattern was checked with the config.
	return ok
}

// create returns the field at a path, which it adds if need be, or nil if
// something other than an object is in the way.
func create(n *yaml.Node, segments []string) *yaml.Node {
	if len(segments) == 0 {
		return n
	}
	if n.Kind != yaml.MappingNode && !yamllayout.IsNull(n) {
		return nil
	}
	// A path cannot escape a dot, so a key that has some spans several segments.
	for length := 1; length <= len(segments); length++ {
		if value := yamllayout.Get(n, strings.Join(segments[:length], ".")); value != nil {
			return create(value, segments[length:])
		}
	}
	return create(yamllayout.Ensure(n, segments[0]), segments[1:])
}
