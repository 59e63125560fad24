package check

import (
	"context"
	"slices"
	"sync"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/crd"
	"github.com/weft/weft/schemas/links"
	"github.com/weft/weft/schemas/objects"
)

// A verdict is all that a pass keeps of an object.
type verdict struct {
	diag.Verdict
	silences []diag.Silence
	facts    *links.Facts
}

// A tally counts verdicts and passes them on, in their order. It holds back what is to be said once for many
// objects. Links can be checked only at the end, so from the first object that has one, all verdicts wait.
type tally struct {
	*pass

	emit    func(diag.Verdict)
	summary diag.Summary
	// secrets reads the set once more, so it waits for a finding.
	secrets func() *conceal.Set
	waiting []verdict

	// shared has the first finding for each cause that many objects can have, and counts how many do.
	shared diag.List
	counts map[cause]int
	// faults are those of schemas, and said has the places of the errors in the set's own definitions.
	faults diag.List
	said   map[diag.Position]bool
}

type cause struct {
	code    diag.Code
	message string
}

func newTally(ctx context.Context, p *pass, emit func(diag.Verdict)) *tally {
	t := &tally{pass: p, emit: emit, counts: map[cause]int{}, said: map[diag.Position]bool{}}
	// The validator quotes no value of a Secret, but cannot know that another object repeats one.
	t.secrets = sync.OnceValue(func() *conceal.Set {
		secrets := &conceal.Set{}
		for _, set := range []objects.Set{p.set, p.opts.Existing.Objects} {
			objects.Each(ctx, set, "Secret", func(doc *document.Document) any {
				if crd.Is(doc) { // Its schemas are large, and are no one's secret.
					return doc.Root.With(nil, "spec", "versions").Value()
				}
				return p.applied(doc).Known.Value()
			}, secrets.AddValue, func(diag.List) {})
		}
		for name, value := range p.opts.Variables {
			if conceal.IsCredential(name) {
				secrets.Add(value)
			}
		}
		return secrets
	})
	return t
}

// report passes on findings that belong to no one object.
func (t *tally) report(found diag.List) {
	if found = found.Silenced(t.opts.Silences); len(found) > 0 {
		t.add(verdict{Verdict: diag.Verdict{Findings: found.Hidden(t.secrets())}})
	}
}

func (t *tally) add(v verdict) {
	if t.links.Add(v.facts); len(t.waiting) > 0 || v.facts.HasLinks() {
		t.waiting = append(t.waiting, v)
	} else {
		t.send(v)
	}
}

func (t *tally) send(v verdict) {
	if v.Status != "" {
		v.Verdict = t.settle(v)
	}
	t.summary.Add(v.Verdict)
	t.emit(v.Verdict)
}

// strictCodes are the warnings that [Options.Strict] makes errors. None of them makes an object invalid.
var strictCodes = map[diag.Code]bool{
	diag.NoSchema: true, diag.UnfilledVariable: true,
	diag.UnmatchedSelector: true, diag.MissingPort: true, diag.MissingKey: true, diag.NearMiss: true,
}

// settle gives an object its status, and the findings that are its own.
func (t *tally) settle(of verdict) diag.Verdict {
	v, own := of.Verdict, diag.List(nil)
	found := append(v.Findings, t.links.Check(of.facts)...).Map(func(d *diag.Diagnostic) { d.Object = v.Object })
	if len(found.Filter(func(d diag.Diagnostic) bool { return d.Code == diag.NoSchema || d.Code == diag.UnusableSchema })) > 0 {
		v.Status = diag.Unchecked
	}
	for _, d := range found.Silenced(of.silences).Silenced(t.opts.Silences).Sorted() {
		switch {
		case strictCodes[d.Code] && t.opts.Strict:
			d.Severity = diag.Error
		case strictCodes[d.Code]:
			d.Severity = diag.Warning
		case d.Code != diag.UnusableSchema && d.Severity.Fails():
			v.Status = diag.Invalid
		}
		switch {
		case d.Code == diag.UnusableSchema:
			if d.Object = (diag.Object{}); !t.faults.Has(d) {
				t.faults = append(t.faults, d)
			}
		case d.Code == diag.NoSchema && !t.opts.EachMissing, d.Code == diag.NotEvaluated:
			if t.counts[cause{d.Code, d.Message}]++; t.counts[cause{d.Code, d.Message}] == 1 {
				t.shared = append(t.shared, d)
			}
		default:
			if t.defined[v.Pos] != nil && d.Severity.Fails() {
				t.said[d.Pos] = true
			}
			own = append(own, d)
		}
	}
	if v.Findings = own; len(own) > 0 {
		v.Findings = own.Hidden(t.secrets())
	}
	return v
}

func (t *tally) finish() {
	for _, v := range t.waiting {
		t.send(v)
	}
	t.waiting = nil
	t.report(t.faults.Filter(func(d diag.Diagnostic) bool { return !t.said[d.Pos] }).Sorted())
	for i, d := range slices.Backward(t.shared) {
		if d.Code == diag.NoSchema && d.Fix.New == "" && t.opts.Remedy != "" {
			t.shared[i].Related = append(t.shared[i].Related, diag.Related{Message: t.opts.Remedy})
			break
		}
	}
	t.report(t.shared.Map(func(d *diag.Diagnostic) {
		objects, verb := diag.Count(t.counts[cause{d.Code, d.Message}], "object"), " not checked: "
		if d.Code == diag.NotEvaluated {
			objects, verb = "not evaluated for "+objects, ": "
		}
		d.Object, d.Field, d.Message = diag.Object{}, "", objects+verb+d.Message
	}))
}
