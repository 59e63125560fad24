package validate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/explain"
	"github.com/weft/weft/schemas/internal/strategy"
)

// builtin judges an object of a built-in kind.
func (j *judgement) builtin(ctx context.Context, stored map[string]any) {
	walk{judgement: j, keywords: j.strategy == nil}.object(j.root, j.model.Schema.Resolved(), nil)
	if j.strategy == nil {
		j.onlyMetadata()
		j.admitAsWritten(ctx, stored)
		return
	}
	defer strategy.Emulate(j.version.Nearest)()
	obj, err := j.strategy.Decode(j.wellFormed())
	if err != nil {
		j.malformed(diag.Of(err)...)
		return
	}
	old := j.decodeOld(stored)
	var (
		errs     field.ErrorList
		warnings []string
	)
	switch meta := strategy.Meta(obj); {
	case !j.strategy.IsStored():
		j.prepareCommon(meta, "")
		errs, warnings = j.strategy.Create(ctx, obj)
	case old == nil:
		j.prepareCommon(meta, "")
		if j.mutate(ctx, obj, nil); meta.Name == "" && j.strategy.TakesPrefixAsName() {
			meta.Name = meta.GenerateName
		}
		j.asNew(meta)
		errs, warnings = j.strategy.Create(ctx, obj)
	default:
		isManifest := strategy.Meta(old).UID == ""
		if j.asReplacement(meta, strategy.Meta(old)); isManifest {
			j.mutateOld(ctx, old)
		}
		if j.mutate(ctx, obj, old); isManifest {
			errs = j.strategy.Store(ctx, obj, old)
		}
		if j.asReplacement(meta, strategy.Meta(old)); len(errs) == 0 {
			errs, warnings = j.strategy.Update(ctx, obj, old)
		}
	}
	if len(errs) > strategy.MostErrors {
		errs = errs[:strategy.MostErrors]
		j.errors = append(j.errors, j.root.Problem(diag.Limit, "only the first %d of the server's errors are shown", len(errs)))
	}
	j.record(slices.DeleteFunc(explain.InManifest(j.root, errs), func(err *field.Error) bool {
		// A default may have been taken from a value that was dropped, as a Service's targetPort is from its port.
		_, unwritten := j.root.Locate(err.Field)
		return len(j.dropped) > 0 && unwritten != "" && err.Type == field.ErrorTypeInvalid
	}))
	for _, text := range warnings {
		j.warnings = append(j.warnings, explain.Warning(j.root, text))
	}
	j.admit(ctx, obj, old)
}

// wellFormed returns the object with null for each value that cannot be decoded, so that the rest can be judged.
func (j *judgement) wellFormed() *document.Node {
	if len(j.dropped) == 0 {
		return j.root
	}
	return j.root.Edited(func(n *document.Node) *document.Node {
		if j.dropped[n.Path()] {
			return document.NewNull()
		}
		return n
	})
}

// decodeOld returns nil if there is no object to replace.
func (j *judgement) decodeOld(stored map[string]any) runtime.Object {
	if stored == nil || !j.strategy.IsStored() {
		return nil
	}
	// The server converts between the versions of a kind.
	version := *j.model
	apiVersion, _ := stored["apiVersion"].(string)
	version.Version = schemas.Version(apiVersion)
	old, err := cmp.Or(strategy.For(&version), j.strategy).Decode(document.From(stored))
	if err != nil {
		j.warnings = append(j.warnings, j.root.Problem(diag.InexactUpdate, "the old object cannot be decoded, so this one is checked as new"))
	}
	return old
}

// onlyMetadata makes the checks that the server makes of every stored object.
func (j *judgement) onlyMetadata() {
	var object metav1.PartialObjectMetadata
	isRequest := j.model.Plural == "" || strings.HasSuffix(j.model.Name, "Review")
	if len(document.Decode(j.wellFormed(), &object, document.UnknownFields)) == 0 && !isRequest {
		j.asNew(&object.ObjectMeta)
		j.record(apivalidation.ValidateObjectMeta(&object.ObjectMeta, j.model.Namespaced, pathSegment, field.NewPath("metadata")))
	}
}
