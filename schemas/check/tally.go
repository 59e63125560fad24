package check

import (
	"context"
	"sync"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/validate"
)

// A tally counts verdicts and passes them on. It holds back what is to be said once for a kind.
type tally struct {
	*pass

	emit    func(diag.Verdict)
	summary diag.Summary
	// secrets reads the set once more, so it waits for a finding.
	secrets func() *conceal.Set

	missing []diag.Diagnostic
	counts  map[validate.ID]int
	// faults are those of schemas, and said has the places of the errors in the set's own definitions.
	faults diag.List
	said   map[diag.Position]bool
}

func newTally(ctx context.Context, p *pass, emit func(diag.Verdict)) *tally {
	t := &tally{pass: p, emit: emit, counts: map[validate.ID]int{}, said: map[diag.Position]bool{}}
	// The validator quotes no value of a Secret, but cannot know that another object repeats one.
	t.secrets = sync.OnceValue(func() *conceal.Set {
		secrets := &conceal.Set{}
		objects.Each(ctx, p.set, "Secret", (*document.Document).Value, secrets.AddValue, func(diag.List) {})
		return secrets
	})
	return t
}

// report passes on findings that belong to no one object.
func (t *tally) report(found diag.List) {
	if len(found) > 0 {
		t.summary.Add(diag.Verdict{Findings: found})
		t.emit(diag.Verdict{Findings: found})
	}
}

func (t *tally) add(v diag.Verdict) {
	var own diag.List
	for _, d := range v.Findings.Sorted() {
		if d.Code == diag.NoSchema && !t.opts.Strict {
			d.Severity = diag.Warning
		}
		switch isOfKind := d.Code == diag.NoSchema || d.Code == diag.UnusableSchema; {
		case isOfKind && v.Status == diag.Valid:
			v.Status = diag.Unchecked
		case !isOfKind && d.Severity.Fails():
			v.Status = diag.Invalid
		}
		switch kind := (validate.ID{APIVersion: v.Object.APIVersion, Kind: v.Object.Kind}); {
		case d.Code == diag.UnusableSchema:
			if !t.faults.Has(d) {
				t.faults = append(t.faults, d)
			}
		case d.Code == diag.NoSchema && !t.opts.EachMissing:
			if t.counts[kind]++; t.counts[kind] == 1 {
				d.Object = v.Object
				t.missing = append(t.missing, d)
			}
		default:
			if t.defined[v.Pos] != nil && d.Severity.Fails() {
				t.said[d.Pos] = true
			}
			d.Object = v.Object
			own = append(own, d)
		}
	}
	if v.Findings = own; len(own) > 0 {
		v.Findings = own.Hidden(t.secrets())
	}
	t.summary.Add(v)
	t.emit(v)
}

func (t *tally) finish() {
	t.report(t.faults.Filter(func(d diag.Diagnostic) bool { return !t.said[d.Pos] }).Sorted())
	t.report(diag.List(t.missing).Map(func(d *diag.Diagnostic) {
		count := t.counts[validate.ID{APIVersion: d.Object.APIVersion, Kind: d.Object.Kind}]
		d.Object, d.Field, d.Message = diag.Object{}, "", diag.Count(count, "object")+" not checked: "+d.Message
	}))
}
