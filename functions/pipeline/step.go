package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/functions/expr"
	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"
)

// truncatedLines is how much of a function's stderr [Options.Truncate] leaves.
const truncatedLines = 4

// A scope is what one pipeline works on: its package and those below.
type scope struct {
	dir   string
	dirs  map[string]bool
	items []*yaml.RNode
	// secrets has those that any step of the render has seen so far.
	secrets *conceal.Set
	memory  map[any]any
	// read returns what a file of the pipeline's own package held before the render.
	read func(name string) []*yaml.RNode
	// written returns the file that holds a step's config.
	written func(*step) engines.Enclosure
	// inConfig, if not nil, returns where a field of a step's config is written.
	inConfig func(st *step, field string) diag.Position
}

// file returns the resources that are now in a file of the pipeline's own package.
func (s *scope) file(name string) []*yaml.RNode {
	var found []*yaml.RNode
	for _, item := range s.items {
		if note(item, bookkeeping.Path) == name && note(item, bookkeeping.Package) == s.dir {
			found = append(found, item)
		}
	}
	return found
}

func (r *Renderer) logf(format string, args ...any) { fmt.Fprintf(r.opts.Log, format, args...) }

func (r *Renderer) runStep(ctx context.Context, s *scope, st *step) (Report, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, r.opts.Timeout, fmt.Errorf("it ran past the time limit of %v", r.opts.Timeout))
	defer cancel()
	var (
		report = Report{Image: st.image, Exec: st.Exec, Pos: st.Pos}
		name   = cmp.Or(st.Exec, st.image)
		start  = time.Now()
		log    = &capped{limit: maxLog}
	)
	(&krm.List{Items: s.items}).AddSecrets(s.secrets)
	results, err := r.call(ctx, s, st, log)
	krm.Conceal(results, s.secrets)
	st.reached, st.results, st.failure = true, results, err
	report.Results, report.Stderr, report.Skipped, err = results, s.secrets.Hide(log.text.String()), st.skipped, diag.Hide(err, s.secrets)
	status := "PASS"
	switch {
	case err != nil:
		status, report.ExitCode = "FAIL", 1
		if exit, ok := errors.AsType[exitError](err); ok {
			report.ExitCode = int(exit)
		}
	case st.skipped:
		status = "SKIPPED"
	}
	r.logf("[%s] %q in %v\n", status, name, time.Since(start).Round(time.Millisecond))
	for _, result := range results {
		r.logf("  %s\n", result)
	}
	report.Slips = st.slips
	for _, slip := range st.slips {
		r.logf("  %v\n", slip)
	}
	lines := slices.Collect(strings.Lines(report.Stderr))
	if more := len(lines) - truncatedLines; r.opts.Truncate && more > 0 {
		lines = append(lines[:truncatedLines], fmt.Sprintf("(%d more line(s); pass --truncate-output=false to see them)", more))
	}
	for _, line := range lines {
		r.logf("  stderr: %s\n", strings.TrimRight(line, "\r\n"))
	}
	return report, s.withCauses(st, st.placed(err))
}

// withCauses adds to the error of a step where the fields of its config are that it speaks of.
func (s *scope) withCauses(st *step, err error) error {
	causes, _ := errors.AsType[diag.List](st.failure)
	causes = causes.Filter(func(d diag.Diagnostic) bool { return d.Pos.File == "" && d.Field != "" })
	if len(causes) == 0 || s.inConfig == nil || st.ConfigPath == "" {
		return err
	}
	return diag.Of(err).Map(func(d *diag.Diagnostic) {
		for _, cause := range causes {
			d.Related = append(d.Related, diag.Related{Message: cause.Field + " is at", Pos: s.inConfig(st, cause.Field)})
		}
	})
}

// placed puts an error, which may be nil, at the step, unless it has a place.
func (st *step) placed(err error) error {
	name := cmp.Or(st.Exec, st.image)
	switch _, placed := err.(diag.List); { //nolint:errorlint // A wrapper has words of its own.
	case err == nil || placed:
		return err
	case st.config != nil:
		return errors.New(name + ": " + err.Error())
	default:
		return diag.List{{Pos: st.Pos, Field: st.Field, Message: name + ": " + err.Error()}}
	}
}

