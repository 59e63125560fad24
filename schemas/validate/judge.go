package validate

import (
	"context"
	"math"
	"strings"

	celmodel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/cel/common"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// MaxRequestBytes is the most that the server reads of a request.
const MaxRequestBytes = 3 << 20

// A judgement is one object's way through the checks of its kind.
type judgement struct {
	*kind
	root *document.Node
	opts Options
	// admission is nil if none applies to the kind.
	admission Admission

	errors, warnings diag.List
	// dropped lists the fields about which nothing more is to be said.
	dropped map[string]bool
	// misshapen is set by the errors after which the server runs no CEL rule.
	misshapen     bool
	generatedName bool
	// mutators lead to the policies that have changed the object.
	mutators []diag.Related
}

func (j *judgement) run(ctx context.Context, stored map[string]any) {
	if leastJSONSize(j.root) > MaxRequestBytes {
		j.errors = append(j.errors, j.root.Problem(diag.Limit, "the object is larger than the server's limit of %d MiB for a request", MaxRequestBytes>>20))
		return
	}
	if j.model.IsBuiltin() {
		j.builtin(ctx, stored)
	} else {
		j.custom(ctx, stored)
	}
}

func (j *judgement) custom(ctx context.Context, stored map[string]any) {
	object, _ := j.root.Value().(map[string]any) // It has an apiVersion, so it is an object.
	r, old := resource{object: object, meta: j.decode(object)}, resource{object: stored}
	if stored != nil {
		old.meta = j.decodeStored(stored)
	}
	if j.admission != nil {
		r, old = j.mutateCustom(ctx, r, old)
		object, stored = r.object, old.object
	}
	metadata := field.NewPath("metadata")
	var (
		errs       field.ErrorList
		correlated *common.CorrelatedObject
	)
	if stored == nil {
		j.prepareCreate(r)
		errs = apivalidation.ValidateObjectMeta(r.meta, j.model.Namespaced, apivalidation.NameIsDNSSubdomain, metadata)
		errs = append(errs, validation.ValidateCustomResource(nil, object, j.keywords)...)
	} else {
		j.prepareUpdate(r, old)
		// Ratcheting: a value that has not changed may stay invalid.
		correlated = common.NewCorrelatedObject(object, stored, &celmodel.Structural{Structural: j.shape})
		errs = apivalidation.ValidateObjectMeta(r.meta, j.model.Namespaced, pathSegment, metadata)
		errs = append(errs, apivalidation.ValidateObjectMetaUpdate(r.meta, old.meta, metadata)...)
		errs = append(errs, validation.ValidateCustomResourceUpdate(nil, object, stored, j.keywords, validation.WithRatcheting(correlated))...)
	}
	errs = append(errs, j.scale(object)...)
	errs = append(errs, objectmeta.Validate(ctx, nil, object, j.shape, false)...)
	// An update is spared all list keys if the old object broke any.
	if len(listtype.ValidateListSetsAndMaps(nil, j.shape, stored)) == 0 {
		errs = append(errs, listtype.ValidateListSetsAndMaps(nil, j.shape, object)...)
	}
	j.record(errs)
	j.runRules(ctx, object, correlated)
	j.admit(ctx, unstructuredOf(object), unstructuredOf(stored))
}

func pathSegment(name string, prefix bool) []string {
	if prefix {
		return content.IsPathSegmentPrefix(name)
	}
	return content.IsPathSegmentName(name)
}

// scale checks the fields that a scale subresource exposes.
func (j *judgement) scale(object map[string]any) field.ErrorList {
	if j.model.Scale == nil {
		return nil
	}
	var errs field.ErrorList
	steps := func(path string) []string { return strings.Split(strings.TrimPrefix(path, "."), ".") }
	for _, path := range []string{j.model.Scale.SpecReplicasPath, j.model.Scale.StatusReplicasPath} {
		if n, _, err := unstructured.NestedInt64(object, steps(path)...); err != nil || n < 0 || n > math.MaxInt32 {
			errs = append(errs, field.Invalid(field.NewPath(path), nil, "must be an integer from 0 to 2147483647, as the scale subresource reads it"))
		}
	}
	if path := j.model.Scale.LabelSelectorPath; path != "" {
		if _, _, err := unstructured.NestedString(object, steps(path)...); err != nil {
			errs = append(errs, field.Invalid(field.NewPath(path), nil, "must be a string, as the scale subresource reads it"))
		}
	}
	return errs
}

// leastJSONSize returns a length that n cannot be encoded in less than.
func leastJSONSize(n *document.Node) int {
	size := len(n.Key()) + len(n.Text()) + 1
	if n.Key() != "" {
		size += len(`"":`)
	}
	for _, child := range n.Children() {
		size += leastJSONSize(child)
	}
	return size
}
