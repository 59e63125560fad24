package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/functions/catalog/internal/scalars"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// A config is a functionConfig, and the problems of the fields that have been read.
// Fields that nobody asks for are ignored, as the originals ignore them.
type config struct {
	*document.Node
	isMap    bool // It is a ConfigMap.
	problems diag.List
}

// A change is what a config asks for.
type change func(list *krm.List, objects []*object) error

// transformer returns a function whose config is a ConfigMap or one of kinds. With all set, it needs the schemas of built-in kinds too.
func transformer(env Env, all bool, kinds []string, configure func(*config) change) krm.Function {
	return func(ctx context.Context, list *krm.List) error {
		if list.Config.IsNilOrEmpty() {
			return fmt.Errorf("a functionConfig is needed: a ConfigMap or a %s", kinds[0])
		}
		named := yamllayout.Named(list.Config.YNode())
		if named.Kind != "ConfigMap" && !slices.Contains(kinds, named.Kind) {
			return fmt.Errorf("the functionConfig must be a ConfigMap or a %s, not %q", kinds[0], named.Kind)
		}
		c := &config{Node: scalars.Value(list.Config), isMap: named.Kind == "ConfigMap"}
		apply := configure(c)
		if err := c.problems.Err(); err != nil {
			return fmt.Errorf("%s: %w", named, err)
		}
		objects, err := readObjects(ctx, env, list, all)
		if err != nil {
			return err
		}
		return apply(list, objects)
	}
}

// read returns a field of a config, which may be nil.
func read[T any](c *config, field *document.Node) (v T) {
	c.problems = append(c.problems, document.Decode(field, &v, document.AnyScalar|document.UnknownFields)...)
	return v
}

// refuse notes a problem of the field at a path, unless it has one already, which may be the cause.
func (c *config) refuse(wrong bool, path, format string, args ...any) {
	if wrong && !slices.ContainsFunc(c.problems, func(d diag.Diagnostic) bool { return strings.HasPrefix(d.Field, path) }) {
		c.problems = append(c.problems, c.ProblemAt(path, diag.InvalidValue, format, args...))
	}
}

// field returns what a path leads to, or nil.
func (c *config) field(path string) *document.Node {
	if n, rest := c.Locate(path); rest == "" {
		return n
	}
	return nil
}

// key returns where the settings are: in data, or else under the key of the typed config.
func (c *config) key(typed string) string {
	if c.isMap {
		return "data"
	}
	return typed
}

// fieldSpecs returns the list under key, or under the name that it had at first.
func (c *config) fieldSpecs(key string) (specs []fieldSpec) {
	const legacy = "fieldSpecs"
	if c.Get(legacy).Type() != document.Null {
		c.refuse(c.Get(key).Type() != document.Null, key, "cannot be given together with %s", legacy)
		key = legacy
	}
	type written struct {
		Group   string `yaml:"group"`
		Version string `yaml:"version"`
		Kind    string `yaml:"kind"`
		Path    string `yaml:"path"`
		Create  bool   `yaml:"create"`
	}
	for i, s := range read[[]written](c, c.Get(key)) {
		c.refuse(s.Path == "", fmt.Sprintf("%s[%d]", key, i), "must have a path")
		spec := fieldSpec{group: s.Group, version: s.Version, kind: s.Kind, steps: splitPath(s.Path), reach: ifPresent}
		if s.Create {
			spec.reach = create
		}
		specs = append(specs, spec)
	}
	return specs
}
