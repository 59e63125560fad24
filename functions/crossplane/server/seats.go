package server

import (
	"context"
	"slices"
	"sync"
)

// seats bound the calls in flight. When all are taken, a call gets that of the newest call of the
// program that has the most, if that has at least two more than its own. So one program can fill
// the server, but cannot keep it from the others.
type seats struct {
	size int

	mu        sync.Mutex
	taken     int
	byProgram map[string][]*seat
}

type seat struct {
	program string
	evict   context.CancelFunc
}

// take reports whether a call is let in. It must then leave.
func (s *seats) take(call *seat) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.taken == s.size {
		var most []*seat
		for _, calls := range s.byProgram {
			if len(calls) > len(most) {
				most = calls
			}
		}
		if len(most) < len(s.byProgram[call.program])+2 {
			return false
		}
		newest := most[len(most)-1]
		s.free(newest)
		newest.evict()
	}
	s.taken++
	s.byProgram[call.program] = append(s.byProgram[call.program], call)
	return true
}

// leave reports whether the call still had its seat.
func (s *seats) leave(call *seat) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.free(call)
}

func (s *seats) free(call *seat) bool {
	calls := s.byProgram[call.program]
	i := slices.Index(calls, call)
	if i < 0 {
		return false
	}
	s.taken--
	if s.byProgram[call.program] = slices.Delete(calls, i, i+1); len(calls) == 1 {
		delete(s.byProgram, call.program)
	}
	return true
}

func (s *seats) count() float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return float64(s.taken)
}
