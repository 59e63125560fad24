// Package scan finds the import statements of a KCL file without parsing it. It
// takes any text, so it also serves programs that do not compile.
package scan

import (
	"regexp"
	"strings"
	"sync"
)

// An Import is an import statement.
type Import struct {
	// Path is dotted, and begins with dots if it is relative.
	Path string
	// Start and End are the offsets of the path as written.
	Start, End int
	// Line counts from 1.
	Line    int
	Aliased bool
}

const gap = `(?:[ \t\f]|\\\r?\n)`

var (
	statement = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^import` + gap + `*((?:\.` + gap + `*)*[$\pL_][\pL\pN_]*(?:` + gap + `*\.` + gap + `*[$\pL_][\pL\pN_]*)*)(` + gap + `+as\b)?`)
	})
	padding = strings.NewReplacer(" ", "", "\t", "", "\f", "", "\\", "", "\r", "", "\n", "", "$", "")
	// The parser goes on after a stray token, so anything but a word may stand between the two.
	fileImport = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`import[^A-Za-z0-9_]+file\b`) })
)

// Imports returns the imports of a file, in order.
func Imports(text string) []Import {
	var all []Import
	line, counted := 1, 0
	for i, last := 0, strings.LastIndex(text, "import"); i <= last; {
		switch c := text[i]; {
		case c == '#':
			i = lineEnd(text, i)
		case c == '"' || c == '\'':
			i = stringEnd(text, i)
		case isWord(c):
			start := i
			for i < len(text) && isWord(text[i]) {
				i++
			}
			if text[start:i] != "import" {
				continue
			}
			if m := statement().FindStringSubmatchIndex(text[start:]); m != nil {
				line, counted = line+strings.Count(text[counted:start], "\n"), start
				i = start + m[3]
				all = append(all, Import{Path: padding.Replace(text[start+m[2] : i]), Start: start + m[2], End: i, Line: line, Aliased: m[4] >= 0})
			}
		default:
			i++
		}
	}
	return all
}

// MayImportFile reports whether anything in text, be it in a string or a comment,
// looks like an import of the file module. If not, there is none.
func MayImportFile(text string) bool { return fileImport().MatchString(text) }

func isWord(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9'
}

func lineEnd(text string, i int) int {
	if n := strings.IndexByte(text[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(text)
}

// stringEnd returns the offset after the string that opens at i. A backslash keeps
// a quote from closing even a raw string.
func stringEnd(text string, i int) int {
	quote := text[i : i+1]
	if i+2 < len(text) && text[i+1] == text[i] && text[i+2] == text[i] {
		quote = text[i : i+3]
	}
	for i += len(quote); i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			if i++; strings.HasPrefix(text[i:], "\r\n") {
				i++
			}
		case c == '\n' && len(quote) == 1:
			return i
		case c == quote[0] && strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		}
	}
	return len(text)
}
