package admission

import (
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/unstructuredscheme"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	server "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/strategy"
	"github.com/weft/weft/schemas/validate"
)

// A request is one in the terms of the server's libraries.
type request struct {
	validate.Request
	attributes server.Attributes
	objects    server.ObjectInterfaces
}

// someone is seen only by messages and audit annotations.
var someone = &user.DefaultInfo{Name: "someone", UID: "unknown", Groups: []string{user.AllAuthenticated}}

func (c *Chain) request(r validate.Request) request {
	operation, options := server.Update, runtime.Object(&metav1.UpdateOptions{TypeMeta: metav1.TypeMeta{APIVersion: "meta.k8s.io/v1", Kind: "UpdateOptions"}})
	if r.Old == nil {
		operation, options = server.Create, &metav1.CreateOptions{TypeMeta: metav1.TypeMeta{APIVersion: "meta.k8s.io/v1", Kind: "CreateOptions"}}
	}
	named, _ := meta.Accessor(r.Object) // Every object has metadata.
	types, equivalents := strategy.Scheme(), c.equivalentsOf(r.Kind)
	objects := &server.RuntimeObjectInterfaces{ObjectCreater: types, ObjectTyper: types, ObjectDefaulter: types, ObjectConvertor: types, EquivalentResourceMapper: equivalents}
	if _, ok := r.Object.(*unstructured.Unstructured); ok {
		objects.ObjectCreater, objects.ObjectTyper = unstructuredscheme.NewUnstructuredCreator(), unstructuredscheme.NewUnstructuredObjectTyper()
		objects.ObjectDefaulter, objects.ObjectConvertor = untyped{defaults: r.Default}, untyped{}
	}
	return request{Request: r, objects: objects, attributes: server.NewAttributesRecord(
		r.Object, r.Old, kindOf(r.Kind), named.GetNamespace(), named.GetName(), resourceOf(r.Kind), "", operation, options, false, someone)}
}

// equivalentsOf returns the versions of a kind, since a policy for one of them holds for all.
func (c *Chain) equivalentsOf(kind *schemas.Kind) runtime.EquivalentResourceMapper {
	return c.equivalents.Get(kindOf(kind), func() runtime.EquivalentResourceMapper {
		versions := runtime.NewEquivalentResourceRegistry()
		for _, id := range c.known.List() {
			if gvk := schema.FromAPIVersionAndKind(id.APIVersion, id.Kind); gvk.GroupKind() == kindOf(kind).GroupKind() {
				versions.RegisterKindFor(gvk.GroupVersion().WithResource(kind.Plural), "", gvk)
			}
		}
		return versions
	})
}

// untyped defaults a custom resource, and converts it as the server does without a webhook.
type untyped struct {
	runtime.ObjectConvertor
	defaults func(map[string]any)
}

// Default implements [runtime.ObjectDefaulter].
func (u untyped) Default(obj runtime.Object) {
	if content, ok := obj.(runtime.Unstructured); ok && u.defaults != nil {
		u.defaults(content.UnstructuredContent())
	}
}

// Convert is the one method of [runtime.ObjectConvertor] that is called for a custom resource. Out keeps its version.
func (untyped) Convert(in, out, _ any) error {
	from, isFrom := in.(*unstructured.Unstructured)
	to, isTo := out.(*unstructured.Unstructured)
	if !isFrom || !isTo {
		return errors.ErrUnsupported
	}
	gvk := to.GroupVersionKind()
	to.Object = from.DeepCopy().Object
	to.SetGroupVersionKind(gvk)
	return nil
}
