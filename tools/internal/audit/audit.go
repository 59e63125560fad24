// Package audit judges all the documents of some inputs, on every core.
//
// It reads the inputs twice: first for the CRDs and XRDs among them, and then to
// judge. Results are handed on in the order of the input as they come, so memory
// does not grow with the number of files.
package audit

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/schemas/validate"
	"github.com/weft/weft/tools/internal/report"
)

// A Job is what to judge, and by what.
type Job struct {
	Inputs []source.Input
	// Old holds the objects that those of Inputs replace.
	Old []source.Input
	// Registry gains the kinds that the inputs define.
	Registry *registry.Registry
	// Strict makes a kind without a schema an error.
	Strict bool
	// AllowPatches makes a missing field of a built-in kind a warning.
	AllowPatches bool
}

// Run sends every result to out. It fails only if ctx ends.
func (j Job) Run(ctx context.Context, out *report.Report) error {
	old, problems := indexOld(ctx, j.Old)
	out.Problems(report.Error, problems...)
	defined := loadDefinitions(ctx, j.Inputs, j.Registry)
	out.Problems(report.Error, j.Registry.CheckAugments()...)
	validator := validate.New(j.Registry, validate.Options{AllowPatches: j.AllowPatches})
	judge := &judge{validator: validator, metadataOnly: validate.New(openKinds{}, validate.Options{}), defined: defined, old: old}
	t := tally{
		out: out, strict: j.Strict, secrets: sync.OnceValue(func() *conceal.Set { return secretsIn(ctx, j.Inputs) }),
		missing: make(map[validate.ID]*missingKind), faults: make(map[diag.Diagnostic]bool), placed: make(map[diag.Position]bool),
	}
	eachPart(ctx, j.Inputs, func(part document.Part) judged { return judge.part(ctx, part) }, t.add, func(problems diag.List) {
		out.Problems(report.Error, problems...)
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	t.finish()
	out.Summary.KindsCompiled = validator.Compiled()
	return nil
}

// Problems returns the findings that an error of a loader stands for.
func Problems(err error) diag.List {
	if list, ok := errors.AsType[diag.List](err); ok {
		return list
	}
	return diag.List{{Message: err.Error()}}
}

// A tally passes results on, and holds back what is to be said once for a kind.
type tally struct {
	out    *report.Report
	strict bool
	// secrets reads the inputs once more, so it waits for a finding.
	secrets func() *conceal.Set

	missing      map[validate.ID]*missingKind
	missingOrder []*missingKind
	faults       map[diag.Diagnostic]bool
	// placed has the places of the errors in definitions among the inputs.
	placed map[diag.Position]bool
}

type missingKind struct {
	first   diag.Diagnostic
	objects int
}

func (t *tally) add(part judged) {
	t.out.Problems(report.Error, part.problems...)
	for _, o := range part.objects {
		for _, fault := range o.SchemaErrors {
			t.faults[fault] = true
		}
		if o.definition {
			for _, p := range o.Errors {
				t.placed[p.Pos] = true
			}
		}
		if o.NoSchema != nil {
			id := validate.ID{APIVersion: o.id.APIVersion, Kind: o.id.Kind}
			if t.missing[id] == nil {
				t.missing[id] = &missingKind{first: *o.NoSchema}
				t.missingOrder = append(t.missingOrder, t.missing[id])
			}
			t.missing[id].objects++
		}
		if len(o.Errors)+len(o.Warnings) > 0 {
			o.Errors, o.Warnings = t.secrets().Problems(o.Errors), t.secrets().Problems(o.Warnings)
		}
		t.out.Object(o.id, o.Result)
	}
}

func (t *tally) finish() {
	var faults diag.List
	for fault := range t.faults {
		if !t.placed[fault.Pos] {
			faults = append(faults, fault)
		}
	}
	t.out.Problems(report.Error, faults.Sorted()...)
	severity := report.Warning
	if t.strict {
		severity = report.Error
	}
	for _, m := range t.missingOrder {
		m.first.Message = fmt.Sprintf("%s not checked: %s", report.Count(m.objects, "object"), m.first.Message)
		m.first.Field = ""
		t.out.Problems(severity, m.first)
	}
}
