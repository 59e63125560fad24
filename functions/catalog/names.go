package catalog

import (
	"context"
	"errors"
	"strings"

	"github.com/weft/weft/internal/diag"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog/internal/setters"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/schemas/augment"
)

// An affix is the config of ensure-name-substring. One of its parts is empty.
type affix struct{ prefix, suffix string }

func readAffix(c *config) affix {
	var substring, mode string
	if !c.isMap {
		substring, mode = c.text("substring"), c.text("editMode")
	} else if entries := c.entries("data"); len(entries) == 1 {
		substring, mode = entries[0].value, entries[0].key
	} else {
		c.failf("data must have exactly one key, prepend or append")
		return affix{}
	}
	if mode != "" && mode != "prepend" && mode != "append" {
		c.failf("the edit mode must be prepend or append, not %q", mode)
	}
	if substring == "" {
		c.failf("the substring must not be empty")
	}
	if mode == "append" {
		return affix{suffix: substring}
	}
	return affix{prefix: substring}
}

func (a affix) added(name string) string {
	if strings.Contains(name, a.prefix+a.suffix) {
		return name
	}
	return a.prefix + name + a.suffix
}

func (a affix) edit(n *yaml.Node, _ reach) error {
	if n.Kind != yaml.ScalarNode {
		return errors.New("must be a string")
	}
	if name := a.added(text(n)); name != text(n) {
		setText(n, name)
	}
	return nil
}

// hasFixedName reports whether o's name is dictated by its content, or is not this function's to change.
func (o *object) hasFixedName() bool {
	return o.is("", "Namespace") || o.is("kpt.dev", "Kptfile") || o.is("apiregistration.k8s.io", "APIService") ||
		o.is("apiextensions.k8s.io", "CustomResourceDefinition") || o.is("apiextensions.crossplane.io", "CompositeResourceDefinition")
}

func ensureNameSubstring(env Env, _ string) krm.Function {
	return function(func(ctx context.Context, list *krm.List) error {
		c, err := readConfig(list.Config, "EnsureNameSubstring")
		if err != nil {
			return err
		}
		a, extra := readAffix(c), c.fieldSpecs("additionalNameFields")
		if err := c.err(); err != nil {
			return err
		}
		objects, err := readObjects(ctx, env, list, allKinds)
		if err != nil {
			return err
		}
		x, renamed := newIndex(objects), map[string]*object{}
		for _, o := range objects {
			if o.name == "" || o.hasFixedName() {
				continue
			}
			if name := setters.Affixed(list, o.item, a.prefix, a.suffix, a.added(o.name)); name != o.name {
				setText(get(o.node, "metadata", "name"), name)
				renamed[o.name] = o
			}
		}
		links := x.links(objects, func(name string) bool { return renamed[name] != nil })
		for _, l := range links {
			if l.to != nil {
				setText(l.name, text(l.to.node, "metadata", "name"))
			}
		}
		marks := withRoles(augment.NamePrefix)
		for _, o := range objects {
			x.followDependency(list, o)
			if o.hasFixedName() {
				continue
			}
			if err := errors.Join(o.apply(a.edit, extra), marks.apply(o, a.edit)); err != nil {
				return err
			}
		}
		for _, l := range links {
			if o := renamed[l.name.Value]; o != nil && l.to == nil {
				l.from.report(list, diag.Info, l.path, "%q was left alone: %s had that name, but this field is not known to refer to it", l.name.Value, o)
			}
		}
		reportCollisions(list, objects)
		return nil
	})
}
