package link

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/lazy"
)

// A word is a token that the formatter neither adds nor removes.
type word struct {
	// text is the same for all numbers, and for all strings.
	text       string
	start, end int
	// lineEnd is where the code on its line ends, or on the last line that continues it.
	lineEnd int
}

// A remark is a comment, with the index of the last word before it on its line, or -1.
type remark struct {
	text         string
	start, after int
}

const anyNumber, anyString = "0", `"`

var numeral = lazy.Regexp(`^(?:0[xXoObB]\w+|[\d_]+(?:\.[\d_]*)?(?:[eE][+-]?\d+)?\w*)`)

func wordsOf(src string) (words []word, remarks []remark) {
	tokens, _ := lex(src)
	end, lineStart := 0, 0
	for _, t := range append(tokens, token{start: len(src), end: len(src), first: true}) {
		if t.start < end { // It is within a string or a number.
			continue
		}
		at := end
		for line := range strings.Lines(src[end:t.start]) {
			if i := strings.IndexByte(line, '#'); i >= 0 {
				r := remark{text: strings.TrimSpace(line[i:]), start: at + i, after: -1}
				if at == end && len(words) > lineStart {
					r.after = len(words) - 1
				}
				remarks = append(remarks, r)
			}
			at += len(line)
		}
		for ; t.first && lineStart < len(words); lineStart++ {
			words[lineStart].lineEnd = end
		}
		end = t.end
		switch {
		case t.kind == none, t.is(","):
		case t.is(")") && len(words) > lineStart && words[len(words)-1].text == "(": // It drops those of Schema() {}.
			words = words[:len(words)-1]
		case t.kind == number:
			end = t.start + len(numeral().FindString(src[t.start:]))
			words = append(words, word{text: anyNumber, start: t.start, end: end})
		case t.kind == text, t.kind == escaped:
			words = append(words, word{text: anyString})
		case t.is("elif"): // The formatter makes one of an else that holds only an if.
			words = append(words, word{text: "else"}, word{text: ":"}, word{text: "if"})
		default:
			words = append(words, word{text: t.text})
		}
	}
	return words, remarks
}

// maxPasses bounds the calls of a formatter whose result never settles.
const maxPasses = 8

// Reformat calls KCL's formatter until the text settles, as the lines that one pass breaks can make the next break more.
func Reformat(src string, format func(string) (string, error)) (string, error) {
	for range maxPasses {
		out, err := formatOnce(src, format)
		if err != nil || out == src {
			return out, err
		}
		src = out
	}
	return src, nil
}

// formatOnce spares src two habits of the formatter. It prints a number from its
// value, so 1.0 becomes an integer and 0o644 is 420. And it moves a comment that follows code down
// to the next item, or into the middle of its line. If it has reordered the code, its result stands.
func formatOnce(src string, format func(string) (string, error)) (string, error) {
	words, remarks := wordsOf(src)
	remarks = slices.DeleteFunc(remarks, func(r remark) bool { return r.after < 0 })
	var cuts []insertion
	for _, r := range remarks {
		cuts = append(cuts, insertion{offset: r.start, replaced: len(r.text)})
	}
	out, err := format(apply(src, 0, len(src), cuts))
	if err != nil {
		return "", err
	}
	printed, _ := wordsOf(out)
	if !slices.EqualFunc(words, printed, func(a, b word) bool { return a.text == b.text }) {
		return format(src)
	}
	var numbers, comments []insertion
	for i, w := range words {
		if w.text == anyNumber {
			numbers = append(numbers, insertion{offset: printed[i].start, text: src[w.start:w.end], replaced: printed[i].end - printed[i].start})
		}
	}
	out = apply(out, 0, len(out), numbers)
	printed, _ = wordsOf(out)
	for _, r := range remarks {
		comments = append(comments, insertion{offset: printed[r.after].lineEnd, text: " " + r.text})
	}
	return apply(out, 0, len(out), comments), nil
}

// LostComment returns the line of the first comment of src that formatted does not have.
func LostComment(src, formatted string) (line int, lost bool) {
	_, had := wordsOf(src)
	_, has := wordsOf(formatted)
	left := map[string]int{}
	for _, r := range has {
		left[r.text]++
	}
	for _, r := range had {
		if left[r.text]--; left[r.text] < 0 {
			return 1 + strings.Count(src[:r.start], "\n"), true
		}
	}
	return 0, false
}
