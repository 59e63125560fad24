package compose

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// watchedName is the requirement by which a WatchOperation passes its object.
const watchedName = "ops.crossplane.io/watched-resource"

// An Operation is one, or what a CronOperation or a WatchOperation would make.
type Operation struct {
	object *Object
	steps
}

// IsOperation reports whether a document is one of the three kinds of Operation.
func IsOperation(doc *document.Document) bool {
	return slices.Contains([]string{"Operation", "CronOperation", "WatchOperation"}, doc.Kind)
}

// FindOperation returns the one Operation among the documents of a file.
func FindOperation(file string, docs []*document.Document) (*Operation, error) {
	docs = slices.DeleteFunc(slices.Clone(docs), func(d *document.Document) bool { return !IsOperation(d) })
	if len(docs) != 1 {
		return nil, fmt.Errorf("%s must hold one Operation, CronOperation or WatchOperation, not %d", file, len(docs))
	}
	doc, field := docs[0], "spec.pipeline"
	if _, err := ObjectOf(doc); err != nil {
		return nil, err
	}
	root := doc.Root
	if doc.Kind != "Operation" {
		root, field = cmp.Or(root.Get("spec", "operationTemplate"), document.NewObject()), "spec.operationTemplate."+field
	}
	var spec struct {
		Mode       string `json:"mode"`
		Pipeline   []step `json:"pipeline"`
		RetryLimit int64  `json:"retryLimit"`
	}
	problems := document.Decode(root.Get("spec"), &spec, document.Strict)
	op := &Operation{steps: steps{list: spec.Pipeline, doc: doc, field: field}}
	if err := op.open(spec.Mode, problems); err != nil {
		return nil, err
	}
	root = root.With(doc.Root.Get("apiVersion"), "apiVersion").With(document.NewString("Operation"), "kind").With(doc.Root.Get("metadata", "name"), "metadata", "name")
	var err error
	op.object, err = ObjectOf(DocumentOf(root))
	return op, err
}

// operate runs an Operation's pipeline. Watched may be nil. The outcome is never nil.
func (j Job) operate(ctx context.Context, op *Operation, watched *document.Document) (*Outcome, error) {
	out, of := newOutcome(), op.steps
	if watched != nil {
		o, err := ObjectOf(watched)
		if err != nil {
			return out, err
		}
		wanted := requirement{kindRequirement: kindRequirement{watchedName, o.GetAPIVersion(), o.GetKind()}, Name: new(o.GetName()), Namespace: new(o.GetNamespace())}
		j.Required, of.list = append(slices.Clip(j.Required), watched), slices.Clone(of.list)
		for i := range of.list {
			of.list[i].Requirements.RequiredResources = append(slices.Clip(of.list[i].Requirements.RequiredResources), wanted)
		}
	}
	p, err := j.newPipeline(of, nil, nil)
	if err != nil {
		return out, err
	}
	out.secrets, err = &p.secrets, p.run(ctx)
	if out.Events, out.steps, out.Context = p.events, p.steps, p.context.AsMap(); err != nil {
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
	out.FullXR = op.object.DeepCopy()
	out.FullXR.Object["status"] = status
	err = setConditions(out.FullXR, condition("Succeeded", "True", "PipelineSuccess", ""), condition("ValidPipeline", "True", "ValidPipeline", ""), condition("Synced", "True", "ReconcileSuccess", ""))
	out.XR = out.FullXR.DeepCopy()
	delete(out.XR.Object, "spec")
	return out, err
}

// JudgePatches judges what an Operation applies. Each may be a part of an object that exists, so only the values that it has count.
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
		return d.Code == diag.InvalidValue && rest == "" && value.Type() < document.Array
	}))
}
