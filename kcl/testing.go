package kcl

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"kcl-lang.io/lib/go/api"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/child"
	"github.com/weft/weft/kcl/internal/link"
	"github.com/weft/weft/kcl/internal/load"
	"github.com/weft/weft/kcl/internal/syntax"
)

// testsDir is the folder of scratch in which tests are run. The runtime writes
// testMain beside them, so they have workers of their own, which may write there.
const testsDir, testMain = "tests", "_kcl_test.k"

// IsTest reports whether kcl test looks for tests in a file.
func IsTest(file string) bool {
	return strings.HasSuffix(file, "_test.k") && !strings.HasPrefix(filepath.Base(file), "_")
}

// Test implements [engine.Engine] for the folder that req.File is or is in, as
// kcl test does: its tests are the lambdas test_* of its files *_test.k. They run on a copy.
func (e *Engine) Test(ctx context.Context, req engine.Request, wanted func(name string) bool) (results []engine.TestResult, err error) {
	if req, err = settle(req); err != nil {
		return nil, err
	}
	p, err := e.newPlan(ctx, req, forTests)
	if err != nil {
		return nil, err
	}
	defer p.release()
	r := &run{plan: p, req: req}
	if err := r.begin(p.forms[0]()); err != nil {
		return nil, err
	}
	err = r.onWorker(ctx, r.answer, func(call caller) (err error) {
		results, err = r.findTests(call)
		return err
	})
	results = slices.DeleteFunc(results, func(t engine.TestResult) bool { return wanted != nil && !wanted(t.Name) })
	for i := 0; err == nil && i < len(results); i++ {
		err = r.test(ctx, &results[i])
	}
	r.reportSources()
	if refused, ok := errors.AsType[*fault](err); ok {
		err = r.explain(ctx, refused)
	}
	if err != nil {
		return nil, engine.Conceal(err, r.secrets(ctx))
	}
	return results, nil
}

func (r *run) findTests(call caller) (tests []engine.TestResult, err error) {
	for i, entry := range r.source.Entries {
		if !IsTest(entry.Path) {
			continue
		}
		body, err := r.parse(call, entry.Text+"\n"+setMarker)
		if err == nil && body == nil { // It has a syntax error.
			err = r.compile(call)
		}
		if err != nil {
			return nil, err
		}
		for _, s := range body {
			for _, target := range s.Node.Targets {
				name := target.Node.Name.Node
				isNew := !slices.ContainsFunc(tests, func(t engine.TestResult) bool { return t.Name == name })
				if s.Node.Value.Node.Type == syntax.Lambda && strings.HasPrefix(name, "test_") && isNew {
					tests = append(tests, engine.TestResult{Name: name, Pos: diag.Position{File: r.shown(r.Entries[i]), Line: s.Line, Column: s.Column + 1}})
				}
			}
		}
	}
	return tests, nil
}

// test fills in the result of a test. An error is one that every test would have.
func (r *run) test(ctx context.Context, result *engine.TestResult) error {
	if err := r.begin(r.form); err != nil {
		return err
	}
	began := time.Now()
	info, err := r.callTest(ctx, result.Name, r.answer)
	r.took = time.Since(began)
	secrets := r.secrets(ctx)
	result.Duration = r.took
	stopped, isStopped := errors.AsType[*engine.ProgramError](err)
	switch {
	case isStopped && stopped.Cause != nil:
		result.Failure = stopped.Diagnostics.Map(func(d *diag.Diagnostic) { d.Pos = result.Pos })
	case err != nil:
		return err
	case info.GetError() != "":
		result.Failure = r.explain(ctx, &fault{report: info.GetError()}).Diagnostics
		want, got := r.compared(ctx, result.Name, result.Failure[0].Pos)
		result.Compare(want, got, secrets)
	}
	result.Failure, result.Output = result.Failure.Hidden(secrets), secrets.Hide(info.GetLogMessage())
	return nil
}

// callTest has the runtime run one test.
func (r *run) callTest(ctx context.Context, name string, plugin func(context.Context, child.Frame) []byte) (*api.TestCaseInfo, error) {
	// Without a backtrace, a failure names the test's line and not the main file's.
	args, dir := r.execArgs(nil), filepath.Dir(r.form.paths[0])
	args.KFilenameList, args.Debug, args.ShowHidden = nil, 0, false
	_ = os.Remove(filepath.Join(dir, testMain)) // It is there only if a test has lost its worker.
	var result api.TestResult
	err := r.onWorker(ctx, plugin, func(call caller) error {
		// The runtime reads the copy, in which a bare expression would fail every test.
		entries, err := r.prepare(call)
		for i := 0; err == nil && i < len(r.form.paths); i++ {
			err = link.WriteFile(r.form.paths[i], entries.texts[i])
		}
		if err != nil {
			return err
		}
		return call("Test", &api.TestArgs{ExecArgs: args, PkgList: []string{dir}, RunRegexp: "^" + regexp.QuoteMeta(name) + "$"}, &result)
	})
	if err != nil {
		return nil, err
	}
	if len(result.Info) != 1 {
		return nil, errors.New("the KCL runtime did not run " + name)
	}
	return result.Info[0], nil
}

// compared returns the two sides of the assert a == b at which a test has failed, if it is one. It runs
// the test again, in a copy in which that statement shows them, and with the answers that the host gave.
func (r *run) compared(ctx context.Context, name string, at diag.Position) (want, got *document.Node) {
	source := slices.IndexFunc(r.Files, func(file *load.File) bool { return r.shown(file) == at.File })
	if source < 0 {
		return nil, nil
	}
	observed := link.ObserveAssert(r.Files[source].Text, at.Line)
	if observed == "" {
		return nil, nil
	}
	dir := filepath.Join(r.dir, "compared")
	defer os.RemoveAll(dir) //nolint:errcheck // The plan's release tries again.
	p := r.rewritten(forTests, dir, func(i int, file *load.File) string {
		if i == source {
			return observed
		}
		return file.Text
	})
	if p == nil {
		return nil, nil
	}
	again := &run{plan: p, req: r.req, form: p.forms[0](), given: r.given}
	_, _ = again.callTest(ctx, name, func(_ context.Context, frame child.Frame) []byte { // It fails as it did before.
		if string(frame.Parts[0]) != pluginPrefix+link.Observer+"."+link.Compared {
			answer, _ := r.answers.recall(frame)
			return answer
		}
		if args, err := document.ParseJSON(frame.Parts[1]); err == nil && len(args) == 1 && len(args[0].Items()) == 2 {
			got, want = args[0].Items()[0], args[0].Items()[1]
		}
		return []byte(`""`)
	})
	return want, got
}
