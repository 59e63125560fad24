package catalog

import (
	"errors"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog/internal/setters"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/augment"
)

// An affix is the config of ensure-name-substring. One of its parts is empty.
type affix struct{ prefix, suffix string }

func readAffix(c *config) affix {
	substringAt, modeAt := "substring", "editMode"
	var mode, substring string
	switch data := c.Get("data").Fields(); {
	case !c.isMap:
		mode, substring = read[string](c, c.Get(modeAt)), read[string](c, c.Get(substringAt))
	case len(data) == 1:
		substringAt, modeAt, mode, substring = data[0].Path(), "data", data[0].Key(), read[string](c, data[0])
	default:
		c.refuse(true, "data", "must have exactly one key, prepend or append")
		return affix{}
	}
	c.refuse(mode != "" && mode != "prepend" && mode != "append", modeAt, "the edit mode must be prepend or append, not %q", mode)
	if c.refuse(substring == "", substringAt, "must not be empty"); mode == "append" {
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
	if name := a.added(yamllayout.Text(n)); name != yamllayout.Text(n) {
		yamllayout.SetText(n, name)
	}
	return nil
}

// hasFixedName reports whether o's name is dictated by its content, or is not this function's to change.
func (o *object) hasFixedName() bool {
	return o.is("", "Namespace") || o.is("kpt.dev", "Kptfile") || o.is("apiregistration.k8s.io", "APIService") ||
		o.is("apiextensions.k8s.io", "CustomResourceDefinition") || o.is("apiextensions.crossplane.io", "CompositeResourceDefinition")
}

func ensureNameSubstring(env Env, _ string) krm.Function {
	return transformer(env, allKinds, []string{"EnsureNameSubstring"}, func(c *config) change {
		a, extra := readAffix(c), c.fieldSpecs("additionalNameFields")
		return func(list *krm.List, objects []*object) error { return a.run(list, objects, extra) }
	})
}

func (a affix) run(list *krm.List, objects []*object, extra []fieldSpec) error {
	x, renamed := newIndex(objects), map[string]*object{}
	for _, o := range objects {
		if o.Name == "" || o.hasFixedName() {
			continue
		}
		if name := setters.Affixed(list, o.item, a.prefix, a.suffix, a.added(o.Name)); name != o.Name {
			yamllayout.SetText(yamllayout.Get(o.node, "metadata", "name"), name)
			renamed[o.Name] = o
		}
	}
	links := x.links(objects, func(name string) bool { return renamed[name] != nil })
	for _, l := range links {
		if l.to != nil {
			yamllayout.SetText(l.name, yamllayout.Text(l.to.node, "metadata", "name"))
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
			list.Results = append(list.Results, krm.ResultAt(l.from.item, diag.Info, l.path, "%q was left alone: %s had that name, but this field is not known to refer to it", l.name.Value, o))
		}
	}
	reportCollisions(list, objects)
	return nil
}
