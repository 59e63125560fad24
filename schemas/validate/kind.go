package validate

import (
	"context"
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/internal/props"
	"github.com/weft/weft/schemas/internal/strategy"
)

// A kind is what a validator knows under one ID. It never changes.
type kind struct {
	absence *absence // Set if the lookup has no such kind.
	faults  diag.List
	// deprecation is a warning, and successor the version to move to.
	deprecation, successor string

	model    *schemas.Kind // Nil if there is nothing to judge by.
	shape    *structural.Structural
	keywords validation.SchemaValidator
	rules    *rules
	// partial means that shape lacks some of the schema, which refers to itself.
	partial bool

	// These are for a built-in kind, whose strategy may be nil.
	strategy *strategy.Kind
	version  builtin.Version
}

func compile(model *schemas.Kind) *kind {
	if model.IsBuiltin() {
		return &kind{model: model, strategy: strategy.For(model)}
	}
	k := compileProps(model, props.From(model.Schema))
	k.partial = k.model != nil && !props.IsFinite(model.Schema)
	return k
}

func compileProps(model *schemas.Kind, schema *apiextensions.JSONSchemaProps) *kind {
	k := &kind{model: model}
	var err error
	if k.shape, err = structural.NewStructural(schema); err == nil {
		// Pruning changes the defaults, which the keyword validator also holds.
		k.shape = k.shape.DeepCopy()
		err = defaulting.PruneDefaults(k.shape)
	}
	if err == nil {
		k.keywords, _, err = validation.NewSchemaValidator(schema)
	}
	if err != nil {
		return &kind{faults: diag.List{{Pos: model.Pos, Message: fmt.Sprintf("cannot use the schema of %s: %v", model, err)}}}
	}
	k.rules, k.faults = compileRules(model, k.shape)
	return k
}

func (k *kind) validate(ctx context.Context, doc *document.Document, old map[string]any, opts Options, admission Admission) Result {
	r := Result{SchemaErrors: k.faults}
	switch {
	case k.absence != nil && k.absence.certain:
		r.Errors = diag.List{k.absence.problem(doc.Root, diag.UnknownKind)}
	case k.absence != nil:
		r.NoSchema = new(k.absence.problem(doc.Root, diag.NoSchema))
	case k.model != nil:
		j := judgement{kind: k, root: doc.Root, opts: opts}
		if admission != nil && admission.Concerns(k.model) {
			j.admission = admission
		}
		if k.partial {
			if whole := compileProps(k.model, props.Along(k.model.Schema, doc.Value())); whole.model != nil {
				j.kind = whole
			}
		}
		j.run(ctx, old)
		r.Errors, r.Warnings = j.errors.Map(func(d *diag.Diagnostic) { d.Related = append(d.Related, j.mutators...) }), j.warnings
	}
	if k.deprecation != "" {
		warning := doc.Root.ProblemAt("apiVersion", diag.Deprecated, "%s", k.deprecation)
		warning.Fix = diag.ValueFix(doc.APIVersion, k.successor)
		r.Warnings = append(r.Warnings, warning)
	}
	return r
}
