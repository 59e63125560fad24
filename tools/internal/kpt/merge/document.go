package merge

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/objects"
)

// A file is a file of resources, cut into pieces of text.
type file struct {
	// header is all before the first document.
	header string
	docs   []*doc
}

// A doc is one resource.
type doc struct {
	file, pkg string
	index     int
	// offset is the number of lines above text.
	offset int
	// tail is the comments between text and the next resource.
	text, tail string
	node       *yaml.Node
	// namesake means that another file of the package holds a resource of this name.
	namesake bool
}

var separator = lazy.Regexp(`^---(\s|$)`)

// cut finds the text of each item. It returns nil if they do not each have lines of their own.
func cut(name, pkg, data string, items []*yaml.RNode) *file {
	body := strings.TrimPrefix(data, document.BOM)
	lines := slices.Collect(strings.Lines(body))
	f := &file{docs: make([]*doc, len(items))}
	end := len(lines)
	for i, item := range slices.Backward(items) {
		first := item.YNode().Line - 1
		if first < 0 || first >= end {
			return nil
		}
		start, stop := first, first+1
		for start > 0 && !separator().MatchString(lines[start]) {
			start--
		}
		for stop < end && !separator().MatchString(lines[stop]) {
			stop++
		}
		for at := stop - 1; at > first && (lines[at][0] == '#' || strings.TrimSpace(lines[at]) == ""); at-- {
			if lines[at][0] == '#' {
				stop = at
			}
		}
		next := start
		if strings.TrimSpace(lines[start]) == "---" {
			if start++; i == 0 {
				next = start
			}
		}
		f.docs[i] = &doc{name, pkg, i, start, strings.Join(lines[start:stop], ""), strings.Join(lines[stop:end], ""), item.YNode(), false}
		end = next
	}
	f.header = data[:len(data)-len(body)] + strings.Join(lines[:end], "")
	return f
}

// join is the reverse of cut, with the line ends of model.
func (f *file) join(model string) []byte {
	var out strings.Builder
	out.WriteString(f.header)
	for i, d := range f.docs {
		if so := strings.TrimPrefix(out.String(), document.BOM); so != "" {
			if !strings.HasSuffix(so, "\n") {
				out.WriteString("\n")
			}
			if (i > 0 || !strings.HasSuffix(strings.TrimSpace(so), "---")) && !separator().MatchString(d.text) {
				out.WriteString("---\n")
			}
		}
		if out.WriteString(d.text); d.tail != "" && !strings.HasSuffix(d.text, "\n") {
			out.WriteString("\n")
		}
		out.WriteString(d.tail)
	}
	return append([]byte{}, endLike(out.String(), model)...)
}

func (f *file) sameText(g *file) bool {
	return g != nil && f.header == g.header && slices.EqualFunc(f.docs, g.docs, func(a, b *doc) bool { return a.text == b.text && a.tail == b.tail })
}

func (d *doc) isKptfile() bool { return path.Base(d.file) == kptfile.Name }

// An identity tells the resources of a tree apart. That of a Kptfile has its file for a package.
type identity struct {
	pkg string
	objects.ID
}

func (d *doc) id() identity {
	id := identity{d.pkg, objects.IDOf(yamllayout.Named(d.node))}
	if d.isKptfile() {
		id.pkg = d.file
	}
	return id
}

// kind returns what no rename or move changes, with some sign for a name.
func (d *doc) kind(sign string) identity {
	id := d.id()
	id.Namespace, id.Name = "", sign
	return id
}

// name has the form of kpt's stamp.
func (d *doc) name() string {
	return yamllayout.Text(d.node, "metadata", "namespace") + "/" + yamllayout.Text(d.node, "metadata", "name")
}

func (d *doc) place() Conflict {
	return Conflict{File: d.file, Line: d.node.Line, Resource: d.id().String()}
}

// markNamesakes marks the resources of one tree that share their name.
func markNamesakes(docs []*doc) {
	seen := map[identity]*doc{}
	for _, d := range docs {
		if other := seen[d.id()]; other != nil {
			d.namesake, other.namesake = true, true
		}
		seen[d.id()] = d
	}
}

// duplicates finds resources that one file holds twice. As in kpt, different files may hold the same.
func duplicates(docs []*doc) (problems diag.List) {
	seen := map[identity]*doc{}
	for _, d := range docs {
		id := d.id()
		if first := seen[id]; first != nil {
			problems.Addf(diag.Position{File: d.file, Line: d.node.Line}, "", "%s is given twice; the first is at line %d", id, first.node.Line)
		}
		seen[id] = d
	}
	return problems
}
