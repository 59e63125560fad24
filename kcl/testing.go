package kcl

import (
	"context"
	"errors"
	"path/filepath"

	"kcl-lang.io/lib/go/api"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/link"
)

// testsDir is the folder of scratch in which tests are run. The runtime writes a main
// file beside them, so they have workers of their own, which may write there.
const testsDir = "tests"

// A TestResult is the outcome of one test.
type TestResult struct {
	Name string
	// Log is what the test has printed.
	Log string
	// Diagnostics is empty if it has passed.
	Diagnostics diag.List
}

// Test runs the tests of the folder that req.File is or is in, as kcl test does: the lambdas
// test_* of its files *_test.k. They run on a copy, and share one time limit. The error is
// an [engine.ProgramError] if the package does not compile.
func (e *Engine) Test(ctx context.Context, req engine.Request) ([]TestResult, error) {
	req, err := settle(req)
	if err != nil {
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
	// Without a backtrace, a failure names the test's line and not the main file's.
	args := r.execArgs(nil)
	args.KFilenameList, args.Debug, args.ShowHidden = nil, 0, false
	var result api.TestResult
	err = r.onWorker(ctx, r.answer, func(call caller) error {
		// The runtime reads the copy, in which a bare expression would fail every test.
		entries, err := r.prepare(call)
		for i := 0; err == nil && i < len(r.form.paths); i++ {
			err = link.WriteFile(r.form.paths[i], entries.texts[i])
		}
		if err != nil {
			return err
		}
		return call("Test", &api.TestArgs{ExecArgs: args, PkgList: []string{filepath.Dir(r.form.paths[0])}}, &result)
	})
	if refused, ok := errors.AsType[*fault](err); ok {
		err = r.explain(ctx, refused)
	}
	secrets := r.secrets(ctx)
	var results []TestResult
	for _, info := range result.Info {
		one := TestResult{Name: info.Name, Log: secrets.Hide(info.LogMessage)}
		if info.Error != "" {
			one.Diagnostics = r.explain(ctx, &fault{report: info.Error}).Diagnostics.Hidden(secrets)
		}
		results = append(results, one)
	}
	return results, engine.Conceal(err, secrets)
}
