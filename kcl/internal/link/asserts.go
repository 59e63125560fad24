package link

import (
	"slices"
	"strings"
)

// Compared is the function of [Observer] that is given both sides of a failed assertion.
const Compared = "compared"

// ObserveAssert returns a source whose assert a == b around a line tells [Observer] of a and b as it fails.
// It returns "" if the line has no such statement.
func ObserveAssert(src string, line int) string {
	tokens, sure := lex(src)
	all := span{tokens, 0, len(tokens)}
	lineOf := func(t token) int { return strings.Count(src[:t.start], "\n") + 1 }
	from := -1
	for i, t := range tokens {
		if t.is("assert") && lineOf(t) <= line {
			from = i
		}
	}
	if from < 0 || !sure {
		return ""
	}
	// The test ends at its condition or its message, and the statement with its line or its block.
	equals, test, message, end := -1, -1, -1, from+1
	for ; end < len(tokens) && !tokens[end].first && !tokens[end].closes(); end = all.next(end) {
		switch t := tokens[end]; {
		case t.is(",") && message < 0:
			message = end
		case message >= 0, test >= 0:
		case t.is("if"):
			test = end
		case t.is("==") && equals < 0:
			equals = end
		case slices.ContainsFunc([]string{"==", "!=", "<", ">", "<=", ">=", "in", "is", "not", "and", "or"}, t.is):
			return ""
		}
	}
	if message < 0 {
		message = end
	}
	if test < 0 {
		test = message
	}
	if equals < 0 || equals+1 >= test || lineOf(tokens[end-1]) < line {
		return ""
	}
	text := func(from, to int) string { return src[tokens[from].start:tokens[to-1].end] }
	observed := ", " + Observer + "." + Compared + "(" + text(from+1, equals) + ", " + text(equals+1, test) + ")"
	return "import kcl_plugin." + Observer + "\n" + src[:tokens[message-1].end] + observed + src[tokens[end-1].end:]
}
