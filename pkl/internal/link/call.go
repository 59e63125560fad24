package link

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/pkl/internal/report"
)

// An answer is what a host function has made of a call.
type answer struct {
	call *engine.Call
	data []byte
	err  error
}

// Calls returns those that have succeeded, in order. Equal ones are made once.
func (r *Run) Calls() []*engine.Call { return r.calls }

// RefusedArgument returns the value that a host function has refused, if the failure is about that.
func (r *Run) RefusedArgument(failure *report.Report) (engine.Spot, bool) {
	bad, ok := errors.AsType[*engine.ArgumentError](r.refused.err)
	if !ok || failure.Frames[0].URI != EnginePrefix+"read.pkl" {
		return engine.Spot{}, false
	}
	return engine.Spot{Call: r.refused.call, Route: bad.Route}, true
}

// call answers NAME?{"args": [...], "keywords": {...}}.
func (r *Run) call(ctx context.Context, text string) ([]byte, error) {
	a, known := r.answers[text]
	switch {
	case !known && r.replay != nil:
		return nil, errors.New("the program did not make this call when it first ran")
	case !known:
		a = r.makeCall(ctx, text)
		r.answers[text] = a
	case a.call != nil && r.replay != nil && r.replay.Called != nil:
		if err := r.replay.Called(a.call); err != nil {
			return nil, err
		}
	}
	if a.err != nil {
		r.refused = a
	}
	return a.data, a.err
}

func (r *Run) makeCall(ctx context.Context, text string) answer {
	name, query, _ := strings.Cut(text, "?")
	function := r.resolver.linker.config.Functions[name]
	if function == nil {
		return answer{err: fmt.Errorf("there is no host function `%s` here", name)}
	}
	call := &engine.Call{Function: name, Log: r.req.LogWriter(), Warn: r.req.Warn, Source: r.req.Source}
	if query != "" {
		docs, err := document.ParseJSON([]byte(query))
		ok := err == nil && len(docs) == 1 && docs[0].Type() == document.Object
		if ok {
			call.Args, call.Keywords = docs[0].Get("args"), docs[0].Get("keywords")
			ok = !slices.ContainsFunc(docs[0].Fields(), func(f *document.Node) bool {
				return (f != call.Args || f.Type() != document.Array) && (f != call.Keywords || f.Type() != document.Object)
			})
		}
		if !ok {
			return answer{err: fmt.Errorf(`%s: after the question mark, want JSON such as {"args": [], "keywords": {}}`, name)}
		}
	}
	result, err := function(ctx, *call)
	if err != nil {
		return answer{call: call, err: fmt.Errorf("%s: %w", name, err)}
	}
	call.Answer, r.calls = result, append(r.calls, call)
	return answer{call: call, data: document.AppendJSON(nil, result)}
}
