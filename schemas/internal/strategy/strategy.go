// Package strategy judges objects of built-in kinds by the API server's own code: the Go
// types, defaults and strategies of k8s.io/kubernetes. Its only rules of its own are for Services and Bindings.
//
// [For] finds a kind in table.go, or among the requests that are never stored (requests.go).
// Where that code would ask the cluster, cluster.go gives the answer that refuses least.
// The code is that of the newest version, and [Emulate] sets its feature gates for another.
package strategy

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/endpoints/deprecation"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

// A Kind is one version of a built-in kind.
type Kind struct {
	gvk      schema.GroupVersionKind
	resource string
	// One of these is set.
	stored  strategy
	answers check
}

// For returns nil if the server's code for a kind is not linked, as for an alpha one.
func For(k *schemas.Kind) *Kind {
	gvk := schema.GroupVersionKind{Group: k.Group, Version: k.Version, Kind: k.Name}
	name := gvk.GroupKind().String()
	found := &Kind{gvk: gvk, resource: k.Plural, stored: limit(strategies()[name]), answers: requests[name]}
	if found.stored == nil && found.answers == nil || !Scheme().Recognizes(gvk) {
		return nil
	}
	return found
}

// IsStored is false for a kind that is only a question to the server, and so has no name and no updates.
func (k *Kind) IsStored() bool { return k.stored != nil }

// TakesPrefixAsName reports whether the server adds nothing to a generateName.
func (k *Kind) TakesPrefixAsName() bool { return k.stored.GenerateName("a") == "a" }

// Decode returns an object in the server's internal form, with its defaults. It passes over unknown fields.
// The error for values that do not fit the server's types is a [diag.List].
func (k *Kind) Decode(root *document.Node) (runtime.Object, error) {
	obj, err := Scheme().New(k.gvk)
	if err != nil {
		return nil, err
	}
	// Going by way of JSON, as the server does, would cost as much as validation.
	if problems := document.Decode(root, &obj, document.UnknownFields); len(problems) > 0 {
		return nil, problems
	}
	Scheme().Default(obj)
	return Scheme().UnsafeConvertToVersion(obj, runtime.InternalGroupVersioner)
}

// Deprecation returns the warning that a version of Kubernetes gives for the kind, if any.
func (k *Kind) Deprecation(minor string) string {
	v := utilversion.MustParse(minor)
	obj, err := Scheme().New(k.gvk)
	if err != nil || !deprecation.IsDeprecated(obj, int(v.Major()), int(v.Minor())) { //nolint:gosec // They are small.
		return ""
	}
	obj.GetObjectKind().SetGroupVersionKind(k.gvk)
	return deprecation.WarningMessage(obj)
}

// Create changes a new object as the server does before it stores one, and judges it.
// Only an object without errors gets warnings.
func (k *Kind) Create(ctx context.Context, obj runtime.Object) (errs field.ErrorList, warnings []string) {
	defer refuseOnPanic(&errs)
	if ctx = k.request(ctx, obj, "create"); !k.IsStored() {
		rest.WipeObjectMetaSystemFields(Meta(obj))
		return k.answers(ctx, obj), nil
	}
	errs = allocate(obj, nil)
	prepare(obj, func() { k.stored.PrepareForCreate(ctx, obj) })
	if errs = append(errs, rest.ValidateCreate(ctx, obj, k.stored)...); len(errs) == 0 {
		warnings = k.stored.WarningsOnCreate(ctx, obj)
		k.stored.Canonicalize(obj)
	}
	return errs, warnings
}

// Update is [Kind.Create] for the replacement of a stored object.
func (k *Kind) Update(ctx context.Context, obj, old runtime.Object) (errs field.ErrorList, warnings []string) {
	defer refuseOnPanic(&errs)
	ctx = k.request(ctx, obj, "update")
	errs = allocate(obj, old)
	prepare(obj, func() { k.stored.PrepareForUpdate(ctx, obj, old) })
	if errs = append(errs, rest.ValidateUpdate(ctx, obj, old, k.stored)...); len(errs) == 0 {
		warnings = k.stored.WarningsOnUpdate(ctx, obj, old)
		k.stored.Canonicalize(obj)
	}
	return errs, warnings
}

// Store makes old, a manifest, into what a cluster would hold by the time of an update to obj. What
// the server then added, such as a Job's selector, goes into obj too, as applying a manifest keeps it.
func (k *Kind) Store(ctx context.Context, obj, old runtime.Object) (errs field.ErrorList) {
	defer refuseOnPanic(&errs)
	ctx = k.request(ctx, obj, "create")
	prepare(old, func() { k.stored.PrepareForCreate(ctx, old) })
	prepare(obj, func() { k.stored.PrepareForCreate(ctx, obj) })
	settle(old, obj)
	return nil
}

func (k *Kind) request(ctx context.Context, obj runtime.Object, verb string) context.Context {
	meta := Meta(obj)
	return request.WithRequestInfo(request.WithNamespace(ctx, meta.Namespace), &request.RequestInfo{
		IsResourceRequest: true, Verb: verb, APIGroup: k.gvk.Group, APIVersion: k.gvk.Version, Resource: k.resource, Namespace: meta.Namespace, Name: meta.Name,
	})
}

// refuseOnPanic does as the server, which answers with an internal error.
func refuseOnPanic(errs *field.ErrorList) {
	if cause := recover(); cause != nil {
		*errs = append(*errs, field.InternalError(nil, fmt.Errorf("the server's code fails on this object: %v", cause)))
	}
}

// Meta returns the metadata in an object of one of the server's types.
func Meta(obj runtime.Object) *metav1.ObjectMeta {
	return obj.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta) //nolint:errcheck // Each embeds one.
}
