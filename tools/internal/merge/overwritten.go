package merge

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

const setterMark = "kpt-set:"

// An EditKey is the same for an edit in all comparisons that find it.
type EditKey struct {
	resource, field, shown string
	value                  uint64
}

// Key identifies the edit.
func (e *Edit) Key() EditKey { return EditKey{e.Resource, e.Field, e.Local, e.sums.after} }

// Altered reports whether the result has another value than the edit gave.
// A value that came with a setter's mark is the pipeline's to fill in.
func (e *Edit) Altered() bool {
	marked := func(n *yaml.Node) bool { return n != nil && strings.Contains(n.LineComment, setterMark) }
	return e.file == nil || e.sums.after != e.sums.result && (!marked(e.after) || marked(e.before) || e.result == nil)
}

// Lost reports whether the result lacks all or a part of the edit. A text still
// has it if it was added to, as by a prefix, or if other words of it were changed.
func (e *Edit) Lost() bool {
	if !e.Altered() {
		return false
	}
	if !isString(e.after) || !isString(e.result) {
		return true
	}
	before, after, result := text(e.before), e.after.Value, e.result.Value
	if result == before {
		return true
	}
	if _, rest, ok := strings.Cut(result, after); ok && after != "" && !extendsNumber().MatchString(after[len(after)-1:]+rest) {
		return false
	}
	counts, changed := map[string][3]int{}, false
	for side, value := range []string{before, after, result} {
		for _, w := range word().FindAllString(value, -1) {
			c := counts[w]
			c[side]++
			counts[w] = c
		}
	}
	for _, c := range counts {
		if changed = changed || c[0] != c[1]; c[1] > c[0] && c[2] < c[1] || c[1] < c[0] && c[2] > c[1] {
			return true
		}
	}
	return !changed
}

var extendsNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d\.?\d`) })

func isString(n *yaml.Node) bool { return is(n, yaml.ScalarNode) && n.ShortTag() == yaml.NodeTagString }

// Overwritten returns those of the suspected edits that are lost, or without
// which the result is the same. The result must be what the pipeline makes of after.
func (s *Edits) Overwritten(ctx context.Context, mutate Pipeline, suspect func(*Edit) bool) ([]*Edit, error) {
	found := slices.DeleteFunc(slices.Clone(s.All), func(e *Edit) bool { return !suspect(e) })
	if !slices.ContainsFunc(found, func(e *Edit) bool { return !e.Lost() }) {
		return found, nil
	}
	probe, err := Compare(ctx, s.before, s.after, s.result, s.opts)
	if err != nil {
		return nil, err
	}
	for _, e := range probe.All {
		switch {
		case !suspect(e) || e.Lost():
		case e.before == nil && is(e.after, yaml.ScalarNode): // A step may only set a field that is there.
			e.set(&yaml.Node{Kind: yaml.ScalarNode, Tag: e.after.Tag, Style: e.after.Style, Value: another(e.after)})
		default:
			e.set(e.before)
		}
	}
	without, err := probe.Files()
	if err != nil {
		return nil, err
	}
	anyway := map[EditKey]uint64{}
	// If the pipeline fails without the edits, they count for something.
	if without, err = mutate(ctx, without); err == nil {
		if probe, err = Compare(ctx, s.before, s.after, without, s.opts); err != nil {
			return nil, err
		}
		for _, e := range probe.All {
			anyway[e.Key()] = e.sums.result
		}
	}
	return slices.DeleteFunc(found, func(e *Edit) bool {
		sum, ok := anyway[e.Key()]
		return !e.Lost() && (!ok || sum != e.sums.result)
	}), ctx.Err()
}

// another returns a different value of a scalar's type.
func another(n *yaml.Node) string {
	switch {
	case n.ShortTag() != yaml.NodeTagBool:
		return n.Value + "1"
	case strings.EqualFold(n.Value, "true"):
		return "false"
	}
	return "true"
}
