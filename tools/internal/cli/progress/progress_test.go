package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestBar(t *testing.T) {
	for name, tc := range map[string]struct {
		wait    time.Duration
		columns int
		want    string
	}{
		"QuickWork":      {wait: delay - 1},
		"LongWork":       {wait: delay, want: eraseLine + "Reading [======                  ] 1/4" + eraseLine},
		"NarrowTerminal": {wait: delay, columns: 12, want: eraseLine + "Reading [==" + eraseLine},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { // The clock in here is simulated.
				var out strings.Builder
				bar := New(&out, tc.columns)
				report := bar.Step("Reading")
				time.Sleep(tc.wait)
				report(0, 0)
				report(1, 4)
				report(2, 4) // This comes too soon after the last.
				bar.Close()
				time.Sleep(delay)
				report(3, 4)
				if diff := cmp.Diff(tc.want, out.String()); diff != "" {
					t.Errorf("(-want +got):\n%s", diff)
				}
			})
		})
	}
}
