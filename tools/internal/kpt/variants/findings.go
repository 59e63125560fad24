package variants

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/suggest"
)

// A finding is something to tell of a package that is written all the same.
type finding struct {
	// cause is the same in all variants that one change would mend.
	cause, text string
	// alone follows the text if no other variant has the cause.
	alone string
	// slips are the injectors of an unmet gate that nearly name an object.
	slips diag.List
}

// A tally is the first finding with some cause, its folder, and the number of other folders that have one.
type tally struct {
	finding
	folder string
	others int
}

func tallies(outcomes []Outcome, of func(Outcome) []finding) (all []*tally) {
	byCause := map[string]*tally{}
	for _, o := range outcomes {
		seen := map[string]bool{}
		for _, f := range of(o) {
			if t := byCause[f.cause]; t == nil {
				byCause[f.cause] = &tally{finding: f, folder: o.Folder}
				all = append(all, byCause[f.cause])
			} else if !seen[f.cause] {
				t.others++
			}
			seen[f.cause] = true
		}
	}
	return all
}

// NotReady reports the unmet gates of the outcomes in dir, each cause once. It returns nil if there are none.
func NotReady(dir string, outcomes []Outcome) error {
	var errs []error
	for _, t := range tallies(outcomes, func(o Outcome) []finding { return o.unmet }) {
		if folder := filepath.Join(dir, t.folder); t.others > 0 {
			errs = append(errs, fmt.Errorf("%s and %d more are not ready: %s", folder, t.others, t.text))
		} else {
			errs = append(errs, fmt.Errorf("%s is not ready: %s%s", folder, t.text, t.alone))
		}
	}
	return errors.Join(errs...)
}

// StepWarnings returns the warnings of the outcomes' pipelines, each cause once.
func StepWarnings(outcomes []Outcome) (lines []string) {
	for _, t := range tallies(outcomes, func(o Outcome) []finding { return o.warnings }) {
		if t.others > 0 {
			t.folder += fmt.Sprintf(" and %d more", t.others)
		}
		lines = append(lines, fmt.Sprintf("variant %s: %s", t.folder, t.text))
	}
	return lines
}

func (t *tracer) warnings(steps []pipeline.Report) (found []finding) {
	for _, step := range steps {
		for _, r := range step.Results {
			if r.Severity != diag.Warning {
				continue
			}
			if r.File == nil {
				at, _ := t.moved(step.Pos, "")
				r.File = &diag.ResultFile{Path: at.String()}
			}
			found = append(found, t.finding(r))
		}
		for _, d := range step.Slips.Map(t.move) {
			found = append(found, finding{cause: d.Error(), text: d.Error()})
		}
	}
	return found
}

func (t *tracer) finding(r diag.Result) finding {
	r, placed := t.result(r)
	text := r.String()
	if placed { // The place tells the resource, whose name and namespace vary.
		r.Resource = nil
	}
	return finding{cause: r.String(), text: text}
}

// gate says why nothing filled a required point.
func (e editor) gate(name string, p point) finding {
	var names []string
	for _, o := range e.in.objects {
		if o.APIVersion == p.APIVersion && o.Kind == p.Kind && o.in(e.Metadata.Namespace) {
			names = append(names, o.Name)
		}
	}
	var misses, slips diag.List
	for _, i := range e.Spec.Injectors {
		if !i.allows(p.APIVersion, p.Kind) {
			continue
		}
		meant := suggest.Meant(i.Name, names)
		miss := i.Node.Problem("", "the files hold no %s %q (%s)%s", p.Kind, i.Name, p.APIVersion, suggest.Offer(meant))
		if misses = append(misses, miss); meant != "" {
			slips = append(slips, miss)
		}
	}
	if len(misses) == 0 {
		misses = diag.Of(e.from.errorf("has no injector for a %s (%s)", p.Kind, p.APIVersion))
	}
	why := "no injector fills the required " + name + "\n  " + strings.ReplaceAll(misses.Error(), "\n", "\n  ")
	return finding{cause: why, text: why, alone: e.seeTarget(), slips: slips}
}

// Failures returns the errors of the outcomes, each once with all that have it.
func Failures(outcomes []Outcome) error {
	var errs []error
	index := map[string]int{}
	others := map[int][]string{}
	for _, o := range outcomes {
		if o.Err == nil {
			continue
		}
		name, cause, err := o.Folder, o.Err.Error(), o.Err
		if t, ok := errors.AsType[targetError](o.Err); ok {
			name, err = t.name, fmt.Errorf("for the target %s: %w%s", t.name, t.error, t.variant.seeTarget())
		} else if name != "" {
			err = fmt.Errorf("variant %s: %w", name, err)
		}
		if i, ok := index[cause]; ok {
			others[i] = append(others[i], name)
		} else {
			index[cause], errs = len(errs), append(errs, err)
		}
	}
	for i, names := range others {
		if more := len(names) - maxListed; more > 1 {
			names = append(names[:maxListed], fmt.Sprintf("and %d more", more))
		}
		errs[i] = fmt.Errorf("%w\n  the same for %s", errs[i], strings.Join(names, ", "))
	}
	return errors.Join(errs...)
}
