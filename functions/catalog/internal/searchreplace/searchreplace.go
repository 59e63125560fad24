// Package searchreplace is the function search-replace. It finds scalars by
// value, path and file, and reports them or gives them a value or a comment.
package searchreplace

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog/internal/scalars"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/lazy"
)

type search struct {
	value, putValue, putComment string
	regex                       *regexp.Regexp
	path, file                  []string
}

// Run is search-replace.
func Run(ctx context.Context, list *krm.List) error {
	s, err := read(list.Config)
	if err != nil {
		return err
	}
	before := len(list.Results)
	for _, item := range list.Items {
		if err := ctx.Err(); err != nil {
			return err
		}
		if s.file != nil {
			if file := krm.FileOf(item); file == nil || !matchSegments(s.file, strings.Split(file.Path, "/"), matchFile) {
				continue
			}
		}
		if err := s.apply(item, list); err != nil {
			return err
		}
	}
	if len(list.Results) == before {
		list.Results = append(list.Results, diag.Result{Message: "no matches", Severity: diag.Info})
	}
	return nil
}

func read(config *yaml.RNode) (*search, error) {
	data, err := scalars.Data[struct {
		Value      string `yaml:"by-value"`
		Regex      string `yaml:"by-value-regex"`
		Path       string `yaml:"by-path"`
		File       string `yaml:"by-file-path"`
		PutValue   string `yaml:"put-value"`
		PutComment string `yaml:"put-comment"`
	}](config)
	if err != nil {
		return nil, err
	}
	s := &search{value: data.Value, putValue: data.PutValue, putComment: data.PutComment}
	if text := data.Regex; text != "" {
		if s.value != "" {
			return nil, errors.New("only one of by-value and by-value-regex can be given")
		}
		if s.regex, err = regexp.Compile(text); err != nil {
			return nil, fmt.Errorf("by-value-regex: %w", err)
		}
	}
	if text := data.Path; text != "" {
		s.path = strings.Split(text, ".")
	}
	if text := data.File; text != "" {
		if _, err := path.Match(text, ""); err != nil {
			return nil, fmt.Errorf("by-file-path: %w", err)
		}
		s.file = strings.Split(path.Clean(text), "/")
	}
	return s, nil
}

func (s *search) apply(item *yaml.RNode, list *krm.List) error {
	byValue := s.value != "" || s.regex != nil
	found := func(at string, n *yaml.Node) error {
		message, err := s.put(n)
		if err != nil {
			return scalars.Fault(item, at, err)
		}
		list.Results = append(list.Results, krm.ResultAt(item, diag.Info, at, "%s", message))
		return nil
	}
	switch at := strings.Join(s.path, "."); {
	case !byValue && at == "":
		return nil
	case !byValue && s.putValue != "" && !strings.ContainsAny(at, "*["):
		// Neither kpt nor Weft could read a Kptfile again that had gained, say, a spec.
		if item.GetKind() == "Kptfile" && item.Field(s.path[0]) == nil && !slices.Contains([]string{"info", "inventory", "pipeline"}, s.path[0]) {
			return nil
		}
		n := create(item.YNode(), s.path)
		if n == nil {
			return scalars.Fault(item, at, errors.New("cannot be created, as one of its parents is not an object"))
		}
		return found(at, n)
	}
	return scalars.Walk(item, func(at string, key, n *yaml.Node) error {
		isScalar := n.Kind == yaml.ScalarNode
		switch {
		case !isScalar && (byValue || s.putComment == "" || key == nil || n.Kind != yaml.SequenceNode),
			s.value != "" && n.Value != s.value,
			s.regex != nil && !s.regex.MatchString(n.Value),
			s.path != nil && !matchSegments(s.path, strings.Split(at, "."), matchField):
			return nil
		case isScalar:
			return found(at, n)
		}
		scalars.CommentList(key, n, comment(s.putComment))
		list.Results = append(list.Results, krm.ResultAt(item, diag.Info, at, "Mutated field comment to %q", s.putComment))
		return nil
	})
}

// put changes a scalar that matched, and returns what to report.
func (s *search) put(n *yaml.Node) (string, error) {
	if s.putValue == "" && s.putComment == "" {
		return fmt.Sprintf("Matched field value %q", n.Value), nil
	}
	value, valueErr := s.expand(s.putValue, n.Value)
	note, noteErr := s.expand(s.putComment, n.Value)
	if err := errors.Join(valueErr, noteErr); err != nil {
		return "", err
	}
	if s.putValue != "" {
		scalars.Put(n, value)
	}
	if s.putComment == "" {
		return fmt.Sprintf("Mutated field value to %q", n.Value), nil
	}
	n.LineComment = comment(note)
	return fmt.Sprintf("Mutated field value to %q", n.Value+" "+n.LineComment), nil
}

var (
	groupRef  = lazy.Regexp(`\$\{\d+\}`)
	lineBreak = lazy.Regexp(`[\r\n\x{85}\x{2028}\x{2029}]+`)
)

func comment(text string) string {
	return "# " + lineBreak().ReplaceAllString(strings.TrimSpace(strings.TrimPrefix(text, "#")), " ")
}

// expand fills in the groups that the regex captures in value.
func (s *search) expand(template, value string) (text string, err error) {
	if s.regex == nil {
		return template, nil
	}
	groups := s.regex.FindStringSubmatch(value)
	text = groupRef().ReplaceAllStringFunc(template, func(ref string) string {
		if i, bad := strconv.Atoi(ref[2 : len(ref)-1]); bad == nil && i < len(groups) {
			return groups[i]
		}
		err = fmt.Errorf("by-value-regex has no capture group for %s", ref)
		return ref
	})
	return text, err
}
