package kcl

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/child"
	"github.com/weft/weft/kcl/internal/jail"
	"github.com/weft/weft/kcl/internal/link"
	"github.com/weft/weft/kcl/internal/openapi"
)

const (
	pluginPrefix = "kcl_plugin."
	// failureKey makes the runtime fail at the call, with the value as its message.
	failureKey = "__kcl_PanicInfo__"
	// maxReplay bounds the bytes of the host's answers that are kept for other runs of the program.
	maxReplay = 16 << 20
)

var errNewCall = errors.New("this call was not made before")

// A question is the digest of a function's name and arguments.
type question [sha256.Size]byte

func questionOf(parts ...[]byte) question { return sha256.Sum256(bytes.Join(parts, []byte{0})) }

// A transcript has what the host told an attempt.
type transcript struct {
	// byQuestion has JSON, for as long as size allows.
	byQuestion map[question][]byte
	size       int
	// calls are those of the engine's functions, and errs has the error of each, or nil.
	calls []*engine.Call
	errs  []error
	// results has what these have told the program or its twin.
	results map[question]reply
}

// recall returns the answer that a call has had, or else one that fails it.
func (t *transcript) recall(frame child.Frame) (answer []byte, known bool) {
	if answer := t.byQuestion[questionOf(frame.Parts[:]...)]; answer != nil {
		return answer, true
	}
	return document.AppendJSON(nil, failure(errNewCall.Error())), false
}

type reply struct {
	value *document.Node
	err   error
}

// answer runs the function that a program has called, and returns JSON for the runtime.
func (r *run) answer(ctx context.Context, frame child.Frame) []byte {
	asked := questionOf(frame.Parts[:]...)
	value, err := r.resolve(ctx, frame, asked)
	if err != nil {
		value = failure(confine.Note(ctx, err).Error())
	}
	r.noteData(value)
	answer := document.AppendJSON(nil, r.asData(value))
	if t := r.answers; !r.isTwin() {
		if t.size += len(answer) + len(asked); t.size <= maxReplay {
			t.byQuestion[asked] = answer
		}
	}
	return answer
}

func (r *run) resolve(ctx context.Context, frame child.Frame, asked question) (*document.Node, error) {
	name := strings.TrimPrefix(string(frame.Parts[0]), pluginPrefix)
	parts, err := document.ParseJSON(bytes.Join(frame.Parts[1:], []byte(" ")))
	if err != nil {
		return nil, fmt.Errorf("cannot read the arguments of %s: %w", name, err)
	}
	given := document.NewArray(parts...)
	if hasHiddenKey(given) {
		if given, err = r.withoutPrivate(ctx, name, given); err != nil {
			return nil, err
		}
		asked = exitOf(name, given)
	}
	call := engine.Call{Function: name, Log: r.req.LogWriter(), Warn: r.req.Warn, Source: r.req.Source, Volatile: r.req.Volatile, Sight: r.sight}
	for _, v := range given.Items() {
		switch v.Type() {
		case document.Array:
			call.Args = v
		case document.Object:
			call.Keywords = v
		}
	}
	switch member, observes := strings.CutPrefix(name, link.Observer+"."); {
	case observes && r.search != nil:
		r.search.observe(member, call.Args)
		return document.NewNull(), nil
	case r.engine.config.Functions[name] == nil:
		return r.invoke(ctx, call)
	case r.search != nil:
		return r.search.replay(call)
	}
	// What a program or its twin has been told, the other need not ask again.
	t := r.answers
	told, known := t.results[asked]
	if !known || r.exits == nil {
		told.value, told.err = r.invoke(ctx, call)
		t.results[asked] = told
	}
	if !r.isTwin() {
		call.Answer = told.value
		t.calls, t.errs = append(t.calls, &call), append(t.errs, told.err)
	}
	return told.value, told.err
}

func failure(message string) *document.Node {
	return document.NewObject(document.NewString(message).As(failureKey))
}

func (r *run) invoke(ctx context.Context, call engine.Call) (value *document.Node, err error) {
	name := call.Function
	// A panic would leave the worker waiting for its answer, and its place in the pool taken.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s failed: %v", name, cause)
		} else if err == nil && value.Depth() > maxNesting {
			err = tooDeep("the result of " + name)
		}
		if err != nil {
			value = nil
		}
	}()
	if function := r.req.Function(r.engine.config, name); function != nil {
		return function(ctx, call)
	}
	if pluginPrefix+name == openapi.Plugin+".of" {
		return r.openAPI(ctx, call.Args.Items())
	}
	if member, ok := strings.CutPrefix(name, "filepath."); ok {
		return callFilepath(member, call.Args.Items())
	}
	if rest, ok := strings.CutPrefix(name, filePlugin); ok && r.cell != "" {
		number, member, _ := strings.Cut(rest, ".")
		if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(r.Files) {
			return r.callFile(ctx, r.Files[i].Path, member, call)
		}
	}
	return nil, fmt.Errorf("there is no function %s%s here", pluginPrefix, name)
}

// callFile stands in for the file module of a source file in a cell.
func (r *run) callFile(ctx context.Context, source, member string, call engine.Call) (*document.Node, error) {
	module := jail.Module{Jail: r.Jail, Env: []string{"*"}, WorkDir: r.workDir, Root: r.Root, Current: source, Overlay: r.req.Overlay}
	if sandbox := r.engine.config.Sandbox; sandbox != nil {
		module.Env = sandbox.Env
	}
	value, err := module.Call(ctx, member, call)
	if r.purpose == forTests && errors.Is(err, jail.ErrReadOnly) {
		return nil, fmt.Errorf("file.%s is refused: a test cannot change files", member)
	}
	if r.Jail == nil && errors.Is(err, jail.ErrReadOnly) { // The program itself makes the change, not its twin.
		return document.NewNull(), nil
	}
	return value, err
}

// sight leaves out generated types, which only check what they are given.
func (r *run) sight() *engine.Sight {
	if r.seen != nil {
		return r.seen
	}
	r.seen = new(engine.Sight)
	r.seen.Add(strings.Join(slices.Concat(r.Arguments, r.req.Arguments), " "), engine.Habits{Walks: r.System["file"] || len(r.Settings.Overrides)+len(r.Settings.PathSelectors) > 0})
	for _, file := range r.Files {
		if !strings.HasPrefix(file.Text, "# Code generated by weft ") {
			r.seen.Add(link.Habits(file.Text))
		}
	}
	return r.seen
}
