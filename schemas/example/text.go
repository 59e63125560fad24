package example

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/schemas"
)

// maxStates bounds a search for a text.
const maxStates = 50_000

// A TextQuery asks for a text that has a match of one pattern, and none of another unless that is empty.
type TextQuery struct {
	Match, Miss string
	// Least and Most count characters.
	Least, Most int
	// Seed, unless it is zero, varies which of the shortest is found.
	Seed uint64
}

// QueryOf asks for a text that fits a schema's pattern and lengths.
func QueryOf(s *schemas.Schema) TextQuery {
	return TextQuery{Match: s.Pattern, Least: int(*cmp.Or(s.MinLength, new(int64))), Most: int(*cmp.Or(s.MaxLength, new(int64(math.MaxInt32))))}
}

var patterns lazy.Map[string, *regexp.Regexp]

func matches(pattern, text string) bool {
	re := patterns.Get(pattern, func() *regexp.Regexp {
		re, _ := regexp.Compile(pattern) // Nothing fits a malformed one.
		return re
	})
	return re != nil && re.MatchString(text)
}

// Fits reports whether a text is one that the query asks for.
func (q TextQuery) Fits(text string) bool {
	length := utf8.RuneCountInString(text)
	return length >= q.Least && length <= q.Most && matches(q.Match, text) && (q.Miss == "" || !matches(q.Miss, text))
}

// An Answer says what came of a search.
type Answer int

// The answers.
const (
	Found Answer = iota
	// None means that there is no such text, and Unknown that the search was given up.
	None
	Unknown
)

// Find returns a shortest text. It runs both patterns at once over all texts, and goes on only from those that lead somewhere new.
func (q TextQuery) Find() (string, Answer) {
	match, miss := compile(q.Match), compile(cmp.Or(q.Miss, `[^\x00-\x{10FFFF}]`))
	switch {
	case q.Least > q.Most:
		return "", None
	case match == nil || miss == nil || q.Least > MaxSize:
		return "", Unknown
	}
	letters := alphabet(q.Seed, match, miss)
	if plain := strings.Repeat(string(letters[0]), q.Least); q.Fits(plain) {
		return plain, Found
	}
	type state struct {
		before      *state
		last        rune
		length      int
		match, miss threads
	}
	seen := map[string]bool{}
	for queue := []*state{{last: -1}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if at.length >= q.Least && at.match.step(match, at.last, -1).matched && !at.miss.step(miss, at.last, -1).matched {
			text := make([]rune, at.length)
			for ; at.before != nil; at = at.before {
				text[at.length-1] = at.last
			}
			return string(text), Found
		}
		if len(seen) > maxStates {
			return "", Unknown
		}
		for _, letter := range letters {
			next := &state{at, letter, at.length + 1, at.match.step(match, at.last, letter), at.miss.step(miss, at.last, letter)}
			key := fmt.Sprint(min(next.length, q.Least), letter == '\n', syntax.IsWordChar(letter), next.match, next.miss)
			if next.length <= q.Most && !next.miss.matched && !seen[key] {
				seen[key], queue = true, append(queue, next)
			}
		}
	}
	return "", None
}

func compile(pattern string) *syntax.Prog {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	prog, _ := syntax.Compile(re.Simplify()) // It never fails.
	return prog
}

// threads are where a pattern's program stands between two characters.
type threads struct {
	waiting []uint32
	matched bool
}

// step takes one more character, or the end if next is less than zero. A match can begin anywhere.
func (t threads) step(prog *syntax.Prog, last, next rune) (after threads) {
	if t.matched {
		return t
	}
	visited := make([]bool, len(prog.Inst))
	for stack := append(slices.Clone(t.waiting), uint32(prog.Start)); len(stack) > 0; { //nolint:gosec // It is an index.
		pc := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; visited[pc] {
			continue
		}
		visited[pc] = true
		switch inst := &prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return threads{matched: true}
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			stack = append(stack, inst.Out)
		case syntax.InstEmptyWidth:
			if wanted := syntax.EmptyOp(inst.Arg); syntax.EmptyOpContext(last, next)&wanted == wanted { //nolint:gosec // It is one.
				stack = append(stack, inst.Out)
			}
		default:
			if next >= 0 && inst.MatchRune(next) {
				after.waiting = append(after.waiting, inst.Out)
			}
		}
	}
	slices.Sort(after.waiting)
	after.waiting = slices.Compact(after.waiting)
	return after
}

// alphabet returns one character for each set that the programs cannot tell apart, the plainest first.
func alphabet(seed uint64, progs ...*syntax.Prog) (letters []rune) {
	candidates := []rune("abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	if seed != 0 {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(36, func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] }) //nolint:gosec // It must be repeatable.
	}
	for c := '~'; c >= ' '; c-- {
		candidates = append(candidates, c)
	}
	candidates = append(candidates, 'é', '\n', '\t')
	var classes []*syntax.Inst
	for _, prog := range progs {
		for i, inst := range prog.Inst {
			for _, bound := range inst.Rune {
				candidates = append(candidates, bound, bound+1, bound-1, unicode.SimpleFold(bound), unicode.SimpleFold(unicode.SimpleFold(bound)))
			}
			if len(inst.Rune) > 0 {
				classes = append(classes, &prog.Inst[i])
			}
		}
	}
	seen, tried := map[string]bool{}, map[rune]bool{}
	for _, c := range candidates {
		if tried[c] || !utf8.ValidRune(c) {
			continue
		}
		tried[c] = true
		signature := fmt.Appendf(nil, "%v %v", c == '\n', syntax.IsWordChar(c))
		for i, class := range classes {
			if class.MatchRune(c) {
				signature = fmt.Append(signature, " ", i)
			}
		}
		if !seen[string(signature)] {
			seen[string(signature)], letters = true, append(letters, c)
		}
	}
	return letters
}
