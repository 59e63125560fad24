package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/expr"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/yamllayout"
)

// A setting is a value that an expression gave for a field of a config.
type setting struct {
	path  []segment
	value *yaml.Node
}

// configure evaluates the step's expressions, and returns its config or nil.
func (st *step) configure(ctx context.Context, s *scope, vars expr.Vars) (*yaml.RNode, error) {
	if st.When != nil {
		run, err := st.programs[st.When].Bool(ctx, vars)
		if st.skipped = err == nil && !run; !run {
			return nil, err
		}
	}
	config, err := st.staticConfig(s)
	if err != nil {
		return nil, err
	}
	if len(st.ConfigMapExprs) > 0 && config.GetKind() != "ConfigMap" {
		return nil, fmt.Errorf("configMapExprs needs a ConfigMap, but %s holds a %s; use configExprs", st.ConfigPath, config.GetKind())
	}
	either := func(static *string, e *expr.Source) (string, error) {
		if static != nil {
			return *static, nil
		}
		return st.programs[e].Text(ctx, vars)
	}
	for _, e := range st.ConfigMapExprs {
		key, err := either(e.Key, e.KeyExpr)
		if err != nil {
			return nil, err
		}
		value, err := either(e.Value, e.ValueExpr)
		if err != nil {
			return nil, err
		}
		if key == "" {
			return nil, errors.New("a key of configMapExprs is empty")
		}
		st.settings = append(st.settings, setting{[]segment{{key: "data"}, {key: key}}, yamllayout.String(value)})
	}
	for _, e := range st.ConfigExprs {
		value, err := st.programs[e.ValueExpr].Node(ctx, vars)
		if err != nil {
			return nil, err
		}
		segments, _ := splitPath(e.Path) // The plan has checked it.
		st.settings = append(st.settings, setting{segments, document.ToYAML(value)})
	}
	return config, st.apply(config)
}

func (st *step) staticConfig(s *scope) (*yaml.RNode, error) {
	if st.config != nil {
		return st.config, nil
	}
	if st.ConfigPath != "" {
		name := path.Clean(st.ConfigPath)
		found := s.file(name)
		if len(found) != 1 {
			// As in kpt, a config still counts after a step has removed it, or has added to its file.
			if read := s.read(name); len(read) == 1 {
				return append(found, read...)[0].Copy(), nil
			}
			return nil, diag.List{st.Problem("configPath", "", "%s must be a file of this package that is not ignored and holds one resource; found %d", st.ConfigPath, len(found))}
		}
		return found[0].Copy(), nil
	}
	if len(st.ConfigMap)+len(st.ConfigMapExprs) == 0 {
		return nil, nil
	}
	return configMap("ConfigMap", st.ConfigMap), nil
}

func configMap(kind string, values map[string]string) *yaml.RNode {
	config, data := resource("v1", kind, "function-input"), &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		yamllayout.Put(data, values[key], key)
	}
	yamllayout.Set(config, "data", data)
	return yaml.NewRNode(config)
}

func resource(apiVersion, kind, name string) *yaml.Node {
	n := new(yaml.Node)
	yamllayout.Put(n, apiVersion, "apiVersion")
	if yamllayout.Put(n, kind, "kind"); name != "" {
		yamllayout.Put(n, name, "metadata", "name")
	}
	return n
}

func (st *step) apply(config *yaml.RNode) error {
	for _, s := range st.settings {
		if err := set(config.YNode(), s.path, yaml.CopyYNode(s.value)); err != nil {
			return fmt.Errorf("cannot set a field of %s: %w", st.ConfigPath, err)
		}
	}
	return nil
}

// A segment is a key or an index, or with match set the element whose key has that value.
type segment struct {
	key   string
	match *string
	// listed means that the segment is written as one of a list.
	listed bool
}

var segmentPattern = lazy.Regexp(`^(?:([^.\[\]]+)|\[([^\]]+)\])(\.?)`)

// splitPath reads a path such as spec.ports[0].name, a.[name=x].b or labels[a.b/c].
func splitPath(path string) ([]segment, error) {
	var segments []segment
	for rest := path; rest != ""; {
		m := segmentPattern().FindStringSubmatch(rest)
		if m == nil || m[3] != "" && len(m[0]) == len(rest) {
			return nil, fmt.Errorf("%q is not a path such as spec.ports[0].name", path)
		}
		s := segment{key: m[1] + strings.Trim(m[2], `"'`), listed: indexOf(m[1]+m[2]) >= 0}
		if key, value, ok := strings.Cut(m[2], "="); ok {
			s = segment{key, &value, true}
		}
		segments, rest = append(segments, s), rest[len(m[0]):]
	}
	return segments, nil
}

// set replaces what path leads to. It creates what is missing, and an element
// just past the end of a list.
func set(n *yaml.Node, path []segment, value *yaml.Node) error {
	if len(path) == 0 {
		*n = *value
		return nil
	}
	s, next := path[0], &yaml.Node{}
	index := indexOf(s.key)
	if n.Kind == 0 || n.ShortTag() == yaml.NodeTagNull {
		if *n = (yaml.Node{Kind: yaml.MappingNode}); s.listed {
			n.Kind = yaml.SequenceNode
		}
	}
	switch {
	case n.Kind == yaml.MappingNode && s.match == nil:
		next = yamllayout.Ensure(n, s.key)
	case n.Kind != yaml.SequenceNode:
		return fmt.Errorf("%q leads into a value that has no such parts", s.key)
	case s.match != nil:
		index = slices.IndexFunc(n.Content, func(e *yaml.Node) bool { c := yamllayout.Get(e, s.key); return c != nil && c.Value == *s.match })
		if index < 0 {
			return fmt.Errorf("no element has %s=%s", s.key, *s.match)
		}
		next = n.Content[index]
	case index < 0 || index > len(n.Content):
		return fmt.Errorf("%q is not an index of a list of %d", s.key, len(n.Content))
	case index == len(n.Content):
		n.Content = append(n.Content, next)
	default:
		next = n.Content[index]
	}
	return set(next, path[1:], value)
}
