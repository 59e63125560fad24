package kcl

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/child"
	"github.com/weft/weft/kcl/internal/jail"
)

const (
	pluginPrefix = "kcl_plugin."
	// failureKey makes the runtime fail at the call, with the value as its message.
	failureKey = "__kcl_PanicInfo__"
)

// answer runs the function that a program has called, and returns JSON for the runtime.
func (r *run) answer(ctx context.Context, frame child.Frame) []byte {
	name := strings.TrimPrefix(string(frame.Parts[0]), pluginPrefix)
	value, err := r.invoke(ctx, name, string(frame.Parts[1]), string(frame.Parts[2]))
	if err == nil && nestsBeyond(value, maxNesting) {
		err = tooDeep("the result of " + name)
	}
	if err != nil {
		value = failure(err.Error())
	}
	answer := engine.AppendJSON(nil, value)
	if r.answered += len(answer) + len(question{}); r.answered <= maxReplay {
		if r.answers == nil {
			r.answers = map[question][]byte{}
		}
		r.answers[questionOf(frame)] = answer
	}
	return answer
}

// replay answers as the last attempt was answered, and calls nothing.
func (r *run) replay(frame child.Frame) []byte {
	if answer := r.answers[questionOf(frame)]; answer != nil {
		return answer
	}
	return engine.AppendJSON(nil, failure("this call was not made before"))
}

// A question is the digest of a function's name and arguments.
type question [sha256.Size]byte

func questionOf(frame child.Frame) question {
	return sha256.Sum256(bytes.Join(frame.Parts[:], []byte{0}))
}

func failure(message string) engine.Value {
	return engine.Map{{Key: failureKey, Value: engine.String(message)}}
}

func (r *run) invoke(ctx context.Context, name, args, keywords string) (value engine.Value, err error) {
	// A panic would leave the worker waiting for its answer, and its place in the pool taken.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s failed: %v", name, cause)
		}
	}()
	given, err := engine.ParseJSON(args + " " + keywords)
	if err != nil {
		return nil, fmt.Errorf("cannot read the arguments of %s: %w", name, err)
	}
	call := engine.Call{Log: r.req.LogWriter()}
	if r.inline == "" {
		call.Root = r.Root
	}
	for _, v := range given {
		switch v := v.(type) {
		case engine.List:
			call.Args = v
		case engine.Map:
			call.Keywords = v
		}
	}
	if function := r.engine.config.Functions[name]; function != nil {
		return function(ctx, call)
	}
	if rest, ok := strings.CutPrefix(name, filePlugin); ok && r.Jail != nil {
		number, member, _ := strings.Cut(rest, ".")
		if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(r.Files) {
			module := jail.Module{Jail: r.Jail, Env: r.engine.config.Sandbox.Env, WorkDir: r.workDir, Root: r.Root, Current: r.Files[i].Path}
			return module.Call(ctx, member, call)
		}
	}
	return nil, fmt.Errorf("there is no function %s%s here", pluginPrefix, name)
}
