package catalog

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"
)

// An index finds objects by the names that they had when the function began.
type index struct {
	byAddress map[address][]*object
	// byName has one object of each type, for a referrer that is in no namespace.
	byName map[string][]*object
}

// An address has an empty namespace for an object that all namespaces see.
type address struct{ namespace, name string }

func newIndex(objects []*object) *index {
	x := &index{make(map[address][]*object, len(objects)), make(map[string][]*object, len(objects))}
	for _, o := range objects {
		if o.Name == "" {
			continue
		}
		at := address{o.home(), o.Name}
		x.byAddress[at] = append(x.byAddress[at], o)
		if !slices.ContainsFunc(x.byName[o.Name], func(other *object) bool { return other.objectType == o.objectType }) {
			x.byName[o.Name] = append(x.byName[o.Name], o)
		}
	}
	return x
}

// home returns the namespace that o is in, or "" if it may be in none.
func (o *object) home() string {
	if o.namespaced() || o.schema == nil && isConfigConnector(o.Group) {
		return cmp.Or(o.Namespace, "default")
	}
	return ""
}

func (x *index) has(name string) bool { return x.byName[name] != nil }

// find returns the object that a reference of from means, or nil. If unique is
// set, objects of several kinds that fit are as good as none.
func (x *index) find(from *object, name, namespace string, unique bool, fits func(*object) bool) *object {
	places := [2][]*object{x.byName[name]}
	if namespace = cmp.Or(namespace, from.home()); namespace != "" {
		places = [2][]*object{x.byAddress[address{namespace, name}], x.byAddress[address{"", name}]}
	}
	var found *object
	for _, place := range places {
		for _, o := range place {
			switch {
			case !fits(o):
			case !unique:
				return o
			case found == nil:
				found = o
			case !found.is(o.Group, o.Kind):
				return nil
			}
		}
	}
	return found
}

const dependsOnKey = "config.kubernetes.io/depends-on"

// followDependency makes o's depends-on annotation name its target as that is now.
// As in kpt's catalog, a list of several is left alone.
func (x *index) followDependency(list *krm.List, o *object) {
	n := yamllayout.Get(o.node, "metadata", "annotations", dependsOnKey)
	if n == nil || n.Kind != yaml.ScalarNode {
		return
	}
	for written := range strings.SplitSeq(n.Value, ",") {
		written = strings.TrimSpace(written)
		switch now := x.dependency(written); {
		case now == written:
		case strings.Contains(n.Value, ","):
			list.Results = append(list.Results, krm.ResultAt(o.item, diag.Info, "metadata.annotations["+dependsOnKey+"]", "%q was left alone, as it is one of several; its target is now %q", written, now))
		default:
			yamllayout.SetText(n, now)
		}
	}
}

// dependency updates GROUP/KIND/NAME or GROUP/namespaces/NAMESPACE/KIND/NAME.
func (x *index) dependency(written string) string {
	parts := strings.Split(written, "/")
	last, namespaced := len(parts)-1, len(parts) == 5 && parts[1] == "namespaces"
	if len(parts) != 3 && !namespaced {
		return written
	}
	candidates := x.byName[parts[last]]
	if namespaced {
		candidates = x.byAddress[address{parts[2], parts[last]}]
	}
	for _, o := range candidates {
		if o.is(parts[0], parts[last-1]) && (namespaced || o.Namespace == "") {
			if parts[last] = yamllayout.Text(o.node, "metadata", "name"); namespaced {
				parts[2] = cmp.Or(yamllayout.Text(o.node, "metadata", "namespace"), parts[2])
			}
			break
		}
	}
	return strings.Join(parts, "/")
}
