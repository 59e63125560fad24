package kcl

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"kcl-lang.io/lib/go/api"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/child"
	"github.com/weft/weft/kcl/internal/link"
	"github.com/weft/weft/kcl/internal/load"
	"github.com/weft/weft/kcl/internal/report"
)

// A program that fails within quickFailure is run again to find the line, for up to searchTime.
const quickFailure, searchTime = 2 * time.Second, 10 * time.Second

// A fault is the runtime's report on a program, not yet fit for the user.
type fault struct {
	report string
	// ran is set if the columns are those of its texts.
	ran *prepared
}

func (f *fault) Error() string { return f.report }

// explain returns the error for the fault of the last attempt.
func (r *run) explain(ctx context.Context, failed *fault) *engine.ProgramError {
	found := r.word(ctx, failed)
	// The error of a call ends a program, unless that can catch errors.
	if bad, ok := errors.AsType[*engine.ArgumentError](errors.Join(r.answers.errs...)); ok && failed.ran != nil && !r.System["runtime"] {
		call := r.answers.calls[len(r.answers.calls)-1]
		if at := r.locate(ctx, nil, []engine.Spot{{Call: call, Route: bad.Route}, {Call: call}}); at[0].Pos.Line > 0 && at[0].Pos != at[1].Pos {
			found[0].Related = slices.Insert(found[0].Related, 0, diag.Related{Message: "set at", Pos: at[0].Pos})
		}
	}
	return engine.Failed(found...)
}

func (r *run) word(ctx context.Context, failed *fault) diag.List {
	plain := r.restore(failed)
	if !r.req.KCL.Debug {
		ctx, cancel := context.WithTimeout(ctx, searchTime)
		defer cancel()
		mayRun := failed.ran != nil && r.took <= quickFailure
		program := r.reported(ctx, mayRun)
		// Outside the sandbox the runtime writes files itself, and would do so twice.
		if mayRun && (!r.System["file"] || r.Jail != nil) && !r.dumps() {
			t := r.retraced
			if t == nil {
				t = r.retrace(ctx)
			}
			if t != nil {
				r, plain = t.run, t.report
			}
			program.Rerun = func(changed *report.Source, text string) (string, bool) {
				if changed == nil && t != nil {
					return t.bare, t.hasBare
				}
				entry := slices.IndexFunc(r.Entries, func(e *load.File) bool { return program.Sources[e.Path] == changed })
				if changed != nil && (entry < 0 || r.source.Entries[entry].Text != r.Entries[entry].Text) {
					return "", false
				}
				return r.rerunWith(ctx, entry, text)
			}
		}
		if found, ok := program.Rewrite(plain); ok {
			return found.Map(func(d *diag.Diagnostic) { d.Message = r.hideInline(d.Message) })
		}
	}
	return diag.List{{Message: blankLines().ReplaceAllString(strings.TrimSpace(r.hideInline(plain)), "\n\n")}}
}

// reported returns the program for package report, with the questions that a twin can answer.
func (r *run) reported(ctx context.Context, mayRun bool) *report.Program {
	sources := r.sources()
	fail := func(marker link.Marker) (*search, string) {
		if !mayRun {
			return &search{of: r}, ""
		}
		marker.Checks = true
		s := r.searchWith(ctx, marker)
		if failed, ok := errors.AsType[*fault](s.err); ok {
			return s, colorCode().ReplaceAllString(failed.report, "")
		}
		return s, ""
	}
	return &report.Program{
		Sources: sources,
		Rerun:   func(*report.Source, string) (string, bool) { return "", false },
		Caller: func() (*report.Source, int, string) {
			s, again := fail(link.Marker{Calls: true})
			if at := s.caller(); at.Source >= 0 {
				return sources[r.Files[at.Source].Path], at.Offset, again
			}
			return nil, 0, again
		},
		SetAt: func(source *report.Source, part *link.Part, last bool) (diag.Position, string) {
			key, _ := part.Selects()
			in := slices.IndexFunc(r.Files, func(file *load.File) bool { return sources[file.Path] == source })
			s, again := fail(link.Marker{Keys: map[string]bool{key: true}, Watched: part, WatchedIn: in})
			return s.setAt(key, last), again
		},
	}
}

