// Package assist answers an editor's questions about a place in a YAML or JSON manifest: what
// can be typed there, what it means, and where it leads. It knows nothing of any protocol.
//
// Text that is being typed seldom parses, and a parsed tree does not say where a value ends. So
// a forgiving scanner outlines the document at the cursor (outline.go, scan.go, flow.go), and finds the
// word there. The document's values (values.go) then lead from that to a field of a schema (place.go).
package assist

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/links"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/tools/internal/render/describe"
)

// A File is a text as the editor has it. Its positions are those of a parsed
// document, so a byte order mark takes no column. One past a line's end stands for that end.
type File struct {
	Name, Text string
	// Known should be opened with descriptions.
	Known *registry.Registry
}

// A Span is some characters of one line, or a place between two if Width is zero.
type Span struct {
	Pos   diag.Position
	Width int
}

// Hover describes the field whose key or value is at a position, and returns that word. The text is empty if there is none.
func (f File) Hover(at diag.Position) (markdown string, word Span) {
	o := f.outline(at)
	if o == nil || o.word.isEmpty() {
		return "", Span{}
	}
	p := o.place(f.Known, o.at)
	// An item or an entry of a map is mostly described with the whole.
	for p.holder != nil && p.field != nil && !p.isDeclared() && p.field.Schema.Description+p.field.Schema.Resolved().Description == "" {
		p = p.holder
	}
	switch {
	case p.isType() && p.holder.kind != anyKind && p.holder.isTop():
		markdown = describe.At(p.holder.kind, p.holder.field).Markdown()
	case p.isDeclared():
		markdown = describe.Property(p.holder.kind, p.holder.field, p.step.Key).Markdown()
	case p.field != nil && p.holder != nil:
		markdown = describe.At(p.kind, p.field).Markdown()
	default:
		return "", Span{}
	}
	return markdown, o.span(o.word)
}

// Targets returns where the reference or the selector at a position leads: to objects among
// those given, which include the file's own, or to the very key or port in them.
func (f File) Targets(ctx context.Context, at diag.Position, among []*document.Document) []diag.Position {
	o := f.outline(at)
	if o == nil || o.word.isEmpty() {
		return nil
	}
	var route document.Route
	p := o.place(f.Known, o.at)
	for ; p != nil && !p.isTop(); p = p.holder {
		route = append(route, p.step)
	}
	if p == nil {
		return nil
	}
	slices.Reverse(route)
	// An item of a typed list does not say what it is.
	object := p.value.With(document.NewString(p.id.APIVersion), "apiVersion").With(document.NewString(p.id.Kind), "kind")
	return links.Follow(ctx, f.Known, document.Rooted(object), route.String(), among)
}

// outline scans the document at a position. It returns nil where no word is or could be, as in a comment.
func (f File) outline(at diag.Position) *outline {
	// Files joined with cat keep their byte order marks.
	text := strings.ReplaceAll(string(document.Normalize([]byte(f.Text))), "\n"+document.BOM, "\n")
	o := &outline{file: f.Name, firstLine: 1}
	start, end, cursor, number := 0, 0, -1, 0
	for line := range strings.SplitSeq(text, "\n") {
		if number++; document.IsMarker([]byte(line)) {
			if cursor >= 0 {
				break
			}
			start, o.firstLine = end, number
		}
		if number == at.Line {
			cursor = end + offsetOf(line, at.Column)
		}
		end += len(line) + 1
	}
	if cursor < 0 {
		return nil
	}
	o.text, o.cursor = text[start:min(end, len(text))], cursor-start
	if o.scan(); o.at == nil {
		return nil
	}
	return o
}

func offsetOf(line string, column int) int {
	for offset := range line {
		if column--; column < 1 {
			return offset
		}
	}
	return len(line)
}

// span places a token. Of one that has several lines, it takes the part on the cursor's.
func (o *outline) span(t token) Span {
	if t.start <= o.cursor && o.cursor <= t.end {
		t = token{max(t.start, o.lineStart(o.cursor)), min(t.end, o.lineEnd(o.cursor))}
	}
	line, column := o.firstLine+strings.Count(o.text[:t.start], "\n"), 1+utf8.RuneCountInString(o.text[o.lineStart(t.start):t.start])
	return Span{diag.Position{File: o.file, Line: line, Column: column}, utf8.RuneCountInString(o.source(t))}
}
