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
// Fields that nobody asks for are ignored, as the originals ignore them, but a slip gets a warning.
type config struct {
	*document.Node
	isMap    bool // It is a ConfigMap.
	problems diag.List
	// asked has the keys that have been looked for, by the path of their object.
	asked map[string][]string
}

// Get notes which key is asked for.
func (c *config) Get(keys ...string) *document.Node {
	if c.asked == nil {
		c.asked = map[string][]string{}
	}
	last := len(keys) - 1
	parent := strings.Join(keys[:last], ".")
	c.asked[parent] = append(c.asked[parent], keys[last])
	return c.Node.Get(keys...)
}

// slips returns the fields that are spelt nearly like one that was asked for in vain.
func (c *config) slips() (found diag.List) {
	for parent, keys := range c.asked {
		object, rest := c.Locate(parent)
		missing := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return object.Get(key) != nil })
		for _, field := range object.Fields() {
			if d := field.Unknown(missing); rest == "" && d.Fix.New != "" && !slices.Contains(keys, field.Key()) {
				found = append(found, d)
			}
		}
	}
	return found.Sorted()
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
		list.WarnOfConfig(c.slips())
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

// field returns what keys with dots between them lead to, or nil.
func (c *config) field(path string) *document.Node {
	return c.Get(strings.Split(path, ".")...)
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
