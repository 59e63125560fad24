package kclmod

import "github.com/weft/weft/internal/diag"

// An Error is findings, with the errors that they word.
type Error struct {
	diag.List
	Causes []error
}

// Unwrap returns the findings and the causes.
func (e *Error) Unwrap() []error { return append([]error{e.List}, e.Causes...) }

// An UnavailableError is the failure of a source of packages, for which the program may not be to blame.
type UnavailableError struct{ Err error }

func (e UnavailableError) Error() string { return e.Err.Error() }
func (e UnavailableError) Unwrap() error { return e.Err }
