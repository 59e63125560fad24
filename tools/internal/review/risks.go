package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/compat"
	"github.com/weft/weft/schemas/gitops"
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
	{gitops.HelmGroup, "HelmRelease"}:                              "Flux uninstalls the release, and deletes the objects of its chart",
}

// risks returns what the server would allow, and a reviewer should know. Root may be nil.
func (p pair) risks(ctx context.Context, root *augment.Field) diag.List {
	id := objects.IDOf(p.name())
	loss := losses[[2]string{id.Group, id.Kind}]
	if p.now == nil && id.Kind == "StatefulSet" && p.old.Root.Get("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted").Text() == "Delete" {
		loss = "its volume claims are deleted"
	}
	if p.now == nil && id.Group == "kustomize.toolkit.fluxcd.io" && deletesOwn(p.old.Root.Get("spec")) {
		loss = "Flux deletes every object that it has applied"
	}
	switch {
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

// deletesOwn reports whether the objects of one of Flux's Kustomizations go with it.
func deletesOwn(spec *document.Node) bool {
	policy := cmp.Or(spec.Get("deletionPolicy").Text(), "MirrorPrune")
	return policy != "Orphan" && (policy != "MirrorPrune" || spec.Get("prune").Bool())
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
	spec, code, message := p.now.Root.Get("spec"), diag.RestartsPods, "restarts its pods"
	restarts := func(d objects.Difference) bool {
		return strings.HasPrefix(d.Path, "spec.template.") && !isOnlySpelling(d)
	}
	template := root.Property("spec").Property("template")
	switch {
	case id.Group == "apps" && slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, id.Kind):
		if spec.Get("paused").Bool() || spec.Get("updateStrategy", "type").Text() == "OnDelete" {
			return nil
		}
	case id.Group == "batch" && id.Kind == "Job" && isHelmHook(p.now.Root) && !isForced(p.now.Root):
		code, message = diag.InexactUpdate, "is refused unless the Job is made anew, as Helm and Argo CD do for a hook, and kubectl and Flux do not"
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
	return diag.List{{Severity: diag.Warning, Code: code, Pos: p.now.Pos(first.NewRoute.String()), Field: first.Path, Message: "this change " + message}}
}

// isOnlySpelling reports whether two values of a pod's template are one to the server.
func isOnlySpelling(d objects.Difference) bool {
	key := d.Path[strings.LastIndexByte(d.Path, '.')+1:]
	isUnset := func(value *document.Node) bool {
		isEmpty := len(value.Children()) == 0 && (value.Type() == document.Array || value.Type() == document.Object && slices.Contains(emptyAsAbsent, key))
		return value.Type() == document.Null || isEmpty || document.Equal(value, d.Default)
	}
	old, errOld := resource.ParseQuantity(d.Old.Spelling())
	now, errNew := resource.ParseQuantity(d.New.Spelling())
	return isUnset(d.Old) && isUnset(d.New) || strings.Contains(d.Path, "].resources.") && errOld == nil && errNew == nil && old.Cmp(now) == 0
}

var emptyAsAbsent = strings.Fields("labels annotations nodeSelector resources limits requests")

// IsRemade reports whether the tool that applies an object deletes the old one if need be, so that no update is refused.
func IsRemade(object *document.Node) bool {
	return isForced(object) || isHelmHook(object) && object.Get("kind").Text() == "Job"
}

func isHelmHook(object *document.Node) bool {
	return object.Get("metadata", "annotations", "helm.sh/hook") != nil
}

func isForced(object *document.Node) bool {
	const flux = "kustomize.toolkit.fluxcd.io/force"
	annotations := object.Get("metadata", "annotations")
	hook, options := annotations.Get("argocd.argoproj.io/hook").Text(), annotations.Get("argocd.argoproj.io/sync-options").Text()
	return hook != "" && hook != "Skip" || strings.Contains(options, "Force=true") ||
		strings.EqualFold(cmp.Or(annotations.Get(flux), object.Get("metadata", "labels", flux)).Text(), "enabled")
}
