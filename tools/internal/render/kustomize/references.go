package kustomize

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/yamllayout"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog/refs"
	"github.com/weft/weft/schemas/registry"
)

// A target is a resource with each identity that it has had, the present one last.
type target struct {
	*resource.Resource
	now resid.ResId
	ids []resid.ResId
}

// followReferences makes the references of custom resources name their targets as they now are.
func (c *customKinds) followReferences(all []*resource.Resource) error {
	if len(c.kinds) == 0 {
		return nil
	}
	byName := map[string][]*target{}
	for _, r := range all {
		t := &target{r, r.CurId(), append(r.PrevIds(), r.CurId())}
		for _, id := range t.ids {
			if !slices.Contains(byName[id.Name], t) {
				byName[id.Name] = append(byName[id.Name], t)
			}
		}
	}
	var redirects []redirect
	for _, r := range all {
		root := c.roots[registry.ID{APIVersion: r.GetApiVersion(), Kind: r.GetKind()}]
		if root == nil {
			continue
		}
		yamllayout.Walk(r.YNode(), restoreNull)
		for site := range refs.Find(root, r.YNode(), func(name string) bool { return byName[name] != nil }) {
			if site.Reference == nil || !yaml.IsYNodeString(site.Name) && site.Name.Tag != "" {
				continue
			}
			t, err := choose(r, site, byName[site.Name.Value])
			if err != nil {
				return fmt.Errorf("%s %s: %s: %w", r.GetKind(), r.GetName(), site.Path(), err)
			}
			if t != nil {
				redirects = append(redirects, redirect{site.Name, site.Namespace(), t.now})
			}
		}
	}
	// Several references can share a namespace, so none changes before all are resolved.
	for _, r := range redirects {
		r.name.Value, r.name.Tag = r.to.Name, yaml.NodeTagString
		if r.namespace != nil && r.to.Namespace != "" && !r.to.IsClusterScoped() {
			r.namespace.Value, r.namespace.Tag = r.to.Namespace, yaml.NodeTagString
		}
	}
	return nil
}

// choose returns the one resource that a reference means, or nil if it is not in the build.
func choose(referrer *resource.Resource, site refs.Site, named []*target) (*target, error) {
	from, fits, name, namespace := referrer.CurId(), site.Fits(), site.Name.Value, ""
	if n := site.Namespace(); n != nil {
		namespace = n.Value
	}
	found := keep(named, func(t *target) bool {
		if !fits(t.now.Group, t.now.Kind) {
			return false
		}
		switch {
		case t.now.IsClusterScoped():
			return true
		case namespace != "":
			return slices.ContainsFunc(t.ids, func(id resid.ResId) bool { return id.EffectiveNamespace() == namespace })
		}
		return from.IsClusterScoped() || from.IsNsEquals(t.now)
	})
	// A field spec of kustomize's or the user's may have done the work.
	if slices.ContainsFunc(found, func(t *target) bool {
		return t.now.Name == name && len(found) > 1 && slices.ContainsFunc(t.GetRefBy(), from.Equals)
	}) {
		return nil, nil
	}
	// Where one base is used twice, the target is the one that went the referrer's way.
	for _, prefer := range []func(*target) bool{
		func(t *target) bool { return t.PrefixesSuffixesEquals(referrer, true) },
		func(t *target) bool { return t.PrefixesSuffixesEquals(referrer, false) },
		func(t *target) bool { return t.ids[0].Name == name },
		func(t *target) bool { return t.ids[0].EffectiveNamespace() == namespace },
		func(t *target) bool { return from.IsNsEquals(t.now) },
	} {
		if preferred := keep(found, prefer); len(preferred) > 0 {
			found = preferred
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	for _, other := range found[1:] {
		if other.now.Name != found[0].now.Name || namespace != "" && other.now.Namespace != found[0].now.Namespace {
			return nil, fmt.Errorf("%q could mean %s or %s", name, found[0].now, other.now)
		}
	}
	return found[0], nil
}

func keep(targets []*target, wanted func(*target) bool) []*target {
	return slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return !wanted(t) })
}

// A redirect is the nodes of a reference, and what they are to name. The namespace is nil unless it gives one.
type redirect struct {
	name, namespace *yaml.Node
	to              resid.ResId
}
