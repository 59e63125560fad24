package engine

import (
	"slices"
	"strings"
)

// Habits are what the words of a program allow it to do with a value that it is given.
//
// Beside naming the keys that lead there, a program has two ways to depend on what lies deep
// in a value: to walk it, for which it must tell objects from scalars, and to look into its text.
type Habits struct {
	// Walks also stands for comparing two values, of which neither is a constant, and for any effect that a second run would repeat.
	Walks, MakesText, ReadsText bool
	// ComputesKeys means that it can read a field without naming it, which takes it one level down.
	ComputesKeys bool
}

// Or returns the habits of a program that has both parts.
func (h Habits) Or(other Habits) Habits {
	return Habits{h.Walks || other.Walks, h.MakesText || other.MakesText, h.ReadsText || other.ReadsText, h.ComputesKeys || other.ComputesKeys}
}

// A Sight is what a program's own texts and its arguments tell of the values that it can depend on.
type Sight struct {
	habits Habits
	texts  []string
}

// Add takes in one more text.
func (s *Sight) Add(text string, habits Habits) {
	s.habits, s.texts = s.habits.Or(habits), append(s.texts, text)
}

// Reaches reports whether the program may depend on what lies below some keys, each inside the one before.
func (s *Sight) Reaches(keys ...string) bool {
	isNamed := func(key string) bool {
		return slices.ContainsFunc(s.texts, func(text string) bool { return strings.Contains(text, key) })
	}
	h := s.habits
	return h.Walks || h.MakesText && h.ReadsText || h.ComputesKeys && len(keys) < 2 || slices.ContainsFunc(keys, isNamed)
}
