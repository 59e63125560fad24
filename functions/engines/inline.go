package engines

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

// An Enclosure is a YAML file that may hold an inline program. The zero value is no file.
type Enclosure struct {
	File string
	Text []byte
	// Line is where the config begins. If it is zero, the file must hold the program only once.
	Line int
	// Field, if set, gives the place of a field of the config, which then stands for every line of a program that is not found.
	Field func(path string) diag.Position
}

// Relocate returns findings about an inline program with their places moved to the enclosing
// file. Where the file does not hold the program line for line, a place becomes "FIELD line N".
// Field is the path of the program in its config, such as spec.source.
func (p Program) Relocate(found diag.List, field string, in Enclosure) diag.List {
	if p.kind() != inlineSource {
		return found
	}
	source := strings.Split(trimmed(p.Source), "\n")
	start, isPlaced := in.find(field[strings.LastIndexByte(field, '.')+1:], source)
	return found.Moved(func(at *diag.Position) {
		if at.File != engine.InlineName+cmp.Or(p.Language, KCL).Extension() {
			return
		}
		if at.Line > len(source) { // The end of the program is not the file's next field.
			at.Line, at.Column = len(source), 0
		}
		if !isPlaced && in.Field != nil {
			*at = in.Field(field)
			return
		}
		if at.File = in.File; !isPlaced {
			at.Within = field
			return
		}
		if at.Line = start.Line + max(at.Line, 1) - 1; at.Column > 0 {
			at.Column += start.Column - 1
		}
	})
}

// RelocateError is [Program.Relocate] for the error of a run, which may be nil.
func (p Program) RelocateError(err error, field string, in Enclosure) error {
	if failed, ok := errors.AsType[*engine.ProgramError](err); ok {
		failed.Diagnostics = p.Relocate(failed.Diagnostics, field, in)
	}
	return err
}

// Place returns where a place in the source that is the value of key is in the file, if that holds it line for line.
func (in Enclosure) Place(source, key string, at diag.Position) (diag.Position, bool) {
	lines := strings.Split(trimmed(source), "\n")
	start, ok := in.find(key, lines)
	return diag.Position{File: in.File, Line: start.Line + min(at.Line, len(lines)) - 1, Column: start.Column + at.Column - 1}, ok
}

// find returns where the first character of a program is. It compares text, so a
// scalar that is folded or escaped, or that a function has changed, is not found.
func (in Enclosure) find(key string, source []string) (start diag.Position, found bool) {
	lines := strings.Split(string(document.Normalize(in.Text)), "\n")
	for i := max(in.Line-1, 0); i < len(lines); i++ {
		at, ok := scalarAt(lines, i, key, source)
		switch {
		case !ok:
		case in.Line > 0:
			return at, true
		case found:
			return diag.Position{}, false
		default:
			start, found = at, true
		}
	}
	return start, found
}

// scalarAt reports whether lines[i] gives key a value that is written as source is.
func scalarAt(lines []string, i int, key string, source []string) (diag.Position, bool) {
	_, value, ok := strings.Cut(lines[i], key+":")
	if !ok {
		return diag.Position{}, false
	}
	if value = strings.TrimLeft(value, " \t"); !strings.HasPrefix(value, "|") {
		if !strings.HasPrefix(value, source[0]) && strings.IndexAny(value, `"'`) == 0 {
			value = value[1:]
		}
		column := len([]rune(strings.TrimSuffix(lines[i], value))) + 1
		return diag.Position{Line: i + 1, Column: column}, len(source) == 1 && strings.HasPrefix(value, source[0])
	}
	block := lines[i+1:]
	if len(block) < len(source) {
		return diag.Position{}, false
	}
	first := slices.IndexFunc(source, func(line string) bool { return trimmed(line) != "" })
	if first < 0 {
		return diag.Position{}, false
	}
	indent := strings.Repeat(" ", max(len(trimmed(block[first]))-len(trimmed(source[first])), 0))
	for j, line := range source {
		if trimmed(block[j]) != trimmed(indent+line) {
			return diag.Position{}, false
		}
	}
	return diag.Position{Line: i + 2, Column: len(indent) + 1}, true
}
