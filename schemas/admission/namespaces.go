package admission

import (
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// namespaces are those whose labels are known. They are a lister for the server's matcher.
type namespaces map[string]*namespace

type namespace struct {
	corev1.Namespace
	// places are those of its labels.
	places map[string]diag.Position
}

// namespacesOf joins the documents of one name, since applying a manifest keeps the labels that others have set.
func namespacesOf(docs []*document.Document) namespaces {
	all := namespaces{}
	for _, doc := range docs {
		metadata := doc.Root.Get("metadata")
		name := metadata.Get("name").Text()
		if all[name] == nil {
			all[name] = &namespace{Namespace: *bareNamespace(name), places: map[string]diag.Position{}}
		}
		for _, label := range metadata.Get("labels").Fields() {
			if label.Key() != corev1.LabelMetadataName {
				all[name].Labels[label.Key()], all[name].places[label.Key()] = label.Text(), label.Pos()
			}
		}
		for _, annotation := range metadata.Get("annotations").Fields() {
			metav1.SetMetaDataAnnotation(&all[name].ObjectMeta, annotation.Key(), annotation.Text())
		}
	}
	return all
}

// bareNamespace returns what the server makes of a name alone.
func bareNamespace(name string) *corev1.Namespace {
	return &corev1.Namespace{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelMetadataName: name}},
		Spec:       corev1.NamespaceSpec{Finalizers: []corev1.FinalizerName{corev1.FinalizerKubernetes}},
		Status:     corev1.NamespaceStatus{Phase: corev1.NamespaceActive},
	}
}

// Get never fails, as a namespace that is not known may still exist.
func (n namespaces) Get(name string) (*corev1.Namespace, error) {
	if known := n[name]; known != nil {
		return &known.Namespace, nil
	}
	return bareNamespace(name), nil
}

// List is never called.
func (namespaces) List(labels.Selector) ([]*corev1.Namespace, error) {
	return nil, errors.ErrUnsupported
}
