package kcl

import (
	"context"
	"slices"
	"strings"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"

	"github.com/weft/weft/kcl/internal/link"
	"github.com/weft/weft/kcl/internal/load"
)

// A program's twin is a copy of it with marks, which say how each key was written
// (private.go) or where (locate.go). It is run only to read those: every value comes
// from the program itself. It prints nothing, changes no file, and shares the answers
// of the host's functions with the program.

// dumpFunction matches what writes a file without the file module.
var dumpFunction = lazy.Regexp(`\b\w+\.dump(_all)?_to_file\b`)

// rewritten writes a copy of the program to dir, from what is in memory. It returns nil if it cannot.
func (p *plan) rewritten(why purpose, dir string, mark func(source int, file *load.File) string) *plan {
	program := *p.Program
	program.Files = nil
	for i, file := range p.Files {
		marked := *file
		if marked.Text = mark(i, file); strings.Contains(marked.Text, "_to_file") {
			marked.Text = dumpFunction().ReplaceAllString(marked.Text, "print")
		}
		marked.Imports = link.Imports(marked.Text)
		program.Files = append(program.Files, &marked)
	}
	program.Entries = program.Files[:len(p.Entries)]
	other := &plan{Program: &program, written: p.written, engine: p.engine, workDir: p.workDir, scratch: p.scratch, dir: dir, inline: p.inline, keys: p.keys, purpose: why}
	if other.arrange() != nil {
		return nil
	}
	return other
}

// marked returns values as the program has them, and a function that gives them as its
// twin has them. That is nil if the twin fails, or never has these values.
func (r *run) marked(ctx context.Context, function string, values *document.Node) (*document.Node, func() *document.Node) {
	if !r.isTwin() {
		return values, func() *document.Node {
			exits := r.runTwin(ctx)
			if same := exits[exitOf(function, values)]; same != nil {
				return same
			}
			return exits[exitOf(function, outline(values))]
		}
	}
	plain := mapObjects(values, withoutMarks)
	// Marks show in an encoded object or its checksum, so a call is also known by its
	// outline, as long as all calls with that outline have their marks in the same places.
	like, marks := exitOf(function, outline(plain)), outline(values)
	if other, seen := r.exits[like]; seen && other.String() != marks.String() {
		marks = nil
	}
	r.exits[like], r.exits[exitOf(function, plain)] = marks, values
	return plain, func() *document.Node { return values }
}

// outline returns values with null for each string of an object.
func outline(values *document.Node) *document.Node {
	return mapObjects(values, func(object []*document.Node) []*document.Node {
		for i, field := range object {
			if field.Type() == document.String {
				object[i] = document.NewNull().As(field.Key())
			}
		}
		return object
	})
}

// exitOf identifies a call by its arguments. The documents leave only once.
func exitOf(function string, values *document.Node) question {
	if function == "" {
		return question{}
	}
	return questionOf([]byte(function), document.AppendJSON(nil, values))
}

// runTwin returns all that left the twin. It runs once for an attempt.
func (r *run) runTwin(ctx context.Context) map[question]*document.Node {
	if r.exits != nil {
		return r.exits
	}
	r.exits = map[question]*document.Node{}
	if p := r.twin(); p != nil {
		twin := &run{plan: p, req: r.req, built: r.built, answers: r.answers, exits: r.exits}
		twin.req.Log = nil
		_, _ = twin.documents(ctx) // A failure shows as an exit that is missing.
	}
	return r.exits
}

// asData returns an input or an answer as the program is to get it. For a twin, its keys count as quoted.
func (r *run) asData(v *document.Node) *document.Node {
	if !r.isTwin() || r.search != nil {
		return v
	}
	return mapObjects(v, func(object []*document.Node) []*document.Node {
		for _, e := range object {
			if _, isBare := r.keys().Bare(e.Key()); isBare {
				object = append(object, e.As(e.Key()+link.QuotedMark))
			}
		}
		return object
	})
}

func withoutMarks(object []*document.Node) []*document.Node {
	return slices.DeleteFunc(object, func(e *document.Node) bool {
		return strings.HasSuffix(e.Key(), link.BareMark) || strings.HasSuffix(e.Key(), link.QuotedMark)
	})
}

// mapObjects copies v, and gives the fields of each of the copy's objects to change.
func mapObjects(v *document.Node, change func([]*document.Node) []*document.Node) *document.Node {
	return v.Rebuild(func(parent *document.Node, children []*document.Node) []*document.Node {
		if parent.Type() == document.Object {
			return change(children)
		}
		return children
	})
}
