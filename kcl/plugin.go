package kcl

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/child"
	"github.com/weft/weft/kcl/internal/jail"
)

const (
	pluginPrefix = "kcl_plugin."
	// failureKey makes the runtime fail at the call, with the value as its message.
	failureKey = "__kcl_PanicInfo__"
	// maxReplay bounds the bytes of the host's answers that are kept for other runs of the program.
	maxReplay = 16 << 20
)

// A question is the digest of a function's name and arguments.
type question [sha256.Size]byte

func questionOf(parts ...[]byte) question { return sha256.Sum256(bytes.Join(parts, []byte{0})) }

// A transcript has what the host's functions told an attempt, as JSON.
type transcript struct {
	byQuestion map[question][]byte
	size       int
}

func (t *transcript) add(q question, answer []byte) {
	if t.size += len(answer) + len(q); t.size <= maxReplay {
		t.byQuestion[q] = answer
	}
}

// answer runs the function that a program has called, and returns JSON for the runtime.
func (r *run) answer(ctx context.Context, frame child.Frame) []byte {
	asked := questionOf(frame.Parts[:]...)
	value, meant, err := r.resolve(ctx, frame, asked)
	if err != nil {
		value = failure(err.Error())
	}
	r.noteData(value)
	answer := document.AppendJSON(nil, value)
	if meant != asked {
		r.answers.add(meant, answer)
	}
	r.answers.add(asked, answer)
	if r.isTwin {
		return document.AppendJSON(nil, r.asData(value))
	}
	return answer
}

// resolve also returns the question that is left without private keys.
func (r *run) resolve(ctx context.Context, frame child.Frame, asked question) (*document.Node, question, error) {
	name := strings.TrimPrefix(string(frame.Parts[0]), pluginPrefix)
	parts, err := document.ParseJSON(bytes.Join(frame.Parts[1:], []byte(" ")))
	if err != nil {
		return nil, asked, fmt.Errorf("cannot read the arguments of %s: %w", name, err)
	}
	given := document.NewArray(parts...)
	if hasHiddenKey(given) {
		if given, err = r.withoutPrivate(ctx, name, given); err != nil {
			return nil, asked, err
		}
		asked = exitOf(name, given)
	}
	// What a program or its twin has been told, the other need not ask again.
	if known := r.answers.byQuestion[asked]; known != nil && r.exits != nil {
		values, err := document.ParseJSON(known)
		if err != nil {
			return nil, asked, err
		}
		return values[0], asked, nil
	}
	value, err := r.invoke(ctx, name, given)
	if err == nil && value.Depth() > maxNesting {
		err = tooDeep("the result of " + name)
	}
	return value, asked, err
}

// replay answers as the last attempt was answered, and calls nothing.
func (r *run) replay(frame child.Frame) []byte {
	if answer := r.answers.byQuestion[questionOf(frame.Parts[:]...)]; answer != nil {
		return answer
	}
	return document.AppendJSON(nil, failure("this call was not made before"))
}

func failure(message string) *document.Node {
	return document.NewObject(document.NewString(message).As(failureKey))
}

// invoke takes the list of arguments and the map of keywords.
func (r *run) invoke(ctx context.Context, name string, given *document.Node) (value *document.Node, err error) {
	// A panic would leave the worker waiting for its answer, and its place in the pool taken.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s failed: %v", name, cause)
		}
	}()
	call := engine.Call{Function: name, Log: r.req.LogWriter(), Warn: r.req.Warn}
	if r.inline == "" {
		call.Root = r.Root
	}
	for _, v := range given.Items() {
		switch v.Type() {
		case document.Array:
			call.Args = v
		case document.Object:
			call.Keywords = v
		}
	}
	if function := r.engine.config.Functions[name]; function != nil {
		return function(ctx, call)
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
	module := jail.Module{Jail: r.Jail, Env: []string{"*"}, WorkDir: r.workDir, Root: r.Root, Current: source}
	if sandbox := r.engine.config.Sandbox; sandbox != nil {
		module.Env = sandbox.Env
	}
	value, err := module.Call(ctx, member, call)
	if r.Jail == nil && errors.Is(err, jail.ErrReadOnly) { // The program itself makes the change, not its twin.
		return document.NewNull(), nil
	}
	return value, err
}
