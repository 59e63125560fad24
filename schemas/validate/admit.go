package validate

import (
	"cmp"
	"context"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

// Admission is what a cluster does to a request around validation. It is called from many goroutines.
type Admission interface {
	// Concerns reports whether anything may apply to a kind.
	Concerns(kind *schemas.Kind) bool
	// Mutate changes the request's object in place, and leads to the policies that may have done so.
	Mutate(ctx context.Context, r Request) (by []diag.Related, found diag.List)
	Validate(ctx context.Context, r Request) diag.List
}

// A Request is an object on its way through admission.
type Request struct {
	Kind *schemas.Kind
	// Root is the object as it is written, and Secret says that no message may quote it.
	Root   *document.Node
	Secret bool
	// These have their defaults, and are unstructured or of the server's internal type. Old is nil for a new object.
	Object, Old runtime.Object
	// Default completes an unstructured object that a policy has changed.
	Default func(object map[string]any)
}

func (j *judgement) request(obj, old runtime.Object) Request {
	return Request{Kind: j.model, Root: j.root, Secret: holdsSecret(j.root), Object: obj, Old: old, Default: func(object map[string]any) {
		defaulting.Default(object, j.shape)
	}}
}

func (j *judgement) mutate(ctx context.Context, obj, old runtime.Object) {
	if j.admission != nil {
		var found diag.List
		j.mutators, found = j.admission.Mutate(ctx, j.request(obj, old))
		j.errors, j.warnings = append(j.errors, found.Errors()...), append(j.warnings, found.Warnings()...)
	}
}

// mutateOld changes an old manifest as the policies did when it was created.
func (j *judgement) mutateOld(ctx context.Context, old runtime.Object) {
	if j.admission != nil {
		_, _ = j.admission.Mutate(ctx, j.request(old, nil))
	}
}

// mutateCustom is [judgement.mutate] for a custom resource, which is then decoded again.
func (j *judgement) mutateCustom(ctx context.Context, r, old resource) (resource, resource) {
	if old.object == nil {
		j.prepareCommon(r.meta, "")
	} else {
		isManifest := old.meta.UID == ""
		j.asReplacement(r.meta, old.meta)
		if j.complete(old); isManifest {
			old = j.changed(old, func(obj runtime.Object) { j.mutateOld(ctx, obj) })
		}
	}
	j.complete(r)
	return j.changed(r, func(obj runtime.Object) { j.mutate(ctx, obj, unstructuredOf(old.object)) }), old
}

func (j *judgement) changed(r resource, change func(runtime.Object)) resource {
	u := &unstructured.Unstructured{Object: r.object}
	change(u)
	return resource{object: u.Object, meta: j.decodeStored(u.Object)}
}

// admit also runs on an object that the server would not let get so far, unless it has lost a value.
func (j *judgement) admit(ctx context.Context, obj, old runtime.Object) {
	if j.admission != nil && len(j.dropped) == 0 {
		found := j.admission.Validate(ctx, j.request(obj, old))
		j.errors, j.warnings = append(j.errors, found.Errors()...), append(j.warnings, found.Warnings()...)
	}
}

// AdmitOnly gives the verdict of admission alone, for a built-in kind that is judged elsewhere.
func (v *Validator) AdmitOnly(ctx context.Context, doc *document.Document, old map[string]any, admission Admission) diag.List {
	j := judgement{kind: v.kind(ID{APIVersion: doc.APIVersion, Kind: doc.Kind}), root: doc.Root, admission: admission}
	if j.model == nil || !admission.Concerns(j.model) {
		return nil
	}
	j.admitAsWritten(ctx, old)
	return append(j.errors, j.warnings...)
}

// admitAsWritten is for a kind whose defaults are not known. What a policy changes is not validated again.
func (j *judgement) admitAsWritten(ctx context.Context, old map[string]any) {
	object, _ := j.root.Value().(map[string]any) // It has an apiVersion, so it is an object.
	written := &unstructured.Unstructured{Object: object}
	if written.SetNamespace(cmp.Or(written.GetNamespace(), metav1.NamespaceDefault)); !j.model.Namespaced {
		written.SetNamespace("")
	}
	j.mutate(ctx, written, unstructuredOf(old))
	j.admit(ctx, written, unstructuredOf(old))
}

func unstructuredOf(object map[string]any) runtime.Object {
	if object == nil {
		return nil
	}
	return &unstructured.Unstructured{Object: object}
}
