package links

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/objects"
)

// Gather returns the facts of an object. Kind is nil if it has no schema. Its links
// reach the objects of its own realm, and those of the realm "".
func Gather(root *document.Node, kind *schemas.Kind, marks *augment.Set, realm string) *Facts {
	return gather(root, kind, marks, realm, false)
}

func gather(root *document.Node, kind *schemas.Kind, marks *augment.Set, realm string, unchecked bool) *Facts {
	id := objects.IDOf(objects.Named(root))
	if kind != nil && !kind.Namespaced {
		id.Namespace = ""
	}
	g := gatherer{Facts: &Facts{realm: realm, isCustom: !builtin.IsGroup(id.Group), relabels: letsRelabel(root)}, root: root, unchecked: unchecked}
	g.self = &target{ID: id, pos: root.Pos(), labels: labelsOf(root.Get("metadata", "labels"))}
	g.self.sort, g.self.parts = partsOf(id, root)
	top := marks.Root(kind)
	if id.Group == "" && id.Kind == pod.Kind {
		g.addPods(root)
	}
	for _, n := range root.Fields() {
		if n.Key() != "status" {
			g.visit(top.Property(n.Key()), n, root)
		}
	}
	return g.Facts
}

type gatherer struct {
	*Facts
	root *document.Node
	// unchecked adds what may well lead nowhere: optional keys, numbers of pods' ports, and every selector of pods.
	unchecked bool
}

// visit is given the nearest object around n. The field is nil where the schema does not reach.
func (g gatherer) visit(f *augment.Field, n, holder *document.Node) {
	if f == nil && !g.isCustom {
		return
	}
	if f != nil {
		g.marked(f, n, holder)
	}
	// An operator may put any of its resource's labels on pods.
	if key := n.Key(); g.isCustom && strings.HasSuffix(key, "abels") && key != "matchLabels" && holder != g.root.Get("metadata") && !g.isTemplate(n) {
		g.pods = append(g.pods, &target{ID: g.self.ID, pos: n.Pos(), labels: labelsOf(n)})
	}
	for _, item := range n.Items() {
		g.visit(f.Items(), item, holder)
	}
	for _, field := range n.Fields() {
		g.visit(f.Property(field.Key()), field, n)
	}
}

// isTemplate reports whether some labels are those of the pod template that was met last.
func (g gatherer) isTemplate(labels *document.Node) bool {
	return len(g.pods) > 0 && g.pods[len(g.pods)-1].pos == labels.Pos()
}

func (g gatherer) marked(f *augment.Field, n, holder *document.Node) {
	switch m := f.Marks; {
	case m.Reference != nil:
		g.reference(m.Reference, n, holder)
	case m.Is(augment.PodTemplate):
		g.addPods(n)
	case m.Is(augment.Image) && n.Key() == "image":
		g.probes(holder)
	case m.Is(augment.Selector) && n.Key() != "matchLabels":
		g.selector(f, n, holder)
	case n.Get("matchLabels") != nil || n.Get("matchExpressions") != nil:
		if inner := f.Property("matchLabels"); inner != nil && inner.Marks.Is(augment.Selector) {
			g.selector(inner, n, holder)
		}
	}
}

// addPods takes a pod, or a template for some.
func (g gatherer) addPods(n *document.Node) {
	own, containers := n.Get("metadata", "labels"), slices.Concat(n.Get("spec", "containers").Items(), n.Get("spec", "initContainers").Items())
	t := &target{ID: g.self.ID, pos: cmp.Or(own, n).Pos(), labels: labelsOf(own)}
	// An operator may add ports to a template.
	if !g.isCustom {
		t.sort, t.parts = diag.MissingPort, g.portsOf(containers...)
	}
	g.pods = append(g.pods, t)
}

// probes finds the ports that a container's probes and hooks name, which the kubelet seeks among its own.
func (g gatherer) probes(container *document.Node) {
	if g.isCustom && container.Get("ports") == nil {
		return
	}
	for _, handler := range slices.Concat(container.Fields(), container.Get("lifecycle").Fields()) {
		port := cmp.Or(handler.Get("httpGet", "port"), handler.Get("tcpSocket", "port"))
		if isName(port) && !has(g.portsOf(container), port.Text()) {
			g.found = append(g.found, lacks(port.Problem(diag.MissingPort, ""), "the container", port.Text(), g.portsOf(container)))
		}
	}
}

