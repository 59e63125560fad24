// Package progress draws a one-line progress bar for work that turns out to be long.
package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const (
	// delay keeps the bar from flashing up during quick work.
	delay    = 500 * time.Millisecond
	interval = 80 * time.Millisecond
	cells    = 24
	// eraseLine returns to the first column and clears the line.
	eraseLine = "\r\x1b[K"
)

// A Bar shows one step at a time. It is safe for concurrent use.
type Bar struct {
	mu       sync.Mutex
	terminal io.Writer // It is nil once the bar is closed.
	columns  int
	nextDraw time.Time
	drawn    bool
}

// New returns a bar for a terminal that is columns wide, or of unknown width
// if that is zero. With a nil terminal it draws nothing.
func New(terminal io.Writer, columns int) *Bar {
	return &Bar{terminal: terminal, columns: columns, nextDraw: time.Now().Add(delay)}
}

// Step returns a function that reports how far the named step has come.
func (b *Bar) Step(name string) func(done, total int) {
	return func(done, total int) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.terminal == nil || total <= 0 || time.Now().Before(b.nextDraw) {
			return
		}
		filled := min(max(done, 0), total) * cells / total
		line := fmt.Sprintf("%s [%s%s] %d/%d", name, strings.Repeat("=", filled), strings.Repeat(" ", cells-filled), done, total)
		// A line that wraps could not be erased.
		if b.columns > 0 && len(line) >= b.columns {
			line = line[:b.columns-1]
		}
		_, _ = io.WriteString(b.terminal, eraseLine+line) // The work matters, and the bar does not.
		b.drawn, b.nextDraw = true, time.Now().Add(interval)
	}
}

// Close erases the bar. Later reports are ignored.
func (b *Bar) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drawn {
		_, _ = io.WriteString(b.terminal, eraseLine)
	}
	b.terminal, b.drawn = nil, false
}
