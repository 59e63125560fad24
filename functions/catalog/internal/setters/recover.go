package setters

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// A history is what the steps of one render have done to a field.
type history struct {
	// first is the value before them and last the one after; image is what kpt's function would have left.
	first, last, image string
	given              setters
}

// scalar returns the value that a pattern gives to n, and a warning if that is in doubt.
//
// kpt's function recovers a setter that is not given by splitting the old value with no
// regard for the given ones. If one of those holds the separator, it changes a value that
// was right, and often does so again on every run. The field is often a name, so a value
// that kpt or Weft may have left is kept. Any other becomes what it would under kpt.
func (s setters) scalar(pattern, path string, n *yaml.Node, memory map[*yaml.Node]any) (value, doubt string, err error) {
	refs := reference().FindAllString(pattern, -1)
	missing := strings.Join(slices.DeleteFunc(slices.Clone(refs), s.has), ", ")
	if missing == "" && len(refs) == 1 {
		return s.fill(pattern, nil), "", nil
	}
	h := s.recall(n, refs, memory)
	if missing == "" {
		h.last = s.fill(pattern, nil)
		h.image = h.last
		return h.last, "", nil
	}
	matched, found := split(pattern, n.Value, longest)
	if found == nil {
		return "", "", fmt.Errorf("%s must be given, as the value %q does not fit %s", missing, n.Value, pattern)
	}
	_, other := split(pattern, matched, shortest)
	ambiguous := !maps.Equal(found, other)
	_, imageFound := split(pattern, h.image, longest)
	h.image, value = s.fill(pattern, imageFound), s.fill(pattern, found)
	switch {
	case h.image == h.first || h.given.fit(pattern, h.first):
		value = h.first
	case s.fit(pattern, matched):
		value = matched
	case path == "metadata.name" && ambiguous && s.repeatsLast(pattern, value):
		return "", "", fmt.Errorf("%s must be given, or the name %q would get its last setter twice", missing, n.Value)
	}
	if value != h.first && s.fit(pattern, h.first) && !h.given.fit(pattern, value) {
		return "", "", fmt.Errorf("%s must be given, or the value %q would change and lose a setter of an earlier step", missing, h.first)
	}
	h.last = value
	// Neither warning quotes a part of the value, which may be a secret.
	if value != h.image {
		doubt = fmt.Sprintf("kpt's apply-setters would give another value, as it splits this one wrongly; give %s to make the two agree", missing)
	} else if value != n.Value && ambiguous {
		doubt = fmt.Sprintf("the old value fits %s in several ways, and was split as kpt splits it; give %s to be sure", pattern, missing)
	}
	return value, doubt, nil
}

// recall returns the history of n, with those of s that refs name as the latest given.
// It starts anew if another function has changed the field.
func (s setters) recall(n *yaml.Node, refs []string, memory map[*yaml.Node]any) *history {
	h, _ := memory[n].(*history)
	if h == nil || h.last != n.Value {
		h = &history{first: n.Value, image: n.Value, given: setters{}}
	}
	if memory != nil {
		memory[n] = h
	}
	for _, ref := range refs {
		if s.has(ref) {
			h.given[nameOf(ref)] = s[nameOf(ref)]
		}
	}
	return h
}

// repeatsLast reports whether value ends twice with the pattern's last setter and its separator.
// That comes of taking for the setter a suffix that ensure-name-substring adds later, and would grow on every run.
func (s setters) repeatsLast(pattern, value string) bool {
	refs, literals := reference().FindAllString(pattern, -1), reference().Split(pattern, -1)
	last := len(refs) - 1
	tail := literals[last] + s[nameOf(refs[last])]
	return last > 0 && s[nameOf(refs[last])] != "" && strings.HasSuffix(value, tail+tail)
}

// fill gives each setter of a pattern its value in s, or else in recovered.
func (s setters) fill(pattern string, recovered setters) string {
	return reference().ReplaceAllStringFunc(pattern, func(ref string) string {
		if s.has(ref) {
			return s[nameOf(ref)]
		}
		return recovered[nameOf(ref)]
	})
}

// How much of a value the earlier setters of a pattern take.
const (
	longest  = "(.*)"
	shortest = "(.*?)"
)

// split returns the part of value that fits a pattern, and what each setter stands
// for in it. If no part fits, the setters are nil.
func split(pattern, value, group string) (string, setters) {
	expr := setters{}.expression(pattern, group)
	if group == shortest {
		expr += "$"
	}
	groups := find(expr, value)
	if groups == nil {
		return "", nil
	}
	found := setters{}
	for i, ref := range reference().FindAllString(pattern, -1) {
		found[nameOf(ref)] = groups[i+1]
	}
	return groups[0], found
}

// fit reports whether s and any values of the other setters make pattern into value.
func (s setters) fit(pattern, value string) bool {
	return find("^"+s.expression(pattern, longest)+"$", value) != nil
}

// expression returns a pattern as a regular expression, with a group for each setter other than s.
func (s setters) expression(pattern, group string) string {
	literals := reference().Split(pattern, -1)
	parts := []string{regexp.QuoteMeta(literals[0])}
	for i, ref := range reference().FindAllString(pattern, -1) {
		part := group
		if s.has(ref) {
			part = regexp.QuoteMeta(s[nameOf(ref)])
		}
		parts = append(parts, part, regexp.QuoteMeta(literals[i+1]))
	}
	return strings.Join(parts, "")
}

func find(expr, value string) []string {
	re, err := regexp.Compile("(?s)" + expr)
	if err != nil { // It is too long, or is not UTF-8.
		return nil
	}
	return re.FindStringSubmatch(value)
}
