package merge

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/yamllayout"
)

// An EditKey is the same for an edit in all comparisons that find it.
type EditKey struct {
	resource, field, shown string
	value                  uint64
}

// Key identifies the edit.
func (e *Edit) Key() EditKey { return EditKey{e.Resource, e.Field, e.Local.Text, e.sums.after} }

// Altered reports whether the result has another value than the edit gave.
// A value that came with a setter's mark is the pipeline's to fill in.
func (e *Edit) Altered() bool {
	return e.file == nil || e.sums.after != e.sums.result && (!hasSetter(e.after) || hasSetter(e.before) || e.result == nil)
}

// Lost reports whether the result lacks all or a part of the edit. A text still
// has it if it was added to, as by a prefix, or if other words of it were changed.
func (e *Edit) Lost() bool {
	if !e.Altered() {
		return false
	}
	if !isString(e.after) || !isString(e.result) || e.result.Value == yamllayout.Text(e.before) {
		return true
	}
	return !buildsOn(e.result.Value, e.after.Value) && !keepsWords(yamllayout.Text(e.before), e.after.Value, e.result.Value)
}

// buildsOn reports whether result holds value, other than as the start of a longer number.
func buildsOn(result, value string) bool {
	_, rest, ok := strings.Cut(result, value)
	return ok && value != "" && !extendsNumber().MatchString(value[len(value)-1:]+rest)
}

// keepsWords reports whether after added or removed words, and result has done the same.
func keepsWords(before, after, result string) (keeps bool) {
	counts := map[string][3]int{}
	for side, value := range []string{before, after, result} {
		for _, w := range word().FindAllString(value, -1) {
			c := counts[w]
			c[side]++
			counts[w] = c
		}
	}
	for _, c := range counts {
		if c[1] > c[0] && c[2] < c[1] || c[1] < c[0] && c[2] > c[1] {
			return false
		}
		keeps = keeps || c[0] != c[1]
	}
	return keeps
}

var extendsNumber = lazy.Regexp(`^\d\.?\d`)

func isString(n *yaml.Node) bool { return is(n, yaml.ScalarNode) && n.ShortTag() == yaml.NodeTagString }
