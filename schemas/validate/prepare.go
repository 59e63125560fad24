package validate

import (
	"cmp"
	"reflect"
	"slices"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/props"
)

// These stand for what the server picks at random: the five characters that follow a generateName, and a uid.
const (
	generatedSuffix = "bcdfg"
	someUID         = "00000000-0000-4000-8000-000000000000"
)

// A resource is an object on its way through the server.
type resource struct {
	object map[string]any
	meta   *metav1.ObjectMeta
}

// complete puts the metadata into the object, and fills in the defaults.
func (j *judgement) complete(r resource) {
	if err := objectmeta.SetObjectMeta(r.object, r.meta); err != nil {
		j.errors.Addf(j.root.Pos(), "metadata", "cannot be encoded: %v", err)
	}
	defaulting.Default(r.object, j.shape)
}

// prepareCommon sets what the client and the server set in any request.
func (j *judgement) prepareCommon(meta *metav1.ObjectMeta, namespace string) {
	if j.model.Namespaced {
		meta.Namespace = cmp.Or(meta.Namespace, namespace, metav1.NamespaceDefault)
	} else {
		meta.Namespace = ""
	}
	// The server writes these itself, whatever it is sent.
	meta.ManagedFields = nil
	// It also drops an owner that is repeated exactly.
	var owners []metav1.OwnerReference
	byUID := make(map[string][]metav1.OwnerReference)
	for _, owner := range meta.OwnerReferences {
		uid := string(owner.UID)
		if !slices.ContainsFunc(byUID[uid], func(o metav1.OwnerReference) bool { return reflect.DeepEqual(o, owner) }) {
			owners, byUID[uid] = append(owners, owner), append(byUID[uid], owner)
		}
	}
	meta.OwnerReferences = owners
}

// asNew sets the metadata of an object that is to be created.
func (j *judgement) asNew(meta *metav1.ObjectMeta) {
	j.prepareCommon(meta, "")
	meta.UID, meta.CreationTimestamp = someUID, metav1.Unix(0, 0)
	meta.DeletionTimestamp, meta.DeletionGracePeriodSeconds = nil, nil
	if meta.Name == "" && meta.GenerateName != "" {
		meta.Name = meta.GenerateName[:min(len(meta.GenerateName), names.MaxGeneratedNameLength)] + generatedSuffix
		j.generatedName = true
	}
}

// asReplacement takes from the old metadata what a manifest leaves to the server.
// Both may be manifests, so neither need have what the server would have set.
func (j *judgement) asReplacement(meta, old *metav1.ObjectMeta) {
	j.prepareCommon(meta, old.Namespace)
	j.prepareCommon(old, meta.Namespace)
	meta.UID = cmp.Or(meta.UID, old.UID, someUID)
	old.UID = cmp.Or(old.UID, meta.UID)
	old.ResourceVersion, old.Generation = cmp.Or(old.ResourceVersion, "1"), max(old.Generation, 1)
	meta.ResourceVersion, meta.Generation = old.ResourceVersion, old.Generation
	meta.CreationTimestamp = old.CreationTimestamp
	meta.DeletionTimestamp = cmp.Or(old.DeletionTimestamp, meta.DeletionTimestamp)
	meta.DeletionGracePeriodSeconds = cmp.Or(meta.DeletionGracePeriodSeconds, old.DeletionGracePeriodSeconds)
}

func (j *judgement) prepareCreate(r resource) {
	j.asNew(r.meta)
	r.meta.Generation = 1
	j.complete(r)
	if j.model.StatusSubresource && !j.opts.JudgeStatus {
		delete(r.object, "status")
	}
}

func (j *judgement) prepareUpdate(r, old resource) {
	j.asReplacement(r.meta, old.meta)
	j.complete(r)
	j.complete(old)
	if j.model.StatusSubresource && !j.opts.JudgeStatus {
		delete(r.object, "status")
		if status, ok := old.object["status"]; ok {
			r.object["status"] = status
		}
	}
}

// Default changes a custom resource as the server would before it stores it, but drops no unknown field.
func Default(model *schemas.Kind, object map[string]any) error {
	shape, err := structural.NewStructural(props.From(model.Schema))
	if err == nil {
		defaulting.PruneNonNullableNullsWithoutDefaults(object, shape)
		defaulting.Default(object, shape)
	}
	return err
}
