package kustomize

import (
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/document"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
)

// fieldSpecs are a file for the configurations of a kustomization.
type fieldSpecs map[string][]types.FieldSpec

// fieldSpecs tells kustomize's transformers where the custom kinds have labels, images and so on.
func (c *customKinds) fieldSpecs(docs []*document.Document) fieldSpecs {
	specs := fieldSpecs{}
	for _, kind := range c.kinds {
		var samples []*document.Node
		for _, doc := range docs {
			if doc.APIVersion == kind.APIVersion() && doc.Kind == kind.Name {
				samples = append(samples, doc.Root)
			}
		}
		w := fieldWalk{specs, resid.Gvk{Group: kind.Group, Version: kind.Version, Kind: kind.Name}, map[*schemas.Definition]int{}}
		w.below(c.marks.Root(kind), nil, samples)
	}
	return specs
}

// maxVisits bounds how often a definition is entered where no object has a value.
// The walk goes there at all because a patch may add one.
const maxVisits = 8

type fieldWalk struct {
	specs  fieldSpecs
	gvk    resid.Gvk
	visits map[*schemas.Definition]int
}

// below visits the fields that the schema declares, and those that samples have.
func (w fieldWalk) below(f *augment.Field, path []string, samples []*document.Node) {
	if f == nil {
		return
	}
	if def := f.Schema.Ref; def != nil && len(samples) == 0 {
		if w.visits[def]++; w.visits[def] > maxVisits {
			return
		}
	}
	var items []*document.Node
	fields := map[string][]*document.Node{}
	for _, property := range f.Schema.Resolved().Properties {
		fields[property.Name] = nil
	}
	// A free-form template has these whether or not they are written.
	if f.Marks.Is(augment.PodTemplate) {
		fields["metadata"] = []*document.Node{document.From(map[string]any{"labels": nil, "annotations": nil})}
	}
	for _, sample := range samples {
		items = append(items, sample.Items()...)
		for _, field := range sample.Fields() {
			fields[field.Key()] = append(fields[field.Key()], field)
		}
	}
	if len(items) > 0 || f.Schema.Resolved().Items != nil {
		w.below(f.Items(), path, items) // A field spec passes through lists.
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		field := f.Property(name)
		if field == nil || len(path) == 0 && (name == "metadata" || name == "status") || !isPlainKey(name) {
			continue
		}
		here := append(slices.Clip(path), strings.ReplaceAll(name, "/", `\/`))
		if field.Marks.Meaning != nil {
			w.mark(field.Marks.Meaning, here)
		}
		w.below(field, here, fields[name])
	}
}

// isPlainKey reports whether a field spec would take name for a key.
func isPlainKey(name string) bool {
	return name != "" && name != "-" && !yaml.IsWildcard(name) && !yaml.IsIdxNumber(name) && !strings.ContainsAny(name, "[]")
}

func (w fieldWalk) mark(meaning *augment.Meaning, path []string) {
	if meaning.Propagate == augment.Never {
		return
	}
	create := meaning.Propagate == augment.Create
	switch meaning.Role {
	case augment.Labels:
		w.add("commonLabels", path, create)
		if slices.Contains(path, "volumeClaimTemplates") {
			w.add("volumeClaimTemplateLabels", path, create)
		} else {
			w.add("templateLabels", path, create)
		}
	case augment.Selector:
		w.add("commonLabels", path, create)
	case augment.Annotations:
		w.add("commonAnnotations", path, create)
	case augment.Namespace:
		w.add("namespace", path, create)
	case augment.NamePrefix:
		w.add("namePrefix", path, false)
	case augment.Replicas:
		w.add("replicas", path, slices.Equal(path, []string{"spec", "replicas"}))
	case augment.Image:
		// kustomize finds these in any kind, and would add a tagSuffix again.
		joined := "/" + strings.Join(path, "/")
		if !strings.HasSuffix(joined, "/containers/image") && !strings.HasSuffix(joined, "/initContainers/image") &&
			joined != "/spec/volumes/image/reference" && joined != "/spec/template/spec/volumes/image/reference" {
			w.add("images", path, false)
		}
	case augment.PodTemplate, augment.PodSpec:
	}
}

// add writes a field spec that can create the field and its metadata, but nothing
// above them: an optional template must not appear because it would have labels.
// kustomize does not create a step that ends in [], be it a list or not.
func (w fieldWalk) add(transformer string, path []string, create bool) {
	steps := slices.Clone(path)
	above := len(steps) - 1
	if above > 0 && steps[above-1] == "metadata" {
		above--
	}
	for i := range above {
		steps[i] += "[]"
	}
	w.specs[transformer] = append(w.specs[transformer], types.FieldSpec{Gvk: w.gvk, Path: strings.Join(steps, "/"), CreateIfNotPresent: create})
}

// restoreNull undoes a side effect of those steps, which turn a null into an
// empty list. Unlike a list that was parsed, such a list has no tag.
func restoreNull(n *yaml.Node) {
	if n.Kind == yaml.SequenceNode && n.Tag == "" && len(n.Content) == 0 {
		*n = yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull, Value: "null"}
	}
}
