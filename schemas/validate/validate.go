// Package validate judges objects as the API server would judge a request with
// strict field validation, offline.
//
// The steps are the server's, in its order, and each is its own library code:
// decoding (decode.go), the fields that it fills in (prepare.go), and the checks
// of a custom resource (judge.go, rules.go). Its strategy type, which strings
// them together, is not used: it stops at the first step that fails, where a user
// wants every problem at once.
//
// A built-in kind is decoded by the schema of the chosen version (walk.go), and then judged
// by its strategy (builtin.go). Admission comes before and after either (admit.go).
package validate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/builtin"
)

// An ID names a kind as a manifest does.
type ID = archive.ID

// A Lookup supplies kinds. It is called from many goroutines.
type Lookup interface {
	// Kind returns a served version of a kind, or nil if it has none.
	Kind(id ID) (*schemas.Kind, error)
	// List names every kind, in a fixed order. It is asked only to explain a
	// kind that is missing or deprecated.
	List() []ID
}

// A Cluster is a [Lookup] that has the built-in kinds of one version of Kubernetes.
type Cluster interface {
	Version() builtin.Version
	// Advice says what to write in place of a missing kind, or returns "".
	Advice(id ID) string
}

// Options widen the server's judgement.
type Options struct {
	// JudgeStatus checks status even where it is a subresource, which makes the
	// server ignore it.
	JudgeStatus bool
}

// A Result is the judgement of one document. Its lists are sorted.
type Result struct {
	Status   diag.Status
	Errors   diag.List
	Warnings diag.List
	// NoSchema is set if the kind is unknown. It is the same for every object of
	// the kind but for its place, so a caller may report only the first.
	NoSchema *diag.Diagnostic
	// SchemaErrors are faults in the kind's definition, placed there. They too
	// are the same for every object of the kind.
	SchemaErrors diag.List
}

// A Validator compiles each kind when it first meets it. Goroutines can share one.
type Validator struct {
	lookup   Lookup
	list     func() []ID
	opts     Options
	version  builtin.Version
	kinds    lazy.Map[ID, *kind]
	compiled atomic.Int64
}

// New returns a validator for the kinds of lookup, which must not change afterwards.
func New(lookup Lookup, opts Options) *Validator {
	v := &Validator{lookup: lookup, list: sync.OnceValue(lookup.List), opts: opts, version: builtin.Version{Nearest: builtin.Default}}
	if c, ok := lookup.(Cluster); ok {
		v.version = c.Version()
	}
	return v
}

// Compiled returns the number of kinds that have been compiled.
func (v *Validator) Compiled() int {
	return int(v.compiled.Load())
}

// Check compiles a kind, and returns the faults in its definition.
func (v *Validator) Check(id ID) diag.List {
	return v.kind(id).faults
}

// Validate judges doc as a new object or, if old is not nil, as a replacement
// for old. It may change old. The result means nothing if ctx has ended.
func (v *Validator) Validate(ctx context.Context, doc *document.Document, old map[string]any) Result {
	return v.Admit(ctx, doc, old, nil)
}

// Admit is [Validator.Validate] on a server with some admission, which may be nil.
func (v *Validator) Admit(ctx context.Context, doc *document.Document, old map[string]any, admission Admission) Result {
	if !IsManifest(doc.Root) {
		return Result{Status: diag.Skipped}
	}
	r := Result{Errors: typeProblems(doc)}
	if len(r.Errors) == 0 {
		r = v.kind(ID{APIVersion: doc.APIVersion, Kind: doc.Kind}).validate(ctx, doc, old, v.opts, admission)
	}
	r.Errors = append(r.Errors, doc.Duplicates...)
	r.settle()
	return r
}

// settle sorts the result's lists, and sets its status from what it holds.
func (r *Result) settle() {
	r.Errors, r.Warnings = r.Errors.Sorted(), r.Warnings.Sorted()
	switch {
	case len(r.Errors) > 0:
		r.Status = diag.Invalid
	case r.NoSchema != nil || len(r.SchemaErrors) > 0:
		r.Status = diag.Unchecked
	default:
		r.Status = diag.Valid
	}
}

func (v *Validator) kind(id ID) *kind {
	return v.kinds.Get(id, func() *kind { return v.load(id) })
}

func (v *Validator) load(id ID) *kind {
	model, err := v.lookup.Kind(id)
	if err != nil {
		fault, ok := errors.AsType[diag.Diagnostic](err)
		if !ok {
			fault = diag.Diagnostic{Message: err.Error()}
		}
		return &kind{faults: diag.List{fault}}
	}
	if model == nil {
		return &kind{absence: v.absence(id)}
	}
	v.compiled.Add(1)
	k := compile(model)
	if k.version = v.version; model.Deprecated {
		k.deprecation = v.deprecation(model)
	}
	if k.strategy != nil {
		k.deprecation = cmp.Or(k.deprecation, k.strategy.Deprecation(v.version.Nearest))
	}
	if k.deprecation != "" {
		k.successor = v.successor(model)
	}
	return k
}

// IsManifest reports whether a value is meant as one: it has an apiVersion or a kind, or both in the wrong case.
func IsManifest(root *document.Node) bool {
	has := func(key string) bool {
		return slices.ContainsFunc(root.Fields(), func(n *document.Node) bool { return strings.EqualFold(n.Key(), key) })
	}
	return root.Get("apiVersion") != nil || root.Get("kind") != nil || has("apiVersion") && has("kind")
}

// typeProblems checks apiVersion and kind.
func typeProblems(doc *document.Document) diag.List {
	var problems diag.List
	for _, key := range []string{"apiVersion", "kind"} {
		switch n := doc.Root.Get(key); {
		case n == nil:
			problems = append(problems, missingTypeField(doc.Root, key))
		case n.Type() != document.String:
			problems = append(problems, n.Problem(diag.WrongType, "must be a string, not %s", n.Type()))
		case n.Text() == "":
			problems = append(problems, n.Problem(diag.Required, "must not be empty"))
		}
	}
	return problems
}

func missingTypeField(root *document.Node, key string) diag.Diagnostic {
	for _, n := range root.Children() {
		if p := n.Unknown([]string{key}); p.Fix.New != "" {
			return p
		}
	}
	return root.ProblemAt(key, diag.Required, "is required")
}
