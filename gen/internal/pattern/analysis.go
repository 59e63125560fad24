package pattern

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// MatchesEmpty reports whether re can match without taking a character.
func MatchesEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return false
	case syntax.OpStar, syntax.OpQuest:
		return true
	case syntax.OpRepeat:
		return re.Min == 0 || MatchesEmpty(re.Sub[0])
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, MatchesEmpty)
	default:
		return every(re.Sub, MatchesEmpty)
	}
}

// RepeatsEmpty reports whether re repeats a part that can match nothing. The
// engines agree on whether such a pattern matches, but not on where the match ends.
func RepeatsEmpty(re *syntax.Regexp) bool {
	repeats := re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat
	return repeats && MatchesEmpty(re.Sub[0]) || slices.ContainsFunc(re.Sub, RepeatsEmpty)
}

// Excludes reports whether it is plain that no text which holds a match of re2
// has any of some characters.
func Excludes(re2, chars string) bool {
	re, err := syntax.Parse(re2, syntax.Perl)
	return err == nil && isWhole(re) && !strings.ContainsFunc(chars, func(r rune) bool { return mayTake(re, r) })
}

// IsWhole reports whether it is plain that a match of re2 is always the whole text.
func IsWhole(re2 string) bool {
	re, err := syntax.Parse(re2, syntax.Perl)
	return err == nil && isWhole(re)
}

func isWhole(re *syntax.Regexp) bool {
	return isAnchored(re, syntax.OpBeginText) && isAnchored(re, syntax.OpEndText)
}

func isAnchored(re *syntax.Regexp, anchor syntax.Op) bool {
	anchored := func(sub *syntax.Regexp) bool { return isAnchored(sub, anchor) }
	switch re.Op {
	case syntax.OpAlternate, syntax.OpCapture:
		return every(re.Sub, anchored)
	case syntax.OpConcat:
		return slices.ContainsFunc(re.Sub, anchored)
	default:
		return re.Op == anchor
	}
}

func mayTake(re *syntax.Regexp, r rune) bool {
	switch re.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return true
	case syntax.OpLiteral:
		return slices.ContainsFunc(re.Rune, func(own rune) bool { return unicode.ToLower(own) == unicode.ToLower(r) })
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			if bounds[0] <= r && r <= bounds[1] {
				return true
			}
		}
		return false
	default:
		return slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return mayTake(sub, r) })
	}
}

func every(subs []*syntax.Regexp, test func(*syntax.Regexp) bool) bool {
	return !slices.ContainsFunc(subs, func(sub *syntax.Regexp) bool { return !test(sub) })
}