// reference takes a key or a port to stand where Kubernetes' own references have them.
func (g gatherer) reference(r *augment.Reference, n, holder *document.Node) {
	name := n
	if n.Type() == document.Object {
		name, holder = n.Get(cmp.Or(r.SelectorField, r.NameField)), n
	}
	if name == nil {
		return
	}
	fields := map[string]any{}
	for _, key := range []string{r.KindField, r.GroupField, r.APIVersionField} {
		fields[key] = holder.Get(key).Value()
	}
	l := link{at: placeOf(name), kinds: r.Resolve(fields), namespace: cmp.Or(holder.Get(r.NamespaceField).Text(), g.self.Namespace)}
	if l.within = l.at.field; name != n {
		l.within = n.Path()
	}
	if l.isReference = r.SelectorField != ""; l.isReference {
		g.addSelector(l, name)
		return
	}
	keys := values(holder, "items[].key")
	if holder == n {
		keys = append(keys, values(n, "key")...)
		l.parts = partsAt(diag.MissingPort, slices.Concat(values(n, "port"), values(n, "port.name"), values(n, "port.number")))
	}
	if g.unchecked || !holder.Get("optional").Bool() {
		l.parts = append(l.parts, partsAt(diag.MissingKey, keys)...)
	}
	if l.name = name.Text(); isSettled(l.name) {
		g.links = append(g.links, l)
	}
}

// selector takes a map of labels or a LabelSelector, which is a field of holder.
func (g gatherer) selector(f *augment.Field, n, holder *document.Node) {
	m := f.Marks.Meaning
	l := link{at: placeOf(n), kinds: []augment.Target{cmp.Or(m.Of, pod)}, namespace: g.self.Namespace, loose: m.Of.Kind == ""}
	// A selector that takes the labels of its package picks pods.
	if l.within = l.at.field; g.unchecked && !g.isCustom && m.Propagate != augment.Never {
		l.loose = false
	}
	isGuessed := m.Origin.Inferred || m.Origin.Set != ""
	if l.loose && (!g.isCustom || isGuessed && !slices.Contains([]string{"spec.selector", "spec.podSelector"}, n.Path())) {
		return
	}
	// A namespaceSelector widens the link to all namespaces, unless it names just one.
	if names := values(holder, "namespaceSelector.matchNames[]"); len(names) == 1 {
		l.namespace = names[0].Text()
	} else if holder.Get("namespaceSelector") != nil {
		l.namespace = ""
	}
	l.parts = partsAt(diag.MissingPort, slices.DeleteFunc(values(holder, m.Ports), func(port *document.Node) bool { return !g.unchecked && !isName(port) }))
	g.addSelector(l, n)
}

// Controllers give pods these labels.
var addedLabels = strings.Fields(`pod-template-hash pod-template-generation rollouts-pod-template-hash controller-revision-hash
	statefulset.kubernetes.io/pod-name apps.kubernetes.io/pod-index job-name controller-uid
	batch.kubernetes.io/job-name batch.kubernetes.io/controller-uid batch.kubernetes.io/job-completion-index`)

func (g gatherer) addSelector(l link, n *document.Node) {
	written := metav1.LabelSelector{MatchLabels: labelsOf(n)}
	if n.Get("matchLabels").Type() == document.Object || n.Get("matchExpressions").Type() == document.Array {
		written.MatchLabels = nil
		_ = document.Decode(n, &written, document.UnknownFields) // The server's verdict has its faults.
	}
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err != nil {
		return
	}
	l.selector, _ = selector.Requirements()
	l.selector = slices.DeleteFunc(l.selector, func(r labels.Requirement) bool { return slices.Contains(addedLabels, r.Key()) })
	if len(l.selector) > 0 && len(l.kinds) > 0 {
		g.links = append(g.links, l)
	}
}