func (r *Renderer) call(ctx context.Context, s *scope, st *step, log *capped) ([]diag.Result, error) {
	var (
		chosen   []int
		selected []*yaml.RNode
	)
	for i, item := range s.items {
		if st.selects(item) {
			chosen, selected = append(chosen, i), append(selected, item)
		}
	}
	seen := expr.Package{Items: s.items, Selected: selected}
	if own := s.file(kptfile.Name); len(own) > 0 {
		seen.Kptfile = own[0]
	}
	config, err := st.configure(ctx, s, seen.Vars())
	if err != nil || st.skipped {
		return nil, err
	}
	st.checkSelectors(s.items)
	withKptfile := krm.GuardKptfile(s.items)
	list := &krm.List{Items: selected, Config: config, ConfigFile: s.written(st), Log: log, Memory: s.memory}
	before := make([]place, len(selected))
	for i, item := range selected {
		if st.validates {
			item = item.Copy()
		}
		list.Items[i], before[i] = item, placeOf(item)
		setNotes(item, bookkeeping.ID, strconv.Itoa(i+1), bookkeeping.LegacyID, strconv.Itoa(i+1))
	}
	if err = r.runWithSchemas(ctx, st.function, list, s.items); err != nil || len(list.Results)+log.text.Len() > 0 {
		list.AddSecrets(s.secrets)
	}
	if err != nil {
		return list.Results, cmp.Or(context.Cause(ctx), err)
	}
	// Of another process only the exit code counts, as in kpt.
	if !st.external && krm.Failed(list.Results) {
		return list.Results, krm.ErrFailed
	}
	if st.validates {
		return list.Results, nil
	}
	if err := s.merge(chosen, before, list.Items); err != nil {
		return list.Results, err
	}
	s.items = withKptfile(s.items)
	return list.Results, s.number()
}

// merge puts a function's output in the place of its input, which had the given
// positions in the scope and places in files.
func (s *scope) merge(chosen []int, before []place, output []*yaml.RNode) error {
	var (
		added []*yaml.RNode
		all   = len(chosen) == len(s.items)
	)
	for _, at := range chosen {
		s.items[at] = nil
	}
	for n, item := range output {
		i, known := idOf(item, len(before))
		was := place{index: -1}
		if known {
			was = before[i]
		}
		if err := s.settle(item, was); err != nil {
			return fmt.Errorf("items[%d] of its output: %w", n, err)
		}
		if known && !all && s.items[chosen[i]] == nil {
			s.items[chosen[i]] = item
		} else {
			added = append(added, item)
		}
	}
	s.items = append(slices.DeleteFunc(s.items, func(item *yaml.RNode) bool { return item == nil }), added...)
	return nil
}

func (st *step) selects(item *yaml.RNode) bool {
	matches := func(sel kptfile.Selector) bool { return matches(sel, item) }
	excludes := func(sel kptfile.Selector) bool {
		return (sel.APIVersion+sel.Kind+sel.Name+sel.Namespace != "" || len(sel.Labels)+len(sel.Annotations) > 0) && matches(sel)
	}
	return (len(st.Selectors) == 0 || slices.ContainsFunc(st.Selectors, matches)) && !slices.ContainsFunc(st.Exclude, excludes)
}

func matches(sel kptfile.Selector, item *yaml.RNode) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	has := func(want map[string]string, field string) bool {
		for key, value := range want {
			if n := yamllayout.Get(item.YNode(), "metadata", field, key); n == nil || n.Value != value {
				return false
			}
		}
		return true
	}
	o := yamllayout.Named(item.YNode())
	return is(sel.Kind, o.Kind) && is(sel.APIVersion, o.APIVersion) && is(sel.Name, o.Name) &&
		is(sel.Namespace, o.Namespace) && has(sel.Labels, "labels") && has(sel.Annotations, "annotations")
}
