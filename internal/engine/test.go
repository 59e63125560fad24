package engine

import (
	"time"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// A TestResult is the outcome of one unit test. It shows no secret, but for those in Expected.
type TestResult struct {
	Name string
	Pos  diag.Position
	// Failure is empty if it passed.
	Failure diag.List
	// Want and Got are set if it failed as two values differ. Of a == b, a is Got. If
	// there are several such pairs, each of the two is an object with a field for each pair.
	Want, Got *document.Node
	// Expected, if set, has the files with which a failed example would pass. The engine writes none.
	Expected []File
	// Output is what it printed.
	Output   string
	Duration time.Duration
}

// Compare sets Want and Got without their secrets, unless they are equal.
func (r *TestResult) Compare(want, got *document.Node, secrets *conceal.Set) {
	if want == nil || got == nil || document.Equal(want, got) {
		return
	}
	secrets.AddNode(document.ToYAML(want))
	secrets.AddNode(document.ToYAML(got))
	r.Want, r.Got = hide(want, want, secrets), hide(got, want, secrets)
}

// hide conceals the strings of a value so that they still differ from those of other.
func hide(value, other *document.Node, secrets *conceal.Set) *document.Node {
	if value.Type() == document.String {
		text := secrets.Hide(value.Text())
		if value.Text() != other.Text() && text == secrets.Hide(other.Text()) {
			text += " (changed)"
		}
		return document.NewString(text).As(value.Key())
	}
	var children []*document.Node
	for step, child := range value.Steps() {
		children = append(children, hide(child, other.Follow(document.Route{step}), secrets))
	}
	if children == nil {
		return value
	}
	return value.Holding(children)
}
