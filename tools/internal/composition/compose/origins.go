package compose

import (
	"strconv"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// A Note returns a line to append to a message, which says where a program has the first of some texts.
type Note func(clues ...string) string

// Origins lead from a place in what a program printed, which nobody has seen, back
// to the program. The zero value is ready to use.
type Origins struct{ byOutput map[string]origin }

type origin struct {
	file string
	docs []*document.Document
	note Note
}

// Read returns the documents that the program in file printed.
func (o *Origins) Read(file string, output []byte, note Note) ([]*document.Document, diag.List) {
	name := file + " (output)"
	docs, problems := document.Read(name, output)
	o.byOutput = with(o.byOutput, name, origin{file, docs, note})
	return docs, problems
}

// Problems returns a copy of the list, in which those of a program's output name the program.
func (o *Origins) Problems(problems diag.List) (traced diag.List) {
	for _, p := range problems {
		traced = append(traced, o.problem(p))
	}
	return traced
}

// Trace does the same for an error. One that is wrapped or joined is left as it is.
func (o *Origins) Trace(err error) error {
	switch err := err.(type) { //nolint:errorlint // Unwrapping would lose what is around it.
	case stepError:
		return stepError{o.problem(err.Diagnostic), err.cause}
	case diag.List:
		return o.Problems(err)
	case diag.Diagnostic:
		return o.problem(err)
	}
	return err
}

func (o *Origins) problem(p diag.Diagnostic) diag.Diagnostic {
	from, ok := o.byOutput[p.Pos.File]
	if !ok {
		return p
	}
	for _, doc := range from.docs {
		if n, rest := doc.Root.Locate(p.Field); p.Field != "" && rest == "" && n.Pos() == p.Pos {
			p.Message += from.note(clues(n)...)
			break
		}
	}
	p.Pos = diag.Position{File: from.file}
	return p
}

// clues returns the ways in which KCL and Pkl would write a field, the most telling first.
func clues(n *document.Node) (texts []string) {
	if n.Text() != "" {
		literal := strconv.Quote(n.Text())
		texts = append(texts, n.Key()+" = "+literal, literal)
	}
	if key := n.Key(); key != "" {
		texts = append(texts, key+" = ", key+" {")
	}
	return texts
}
