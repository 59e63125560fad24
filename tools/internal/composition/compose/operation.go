package compose

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// watchedName is the requirement by which a WatchOperation passes its object.
const watchedName = "ops.crossplane.io/watched-resource"

// An operation is one, or what a CronOperation or a WatchOperation would make.
type operation struct {
	object *Object
	steps
}

// IsOperation reports whether a document is one of the three kinds of Operation.
func IsOperation(doc *document.Document) bool {
	return slices.Contains([]string{"Operation", "CronOperation", "WatchOperation"}, doc.Kind)
}

// findOperation returns the one Operation of a source. Each of its steps requires the watched object, unless that is nil.
func findOperation(source Source, watched *document.Document) (op *operation, err error) {
	source.Docs = slices.DeleteFunc(slices.Clone(source.Docs), func(d *document.Document) bool { return !IsOperation(d) })
	doc, err := source.One("Operation, CronOperation or WatchOperation")
	if err != nil {
		return nil, err
	}
	if _, err := ObjectOf(doc); err != nil {
		return nil, err
	}
	root, field := doc.Root, "spec.pipeline"
	if doc.Kind != "Operation" {
		root, field = cmp.Or(root.Get("spec", "operationTemplate"), document.NewObject()), "spec.operationTemplate."+field
	}
	if watch := doc.Root.Get("spec", "watch"); watched != nil && watch != nil && (watch.Get("apiVersion").Text() != watched.APIVersion || watch.Get("kind").Text() != watched.Kind) {
		return nil, watch.Problem(diag.InvalidValue, "does not name the watched resource's kind, %s (%s)", watched.Kind, watched.APIVersion)
	}
	if watched != nil {
		if root, err = watching(root, watched); err != nil {
			return nil, err
		}
	}
	var spec struct {
		Mode       string `json:"mode"`
		Pipeline   []step `json:"pipeline"`
		RetryLimit int64  `json:"retryLimit"`
	}
	problems := document.Decode(root.Get("spec"), &spec, document.Strict)
	op = &operation{steps: steps{list: spec.Pipeline, doc: doc, field: field}}
	if err := op.open(spec.Mode, problems); err != nil {
		return nil, err
	}
	root = root.With(doc.Root.Get("apiVersion"), "apiVersion").With(document.NewString("Operation"), "kind").With(doc.Root.Get("metadata", "name"), "metadata", "name")
	op.object, err = ObjectOf(document.Of(root))
	return op, err
}

func watching(root *document.Node, watched *document.Document) (*document.Node, error) {
	o, err := ObjectOf(watched)
	if err != nil {
		return nil, err
	}
	wanted := document.From(with[any](reference(o, &Object{}), "requirementName", watchedName))
	for i, s := range root.Get("spec", "pipeline").Items() {
		required := document.NewArray(append(slices.Clone(s.Get("requirements", "requiredResources").Items()), wanted)...)
		root = root.Put(document.Route{}.Field("spec").Field("pipeline").Item(i), s.With(required, "requirements", "requiredResources"))
	}
	return root, nil
}

// operate runs an Operation's pipeline. The outcome is never nil.
func (j Job) operate(ctx context.Context, op *operation) (*Outcome, error) {
	out := newOutcome()
	p, err := j.newPipeline(op.steps, nil, nil)
	if err != nil {
		return out, err
	}
	out.secrets, err = &p.secrets, p.run(ctx)
	if out.Events, out.steps, out.Context, out.Partial = p.events, p.steps, p.context.AsMap(), p.partial; err != nil {
		return out, err
	}
	refs := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(p.desired.GetResources())) {
		o := &Object{Object: p.desired.GetResources()[name].GetResource().AsMap()}
		err := checkMetadata(o)
		if err == nil && (o.GetAPIVersion() == "" || o.GetKind() == "" || o.GetName() == "") {
			err = misfit("", diag.Required, "it needs an apiVersion, a kind and a name, as an Operation applies it as it is")
		}
		if err != nil {
			return out, out.refuse(ctx, name, o.Object, err)
		}
		out.Composed[name], refs[o.GetAPIVersion()+o.GetKind()+o.GetNamespace()+o.GetName()] = o, reference(o, op.object)
	}
	var applied []any
	for _, key := range slices.Sorted(maps.Keys(refs)) {
		applied = append(applied, refs[key])
	}
	status := map[string]any{}
	for field, list := range map[string][]any{"appliedResourceRefs": applied, "pipeline": p.outputs} {
		if len(list) > 0 {
			status[field] = list
		}
	}
	op.object.Object["status"], out.XR, out.FullXR = status, op.object, op.object
	op.object.SetResourceVersion(resourceVersion)
	return out, setConditions(op.object,
		condition("Succeeded", "True", "PipelineSuccess", ""), condition("ValidPipeline", "True", "ValidPipeline", ""), condition("Synced", "True", "ReconcileSuccess", ""))
}

// JudgePatches judges what an Operation applies, or a partial outcome. Each may be a part of an object, so only the values that it has count.
func (s *Schemas) JudgePatches(ctx context.Context, out *Outcome) diag.List {
	var (
		computed document.Computed
		docs     []*document.Document
	)
	for _, name := range slices.Sorted(maps.Keys(out.Composed)) {
		docs = append(docs, computed.Add(document.From(out.Composed[name].Object), document.Route{}.Field(name))...)
	}
	return out.place(ctx, &computed, findings(ctx, s.objects, nil, docs...).Filter(func(d diag.Diagnostic) bool {
		at := computed.Find(d.Pos)
		if at.Node == nil || !slices.Contains([]diag.Code{diag.Required, diag.RuleFailed, diag.InvalidValue}, d.Code) {
			return true
		}
		value, rest := at.Document.Root.Locate(d.Field)
		if out.Partial && d.Code == diag.RuleFailed { // A rule of an object may be about a field that another step gives.
			return rest == "" && value.Type() != document.Object
		}
		return d.Code == diag.InvalidValue && rest == "" && value.Type() < document.Array
	}))
}
