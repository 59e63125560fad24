package pkl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/lazy"
)

// A Formatted is a source as pkl format lays it out, or else why it is not. The problem names no file.
type Formatted struct {
	Text    string
	Problem *diag.Diagnostic
}

// formatBatch is how many paths fit on a command line on every system.
const formatBatch = 250

var (
	parserError = lazy.Regexp("(?s)Could not format `[^`]*?(\\d+)\\.pkl`: (.*?) at \\((\\d+):(\\d+) - \\d+:\\d+\\)")
	quotedError = lazy.Regexp(`(?m)^>\t(.+)(?s:.*?)^>\t *(\d+) \| `)
)

// Format lays out sources, which are UTF-8, and evaluates none. One process serves
// many. The error is for a pkl that cannot be used.
func Format(ctx context.Context, sources []string) ([]Formatted, error) {
	command, err := Find()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "weft-format-")
	if err != nil {
		return nil, fmt.Errorf("cannot format Pkl: %w", err)
	}
	defer os.RemoveAll(dir)
	f := formatter{results: make([]Formatted, len(sources))}
	if f.command, err = filepath.Abs(command); err == nil {
		f.dir, err = filepath.Abs(dir)
	}
	// With the space every file changes, so pkl names each that it has done.
	for i := 0; i < len(sources) && err == nil; i++ {
		err = os.WriteFile(f.file(i), []byte(sources[i]+"\n "), 0o600)
	}
	for next := 0; next < len(sources) && err == nil; {
		next, err = f.format(ctx, next, min(next+formatBatch, len(sources)))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot format Pkl: %w", err)
	}
	for i, result := range f.results {
		if result.Problem == nil && !slices.Equal(substance(sources[i]), substance(result.Text)) {
			f.results[i] = Formatted{Problem: &diag.Diagnostic{Message: "Pkl's formatter would change more than the layout of this file"}}
		}
	}
	return f.results, nil
}

// substance is what formatting must keep. It has no order, as imports and modifiers are sorted.
func substance(source string) []rune {
	runes := slices.DeleteFunc([]rune(source), func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
	slices.Sort(runes)
	return runes
}

type formatter struct {
	command, dir string
	results      []Formatted
}

func (f *formatter) file(i int) string { return filepath.Join(f.dir, strconv.Itoa(i)+".pkl") }

// format does the files from start up to end, and returns the first that is left.
func (f *formatter) format(ctx context.Context, start, end int) (int, error) {
	args := []string{"format", "--write"}
	for i := start; i < end; i++ {
		args = append(args, f.file(i))
	}
	stdout, stderr, err := f.run(ctx, args...)
	if err != nil {
		return 0, err
	}
	for _, found := range parserError().FindAllStringSubmatch(stderr, -1) {
		if i := digits(found[1]); i < end {
			message, _, _ := strings.Cut(found[2], "\n")
			f.results[i].Problem = &diag.Diagnostic{Code: diag.CompileError, Pos: diag.Position{Line: digits(found[3]), Column: digits(found[4])}, Message: message}
		}
	}
	for i := start; i < end; i++ {
		switch {
		case f.results[i].Problem != nil:
		case strings.Contains(stdout, string(filepath.Separator)+filepath.Base(f.file(i))):
			text, err := os.ReadFile(f.file(i))
			if err != nil {
				return 0, err
			}
			f.results[i].Text = string(text)
		case strings.Contains(stderr, "org.pkl."):
			f.results[i].Problem = f.crash(ctx, i)
			return i + 1, ctx.Err()
		default:
			return 0, fmt.Errorf("it takes pkl 0.30 or later, and %s format said: %s", f.command, strings.TrimSpace(stderr))
		}
	}
	return end, nil
}

// crash explains a file that has ended the formatter, as some syntax errors do. The analysis
// of imports reports those properly, and here may load no other module.
func (f *formatter) crash(ctx context.Context, i int) *diag.Diagnostic {
	_, stderr, _ := f.run(ctx, "analyze", "imports", "--no-project", "--allowed-modules", `repl:,pkl:,file:.*/`+filepath.Base(f.file(i)), f.file(i)) // Then it says nothing.
	if found := quotedError().FindStringSubmatch(stderr); found != nil {
		return &diag.Diagnostic{Code: diag.CompileError, Pos: diag.Position{Line: digits(found[2])}, Message: strings.TrimSpace(found[1])}
	}
	return &diag.Diagnostic{Message: "Pkl's formatter crashed on this file"}
}

// run takes no exit code for an error. It starts pkl at the root, as that evaluates the PklProject above its folder.
func (f *formatter) run(ctx context.Context, args ...string) (stdout, stderr string, err error) {
	var out, log strings.Builder
	cmd := exec.CommandContext(ctx, f.command, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = filepath.VolumeName(f.dir)+string(filepath.Separator), &out, &log
	err = cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		err = nil
	}
	return out.String(), log.String(), cmp.Or(ctx.Err(), err)
}

func digits(text string) int {
	n, _ := strconv.Atoi(text) // It matched as digits.
	return n
}
