// Package setters is the function apply-setters. A field's kpt-set comment is a
// template for its value, and the config gives the values of its variables.
package setters

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog/internal/scalars"
	"github.com/weft/weft/functions/krm"
)

// Function is apply-setters.
type Function struct{}

// setters maps names to values.
type setters map[string]string

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}]*\}`) })

func nameOf(ref string) string { return ref[2 : len(ref)-1] }

// Run implements [krm.Function].
func (Function) Run(ctx context.Context, list *krm.List) error {
	data, err := scalars.Data(list.Config)
	if err != nil {
		return err
	}
	s, before := setters(data), len(list.Results)
	for _, item := range list.Items {
		err := scalars.Walk(item, func(path string, key, n *yaml.Node) error {
			pattern := s.patternIn(n.LineComment)
			if pattern == "" && key != nil && n.Kind == yaml.SequenceNode {
				pattern = s.patternIn(key.LineComment)
			}
			var value string
			var err error
			switch {
			case pattern != "" && n.Kind == yaml.ScalarNode:
				value, err = s.setScalar(pattern, n)
			case pattern != "" && n.Kind == yaml.SequenceNode && key != nil:
				value, err = s.setList(pattern, key, n)
			default:
				return nil
			}
			if err != nil {
				return scalars.Fault(item, path, err)
			}
			list.Results = append(list.Results, scalars.Result(item, krm.Info, path, fmt.Sprintf("set field value to %q", value)))
			return nil
		})
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	if len(list.Results) == before {
		list.Results = append(list.Results, krm.Result{Message: "no matches for input setter(s)", Severity: krm.Info})
	}
	return nil
}

func (s setters) has(ref string) bool {
	_, ok := s[nameOf(ref)]
	return ok
}

// patternIn returns the template of a kpt-set comment that uses one of s, or "".
func (s setters) patternIn(comment string) string {
	pattern, ok := strings.CutPrefix(comment, "# kpt-set:")
	if !ok || !slices.ContainsFunc(reference().FindAllString(pattern, -1), s.has) {
		return ""
	}
	return strings.TrimSpace(pattern)
}

func (s setters) setScalar(pattern string, n *yaml.Node) (string, error) {
	var current setters
	refs := reference().FindAllString(pattern, -1)
	if missing := slices.DeleteFunc(refs, s.has); len(missing) > 0 {
		// A value that has been set already is read so that it stays as it is.
		if current = s.capture(pattern, n.Value); current == nil {
			current = setters{}.capture(pattern, n.Value)
		}
		if current == nil {
			return "", fmt.Errorf("%s must be given, as the value %q does not fit %s", strings.Join(missing, ", "), n.Value, pattern)
		}
	}
	scalars.Put(n, reference().ReplaceAllStringFunc(pattern, func(ref string) string {
		if s.has(ref) {
			return s[nameOf(ref)]
		}
		return current[nameOf(ref)]
	}))
	return n.Value, nil
}

// capture returns the values of the setters other than s that make pattern into
// value, or nil if none do.
func (s setters) capture(pattern, value string) setters {
	literals := reference().Split(pattern, -1)
	parts := []string{"(?s)^", regexp.QuoteMeta(literals[0])}
	var names []string
	for i, ref := range reference().FindAllString(pattern, -1) {
		part := regexp.QuoteMeta(s[nameOf(ref)])
		if !s.has(ref) {
			part, names = "(.*)", append(names, nameOf(ref))
		}
		parts = append(parts, part, regexp.QuoteMeta(literals[i+1]))
	}
	re, err := regexp.Compile(strings.Join(parts, "") + "$")
	if err != nil {
		return nil
	}
	groups := re.FindStringSubmatch(value)
	if groups == nil {
		return nil
	}
	found := setters{}
	for i, name := range names {
		found[name] = groups[i+1]
	}
	return found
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
	// The comment follows [], and the key of any longer list.
	comment := "# kpt-set: " + pattern
	if n.Content = value.Content; len(n.Content) == 0 {
		key.LineComment, n.LineComment, n.Style = "", comment, yaml.FlowStyle
	} else {
		key.LineComment, n.LineComment, n.Style = comment, "", 0
	}
	return text, nil
}