// dumps reports whether the program may write a file without the file module.
func (p *plan) dumps() bool {
	return slices.ContainsFunc(p.Files, func(f *load.File) bool { return strings.Contains(f.Text, "_to_file") })
}

// A retrace is a failure as the traced copy has it, whose reports say which attributes lead to it.
type retrace struct {
	*run
	// report has a backtrace, and bare has the innermost line instead, if hasBare.
	report, bare string
	hasBare      bool
}

// retrace repeats the last attempt in the traced copy, in both ways at once. It returns nil unless that fails as well.
func (r *run) retrace(ctx context.Context) *retrace {
	p := r.traced()
	if p == nil {
		return nil
	}
	copied := func() *run { return &run{plan: p, req: r.req, form: p.forms[0](), given: r.given, answers: r.answers} }
	t := &retrace{run: copied()}
	var other sync.WaitGroup
	other.Go(func() { t.bare, t.hasBare = copied().rerunWith(ctx, -1, "") })
	again, same, err := t.rerun(ctx, func(*api.ExecProgramArgs) {})
	if other.Wait(); err != nil || !same || again == "" {
		return nil
	}
	t.report = again
	return t
}

// failsAnyway returns the error of a program that has failed on a guess, if its traced copy fails too. That spares
// the run without the guess. Inputs rule it out, as those that were given are only what the guess can read.
func (r *run) failsAnyway(ctx context.Context) error {
	if !r.form.Speculative || r.purpose != forResult || len(r.req.Inputs) > 0 || r.req.KCL.Debug || r.took > quickFailure || r.dumps() {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	if r.retraced = r.retrace(limited); r.retraced == nil {
		return nil
	}
	r.log = r.retraced.log
	return r.explain(ctx, &fault{ran: r.prepared.Load()})
}

// rerunWith runs without a backtrace, and with another text for an entry unless that is -1.
func (r *run) rerunWith(ctx context.Context, entry int, text string) (string, bool) {
	if r.purpose == forTrace {
		text = link.Trace(text)
	}
	again, _, err := r.rerun(ctx, func(args *api.ExecProgramArgs) {
		if args.Debug = 0; entry >= 0 {
			args.KCodeList[entry] = insert(text, r.prepared.Load().insertions[entry]) + "\n"
		}
	})
	return again, err == nil
}

// rerun returns the report of the last attempt, made again with a change. The host's functions
// are not called: they answer as before, and same means that they were asked nothing new.
func (r *run) rerun(ctx context.Context, change func(*api.ExecProgramArgs)) (again string, same bool, err error) {
	same = true
	replay := func(_ context.Context, frame child.Frame) []byte {
		answer, known := r.answers.recall(frame)
		same = same && known
		return answer
	}
	err = r.onWorker(ctx, replay, func(call caller) error {
		entries, err := r.prepare(call)
		if err != nil {
			return err
		}
		var result api.ExecProgramResult
		args := r.execArgs(slices.Clone(entries.texts))
		change(args)
		err = call("ExecProgram", args, &result)
		if again = r.restore(&fault{result.ErrMessage, entries}); r.purpose == forTrace {
			r.log = result.LogMessage
		}
		return err
	})
	return again, same, err
}

func (p *plan) shown(file *load.File) string { return p.named(file.Path) }

func (p *plan) sources() map[string]*report.Source {
	sources := map[string]*report.Source{}
	for _, file := range p.Files {
		source := &report.Source{Name: p.shown(file), Text: file.Text, Library: p.IsLibrary(file) || p.isKnit(file), Missing: file.Missing, Hints: file.Hints, Absent: file.Absent}
		sources[file.Path] = source
		// The runtime resolves symbolic links in some of the paths that it prints.
		if resolved, err := filepath.EvalSymlinks(file.Path); err == nil && sources[resolved] == nil {
			sources[resolved] = source
		}
	}
	return sources
}

// isKnit reports whether a file is of a project's copy of knit, which only passes calls on to the host.
func (p *plan) isKnit(file *load.File) bool {
	return filepath.Base(filepath.Dir(file.Path)) == "knit" && strings.Contains(file.Text, "import kcl_plugin.") && !slices.Contains(p.Entries, file)
}
