// Package setters is the functions apply-setters and create-setters. A field's
// kpt-set comment is a pattern for its value. [Apply] fills in the pattern's
// variables, of which it recovers those that are not given (recover.go), and
// [Create] writes such comments.
package setters

import (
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
	"github.com/weft/weft/internal/lazy"
)

// setters maps names to values.
type setters map[string]string

const (
	// mark begins the comment that holds a pattern.
	mark = "# kpt-set: "
	// maxExpanded bounds the length of a value that uses other setters.
	maxExpanded = 1 << 20
)

var reference = lazy.Regexp(`\$\{[^}]*\}`)

func nameOf(ref string) string { return ref[2 : len(ref)-1] }

func refTo(name string) string { return "${" + name + "}" }

// An origin is what a value shares with the copies that stand for its aliases, which have no column.
type origin struct {
	line  int
	kind  yaml.Kind
	value string
}

// Apply is apply-setters.
func Apply(ctx context.Context, list *krm.List) error {
	s, err := scalars.Data[setters](list.Config)
	if err != nil {
		return err
	}
	before := len(list.Results)
	expanded, err := s.expand()
	if err != nil {
		return err
	}
	for _, item := range list.Items {
		set := map[origin]*yaml.Node{}
		err := scalars.Walk(item, func(path string, key, n *yaml.Node) error {
			pattern, was := s.patternIn(n.LineComment), origin{n.Line, n.Kind, n.Value}
			// A comment beside a key is for the value below it, if there is one.
			if pattern == "" && key != nil && (n.Kind != yaml.ScalarNode || n.Value != "") {
				pattern = s.patternIn(key.LineComment)
			}
			var value, doubt string
			var err error
			switch {
			case pattern != "" && n.Kind == yaml.ScalarNode:
				if value, doubt, err = expanded.scalar(list, item, path, pattern, n.Value); err == nil {
					scalars.Put(n, value)
				}
			case pattern != "" && n.Kind == yaml.SequenceNode && key != nil:
				value, err = s.setList(pattern, key, n)
			case n.Line > 0 && n.Column == 0 && set[was] != nil:
				from := yaml.CopyYNode(set[was])
				n.Value, n.Tag, n.Style, n.Content = from.Value, from.Tag, from.Style, from.Content
				return nil
			default:
				return nil
			}
			if err != nil {
				return scalars.Fault(item, path, err)
			}
			set[was] = n
			list.Results = append(list.Results, krm.ResultAt(item, diag.Info, path, "set field value to %q", value))
			if doubt != "" {
				list.Results = append(list.Results, krm.ResultAt(item, diag.Warning, path, "%s", doubt))
			}
			return nil
		})
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	if len(list.Results) == before {
		list.Results = append(list.Results, diag.Result{Message: "no matches for input setter(s)", Severity: diag.Info})
	}
	return nil
}

func (s setters) has(ref string) bool {
	_, ok := s[nameOf(ref)]
	return ok
}

// expand returns the setters with those that their values use filled in. One whose
// value is its own reference counts as not given.
func (s setters) expand() (setters, error) {
	given := maps.Clone(s)
	maps.DeleteFunc(given, func(name, value string) bool { return value == refTo(name) })
	var (
		done  = setters{}
		err   error
		visit func(ref string) string
	)
	visit = func(ref string) string {
		name := nameOf(ref)
		if !given.has(ref) {
			return ref
		}
		if !done.has(ref) {
			done[name] = ref // This is what a cycle finds.
			length := 0
			done[name] = reference().ReplaceAllStringFunc(given[name], func(inner string) string {
				text := visit(inner)
				if length += len(text); length > maxExpanded {
					err = fmt.Errorf("data.%s: the setters that it uses are longer than %d bytes", name, maxExpanded)
					return ""
				}
				return text
			})
		}
		return done[name]
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		visit(refTo(name))
	}
	return done, err
}

// patternIn returns the pattern of a kpt-set comment that uses one of s, or "".
func (s setters) patternIn(comment string) string {
	pattern, ok := strings.CutPrefix(comment, mark)
	if !ok || !slices.ContainsFunc(reference().FindAllString(pattern, -1), s.has) {
		return ""
	}
	return strings.TrimSpace(pattern)
}

func (s setters) setList(pattern string, key, n *yaml.Node) (string, error) {
	if reference().FindString(pattern) != pattern {
		return "", fmt.Errorf("the comment of a list must be one setter, not %s", pattern)
	}
	text := s[nameOf(pattern)]
	value, err := krm.ParseNode(text)
	if err != nil || value.Kind != yaml.SequenceNode && strings.TrimSpace(text) != "" {
		return "", fmt.Errorf("the value of %s must be a YAML list, not %q", pattern, text)
	}
	n.Content = value.Content
	scalars.CommentList(key, n, mark+pattern)
	return text, nil
}
