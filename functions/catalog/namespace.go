package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/augment"
)

func namespaceFields() fieldTable {
	t := fieldTable{}
	t.add("Namespace", ifPresent, "metadata/name")
	t.add("RoleBinding", ifPresent, "subjects/namespace")
	t.add("ClusterRoleBinding", ifPresent, "subjects/namespace")
	t.add("APIService", ifPresent, "spec/service/namespace")
	t.add("CustomResourceDefinition", ifPresent, "spec/conversion/webhook/clientConfig/service/namespace")
	return t
}

func ownNamespace(r reach) []fieldSpec {
	return []fieldSpec{{steps: []string{"metadata", "namespace"}, reach: r}}
}

// A move is the config of set-namespace. An empty from stands for every namespace.
type move struct{ from, to string }

func readMove(c *config) move {
	fromAt, toAt := "namespaceMatcher", "namespace"
	if c.isMap {
		fromAt, toAt = "data.namespaceMatcher", "data.namespace"
		// The package's context may have been through ensure-name-substring.
		if strings.Contains(c.Get("metadata", "name").Text(), bookkeeping.ContextName) && c.field(toAt).Spelling() == "" {
			toAt = "data.name"
		}
	}
	m := move{from: read[string](c, c.field(fromAt)), to: read[string](c, c.field(toAt))}
	c.refuse(m.to == "", toAt, "must not be empty")
	return m
}

func (m move) edit(n *yaml.Node, _ reach) error {
	if n.Kind != yaml.ScalarNode {
		return errors.New("must be a string")
	}
	if m.takes(yamllayout.Text(n)) {
		yamllayout.SetText(n, m.to)
	}
	return nil
}

func (m move) takes(namespace string) bool {
	return m.from == "" || m.from == cmp.Or(namespace, "default")
}

func setNamespace(env Env, tag string) krm.Function {
	return transformer(env, allKinds, namespaceKinds, func(c *config) change {
		m, extra := readMove(c), c.fieldSpecs("additionalNamespaceFields")
		return func(list *krm.List, objects []*object) error { return m.asOf(tag, list, objects, extra) }
	})
}

// asOf moves objects as one version of the function does.
func (m move) asOf(tag string, list *krm.List, objects []*object, extra []fieldSpec) (err error) {
	kustomize := inSeries(tag, "v0.1", "v0.2")
	hasMatcher := !kustomize && tag != "v0.4" && !inSeries(tag, "v0.4.0", "v0.4.1")
	if !hasMatcher && m.from != "" {
		m.from = ""
		list.Results = append(list.Results, diag.Result{Message: "set-namespace " + tag + " ignores namespaceMatcher", Severity: diag.Warning})
	}
	objects = slices.DeleteFunc(objects, func(o *object) bool { return o.local && !kustomize })
	switch origins := upstreamNamespaces(objects); {
	case kustomize:
		return m.run(list, objects, m.likeKustomize(objects, inSeries(tag, "v0.2")), extra)
	case inSeries(tag, "v0.3"):
		if m.from == "" {
			if m.from, err = soleNamespace(objects); err != nil {
				return err
			}
		}
		return m.run(list, objects, m.onlyWritten(), extra)
	case hasMatcher && m.from == "" && len(origins) > 1 && !m.isUnderWay(objects):
		return fmt.Errorf("the resources come from several namespaces upstream (%s); say which to change with namespaceMatcher", strings.Join(origins, ", "))
	}
	return m.run(list, objects, m.byScope(), extra)
}

// A mover sets the namespaces in one object, but for those of marks and references.
type mover func(o *object) error

// byScope is set-namespace since v0.4. Its matcher also takes an object by the namespace that it had upstream.
func (m move) byScope() mover {
	table, own, always := namespaceFields(), ownNamespace(create), move{to: m.to}
	return func(o *object) error {
		var specs []fieldSpec
		upstream, _ := krm.UpstreamID(o.node)
		if o.namespaced() && (m.takes(o.Namespace) || upstream.Namespace == m.from) {
			specs = own
		} else if o.is("", "Namespace") && upstream.Name == m.from {
			specs = table.of(o)
		}
		return errors.Join(o.apply(always.edit, specs), o.apply(m.edit, table.of(o)))
	}
}

func (m move) run(list *krm.List, objects []*object, own mover, extra []fieldSpec) error {
	x := newIndex(objects)
	links, marks := x.links(objects, x.has), withRoles(augment.Namespace)
	for _, o := range objects {
		if err := errors.Join(own(o), o.apply(m.edit, extra), marks.apply(o, m.edit)); err != nil {
			return err
		}
	}
	for _, l := range links {
		n, now := l.namespace, ""
		switch {
		case l.to == nil:
		case l.to.is("", "Namespace"):
			n, now = l.name, yamllayout.Text(l.to.node, "metadata", "name")
		case l.to.namespaced():
			now = yamllayout.Text(l.to.node, "metadata", "namespace")
		}
		switch {
		case n == nil || now == "" || n.Value == now:
		case l.from.custom:
			yamllayout.SetText(n, now)
		default: // Built-in kinds get what kpt's catalog gives them, and no more.
			list.Results = append(list.Results, krm.ResultAt(l.from.item, diag.Info, l.path, "the namespace %q was left alone, though %s has moved; name its field in additionalNamespaceFields to change it", n.Value, l.to))
		}
	}
	for _, o := range objects {
		x.followDependency(list, o)
	}
	reportCollisions(list, objects)
	return nil
}

// isUnderWay reports whether the move takes nothing out of a namespace that earlier renders left alone. That holds
// after an update, which gives the resources that were added locally an upstream namespace of their own.
func (m move) isUnderWay(objects []*object) bool {
	moved := map[string]bool{}
	for _, o := range objects {
		if id, _ := krm.UpstreamID(o.node); o.Namespace == m.to && id.Namespace != "" {
			moved[id.Namespace] = true
		}
	}
	return len(moved) > 0 && !slices.ContainsFunc(objects, func(o *object) bool {
		id, _ := krm.UpstreamID(o.node)
		return o.namespaced() && o.Namespace != "" && id.Namespace != "" && !moved[id.Namespace]
	})
}

func upstreamNamespaces(objects []*object) []string {
	seen := map[string]bool{}
	for _, o := range objects {
		if id, _ := krm.UpstreamID(o.node); id.Namespace != "" && id.Namespace != "~C" && o.namespaced() {
			seen[id.Namespace] = true
		}
	}
	return slices.Sorted(maps.Keys(seen))
}
