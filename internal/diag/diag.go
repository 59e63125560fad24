// Package diag describes problems in users' input. Each has a place, and they
// are collected so that one run reports them all.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Position is a place in a source. Line and Column count from 1 and are zero
// when unknown.
type Position struct {
	File   string
	Line   int
	Column int
}

// String returns file:line:column, without the parts that are unknown.
func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	default:
		return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
	}
}

// A Diagnostic is one finding. Field is a path such as spec.ports[0].name, or empty.
type Diagnostic struct {
	Pos     Position
	Field   string
	Message string
}

// Error returns "position: field: message", without the parts that are empty.
func (p Diagnostic) Error() string {
	parts := []string{p.Pos.String(), p.Field, p.Message}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": ")
}

// AsWarning returns "position: warning: field: message".
func (p Diagnostic) AsWarning() string {
	return Diagnostic{Pos: p.Pos, Field: "warning", Message: Diagnostic{Field: p.Field, Message: p.Message}.Error()}.Error()
}

// A List collects problems. The zero value is ready to use.
type List []Diagnostic

// Addf appends a problem.
func (l *List) Addf(pos Position, field, format string, args ...any) {
	*l = append(*l, Diagnostic{Pos: pos, Field: field, Message: fmt.Sprintf(format, args...)})
}

// Sorted returns the problems in source order, without repeats.
func (l List) Sorted() List {
	sorted := slices.Clone(l)
	slices.SortFunc(sorted, func(a, b Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Pos.File, b.Pos.File),
			cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Column, b.Pos.Column),
			cmp.Compare(a.Field, b.Field),
			cmp.Compare(a.Message, b.Message),
		)
	})
	return slices.Compact(sorted)
}

// Err returns the sorted list as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l.Sorted()
}

// Error returns one problem per line.
func (l List) Error() string {
	lines := make([]string, len(l))
	for i, p := range l {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}
