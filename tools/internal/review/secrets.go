package review

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/source"
)

// A veil takes the secrets out of the values that are shown, in two passes: it hides
// those of each value where they stand, and then the copies of all that it has learnt.
type veil struct {
	conceal.Comparison
	isSecret map[*document.Document]func(path []string) bool
}

func newVeil(all []Object) *veil {
	v := &veil{isSecret: map[*document.Document]func([]string) bool{}}
	for _, o := range all {
		// The schemas of definitions are large, and are no one's secret.
		root := o.Root
		if strings.HasSuffix(o.Kind, source.DefinitionMark) {
			root = root.With(nil, "spec", "versions")
		}
		v.isSecret[o.Document] = v.Learn(document.ToYAML(root))
	}
	return v
}

// Concealed returns some objects as a diff would show them.
func Concealed(all []Object) []*document.Node {
	v, roots := newVeil(all), make([]*document.Node, len(all))
	for i, o := range all {
		if roots[i] = o.Root; !strings.HasSuffix(o.Kind, source.DefinitionMark) {
			roots[i] = v.copies(v.own(o.Document, nil, o.Root))
		}
	}
	return roots
}

// shown returns the change of each pair. It learns from all objects, as one that stays may have a secret that another repeats.
func shown(pairs []pair, all []Object) []Change {
	if len(pairs) == 0 {
		return nil
	}
	v := newVeil(all)
	changes := make([]Change, len(pairs))
	for i, p := range pairs {
		switch {
		case p.now == nil:
			changes[i].Action = Removed
		case p.old == nil && strings.HasSuffix(p.now.Kind, source.DefinitionMark):
			changes[i].Action = Added
		case p.old == nil:
			changes[i] = Change{Action: Added, Body: v.own(p.now, nil, p.now.Root.With(nil, "apiVersion").With(nil, "kind"))}
		default:
			changes[i] = Change{Action: Changed, Fields: v.fields(p)}
		}
	}
	for i, c := range changes {
		changes[i].Body = v.copies(c.Body)
		for j, f := range c.Fields {
			c.Fields[j] = Field{v.Hide(f.Path), v.copies(f.Old), v.copies(f.New), f.IsOrder}
		}
	}
	return changes
}

func (v *veil) fields(p pair) (fields []Field) {
	for _, d := range p.differences {
		f := Field{d.Path, d.Old, d.New, d.IsOrder}
		switch oldPath, newPath := pathOf(d.OldRoute), pathOf(d.NewRoute); {
		case d.IsOrder:
		// What was a secret, or becomes one, is hidden on both sides.
		case d.Old != nil && d.New != nil && (v.hides(p.old, oldPath) || v.hides(p.now, newPath)):
			f.Old, f.New = document.NewString(conceal.Mark), document.NewString(conceal.Mark)
		case isFile(d.Old) && d.New.Type() == document.String || isFile(d.New) && d.Old.Type() == document.String:
			old, now := v.Files(d.New.Key(), d.Old.Text(), d.New.Text())
			f.Old, f.New = document.NewString(old), document.NewString(now)
		default:
			f.Old, f.New = v.own(p.old, oldPath, d.Old), v.own(p.now, newPath, d.New)
		}
		fields = append(fields, f)
	}
	return fields
}

// hides reports whether the value at a path is a secret, or is in a patch for a Secret, as Flux and Argo CD have them.
func (v *veil) hides(of *document.Document, path []string) bool {
	holder := of.Root
	for _, key := range path {
		if key == "patch" && holder.Get("target", "kind").Text() == "Secret" {
			return true
		}
		index, err := strconv.Atoi(key)
		if err != nil || holder.Type() != document.Array {
			index = -1
		}
		holder = holder.Follow(document.Route{{Key: key, Index: index}})
	}
	return v.isSecret[of](path)
}

func isFile(value *document.Node) bool { return strings.Contains(value.Text(), "\n") }

func pathOf(route document.Route) (path []string) {
	for _, step := range route {
		if step.Index >= 0 {
			step.Key = strconv.Itoa(step.Index)
		}
		path = append(path, step.Key)
	}
	return path
}

// own hides the secrets in a value, which may be nil, at a path of an object.
func (v *veil) own(of *document.Document, path []string, value *document.Node) *document.Node {
	switch {
	case value == nil:
		return nil
	case v.hides(of, path):
		return document.NewString(conceal.Mark)
	case isFile(value):
		_, text := v.Files(value.Key(), "", value.Text())
		return document.NewString(text)
	case value.Type() < document.Array:
		return value
	}
	var children []*document.Node
	for step, child := range value.Steps() {
		children = append(children, v.own(of, slices.Concat(path, pathOf(document.Route{step})), child).As(step.Key))
	}
	return value.Holding(children)
}

// copies hides what a value, which may be nil, repeats of any secret.
func (v *veil) copies(value *document.Node) *document.Node {
	if value == nil {
		return nil
	}
	return document.NewArray(value).Rebuild(func(_ *document.Node, children []*document.Node) []*document.Node {
		for i, child := range children {
			if text := child.Spelling(); text != conceal.Mark && v.Hide(text) != text {
				children[i] = document.NewString(v.Hide(text)).As(child.Key())
			}
		}
		return children
	}).Items()[0]
}
