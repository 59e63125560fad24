// Package suite runs a project's tests: the unit tests of KCL and Pkl (units.go), the tests of
// Compositions and Operations (pipelines.go, match.go), and XRs that are made from an XRD (generate.go).
// A [Report] is printed as text or as JUnit's XML (report.go).
package suite

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/tools/internal/composition/cases"
	"github.com/weft/weft/tools/internal/composition/compose"
	"github.com/weft/weft/tools/internal/workspace"
)

// Options say which tests run, and how.
type Options struct {
	compose.Options
	// Filter keeps the tests whose file or name it matches.
	Filter *regexp.Regexp
	// Generate is how many XRs to make for each tested Composition, from Seed.
	Generate int
	Seed     uint64
	// UntilReady also plays each XR until it is ready.
	UntilReady bool
	// Update writes what the examples of Pkl tests yield as what is expected of them.
	Update bool
	// Progress is told how far each stage is.
	Progress func(stage string) func(done, total int)
}

// A Result is what came of one test. Name is empty for a file whose tests could not be read.
type Result struct {
	File, Name string
	// Skip says why it did not run, if it did not.
	Skip string
	// Findings has an error if it failed.
	Findings diag.List
	// Output is what it printed.
	Output   string
	Duration time.Duration
}

// Failed reports whether the test failed.
func (r Result) Failed() bool { return len(r.Findings.Errors()) > 0 }

type run struct {
	Options
	renderer *compose.Renderer
}

// Run runs the tests at some paths, as many at once as there are cores. A test that fails is in the report, and is no error.
func Run(ctx context.Context, opts Options, paths []string) (*Report, error) {
	files, err := cases.Find(paths...)
	if err != nil {
		return nil, err
	}
	r := &run{opts, compose.New(opts.Options)}
	defer r.renderer.Close()

	results, read := make([][]Result, len(files)), make([][]*cases.Case, len(files))
	workspace.InTurns(len(files), r.Progress("Files"), func(i int) {
		switch f := files[i]; {
		case f.Skip != "" && r.wants(f.Path, ""):
			results[i] = []Result{{File: f.Path, Skip: f.Skip}}
		case f.Skip != "":
		case f.Units != nil:
			results[i] = r.units(ctx, f)
		default:
			all, err := cases.Read(ctx, r.renderer, f)
			if read[i] = slices.DeleteFunc(all, func(c *cases.Case) bool { return !r.wants(c.File, c.Name) }); err != nil {
				results[i] = []Result{{File: f.Path, Findings: r.renderer.Place(ctx, diag.Of(err))}}
			}
		}
	})
	all := slices.Concat(read...)
	tried, isLoaded := make([]Result, len(all)), make([]bool, len(all))
	workspace.InTurns(len(all), r.Progress("Tests"), func(i int) { tried[i], isLoaded[i] = r.try(ctx, all[i]) })

	report := &Report{Results: append(slices.Concat(results...), tried...)}
	slices.SortStableFunc(report.Results, func(a, b Result) int { return diag.Position{File: a.File}.Compare(diag.Position{File: b.File}) })
	var composed []*cases.Case
	for i, c := range all {
		isRepeat := slices.ContainsFunc(composed, func(other *cases.Case) bool { return slices.Equal(other.Pipeline.Docs, c.Pipeline.Docs) })
		if r.Generate > 0 && isLoaded[i] && c.XR != nil && !isRepeat {
			composed, report.Results = append(composed, c), append(report.Results, r.generate(ctx, c))
		}
	}
	report.Warnings = r.renderer.Warnings()
	if r.Generate > 0 && len(composed) == 0 && !report.Failed() && len(report.Results) > 0 {
		err = errors.New("--generate makes XRs for the Compositions that are tested, and no CompositionTest ran")
	}
	return report, errors.Join(err, ctx.Err())
}

func (r *run) wants(file, name string) bool {
	return r.Filter.MatchString(file) || r.Filter.MatchString(name)
}
