package merge

import (
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
)

const (
	// maxLines bounds a stretch in which no line is unique. A longer one counts as one change.
	maxLines = 1000
	// maxRounds bounds how often a stretch is divided again at its own unique lines.
	maxRounds = 8
)

// kept returns the index in b of each line of a and of a's end, or -1.
//
// It is a patience diff: lines that each text has once divide the texts, and only
// what lies between goes to difflib, whose time grows with the square or worse.
func kept(a, b []string) []int {
	at := append(slices.Repeat([]int{-1}, len(a)), len(b))
	var align func(i, endA, j, endB, round int)
	align = func(i, endA, j, endB, round int) {
		if i == endA || j == endB {
			return
		}
		var pairs [][2]int
		if round < maxRounds && !slices.Equal(a[i:endA], b[j:endB]) {
			pairs = uniquePairs(a[i:endA], b[j:endB])
		}
		if len(pairs) > 0 {
			fromA, fromB := i, j
			for _, p := range pairs {
				align(fromA, i+p[0], fromB, j+p[1], round+1)
				at[i+p[0]], fromA, fromB = j+p[1], i+p[0]+1, j+p[1]+1
			}
			align(fromA, endA, fromB, endB, round+1)
			return
		}
		size := endA - i
		for ; i < endA && j < endB && a[i] == b[j]; i, j = i+1, j+1 {
			at[i] = j
		}
		for ; i < endA && j < endB && a[endA-1] == b[endB-1]; endA, endB = endA-1, endB-1 {
			at[endA-1] = endB - 1
		}
		switch {
		case i == endA || j == endB:
		case endA-i < size: // What is left may have unique lines.
			align(i, endA, j, endB, round)
		case max(endA-i, endB-j) <= maxLines:
			for _, block := range difflib.NewMatcher(a[i:endA], b[j:endB]).GetMatchingBlocks() {
				for k := range block.Size {
					at[i+block.A+k] = j + block.B + k
				}
			}
		}
	}
	align(0, len(a), 0, len(b), 0)
	return inverse(slide(inverse(slide(at, b)), a))
}

// inverse turns what [kept] returns for a and b into that for b and a.
func inverse(at []int) []int {
	back := slices.Repeat([]int{-1}, at[len(at)-1]+1)
	for i, j := range at {
		if j >= 0 {
			back[j] = i
		}
	}
	return back
}

// slide moves each run of lines that only b has up to where it begins with the least indentation. A new block that
// begins as the next one does would otherwise seem to start in the middle of that, and get the edits of its first lines.
func slide(at []int, b []string) []int {
	indent := func(line string) int {
		if strings.TrimSpace(line) == "" {
			return math.MaxInt
		}
		return len(line) - len(strings.TrimLeft(line, " \t"))
	}
	for i := 1; i < len(at); i++ {
		from, to, best := at[i-1]+1, at[i], 0
		for up := 1; up <= min(i, from, to-from) && at[i-up] == from-up && b[from-up] == b[to-up]; up++ {
			if indent(b[from-up]) < indent(b[from-best]) {
				best = up
			}
		}
		for k := i - best; k < i; k++ {
			at[k] += to - from
		}
	}
	return at
}

// uniquePairs returns the indexes in a and in b of the most lines that each has once, and in the same order.
func uniquePairs(a, b []string) [][2]int {
	type seen struct{ inA, inB, index int }
	lines := make(map[string]seen, len(a))
	for _, line := range a {
		lines[line] = seen{inA: lines[line].inA + 1}
	}
	for j, line := range b {
		if s, ok := lines[line]; ok {
			lines[line] = seen{s.inA, s.inB + 1, j}
		}
	}
	type link struct {
		pair   [2]int
		before *link
	}
	var ends []*link // The lowest end of a rising chain of each length.
	for i, line := range a {
		s := lines[line]
		if s.inA != 1 || s.inB != 1 {
			continue
		}
		l, n := &link{pair: [2]int{i, s.index}}, sort.Search(len(ends), func(n int) bool { return ends[n].pair[1] > s.index })
		if n > 0 {
			l.before = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, nil)
		}
		ends[n] = l
	}
	pairs := make([][2]int, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		if pairs[n] = ends[n].pair; n > 0 {
			ends[n-1] = ends[n].before
		}
	}
	return pairs
}
