package admission

import (
	"context"
	"slices"
	"strings"
	"sync"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	"k8s.io/client-go/applyconfigurations"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/explain"
	"github.com/weft/weft/schemas/internal/props"
	"github.com/weft/weft/schemas/internal/strategy"
	"github.com/weft/weft/schemas/validate"
)

// Mutate implements [validate.Admission].
func (c *Chain) Mutate(ctx context.Context, given validate.Request) (by []diag.Related, found diag.List) {
	if len(c.mutating) == 0 || isExempt(given.Kind) {
		return nil, nil
	}
	r, isSecret := c.request(given), false
	var hooks []mutating.PolicyHook
	for _, b := range c.mutating {
		m, unmatched := b.match(c, r)
		if found = append(found, unmatched...); len(m.params) > 0 {
			hooks, isSecret = append(hooks, b.hook), isSecret || b.quotesSecrets(r)
			by = append(by, diag.Related{Message: "checked after " + b.String() + " at", Pos: b.source.Root.Pos()})
		}
	}
	if len(hooks) == 0 {
		return nil, found
	}
	before, again := r.Object.DeepCopyObject(), r.attributes.GetReinvocationContext()
	dispatcher := mutating.NewDispatcher(unasked, matching.NewMatcher(c.namespaces, nil), converters{c})
	err := dispatcher.Dispatch(ctx, r.attributes, r.objects, hooks)
	if err == nil && again.ShouldReinvoke() {
		again.SetIsReinvoke()
		err = dispatcher.Dispatch(ctx, r.attributes, r.objects, hooks)
	}
	if err != nil {
		reason, _, _ := strings.Cut(explain.FirstLine(err.Error()), "\n")
		if isSecret {
			reason = withheld
		}
		found = append(found, r.Root.Problem(diag.PolicyFailed, "a MutatingAdmissionPolicy fails: %s", reason))
	} else if equality.Semantic.DeepEqual(before, r.Object) {
		return nil, found
	}
	return slices.Compact(by), found
}

// converters tell an ApplyConfiguration how the lists and maps of each kind merge.
type converters struct{ *Chain }

var builtinConverter = sync.OnceValue(func() managedfields.TypeConverter { return applyconfigurations.NewTypeConverter(strategy.Scheme()) })

// Run has nothing to watch.
func (converters) Run(context.Context) {}

// GetTypeConverter implements the server's manager of them.
func (c converters) GetTypeConverter(gvk schema.GroupVersionKind) managedfields.TypeConverter {
	// Each of these has some kinds that the other lacks.
	if clientscheme.Scheme.Recognizes(gvk) && strategy.Scheme().Recognizes(gvk) {
		return builtinConverter()
	}
	return c.converters.Get(gvk, func() managedfields.TypeConverter {
		if kind, _ := c.known.Kind(validate.ID{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind}); kind != nil {
			if converter, err := converterOf(kind); err == nil {
				return converter
			}
		}
		return managedfields.NewDeducedTypeConverter()
	})
}

func converterOf(kind *schemas.Kind) (managedfields.TypeConverter, error) {
	whole, text := *kind.Schema.Resolved(), &schemas.Schema{Type: schemas.String}
	// Of two properties with one name, the later counts.
	whole.Properties = append(slices.Clip(whole.Properties),
		schemas.Property{Name: "apiVersion", Schema: text}, schemas.Property{Name: "kind", Schema: text},
		schemas.Property{Name: "metadata", Schema: &schemas.Schema{Ref: schemas.ObjectMeta()}})
	shape, err := structural.NewStructural(props.From(&whole))
	if err != nil {
		return nil, err
	}
	model := shape.ToKubeOpenAPI()
	model.AddExtension("x-kubernetes-group-version-kind", []any{map[string]any{"group": kind.Group, "version": kind.Version, "kind": kind.Name}})
	return managedfields.NewTypeConverter(map[string]*spec.Schema{kind.Name: model}, false)
}
