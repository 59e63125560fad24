package convert

import (
	"slices"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// keepType leaves out of a resource the nulls that its type cannot write, if they are all
// that would cost it the type. The server reads such a null as a field that is not set.
// It returns a warning for each but a creationTimestamp, which only exporters write.
func keepType(r *gen.Resource, comments map[*document.Node][]string, write gen.Printer) (warnings diag.List) {
	if r.Type == nil || !r.Root.Any(func(n *document.Node) bool { return n.Type() == document.Null }) {
		return nil
	}
	_, misfits := write(gen.Program{Resources: []gen.Resource{*r}})
	unset := map[*document.Node]bool{}
	for _, p := range misfits {
		// A required field is reported at its object, and not at its null. A list would lose an item.
		n, rest := r.Root.Locate(p.Field)
		if rest != "" || n.Type() != document.Null || n.Pos() != p.Pos || n.Parent().Type() == document.Array {
			return nil
		}
		if unset[n] = true; n.Key() != "creationTimestamp" {
			warnings.Addf(p.Pos, p.Field, "this null is left out, as its type cannot write one; the server reads both as not set")
		}
	}
	if len(unset) == 0 {
		return nil
	}
	kept, doc := *r, *r.Document
	kept.Document, doc.Root = &doc, r.Root.Rebuild(func(_ *document.Node, children []*document.Node) []*document.Node {
		return slices.DeleteFunc(children, func(n *document.Node) bool { return unset[n] })
	})
	if _, misfits := write(gen.Program{Resources: []gen.Resource{kept}}); len(misfits) > 0 {
		return nil
	}
	copyComments(r.Root, kept.Root, unset, comments)
	*r = kept
	return warnings
}

// copyComments gives a copy the comments of its original. Those of an unset field go to its object.
func copyComments(from, to *document.Node, unset map[*document.Node]bool, comments map[*document.Node][]string) {
	comments[to] = slices.Clone(comments[from])
	copies := to.Children()
	for _, child := range from.Children() {
		if unset[child] {
			comments[to] = append(comments[to], comments[child]...)
			continue
		}
		copyComments(child, copies[0], unset, comments)
		copies = copies[1:]
	}
}
