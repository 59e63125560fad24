// Package confine marks work on a folder that the user has not trusted, and gathers what that work is refused.
//
// The mark is on the context, so that it reaches every place that would open a connection.
// A refusal may come back as a runtime's text, or not at all, so it is noted where it happens.
package confine

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
)

// A Refusal is the error for what a sandbox does not allow.
type Refusal struct {
	// Need completes "it needs", as in "the variable HOME".
	Need string
	Err  error
}

// Refuse returns a [Refusal] whose words are as for [fmt.Errorf].
func Refuse(need, format string, args ...any) error {
	return &Refusal{need, fmt.Errorf(format, args...)}
}

func (r *Refusal) Error() string { return r.Err.Error() }
func (r *Refusal) Unwrap() error { return r.Err }

// The needs that name nothing.
const (
	Network = "the network"
	Writing = "to write files"
)

// Variable returns the need of a variable of the host.
func Variable(name string) string { return "the environment variable " + name }

// File returns the need of a path outside the sandbox.
func File(path string) string { return path + ", which is outside the project" }

// Cluster returns the refusal to ask one, which may also run its credential plugin.
func Cluster() error { return Refuse("a cluster", "the folder is not trusted to ask a cluster") }

type key struct{}

// With returns a confined context, and a function that gives the last refusal under it, or nil.
func With(ctx context.Context) (_ context.Context, refused func() *Refusal) {
	last := new(atomic.Pointer[Refusal])
	return context.WithValue(ctx, key{}, last), last.Load
}

// Aside returns a context that is as confined as ctx, and whose refusals are its own.
func Aside(ctx context.Context) (_ context.Context, refused func() *Refusal) {
	if !Is(ctx) {
		return ctx, func() *Refusal { return nil }
	}
	return With(ctx)
}

// Is reports whether work is confined.
func Is(ctx context.Context) bool { return ctx.Value(key{}) != nil }

// Note keeps the refusal that an error may hold, and returns the error.
func Note(ctx context.Context, err error) error {
	last, isConfined := ctx.Value(key{}).(*atomic.Pointer[Refusal])
	if r, ok := errors.AsType[*Refusal](err); ok && isConfined {
		last.Store(r)
	}
	return err
}
