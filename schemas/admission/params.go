package admission

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/strategy"
	"github.com/weft/weft/schemas/validate"
)

// params are the objects of one kind, in the guise of the informer from which the server's code takes them.
type params struct {
	cache.SharedIndexInformer
	index cache.Indexer
	scope meta.RESTScope
}

// Informer implements informers.GenericInformer.
func (p *params) Informer() cache.SharedIndexInformer { return p }

// HasSynced is all that is asked of that.
func (*params) HasSynced() bool { return true }

// Lister implements informers.GenericInformer.
func (p *params) Lister() cache.GenericLister {
	return cache.NewGenericLister(p.index, schema.GroupResource{})
}

// paramsOf finds the objects of a kind, which is nil for a policy without parameters.
func (l loading) paramsOf(of *v1.ParamKind) *params {
	if of == nil {
		return &params{}
	}
	if l.params[*of] != nil {
		return l.params[*of]
	}
	id := validate.ID{APIVersion: of.APIVersion, Kind: of.Kind}
	docs := l.find(of.Kind, id)
	kind, _ := l.known.Kind(id) // Without one, the objects are taken as they are written.
	p := &params{scope: meta.RESTScopeNamespace, index: cache.NewIndexer(cache.MetaNamespaceKeyFunc, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc})}
	hasNamespace := func(doc *document.Document) bool { return doc.Root.Get("metadata", "namespace") != nil }
	if kind != nil && !kind.Namespaced || kind == nil && len(docs) > 0 && !slices.ContainsFunc(docs, hasNamespace) {
		p.scope = meta.RESTScopeRoot
	}
	for _, doc := range docs {
		object := &unstructured.Unstructured{Object: l.stored(kind, doc)}
		object.SetAPIVersion(of.APIVersion)
		if object.SetNamespace(cmp.Or(object.GetNamespace(), metav1.NamespaceDefault)); p.scope == meta.RESTScopeRoot {
			object.SetNamespace("")
		}
		_ = p.index.Add(object) // It fails only for an object that cannot have a name.
	}
	l.params[*of] = p
	return p
}

// stored returns an object with its defaults, as far as they can be known.
func (l loading) stored(kind *schemas.Kind, doc *document.Document) map[string]any {
	object, _ := doc.Value().(map[string]any) // It has a kind, so it is an object.
	switch {
	case kind == nil || kind.APIVersion() != doc.APIVersion:
	case !kind.IsBuiltin():
		_ = validate.Default(kind, object) // A faulty schema is reported with its definition.
	case strategy.For(kind) != nil:
		defer strategy.Emulate(l.known.Minor())()
		obj, err := strategy.For(kind).Decode(doc.Root)
		if err == nil {
			obj, err = strategy.Scheme().ConvertToVersion(obj, kindOf(kind).GroupVersion())
		}
		if err == nil {
			object, _ = runtime.DefaultUnstructuredConverter.ToUnstructured(obj) // The server's types all convert.
		}
	}
	return object
}
