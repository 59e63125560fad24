package review

import (
	"context"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/compat"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/source"
)

// losses says what goes with an object of a kind, by its group.
var losses = map[[2]string]string{
	{"", "PersistentVolumeClaim"}:                                  "its volume may be deleted with all its data",
	{"", "PersistentVolume"}:                                       "its storage may be deleted with all its data",
	{"", "Namespace"}:                                              "every object in it is deleted, whoever made it",
	{"apiextensions.k8s.io", "CustomResourceDefinition"}:           "every object of its kind is deleted, in all namespaces",
	{"apiextensions.crossplane.io", "CompositeResourceDefinition"}: "every object of its kind is deleted, with all that they compose",
}

// risks returns what the server would allow, and a reviewer should know. Root may be nil.
func (p pair) risks(ctx context.Context, root *augment.Field) diag.List {
	id := objects.IDOf(p.name())
	switch loss := losses[[2]string{id.Group, id.Kind}]; {
	case p.now == nil && loss != "":
		return diag.List{{Severity: diag.Warning, Code: diag.RemovesData, Message: "is removed; once it is pruned, " + loss}}
	case p.now == nil || p.old == nil:
		return nil
	case strings.HasSuffix(id.Kind, source.DefinitionMark):
		return p.narrowings(ctx)
	default:
		return p.restarts(id, root)
	}
}

func (p pair) narrowings(ctx context.Context) (found diag.List) {
	// The check reports a definition that cannot be loaded.
	before, after := source.Define(p.old), source.Define(p.now)
	if before == nil || after == nil || len(after.Problems) > 0 {
		return nil
	}
	if len(before.Problems) > 0 {
		return diag.List{p.now.Root.Problem(diag.NotCompared, "its schemas are not compared, as the old one is not valid: %s", before.Problems[0].Message)}.AsWarnings()
	}
	for _, change := range compat.Kinds(ctx, before.Kinds, after.Kinds) {
		d := change.Finding()
		if d.Pos.File != p.now.Root.Pos().File {
			d.Pos = p.now.Pos("spec.versions")
		}
		found = append(found, d)
	}
	return found
}

// restarts warns of a change to the template of a workload that replaces its pods, and of one to a pod's image.
func (p pair) restarts(id objects.ID, root *augment.Field) diag.List {
	spec, message := p.now.Root.Get("spec"), "restarts its pods"
	restarts := func(d objects.Difference) bool {
		return strings.HasPrefix(d.Path, "spec.template.") && (isSet(d.Old) || isSet(d.New))
	}
	template := root.Property("spec").Property("template")
	switch {
	case id.Group == "apps" && slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, id.Kind):
		if spec.Get("paused").Bool() || spec.Get("updateStrategy", "type").Text() == "OnDelete" {
			return nil
		}
	case id.Group == "" && id.Kind == "Pod":
		message, restarts = "restarts a container", func(d objects.Difference) bool {
			return strings.HasPrefix(d.Path, "spec.containers[") && strings.HasSuffix(d.Path, "].image")
		}
	case !builtin.IsGroup(id.Group) && template != nil && template.Marks.Is(augment.PodTemplate):
		message = "changes its template for pods, which may restart them"
	default:
		return nil
	}
	i := slices.IndexFunc(p.differences, restarts)
	if replicas, isGiven := spec.Get("replicas").Int(); i < 0 || isGiven && replicas == 0 {
		return nil
	}
	first := p.differences[i]
	return diag.List{{Severity: diag.Warning, Code: diag.RestartsPods, Pos: p.now.Pos(first.NewRoute.String()), Field: first.Path, Message: "this change " + message}}
}

// isSet reports whether a value is more to a built-in kind than an absent one.
func isSet(value *document.Node) bool {
	return value.Type() != document.Null && (value.Type() != document.Array || len(value.Items()) > 0)
}
