package worker

import (
	"context"
	"sync/atomic"
)

type awaitedKey struct{}

// awaited names what a call is waiting for outside its worker.
type awaited struct{ what atomic.Pointer[string] }

// Await notes that the call which ctx belongs to, if any, waits for some work until done is called.
// If its time runs out meanwhile, the error names that work, as the program itself may be sound.
func Await(ctx context.Context, what string) (done func()) {
	a, ok := ctx.Value(awaitedKey{}).(*awaited)
	if !ok {
		return func() {}
	}
	a.what.Store(&what)
	return func() {
		if ctx.Err() == nil {
			a.what.Store(nil)
		}
	}
}

// where returns the words for a message, or none.
func (a *awaited) where() string {
	if what := a.what.Load(); what != nil {
		return ", in " + *what
	}
	return ""
}
