package suite

import (
	"bytes"
	"context"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/tools/internal/composition/cases"
	"github.com/weft/weft/tools/internal/review"
)

const legend = "(- want, + got)"

func (r *run) units(ctx context.Context, f cases.File) (results []Result) {
	tested, err := r.test(ctx, f)
	if err != nil {
		results = []Result{{File: f.Path, Findings: diag.Of(err)}}
	}
	if err == nil && len(tested) == 0 && r.wants(f.Path, "") {
		results = []Result{{File: f.Path, Findings: diag.List{{Code: diag.TestFailed, Pos: diag.Position{File: f.Path}, Message: "has no test"}}}}
	}
	for _, t := range tested {
		result := Result{File: f.Path, Name: t.Name, Findings: t.Failure, Output: t.Output, Duration: t.Duration}
		if t.Want != nil && len(t.Failure) > 0 {
			first := &result.Findings[0]
			for _, m := range review.Mismatches(t.Want, t.Got) {
				first.Related = append(first.Related, lines(append([]string{strings.TrimSpace(m.Path + " " + legend)}, m.Lines...))...)
			}
		}
		if len(t.Expected) > 0 && len(t.Failure) > 0 {
			last := &result.Findings[len(result.Findings)-1]
			last.Related = append(last.Related, diag.Related{Message: "if the example is right as it is now, run weft test --update"})
		}
		results = append(results, result)
	}
	return results
}

// test runs the tests again after it has written what they expect, if it is to do that.
func (r *run) test(ctx context.Context, f cases.File) ([]engine.TestResult, error) {
	w, err := r.renderer.Project(ctx, f.Path)
	if err != nil {
		return nil, err
	}
	test := func() ([]engine.TestResult, error) {
		return w.Test(ctx, f.Units, f.Path, func(name string) bool { return r.wants(f.Path, name) })
	}
	tested, err := test()
	if err != nil || !r.Update {
		return tested, err
	}
	written := map[string]bool{}
	for _, t := range tested {
		for _, file := range t.Expected {
			if !written[file.Place] {
				replace := output.Replace
				if bytes.Contains(file.Data, []byte(`kind = "Secret"`)) {
					replace = output.ReplacePrivate
				}
				if err := replace(file.Place, file.Data); err != nil {
					return nil, err
				}
			}
			written[file.Place] = true
		}
	}
	if len(written) == 0 {
		return tested, nil
	}
	return test()
}

// lines returns text to be shown below a finding.
func lines(texts []string) (related []diag.Related) {
	for _, text := range texts {
		related = append(related, diag.Related{Message: text})
	}
	return related
}
