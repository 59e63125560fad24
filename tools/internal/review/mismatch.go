package review

import (
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/objects"
)

// A Mismatch is a field in which a value is not what a test wants.
type Mismatch struct {
	Path string
	// Route leads to the wanted value, or to what would hold it.
	Route document.Route
	// Lines begin with - for what is wanted and with + for what is there.
	Lines []string
}

// Mismatches compares two values field by field. They show no secret of their own, or of the related objects.
func Mismatches(want, got *document.Node, related ...*document.Document) (all []Mismatch) {
	p := pair{old: &document.Document{Root: want}, now: &document.Document{Root: got}, differences: objects.Diff(want, got, nil)}
	known := []Object{{Document: p.old}, {Document: p.now}}
	for _, doc := range related {
		known = append(known, Object{Document: doc})
	}
	for i, f := range shown([]pair{p}, known)[0].Fields {
		m := Mismatch{Path: f.Path, Route: p.differences[i].OldRoute}
		for _, l := range f.lines()[1:] {
			m.Lines = append(m.Lines, string(l.sign)+l.text[1:])
		}
		all = append(all, m)
	}
	return all
}
