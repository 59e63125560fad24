package catalog

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog/refs"
	"github.com/weft/weft/internal/yamllayout"
)

// A link is a string that names one of the objects, and may be a reference to it.
type link struct {
	from *object
	path string
	name *yaml.Node
	// namespace is nil unless the reference gives one.
	namespace *yaml.Node
	// to is nil if the string only looks like a reference, or means an object that is not in the input.
	to *object
}

// links returns the references by name to objects that are wanted, and the
// look-alikes. It changes nothing, so all are resolved against the same state.
func (x *index) links(objects []*object, wanted func(name string) bool) (found []link) {
	for _, o := range objects {
		for site := range refs.Find(o.root, o.node, wanted) {
			l := link{from: o, name: site.Name}
			if first, parent, key := site.Keys(); site.Reference != nil {
				fits := site.Fits()
				l.namespace = site.Namespace()
				l.to = x.find(o, site.Name.Value, yamllayout.Text(l.namespace), false, func(o *object) bool { return fits(o.Group, o.Kind) })
			} else if first == "metadata" || !namedLikeReference(key, parent) {
				continue
			} else if fits := guess(o, key, parent, site.Holder); fits != nil {
				if yamllayout.Text(site.Holder, "namespace") != "" {
					l.namespace = yamllayout.Get(site.Holder, "namespace")
				}
				l.to = x.find(o, site.Name.Value, yamllayout.Text(l.namespace), true, fits)
			}
			l.path = site.Path()
			found = append(found, l)
		}
	}
	return found
}
