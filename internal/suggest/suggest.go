// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"strconv"
	"strings"
)

// Nearest returns the candidate closest to name, or "" if none is close. Case
// is ignored, and of equally close candidates the first wins.
func Nearest(name string, candidates []string) string {
	typed := []rune(strings.ToLower(name))
	// One slip in a short name, two in a longer one.
	best, limit := "", min(2, (len(typed)+1)/4)
	for _, candidate := range candidates {
		known := []rune(strings.ToLower(candidate))
		if max(len(known)-len(typed), len(typed)-len(known)) > limit {
			continue
		}
		if d := Distance(typed, known); d <= limit {
			best, limit = candidate, d-1
		}
	}
	return best
}

// Distance counts the insertions, deletions, changes and swaps of neighbours
// that turn a into b.
func Distance(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, last, row = last, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			change := last[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			row[j] = min(change, last[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}

// Hint returns the end of a message that offers the [Nearest] candidate, or "" if there is none but name itself.
func Hint(name string, candidates []string) string { return Offer(Meant(name, candidates)) }

// Meant is [Nearest], but "" for a name that is itself a candidate.
func Meant(name string, candidates []string) string {
	if near := Nearest(name, candidates); near != name {
		return near
	}
	return ""
}

// Offer returns the end of a message that offers a name, or "" for none.
func Offer(meant string) string {
	if meant == "" {
		return ""
	}
	return "; did you mean " + strconv.Quote(meant) + "?"
}

// Either lists what may be chosen, as in "a, b or c".
func Either(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
