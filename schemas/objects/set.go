package objects

import (
	"slices"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/source"
)

// A Set is some documents, in order. Those of text are parsed anew for each pass over
// them ([Each]), so memory does not grow with the number of files. The zero value is empty.
type Set struct {
	docs   []*document.Document
	inputs []source.Input
}

// Of returns the set of documents that are at hand.
func Of(docs ...*document.Document) Set { return Set{docs: docs} }

// And returns the set with the documents of some inputs after its own.
func (s Set) And(inputs ...source.Input) Set { return Set{s.docs, slices.Concat(s.inputs, inputs)} }

// Held returns the documents that were at hand.
func (s Set) Held() []*document.Document { return s.docs }

// IsEmpty reports whether the set has neither documents nor inputs.
func (s Set) IsEmpty() bool { return len(s.docs)+len(s.inputs) == 0 }

// Holding returns the set with other documents at hand in place of its own.
func (s Set) Holding(docs []*document.Document) Set { return Set{docs, s.inputs} }
