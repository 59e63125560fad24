package setters

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"
)

// anything stands in a shape for a setter that no step has given.
const anything = "\x00"

// A history is what the steps of one render have done to a field.
type history struct {
	pattern string
	// steps are those since the last that gave every setter, which is included.
	steps []setters
	// first is the value before all steps, and last the one after. affixed, if set, is what [Affixed] made of that.
	first, last, affixed string
	// shape is what kpt's function would have left of any value.
	shape string
}

// A field is known by its place and not by its node, since a program or a script returns new nodes.
type field struct {
	pkg  string
	file diag.ResultFile
	path string
}

func fieldOf(item *yaml.RNode, path string) field {
	f := field{pkg: yamllayout.Annotation(item.YNode(), bookkeeping.Package), path: path}
	if file := krm.FileOf(item); file != nil {
		f.file = *file
	}
	return f
}

// recall returns the history of a field. It starts anew if another function has changed the field.
func recall(list *krm.List, at field, pattern, value string) *history {
	h, _ := list.Memory[at].(*history)
	if h == nil || h.last != value || h.pattern != pattern {
		h = &history{pattern: pattern, first: value}
	}
	if list.Memory != nil {
		list.Memory[at] = h
	}
	return h
}

// scalar returns the value that a pattern gives to a field, and a warning if that is in doubt.
//
// kpt's function recovers a setter that is not given by splitting the old value with no
// regard for the given ones. If one of those holds the separator, it changes a value that
// was right, and often does so again on every run. The field is often a name, so a value
// that kpt or Weft may have left is kept. Any other is split as kpt splits it.
func (s setters) scalar(list *krm.List, item *yaml.RNode, path, pattern, old string) (value, doubt string, err error) {
	refs := reference().FindAllString(pattern, -1)
	missing := strings.Join(slices.DeleteFunc(slices.Clone(refs), s.has), ", ")
	if missing == "" && len(refs) == 1 {
		return s.fill(pattern, nil), "", nil
	}
	h := recall(list, fieldOf(item, path), pattern, old)
	if missing == "" {
		value = s.fill(pattern, nil)
		h.steps, h.last, h.shape = []setters{s}, value, value
		return value, "", nil
	}
	matched, found := split(pattern, old, longest)
	if found == nil {
		return "", "", fmt.Errorf("%s must be given, as the value %q does not fit %s", missing, old, pattern)
	}
	h.steps = append(h.steps, s)
	h.shape = h.likeKpt(reference().ReplaceAllString(pattern, anything))
	image := h.likeKpt(h.first)
	// Steps that undo each other may leave a value that the next render would change. It would not change kpt's.
	if value = h.replay(h.first); value != h.first && value != image && h.replay(value) != value {
		value = image
	}
	h.last = value
	// Neither warning quotes a part of the value, which may be a secret.
	if value != image {
		doubt = fmt.Sprintf("kpt's apply-setters would give another value, as it splits this one wrongly; give %s to make the two agree", missing)
	} else if _, other := split(pattern, matched, shortest); value != old && !maps.Equal(found, other) {
		doubt = fmt.Sprintf("the old value fits %s in several ways, and was split as kpt splits it; give %s to be sure", pattern, missing)
	}
	return value, doubt, nil
}

// replay returns what the steps make of a value. One that kpt could have made stays, and a step keeps one that fits it.
func (h *history) replay(value string) string {
	if h.hasShape(value) {
		return value
	}
	for _, s := range h.steps {
		matched, found := split(h.pattern, value, longest)
		if value = matched; found == nil || !s.fit(h.pattern, matched) {
			value = s.fill(h.pattern, found)
		}
	}
	return value
}

// likeKpt returns what the steps would make of a value with kpt's function.
func (h *history) likeKpt(value string) string {
	for _, s := range h.steps {
		_, found := split(h.pattern, value, longest)
		value = s.fill(h.pattern, found)
	}
	return value
}

// Affixed returns the name for an item that a step with a prefix or suffix is about to call name. That is the
// one from before this render, if the same setters and affixes could have made it. Setters that were recovered
// from it have mistaken an affix for a part of themselves, and the name would grow on every run.
func Affixed(list *krm.List, item *yaml.RNode, prefix, suffix, name string) string {
	if len(list.Memory) == 0 {
		return name
	}
	h, _ := list.Memory[fieldOf(item, "metadata.name")].(*history)
	if h == nil || !strings.Contains(h.shape, anything) || item.GetName() != cmp.Or(h.affixed, h.last) {
		return name
	}
	if h.shape, h.affixed = prefix+h.shape+suffix, name; h.hasShape(h.first) {
		h.affixed = h.first
	}
	return h.affixed
}

func (h *history) hasShape(value string) bool {
	return find("^"+strings.ReplaceAll(regexp.QuoteMeta(h.shape), anything, ".*")+"$", value) != nil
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
