package starlark

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
)

const (
	maxSteps = 1_000_000_000
	maxCalls = 10_000
	maxRange = 1 << 24
	// checkEvery is how many steps pass between looks at the depth of calls.
	checkEvery = 1000
	// scriptName is the script's file name in positions.
	scriptName = "source"
)

// execute runs a script in this process, and returns what it made of list.
func execute(source string, steps uint64, list *document.Node, show func(string)) (*document.Node, error) {
	resources := toScript(list)
	globals := starlark.StringDict{
		"ctx":    starlarkstruct.FromStringDict(starlarkstruct.Default, starlark.StringDict{"resource_list": resources, "environment": starlark.NewDict(0)}),
		"struct": starlark.NewBuiltin("struct", starlarkstruct.Make),
		"range":  starlark.NewBuiltin("range", boundedRange),
	}
	thread := newThread(steps)
	thread.Print = func(_ *starlark.Thread, text string) { show(text) }
	options := &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}
	if _, err := starlark.ExecFileOptions(options, thread, scriptName, source, globals); err != nil {
		return nil, located(err)
	}
	value, err := fromScript(resources, count(list)+maxAdded)
	if err != nil {
		return nil, fmt.Errorf("ctx.resource_list%w", err)
	}
	return value, nil
}

func newThread(limit uint64) *starlark.Thread {
	thread := &starlark.Thread{Load: load, OnMaxSteps: func(t *starlark.Thread) {
		switch {
		case t.Steps >= limit:
			t.Cancel(fmt.Sprintf("the script took more than %d steps", limit))
		case t.CallStackDepth() > maxCalls:
			t.Cancel(fmt.Sprintf("calls nest more than %d deep", maxCalls))
		default:
			t.SetMaxExecutionSteps(t.Steps + checkEvery)
		}
	}}
	thread.SetMaxExecutionSteps(checkEvery)
	return thread
}

// boundedRange refuses a range that a built-in would turn into a huge list, with a line, which the limit of memory cannot give.
func boundedRange(t *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	r, err := starlark.Call(t, starlark.Universe["range"], args, kwargs)
	if err == nil && starlark.Len(r) > maxRange {
		return nil, fmt.Errorf("range: more than %d elements", maxRange)
	}
	return r, err
}

// located returns an error as a diag.List at the script's innermost line, if it has one.
func located(err error) error {
	at := func(pos syntax.Position, message string) error {
		return diag.List{{Pos: diag.Position{File: scriptName, Line: int(pos.Line), Column: int(pos.Col)}, Message: message}}
	}
	if failure, ok := errors.AsType[syntax.Error](err); ok {
		return at(failure.Pos, failure.Msg)
	}
	if failures, ok := errors.AsType[resolve.ErrorList](err); ok {
		return at(failures[0].Pos, failures[0].Msg)
	}
	if failure, ok := errors.AsType[*starlark.EvalError](err); ok {
		for _, frame := range slices.Backward(failure.CallStack) {
			if frame.Pos.Filename() == scriptName {
				return at(frame.Pos, err.Error())
			}
		}
	}
	return err
}
