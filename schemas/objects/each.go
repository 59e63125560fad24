package objects

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/source"
)

const (
	// parseBytes is how much text is worked on at once. Its trees are some tens
	// of times as large. A larger document is worked on alone.
	parseBytes = 8 << 20
	// lookAhead is how many results may wait for an earlier one.
	lookAhead = 1024
)

// Each runs work on every document of a set in parallel. In the order of the set, and on the caller's
// goroutine, it gives each result to emit and what cannot be read to fail. It stops early if ctx ends.
// It may pass over a document that does not have the text of mark.
func Each[T any](ctx context.Context, set Set, mark string, work func(*document.Document) T, emit func(T), fail func(diag.List)) {
	// The items of a List come together.
	all := func(docs []*document.Document, problems diag.List) (handOn func()) {
		results := make([]T, len(docs))
		inParallel(len(docs), func(i int) {
			if ctx.Err() == nil {
				results[i] = work(docs[i])
			}
		})
		return func() {
			if ctx.Err() != nil {
				return
			}
			if len(problems) > 0 {
				fail(problems.Sorted())
			}
			for _, r := range results {
				emit(r)
			}
		}
	}
	all(set.docs, nil)()
	if len(set.inputs) > 0 {
		eachPart(ctx, set.inputs, mark, func(part document.Part) func() { return all(part.Parse()) }, fail)
	}
}

// eachPart runs work on every part of the inputs that has the mark, in parallel, and what that returns in their order.
func eachPart(ctx context.Context, inputs []source.Input, mark string, work func(document.Part) func(), fail func(diag.List)) {
	// Each entry waits for one result, and hands it on.
	queue := make(chan func(), lookAhead)
	// More workers than cores, since one may be waiting for a kind to be compiled.
	share := parseBytes / (4 * runtime.GOMAXPROCS(0))
	capacity := semaphore.NewWeighted(parseBytes)
	jobs := make(chan func(), parseBytes/share)
	for range cap(jobs) {
		go func() {
			for job := range jobs {
				job()
			}
		}()
	}
	go func() {
		defer close(queue)
		defer close(jobs)
		for _, in := range inputs {
			if ctx.Err() != nil {
				return
			}
			parts, problems := in.Parts(ctx, mark)
			if len(problems) > 0 {
				queue <- func() { fail(problems) }
			}
			for _, part := range parts {
				weight := int64(min(part.Size(), parseBytes))
				if capacity.Acquire(ctx, weight) != nil {
					return
				}
				result := make(chan func(), 1)
				jobs <- func() {
					defer capacity.Release(weight)
					result <- work(part)
				}
				queue <- func() { (<-result)() }
			}
		}
	}()
	for next := range queue {
		next()
	}
}

// inParallel calls f with each number below n, on as many cores as help.
func inParallel(n int, f func(i int)) {
	if n == 1 {
		f(0)
		return
	}
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := next.Add(1); i <= int64(n); i = next.Add(1) {
				f(int(i - 1))
			}
		})
	}
	workers.Wait()
}
