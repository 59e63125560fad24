// Package check gives the cluster's verdict on a set of objects. Every command and
// function that judges objects does so here, and knows nothing else of validation.
//
// A pass goes over the set on every core: first for the CRDs and XRDs in it (definitions.go), and
// then with each row of the table in checks.go. Some of those find what the cluster would have, such as
// policies (cluster.go). Verdicts are handed on in the order of the set, without its secrets (tally.go).
package check

import (
	"context"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/memo"
	"github.com/weft/weft/schemas/admission"
	"github.com/weft/weft/schemas/gitops"
	"github.com/weft/weft/schemas/links"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/validate"
)

// Options adjust a [Checker]. The zero value is the server's own judgement.
type Options struct {
	validate.Options
	Existing Existing
	// Apart names the files, such as overlays, whose objects may each be for another cluster. They
	// must be at hand. Admission and links go by their own file and the rest, but not by each other.
	Apart []string
	// Variables are those that Flux will fill in.
	Variables map[string]string
	// OldVariables, unless nil, are those that it has filled in to the objects that are replaced.
	OldVariables map[string]string
	Silences     []diag.Silence
	// Strict makes errors of a kind without a schema, and of a broken link.
	Strict bool
	// EachMissing reports a kind without a schema in each of its objects, and not once for all.
	EachMissing bool
	// Distinct refuses two of the documents at hand that differ, but name one object.
	Distinct bool
	// Install, if set, renders the chart of each HelmRelease.
	Install Installer
	// Remedy, if set, says how to supply a schema. It follows the last of the kinds that have none.
	Remedy string
	// Memos, if set, remember the CRDs in which nothing was found.
	Memos *memo.Store
}

// A Checker keeps the kinds that it has compiled from one pass to the next. Goroutines can share one.
type Checker struct {
	opts      Options
	known     *registry.Registry
	validator *validate.Validator
}

// New returns a checker for the kinds of a registry, which it does not change.
func New(known *registry.Registry, opts Options) *Checker {
	return &Checker{opts: opts, known: known, validator: validate.New(known, opts.Options)}
}

// With returns a checker with other options, which shares the compiled kinds. Those of validation stay as they are.
func (c *Checker) With(opts Options) *Checker {
	opts.Options = c.opts.Options
	return &Checker{opts: opts, known: c.known, validator: c.validator}
}

// A pass is what the checks of one set share.
type pass struct {
	Checker

	set     objects.Set
	old     oldIndex
	defined map[diag.Position]*definition
	// admission is by the file that is apart, and "" is for the rest.
	admission map[string]*admission.Chain
	links     links.Index
	// sources are those that a HelmRelease can name.
	sources func() []*document.Document
}

// realm returns the file of an object if that is apart, and else "".
func (p *pass) realm(doc *document.Document) string {
	if file := doc.Root.Pos().File; p.admission[file] != nil {
		return file
	}
	return ""
}

func (p *pass) applied(doc *document.Document) gitops.Applied {
	return gitops.Apply(doc, p.opts.Variables)
}

// Run checks a set, of which those that are also in old are updates. It gives emit the verdict
// on each object, and others for what belongs to no one object. It fails only if ctx ends.
func (c *Checker) Run(ctx context.Context, set, old objects.Set, emit func(diag.Verdict)) (diag.Summary, error) {
	p := &pass{Checker: *c, set: set}
	t := newTally(ctx, p, emit)
	p.old = p.indexOld(ctx, old, t.report)
	p.loadDefinitions(ctx)
	for _, row := range checks {
		if row.set != nil {
			t.report(row.set(ctx, p))
		}
	}
	objects.Each(ctx, set, "", func(doc *document.Document) verdict { return p.judge(ctx, doc) }, t.add, t.report)
	if err := ctx.Err(); err != nil {
		return t.summary, err
	}
	t.finish()
	t.summary.KindsCompiled = p.validator.Compiled()
	return t.summary, nil
}

func (p *pass) judge(ctx context.Context, written *document.Document) verdict {
	doc := p.applied(written)
	v := verdict{Verdict: diag.Verdict{Pos: doc.Root.Pos(), Object: objects.Named(doc.Root), Status: diag.Valid}}
	switch {
	case !validate.IsManifest(doc.Root):
		v.Status = diag.Skipped
	case doc.IsSealed():
		v.Findings = diag.List{doc.Root.Problem(diag.NoSchema, "SOPS has encrypted the kind too; encrypt only data and stringData")}
	default:
		v.silences, v.Findings = silencesOf(doc.Root)
		for _, row := range checks {
			if row.object != nil {
				v.Findings = append(v.Findings, row.object(ctx, p, doc.Document)...)
			}
		}
		v.Findings, v.facts = doc.Review(v.Findings), p.facts(doc.Known)
		// The config of a function has no schema to add, and goes to no cluster.
		if objects.IsLocalConfig(doc.Root) && len(v.Findings) == 1 && v.Findings[0].Code == diag.NoSchema {
			v.Status, v.Findings = diag.Skipped, nil
		}
	}
	return v
}

// Findings is [Checker.Run] for new objects that are at hand. The result means nothing if ctx has ended.
func (c *Checker) Findings(ctx context.Context, docs ...*document.Document) (found diag.List) {
	_, _ = c.Run(ctx, objects.Of(docs...), objects.Set{}, func(v diag.Verdict) { found = append(found, v.Findings...) })
	return found
}
