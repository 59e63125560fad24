package merge

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/yamllayout"
)

// maxProbes is the number of renders that look for edits that are all void together.
const maxProbes = 3

// Overwritten returns those of the suspected edits that are lost, or whose value makes no
// difference to the result. That must be what the pipeline makes of after.
func (s *Edits) Overwritten(ctx context.Context, mutate Pipeline, suspect func(*Edit) bool) ([]*Edit, error) {
	void, err := s.void(ctx, mutate, func(e *Edit) bool { return suspect(e) && !e.Lost() }, func(e *Edit) *yaml.Node {
		if e.before == nil { // A step may only set a field that is there.
			return e.another(1)
		}
		return e.before
	})
	return slices.DeleteFunc(slices.Clone(s.All), func(e *Edit) bool { return !suspect(e) || !e.Lost() && !void[e.Key()] }), err
}

// WithoutVoid returns after without those suspected edits since before that the pipeline would make by itself.
func WithoutVoid(ctx context.Context, before, after, result Files, mutate Pipeline, opts Options, suspect func(*Edit) bool) (Files, error) {
	s, err := Compare(ctx, before, after, result, opts)
	if err != nil {
		return nil, err
	}
	void, err := s.void(ctx, mutate, func(e *Edit) bool { return !e.Altered() && !e.InNewItem && suspect(e) }, func(e *Edit) *yaml.Node { return e.before })
	for _, e := range s.All {
		if void[e.Key()] {
			e.Undo()
		}
	}
	if err != nil {
		return nil, err
	}
	return s.Files()
}

// void returns those of some edits whose results stay the same if they all get other values.
func (s *Edits) void(ctx context.Context, mutate Pipeline, among func(*Edit) bool, other func(*Edit) *yaml.Node) (map[EditKey]bool, error) {
	void, results := map[EditKey]bool{}, map[EditKey]uint64{}
	for _, e := range s.All {
		if among(e) {
			void[e.Key()], results[e.Key()] = true, e.sums.result
		}
	}
	// One edit may be the input from which a step writes another. So first find those whose fields no step writes.
	if len(void) > 1 {
		h, given := newHasher(), map[EditKey]uint64{}
		got, err := s.try(ctx, mutate, void, func(e *Edit) *yaml.Node {
			n := e.another(len(given) + 1)
			given[e.Key()] = h.sum(n).value
			return n
		})
		if err != nil {
			return nil, err
		}
		maps.DeleteFunc(void, func(k EditKey, _ bool) bool { sum, ok := got[k]; return ok && sum == given[k] })
	}
	for range maxProbes {
		n := len(void)
		if n == 0 {
			break
		}
		got, err := s.try(ctx, mutate, void, other)
		maps.DeleteFunc(void, func(k EditKey, _ bool) bool { sum, ok := got[k]; return !ok || sum != results[k] })
		if len(void) == n || err != nil {
			return void, err
		}
	}
	return nil, nil
}

// try renders after with other values for some edits, and returns the sum of each edit's result. If the pipeline fails, none has one.
func (s *Edits) try(ctx context.Context, mutate Pipeline, some map[EditKey]bool, other func(*Edit) *yaml.Node) (map[EditKey]uint64, error) {
	files, err := Revise(ctx, s.before, s.after, s.result, s.opts, func(e *Edit) {
		if some[e.Key()] {
			e.set(other(e))
		}
	})
	if err != nil {
		return nil, err
	}
	if files, err = mutate(ctx, files); err != nil {
		return nil, ctx.Err()
	}
	probe, err := Compare(ctx, s.before, s.after, files, s.opts)
	if err != nil {
		return nil, err
	}
	results := map[EditKey]uint64{}
	for _, e := range probe.All {
		results[e.Key()] = e.sums.result
	}
	return results, nil
}

// another returns the nth other value of the type that an edit gave, or else the one before it.
func (e *Edit) another(n int) *yaml.Node {
	if yamllayout.IsNull(e.after) || e.after.Kind != yaml.ScalarNode {
		return e.before
	}
	out := &yaml.Node{Kind: yaml.ScalarNode, Tag: e.after.Tag, Style: e.after.Style, Value: e.after.Value + strconv.Itoa(n)}
	if e.after.ShortTag() == yaml.NodeTagBool {
		out.Value = strconv.FormatBool(!strings.EqualFold(e.after.Value, "true"))
	}
	return out
}
