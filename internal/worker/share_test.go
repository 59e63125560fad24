package worker

import (
	"context"
	"maps"
	"testing"
	"testing/synctest"
)

func TestShare(t *testing.T) {
	// A letter begins a call of that owner, and a digit ends the call of that number, or gives up on it.
	for name, tc := range map[string]struct {
		size   int
		script string
		want   map[string]int
	}{
		"AloneTakesAll":         {3, "aaaaa", map[string]int{"a": 3}},
		"AnotherGetsTheSpare":   {2, "aaaabb", map[string]int{"a": 2, "b": 1}},
		"OneWorker":             {1, "aaab", map[string]int{"a": 1, "b": 1}},
		"OnlyOneSpare":          {1, "abc", map[string]int{"a": 1, "b": 1}},
		"TheSpareStaysFree":     {2, "aaab3", map[string]int{"a": 2}},
		"FewestGoFirst":         {4, "aaaaaabbb01", map[string]int{"a": 2, "b": 2}},
		"OldestOfEquals":        {1, "abcd1", map[string]int{"a": 1, "c": 1}},
		"GivingUpFreesNothing":  {1, "aaa1", map[string]int{"a": 1}},
		"GivingUpLosesTheTurn":  {1, "abcd21", map[string]int{"a": 1, "d": 1}},
		"TwoLoopsLeaveTheSpare": {2, "aaaabb0c", map[string]int{"a": 1, "b": 1, "c": 1}},
		"NothingIsLeft":         {1, "aab012", map[string]int{}},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := &share{size: tc.size, running: map[string]int{}}
			var ends []context.CancelFunc
			for _, step := range tc.script {
				if step <= '9' {
					ends[step-'0']()
				} else {
					ctx, end := context.WithCancel(WithOwner(t.Context(), string(step)))
					ends = append(ends, end)
					go func() {
						if leave, err := s.enter(ctx); err == nil {
							<-ctx.Done()
							leave()
						}
					}()
				}
				synctest.Wait()
			}
			if !maps.Equal(s.running, tc.want) {
				t.Errorf("%s: got %v running, want %v", name, s.running, tc.want)
			}
		})
	}
}
