package setters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog/internal/scalars"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"
)

// A finder knows the pattern for each value that holds a setter's.
type finder struct {
	texts *strings.Replacer
	// lists has the reference for the [elements] of each list.
	lists map[string]string
}

// Create is create-setters.
func Create(ctx context.Context, list *krm.List) error {
	f, err := newFinder(list.Config)
	if err != nil {
		return err
	}
	before := len(list.Results)
	for _, item := range list.Items {
		seen := len(list.Results)
		err := scalars.Walk(item, func(path string, key, n *yaml.Node) error {
			pattern := f.patternOf(key, n)
			if pattern == "" {
				return nil
			}
			// The rest of the pattern is a part of the value, which may be a secret.
			refs := strings.Join(reference().FindAllString(pattern, -1), ", ")
			list.Results = append(list.Results, krm.ResultAt(item, diag.Info, path, "added a kpt-set comment for %s", refs))
			if comment(key, n, mark+pattern) {
				list.Results = append(list.Results, krm.ResultAt(item, diag.Warning, path, "its earlier kpt-set comment was replaced"))
			}
			return nil
		})
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if len(list.Results) > seen {
			unfold(nil, item.YNode())
		}
	}
	if len(list.Results) == before {
		return errors.New("no field holds the value of any of the setters")
	}
	return nil
}

func newFinder(config *yaml.RNode) (*finder, error) {
	data, err := scalars.Data[setters](config)
	if err != nil {
		return nil, err
	}
	if len(data) == 0 {
		return nil, errors.New("the functionConfig must be a ConfigMap with at least one setter in its data")
	}
	// Where several values begin at one place, the longest is taken.
	names := slices.SortedFunc(maps.Keys(data), func(a, b string) int {
		return cmp.Or(len(data[b])-len(data[a]), strings.Compare(a, b))
	})
	f := &finder{lists: map[string]string{}}
	var pairs []string
	for _, name := range names {
		if strings.TrimSpace(data[name]) == "" {
			return nil, fmt.Errorf("data.%s must not be empty", name)
		}
		if n, err := krm.ParseNode(data[name]); err == nil && n.Kind == yaml.SequenceNode {
			f.lists[elements(n)] = cmp.Or(f.lists[elements(n)], refTo(name))
		} else {
			pairs = append(pairs, data[name], refTo(name))
		}
	}
	f.texts = strings.NewReplacer(pairs...)
	return f, nil
}

// elements is the same for lists that differ only in order and quotes.
func elements(list *yaml.Node) string {
	texts := make([]string, len(list.Content))
	for i, n := range list.Content {
		if texts[i] = n.Value; n.Kind != yaml.ScalarNode {
			texts[i] = yamllayout.Value(n).String()
		}
	}
	slices.Sort(texts)
	return fmt.Sprintf("%q", texts)
}

func (f *finder) patternOf(key, n *yaml.Node) string {
	switch {
	case n.Kind == yaml.SequenceNode && key != nil && len(f.lists) > 0:
		return f.lists[elements(n)]
	case n.Kind == yaml.ScalarNode && !strings.Contains(n.Value, "\n"):
		if pattern := f.texts.Replace(n.Value); pattern != n.Value {
			return pattern
		}
	}
	return ""
}

// comment gives a field a mark, and reports whether it had another. Any other comment moves to the line above.
func comment(key, n *yaml.Node, text string) (replaced bool) {
	first := cmp.Or(key, n)
	for _, holder := range []*yaml.Node{first, n} {
		if old := holder.LineComment; strings.HasPrefix(old, mark) {
			replaced = replaced || old != text
		} else if old != "" {
			first.HeadComment = strings.TrimPrefix(first.HeadComment+"\n"+old, "\n")
		}
		holder.LineComment = ""
	}
	if n.LineComment = text; n.Kind == yaml.SequenceNode {
		scalars.CommentList(key, n, text)
	}
	return replaced
}

// unfold puts whatever holds a mark in block style, where each field has its own line. It reports whether n does.
func unfold(key, n *yaml.Node) (holds bool) {
	for i, c := range n.Content {
		var name *yaml.Node
		if n.Kind == yaml.MappingNode && i%2 == 1 {
			name = n.Content[i-1]
		}
		holds = unfold(name, c) || strings.HasPrefix(c.LineComment, mark) || holds
	}
	if holds && n.Style&yaml.FlowStyle != 0 {
		if n.Style &^= yaml.FlowStyle; key != nil {
			key.LineComment = cmp.Or(n.LineComment, key.LineComment)
		} else {
			n.HeadComment = strings.Trim(n.HeadComment+"\n"+n.LineComment, "\n")
		}
		n.LineComment = ""
	}
	return holds
}
