package variants

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// A version is one stage of a package. Stages differ in their lines, so a place passes from one to another by way of its node.
type version struct {
	dir    string
	files  kptfile.Files
	parsed map[string][]*document.Node
}

func newVersion(dir string, files kptfile.Files) version {
	return version{dir, files, map[string][]*document.Node{}}
}

func (v version) roots(name string) []*document.Node {
	if v.parsed[name] == nil {
		docs, _ := document.Read(filepath.Join(v.dir, name), v.files[name]) // What is broken has no nodes to find.
		for _, d := range docs {
			v.parsed[name] = append(v.parsed[name], d.Root)
		}
	}
	return v.parsed[name]
}

// nodeAt returns the outermost node that begins at a place, or else the last one before it, or nil.
func (v version) nodeAt(name string, at diag.Position) (found *document.Node) {
	begins := func(n *document.Node) bool {
		return n.Pos().Line == at.Line && (at.Column == 0 || n.Pos().Column == at.Column)
	}
	var walk func(nodes []*document.Node)
	walk = func(nodes []*document.Node) {
		for _, n := range nodes {
			if p := n.Pos(); found == nil || !begins(found) {
				if begins(n) || before(p, at) && (found == nil || !before(p, found.Pos())) {
					found = n
				}
			}
			walk(n.Children())
		}
	}
	walk(v.roots(name))
	return found
}

func before(a, b diag.Position) bool {
	return a.Line < b.Line || a.Line == b.Line && a.Column < b.Column
}

// ancestry returns the nodes from the root down to n.
func ancestry(n *document.Node) (steps []*document.Node) {
	for ; n != nil; n = n.Parent() {
		steps = append(steps, n)
	}
	slices.Reverse(steps)
	return steps
}

// twin returns the counterpart of a node of from. Failing that, it returns
// the counterpart of the nearest node above, or nil, and exact is false.
func (v version) twin(from version, name string, n *document.Node) (twin *document.Node, exact bool) {
	steps := ancestry(n)
	if twin = twinOf(steps[0], from.roots(name), v.roots(name)); twin == nil {
		return nil, false
	}
	for _, step := range steps[1:] {
		next := twin.Get(step.Key())
		// The key of such an annotation changes as its function moves down the list.
		if step.Parent().Type() != document.Object || strings.HasPrefix(step.Key(), kptfile.ExpressionsPrefix) {
			if item := twinOf(step, step.Parent().Children(), twin.Children()); item != nil {
				next = item
			}
		}
		if next == nil {
			return twin, false
		}
		twin = next
	}
	return twin, true
}

// twinOf returns the one of others that stands for n, one of siblings: by value, by name, or by position if the two are as long.
func twinOf(n *document.Node, siblings, others []*document.Node) *document.Node {
	id := func(n *document.Node) string {
		return n.Get("kind").Text() + n.Get("metadata", "name").Text() + n.Get("name").Text() + n.Get("key").Text()
	}
	image := n.Get("image").Text()
	for _, alike := range []func(*document.Node) bool{
		func(other *document.Node) bool { return document.Equal(n, other) },
		func(other *document.Node) bool { return id(n) != "" && id(n) == id(other) },
		func(other *document.Node) bool {
			return image != "" && id(n)+id(other) == "" && image == other.Get("image").Text()
		},
		func(*document.Node) bool { return len(siblings) == len(others) },
	} {
		unlike := func(other *document.Node) bool { return !alike(other) }
		ours, theirs := slices.DeleteFunc(slices.Clone(siblings), unlike), slices.DeleteFunc(slices.Clone(others), unlike)
		// They are counted from the end, as a variant's functions go first.
		if i := slices.Index(ours, n); i >= 0 && len(theirs) > 0 {
			return theirs[max(i+len(theirs)-len(ours), 0)]
		}
	}
	return nil
}

// find returns the counterpart of a place in n, a node of from, as exactly as it can.
func (v version) find(from version, name string, n *document.Node, at diag.Position) place {
	twin, exact := v.twin(from, name, n)
	if twin == nil {
		return place{pos: diag.Position{File: filepath.Join(v.dir, name)}}
	}
	found := place{pos: twin.Pos()}
	if !exact {
		return found
	}
	if found.field = twin.Path(); at == n.Pos() {
		return found
	}
	// Printing a value again changes its white space, so the other characters are counted.
	ours, theirs := from.glyphs(name, n.Pos()), v.glyphs(name, twin.Pos())
	for i := 0; i < min(len(ours), len(theirs)) && ours[i].char == theirs[i].char; i++ {
		if before(ours[i].pos, at) {
			continue
		}
		found.pos.Line, found.pos.Column = theirs[i].pos.Line, theirs[i].pos.Column
		if i > 0 && ours[i].pos.Line > at.Line && ours[i-1].pos.Line == at.Line { // It is the end of a line.
			found.pos.Line, found.pos.Column = theirs[i-1].pos.Line, theirs[i-1].pos.Column+1
		}
		break
	}
	if at.Column == 0 {
		found.pos.Column = 0
	}
	return found
}

type glyph struct {
	char rune
	pos  diag.Position
}

// glyphs returns the characters of a file from start on, but for white space.
func (v version) glyphs(name string, start diag.Position) (glyphs []glyph) {
	at := diag.Position{Line: 1}
	for _, char := range string(document.Normalize(v.files[name])) {
		if at.Column++; char == '\n' {
			at.Line, at.Column = at.Line+1, 0
		} else if !unicode.IsSpace(char) && !before(at, start) {
			glyphs = append(glyphs, glyph{char, at})
		}
	}
	return glyphs
}
