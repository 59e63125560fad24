package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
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
	place := c.place("data.namespace", "namespace")
	// The package's context may have been through ensure-name-substring.
	if c.isMap && strings.Contains(text(c.node, "metadata", "name"), kptfile.ContextName) && text(c.node, place...) == "" {
		place = []string{"data", "name"}
	}
	m := move{from: c.text(c.place("data.namespaceMatcher", "namespaceMatcher")...), to: c.text(place...)}
	if m.to == "" {
		c.failf("%s must not be empty", strings.Join(place, "."))
	}
	return m
}

func (m move) edit(n *yaml.Node, _ reach) error {
	if n.Kind != yaml.ScalarNode {
		return errors.New("must be a string")
	}
	if m.takes(text(n)) {
		setText(n, m.to)
	}
	return nil
}

func (m move) takes(namespace string) bool {
	return m.from == "" || m.from == cmp.Or(namespace, "default")
}

func setNamespace(env Env, tag string) krm.Function {
	kustomize, v03 := inSeries(tag, "v0.1", "v0.2"), inSeries(tag, "v0.3")
	hasMatcher := !kustomize && tag != "v0.4" && !inSeries(tag, "v0.4.0", "v0.4.1")
	return function(func(ctx context.Context, list *krm.List) error {
		c, err := readConfig(list.Config, "SetNamespace", "SetNamespaceConfig")
		if err != nil {
			return err
		}
		m, extra := readMove(c), c.fieldSpecs("additionalNamespaceFields")
		if err := c.err(); err != nil {
			return err
		}
		if !hasMatcher && m.from != "" {
			m.from = ""
			list.Results = append(list.Results, diag.Result{Message: "set-namespace " + tag + " ignores namespaceMatcher", Severity: diag.Warning})
		}
		objects, err := readObjects(ctx, env, list, allKinds)
		if err != nil {
			return err
		}
		objects = slices.DeleteFunc(objects, func(o *object) bool { return o.local && !kustomize })
		var own mover
		switch origins := upstreamNamespaces(objects); {
		case kustomize:
			own = m.likeKustomize(objects, inSeries(tag, "v0.2"))
		case v03:
			if m.from == "" {
				if m.from, err = soleNamespace(objects); err != nil {
					return err
				}
			}
			own = m.onlyWritten()
		case hasMatcher && m.from == "" && len(origins) > 1:
			return fmt.Errorf("the resources come from several namespaces upstream (%s); say which to change with namespaceMatcher", strings.Join(origins, ", "))
		default:
			own = m.byScope()
		}
		return m.run(list, objects, own, extra)
	})
}

// A mover sets the namespaces in one object, but for those of marks and references.
type mover func(o *object) error

// byScope is set-namespace since v0.4. Its matcher also takes an object by the namespace that it had upstream.
func (m move) byScope() mover {
	table, own, always := namespaceFields(), ownNamespace(create), move{to: m.to}
	return func(o *object) error {
		var specs []fieldSpec
		namespace, name := o.upstream()
		if o.namespaced() && (m.takes(o.namespace) || namespace == m.from) {
			specs = own
		} else if o.is("", "Namespace") && name == m.from {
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
			n, now = l.name, text(l.to.node, "metadata", "name")
		case l.to.namespaced():
			now = text(l.to.node, "metadata", "namespace")
		}
		switch {
		case n == nil || now == "" || n.Value == now:
		case l.from.custom:
			setText(n, now)
		default: // Built-in kinds get what kpt's catalog gives them, and no more.
			l.from.report(list, diag.Info, l.path, "the namespace %q was left alone, though %s has moved; name its field in additionalNamespaceFields to change it", n.Value, l.to)
		}
	}
	for _, o := range objects {
		x.followDependency(list, o)
	}
	reportCollisions(list, objects)
	return nil
}

// upstream reads the annotation that kpt pkg get leaves: GROUP|KIND|NAMESPACE|NAME.
func (o *object) upstream() (namespace, name string) {
	if parts := strings.Split(text(o.node, "metadata", "annotations", "internal.kpt.dev/upstream-identifier"), "|"); len(parts) == 4 {
		return parts[2], parts[3]
	}
	return "", ""
}

func upstreamNamespaces(objects []*object) []string {
	seen := map[string]bool{}
	for _, o := range objects {
		if namespace, _ := o.upstream(); namespace != "" && namespace != "~C" && o.namespaced() {
			seen[namespace] = true
		}
	}
	return slices.Sorted(maps.Keys(seen))
}
