package engine

import (
	"context"
	"io"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// An Output is what a program yields.
type Output struct {
	// Documents are in the program's order. Its public top-level variables come as one object.
	Documents []*document.Node
	// Calls are those that the program made of the host's functions, in order.
	Calls []*Call
	// Locate returns an origin for each spot. It runs the program again, so it is for findings only, and
	// the engine must still be open. That run prints nothing, writes nothing, and calls no function of the host.
	Locate func(ctx context.Context, spots []Spot) []Origin
}

// A Spot is a value that has left a program.
type Spot struct {
	// Call is nil for a value of the documents, whose Route begins with a document's index.
	// Otherwise Route leads through [Call.Arguments], and an empty one stands for the call itself.
	Call  *Call
	Route document.Route
}

// An Origin is the line of the user's that set a value. It is zero if the engine cannot tell.
type Origin struct {
	Pos diag.Position
	// Exact is false if Pos is only that of a value around the spot, as when that was decoded, given as an input or returned by the host.
	Exact bool
}

// A Function runs in the host for a program. An error fails the program at the call.
type Function func(ctx context.Context, call Call) (*document.Node, error)

// A Call is what a program passes to a [Function].
type Call struct {
	Function string
	// Args is a list and Keywords an object. Either may be nil.
	Args, Keywords *document.Node
	// Answer is what the function has returned, with the origins that it gave.
	Answer *document.Node
	// Log, Warn, Source and Volatile are the request's.
	Log      io.Writer
	Warn     func(diag.Diagnostic)
	Source   func(path string)
	Volatile func()
	// Refuse, if set, takes a finding that does not stop the program. It is about a value of the arguments, or else has a place.
	Refuse func(document.Route, diag.Diagnostic)
	// Sight, if set, says what the program can make of the answer.
	Sight func() *Sight
}

// Arguments returns an object with the fields args and keywords.
func (c Call) Arguments() *document.Node {
	return document.NewObject(c.Args.As("args"), c.Keywords.As("keywords"))
}

// Reads notes that the function reads a local file for the program.
func (c Call) Reads(path string) {
	if c.Source != nil {
		c.Source(path)
	}
}

// NoteVolatile notes that the answer may be another the next time.
func (c Call) NoteVolatile() { Request{Volatile: c.Volatile}.NoteVolatile() }

// An ArgumentError is a function's error about one value of [Call.Arguments]. The engine adds where that was set.
type ArgumentError struct {
	Route document.Route
	Err   error
}

func (e *ArgumentError) Error() string { return e.Err.Error() }
func (e *ArgumentError) Unwrap() error { return e.Err }

// Tell passes on a warning or a note about the call.
func (c Call) Tell(severity diag.Severity, message string) {
	if c.Warn != nil {
		c.Warn(diag.Diagnostic{Severity: severity, Code: diag.HostFunction, Message: message})
	}
}
