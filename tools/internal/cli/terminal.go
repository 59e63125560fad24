package cli

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/weft/weft/tools/internal/cli/progress"
)

// terminalWidth reports whether w is a terminal that takes escape codes, and
// its width, which is zero if unknown.
func terminalWidth(w io.Writer) (int, bool) {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) || os.Getenv("TERM") == "dumb" {
		return 0, false
	}
	width, _, _ := term.GetSize(int(f.Fd()))
	return max(width, 0), true
}

func wantsColor(w io.Writer) bool {
	_, isTerminal := terminalWidth(w)
	return isTerminal && os.Getenv("NO_COLOR") == ""
}

// newProgressBar returns a bar that draws only if w is a terminal.
func newProgressBar(w io.Writer) *progress.Bar {
	width, isTerminal := terminalWidth(w)
	if !isTerminal {
		return progress.New(nil, 0)
	}
	return progress.New(w, width)
}
