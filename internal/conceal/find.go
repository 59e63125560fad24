package conceal

import (
	"bytes"
	"index/suffixarray"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/lazy"
)

const (
	// minRun is the length from which any text that a secret has too is taken for a part of it.
	minRun = 12
	// minWord is the same for a word of both letters and digits.
	minWord = 6
	// edge stands before and after each secret in the index of parts.
	edge = "\x00"
)

var (
	// enclosed matches a value in quotes, or as in KCL's str(value).
	enclosed = lazy.Regexp(`"[^"\n]*"|'[^'\n]*'|\([^()"'\n]*\)`)
	word     = lazy.Regexp(`[[:alnum:]]+`)
	ellipsis = lazy.Regexp(`\.\.\.|…`)
)

// An index finds secrets in time that grows with the text, and only by a logarithm with their number.
type index struct {
	whole []string // Sorted.
	// parts is of the secrets in lower case, or nil if there are none.
	parts *suffixarray.Index
}

func newIndex(values map[string]bool) *index {
	x, joined := &index{}, []byte(edge)
	for secret, parts := range values {
		for _, form := range spellings(secret) {
			if len(form) < minBare || isCommonWord(form) {
				x.whole = append(x.whole, `"`+form+`"`, "'"+form+"'", "str("+form+")")
				continue
			}
			if x.whole = append(x.whole, form); parts {
				joined = append(append(joined, lower(form)...), edge...)
			}
		}
		// A report may indent a secret of several lines.
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); len(line) >= minBare && !isCommonWord(line) && !strings.HasSuffix(line, ":") {
				x.whole = append(x.whole, line)
			}
		}
	}
	if slices.Sort(x.whole); len(joined) > len(edge) {
		x.parts = suffixarray.New(joined)
	}
	return x
}

// lower changes only ASCII, so that offsets stay.
func lower(text string) []byte {
	b := []byte(text)
	for i, c := range b {
		if c >= 'A' && c <= 'Z' {
			b[i] += 'a' - 'A'
		}
	}
	return b
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }

func (x *index) findWhole(m *mask) {
	joins := func(i int) bool { return i > 0 && i < len(m.text) && isLetter(m.text[i-1]) && isLetter(m.text[i]) }
	for i := 0; i < len(m.text) && len(x.whole) > 0; i++ {
		// A secret such as user is not in the word username.
		if n := x.longest(m.text[i:]); n >= minWord || n > 0 && !joins(i) && !joins(i+n) {
			m.cover(i, i+n)
			i += n - 1
		}
	}
}

// longest returns the length of the longest secret that text begins with.
func (x *index) longest(text string) int {
	for text != "" {
		i, found := slices.BinarySearch(x.whole, text)
		if found {
			return len(text)
		}
		if i == 0 {
			break
		}
		// Whatever text begins with sorts before it, and so begins its neighbour too.
		n, before := 0, x.whole[i-1]
		for n < len(before) && before[n] == text[n] {
			n++
		}
		text = text[:n]
	}
	return 0
}

// findParts finds what is left of a secret that a runtime has shortened, or a program has cut up.
func (x *index) findParts(m *mask) {
	if x.parts == nil {
		return
	}
	text := lower(m.text)
	has := func(before string, part []byte, after string) bool {
		return len(x.parts.Lookup(slices.Concat([]byte(before), part, []byte(after)), 1)) > 0
	}
	for i := 0; i+minRun <= len(text); i++ {
		// Indentation and rules are in any text.
		if run := text[i : i+minRun]; len(bytes.Trim(run, " \t\n-|^")) > minRun/2 && len(x.parts.Lookup(run, 1)) > 0 {
			m.cover(i, i+minRun)
		}
	}
	for _, at := range word().FindAllIndex(text, -1) {
		if w := text[at[0]:at[1]]; len(w) >= minWord && bytes.ContainsFunc(w, unicode.IsDigit) && has("", w, "") {
			m.cover(at[0], at[1])
		}
	}
	for _, at := range enclosed().FindAllIndex(text, -1) {
		inner := text[at[0]+1 : at[1]-1]
		if len(inner) < minBare || at[0] > 0 && text[at[0]-1] == '[' {
			continue
		}
		// A plain word, which may name a field, is in many a secret that is a file.
		isPlain := !slices.ContainsFunc(inner, func(c byte) bool { return !isLetter(c) })
		if has(edge, inner, "") || has("", inner, edge) || !isPlain && has("", inner, "") {
			m.cover(at[0]+1, at[1]-1)
		}
	}
	isGap := func(i int) bool { return i < 0 || i >= len(text) || !isLetter(text[i]) && !isDigit(text[i]) }
	for _, at := range ellipsis().FindAllIndex(text, -1) {
		for n := 1; n < minRun; n++ {
			if from := at[0] - n; from >= 0 && isGap(from-1) && (has(edge, text[from:at[0]], "") || has("\n", text[from:at[0]], "")) {
				m.cover(from, at[0])
			}
			if to := at[1] + n; to <= len(text) && isGap(to) && has("", text[at[1]:to], edge) {
				m.cover(at[1], to)
			}
		}
	}
}
