// Package diag describes what is wrong with users' input, and prints that.
//
// A [Diagnostic] stays data from whoever finds it until it is printed, so code that
// must tell one from another goes by its [Code] and never by its words. A [Printer]
// writes text, JSON, GitHub's annotations or SARIF, and [Diagnostic.Result] gives the
// form of a KRM function. [List.Hidden] takes secrets out.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Position is a place in a source. Line and Column count from 1, the latter in
// characters, and are zero when unknown.
type Position struct {
	File   string
	Line   int
	Column int
	// Within, if set, is the field of File whose text Line and Column count in, as the file does not hold that line for line.
	Within string
	// Ordinal tells apart the values that File computes, which are on no line. It is never printed.
	Ordinal int
}

// String returns file:line:column, without the parts that are unknown.
func (p Position) String() string {
	switch {
	case p.Within != "" && p.Line == 0:
		return join(": ", p.File, p.Within)
	case p.Within != "" && p.Column == 0:
		return join(": ", p.File, fmt.Sprintf("%s line %d", p.Within, p.Line))
	case p.Within != "":
		return join(": ", p.File, fmt.Sprintf("%s line %d, column %d", p.Within, p.Line, p.Column))
	case p.Line == 0:
		return p.File
	case p.File == "":
		return fmt.Sprintf("line %d", p.Line)
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	default:
		return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
	}
}

// Compare orders positions by file, and then as they come in it.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Within, q.Within), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column), cmp.Compare(p.Ordinal, q.Ordinal))
}

// A Severity says whether a finding fails the run. Any but [Warning] and [Info] does, the zero value too.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// Fails reports whether the severity is that of an error.
func (s Severity) Fails() bool { return s != Warning && s != Info }

// An Object is what a Kubernetes object calls itself.
type Object struct {
	APIVersion   string `yaml:"apiVersion"`
	Kind         string `yaml:"kind"`
	Name         string `yaml:"name"`
	Namespace    string `yaml:"namespace,omitempty"`
	GenerateName string `yaml:"-"`
}

// String returns the object as messages name it, such as "Cart shop/main".
func (o Object) String() string {
	name := o.Name
	if name == "" && o.GenerateName != "" {
		name = o.GenerateName + "*"
	}
	if name != "" && o.Namespace != "" {
		name = o.Namespace + "/" + name
	}
	return strings.TrimSpace(o.Kind + " " + name)
}

// A Diagnostic is one finding. Only Message is needed.
type Diagnostic struct {
	Severity Severity
	Code     Code
	Pos      Position
	// Width is how many characters it is about, from Pos on, or zero if that is unknown.
	Width  int
	Object Object
	// Field is a path such as spec.ports[0].name.
	Field   string
	Message string
	// Full is set if Message was shortened for people. Programs get this in its place.
	Full string
	// Excerpt is the line of a program at Pos.
	Excerpt Excerpt
	Related []Related
	Fix     Fix
	// Target names the target of a project that it was found in, or several with commas between them.
	Target string
	// Example is the JSON of an object that shows it.
	Example string
}

// A Fix says what a name was probably meant to be. It is zero unless New is set.
type Fix struct {
	// Old is the key of the finding's field or, with InValue, its value.
	Old, New string
	InValue  bool
}

// ValueFix returns the fix for a value, which is zero if nothing is meant.
func ValueFix(typed, meant string) Fix {
	if meant == "" {
		return Fix{}
	}
	return Fix{Old: typed, New: meant, InValue: true}
}

// An Excerpt is a line of a source. Its mark is at Column, which a hidden secret can make differ from the position's.
type Excerpt struct {
	Text   string
	Column int
}

// A Related is a further line of a finding: words that lead up to a place, such as "called from", or either alone.
type Related struct {
	Message string
	Pos     Position
}

// Error returns the finding as text, without colours.
func (d Diagnostic) Error() string { return d.Text(false) }

