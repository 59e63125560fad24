package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/yamllayout"
)

// likeKustomize is set-namespace v0.1 and v0.2. They take a kind to be namespaced unless they know
// better, and move only the subjects named default and, with accounts set, the input's service accounts.
func (m move) likeKustomize(objects []*object, accounts bool) mover {
	table, known := namespaceFields(), map[string]bool{}
	for _, o := range objects {
		if accounts && o.Kind == "ServiceAccount" {
			known[o.Name] = true
		}
	}
	subjects := func(list *yaml.Node, _ reach) error {
		if list.Kind != yaml.SequenceNode {
			return errors.New("it must be a list")
		}
		for _, n := range list.Content {
			if name := yamllayout.Text(n, "name"); name == "default" || known[name] && yamllayout.Text(n, "kind") == "ServiceAccount" {
				yamllayout.SetText(yamllayout.Ensure(n, "namespace"), m.to)
			}
		}
		return nil
	}
	return func(o *object) error {
		if o.namespaced() || o.schema == nil && !resid.NewGvk(o.Group, o.version, o.Kind).IsClusterScoped() {
			if err := o.apply(m.edit, ownNamespace(create)); err != nil {
				return err
			}
		}
		if !o.custom && strings.HasSuffix(o.Kind, "RoleBinding") {
			return o.apply(subjects, []fieldSpec{{steps: []string{"subjects"}}})
		}
		return o.apply(m.edit, table.of(o))
	}
}

// onlyWritten is set-namespace v0.3, which adds no namespace to an object that has none.
func (m move) onlyWritten() mover {
	table := namespaceFields()
	return func(o *object) error { return o.apply(m.edit, ownNamespace(ifPresent), table.of(o)) }
}

// soleNamespace returns what v0.3 replaces if it has no matcher: the name of
// the one Namespace, or else the one namespace that is written.
func soleNamespace(objects []*object) (string, error) {
	declared, written, table := map[string]bool{}, map[string]bool{}, namespaceFields()
	for _, o := range objects {
		if o.is("", "Namespace") {
			declared[o.Name] = true
		}
		err := o.apply(func(n *yaml.Node, _ reach) error {
			written[n.Value] = true
			return nil
		}, ownNamespace(ifPresent), table.of(o))
		if err != nil {
			return "", err
		}
	}
	if delete(written, ""); len(declared) > 0 {
		written = declared
	}
	names := slices.Sorted(maps.Keys(written))
	if len(names) != 1 {
		return "", fmt.Errorf("v0.3 replaces one namespace, but the resources have %d %q; name it with namespaceMatcher, or use v0.4", len(names), names)
	}
	return names[0], nil
}
