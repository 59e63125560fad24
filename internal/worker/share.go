package worker

import (
	"context"
	"slices"
	"sync"
)

type ownerKey struct{}

// WithOwner returns a context whose calls count as those of one owner, such as a program. A pool
// shares its workers among owners. Calls that name none have one in common.
func WithOwner(ctx context.Context, owner string) context.Context {
	return context.WithValue(ctx, ownerKey{}, owner)
}

// A share decides which calls run. Up to its size do, of any owners. One more may if its owner has
// none running, so an owner whose calls never end cannot shut the others out, and is not slowed
// while it is alone. The owner with the fewest running goes first, and its oldest call.
type share struct {
	size int

	mu      sync.Mutex
	total   int
	running map[string]int
	waiting []*turn
}

type turn struct {
	owner string
	come  chan struct{}
}

// enter waits for a call's turn. Unless it fails, the caller must then leave.
func (s *share) enter(ctx context.Context) (leave func(), err error) {
	owner, _ := ctx.Value(ownerKey{}).(string)
	t := &turn{owner, make(chan struct{})}
	leave = func() { s.change(func() { s.end(t) }) }
	s.change(func() { s.waiting = append(s.waiting, t) })
	select {
	case <-t.come:
		return leave, nil
	case <-ctx.Done():
		leave()
		return nil, ctx.Err()
	}
}

// end forgets a call, whether it runs or waits.
func (s *share) end(t *turn) {
	select {
	case <-t.come:
		s.total--
		if s.running[t.owner]--; s.running[t.owner] == 0 {
			delete(s.running, t.owner)
		}
	default:
		s.waiting = slices.DeleteFunc(s.waiting, func(other *turn) bool { return other == t })
	}
}

// change edits the share, and starts the calls that then can.
func (s *share) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	for len(s.waiting) > 0 && s.total <= s.size {
		next := slices.MinFunc(s.waiting, func(a, b *turn) int { return s.running[a.owner] - s.running[b.owner] })
		if s.total == s.size && s.running[next.owner] > 0 {
			return
		}
		s.end(next)
		s.total++
		s.running[next.owner]++
		close(next.come)
	}
}