// Compare orders findings by their place. It is zero for one that repeats the other.
func (d Diagnostic) Compare(e Diagnostic) int {
	return cmp.Or(d.Pos.Compare(e.Pos), cmp.Compare(d.Field, e.Field), cmp.Compare(d.Message, e.Message),
		cmp.Compare(d.Object.String(), e.Object.String()), cmp.Compare(d.Severity, e.Severity))
}

// A List collects findings. The zero value is ready to use.
type List []Diagnostic

// Of returns the findings that an error holds, or else one with its text. It is empty for nil.
func Of(err error) List {
	if list, ok := errors.AsType[List](err); ok || err == nil {
		return list
	}
	if d, ok := errors.AsType[Diagnostic](err); ok {
		return List{d}
	}
	return List{{Message: err.Error()}}
}

// Addf appends an error.
func (l *List) Addf(pos Position, field, format string, args ...any) {
	*l = append(*l, Diagnostic{Pos: pos, Field: field, Message: fmt.Sprintf(format, args...)})
}

// Map returns a copy of the list in which each finding has been changed.
func (l List) Map(change func(*Diagnostic)) List {
	l = slices.Clone(l)
	for i := range l {
		l[i].Related = slices.Clone(l[i].Related)
		change(&l[i])
	}
	return l
}

// Moved returns a copy of the list in which each position has been changed, the related ones too.
func (l List) Moved(move func(*Position)) List {
	return l.Map(func(d *Diagnostic) {
		move(&d.Pos)
		for i := range d.Related {
			move(&d.Related[i].Pos)
		}
	})
}

// AsWarnings returns a copy of the list in which all are warnings.
func (l List) AsWarnings() List { return l.Map(func(d *Diagnostic) { d.Severity = Warning }) }

// Coded returns a copy of the list in which the findings that had no code have one.
func (l List) Coded(code Code) List {
	return l.Map(func(d *Diagnostic) { d.Code = cmp.Or(d.Code, code) })
}

// Filter returns the findings that keep accepts.
func (l List) Filter(keep func(Diagnostic) bool) List {
	return slices.DeleteFunc(slices.Clone(l), func(d Diagnostic) bool { return !keep(d) })
}

// Errors returns the findings that fail a run.
func (l List) Errors() List { return l.Filter(func(d Diagnostic) bool { return d.Severity.Fails() }) }

// Warnings returns the others.
func (l List) Warnings() List {
	return l.Filter(func(d Diagnostic) bool { return !d.Severity.Fails() })
}

// Has reports whether the list holds d, or what repeats it.
func (l List) Has(d Diagnostic) bool {
	return slices.ContainsFunc(l, func(e Diagnostic) bool { return d.Compare(e) == 0 })
}

// Sorted returns the findings in source order, without repeats.
func (l List) Sorted() List {
	sorted := slices.Clone(l)
	slices.SortFunc(sorted, Diagnostic.Compare)
	return slices.CompactFunc(sorted, func(d, e Diagnostic) bool { return d.Compare(e) == 0 })
}

// Merged returns the list with what several targets have in common said once, for all of them.
func (l List) Merged() (merged List) {
	first := map[string]int{}
	for _, d := range l {
		target := d.Target
		d.Target = ""
		i, isRepeat := first[d.Error()]
		switch {
		case !isRepeat || target == "" || merged[i].Target == "":
			first[d.Error()], d.Target = len(merged), target
			merged = append(merged, d)
		case !slices.Contains(strings.Split(merged[i].Target, ", "), target):
			merged[i].Target += ", " + target
		}
	}
	return merged
}

// Err returns the sorted list as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l.Sorted()
}

// Error returns the findings as text, without colours.
func (l List) Error() string { return l.Text(false) }

// A UsageError means that a command's arguments do not fit together.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// Usagef returns a [UsageError].
func Usagef(format string, args ...any) error { return UsageError(fmt.Sprintf(format, args...)) }

// ErrReported ends a command that has printed why it fails.
var ErrReported = errors.New("the findings have been printed")
