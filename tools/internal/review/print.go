package review

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// Formats lists the names that [Report.Print] knows.
var Formats = []string{"text", "json", "markdown"}

// Print writes the report in one of [Formats]. Only text has colours.
func (r *Report) Print(w io.Writer, format string, color bool) (err error) {
	switch format {
	case "json":
		err = diag.WriteReport(w, r.jsonChanges(), r.Findings)
	case "markdown":
		_, err = io.WriteString(w, r.markdown())
	default:
		_, err = w.Write(r.text(color))
	}
	if err != nil {
		return fmt.Errorf("cannot print the changes: %w", err)
	}
	return nil
}

// findings returns them as people are to read them, with the errors first.
func (r *Report) findings() diag.List {
	found := r.Findings.Finished().Merged()
	return slices.Concat(found.Errors(), found.Warnings())
}

func (r *Report) text(color bool) []byte {
	var out bytes.Buffer
	write := func(l line, indent, style string) {
		text := strings.TrimRight(string(l.sign)+indent+l.text, " ")
		if style += map[byte]string{'+': "32", '-': "31", '~': "33"}[l.sign]; color && style != "" {
			text = "\x1b[" + style + "m" + text + "\x1b[0m"
		}
		out.WriteString(text + "\n")
	}
	for _, b := range r.blocks() {
		write(b.title(), " ", "1;")
		for _, l := range b.lines {
			write(l, "   ", "")
		}
		out.WriteByte('\n')
	}
	if len(r.Findings) > 0 {
		out.WriteString(r.findings().Text(color) + "\n")
	}
	return out.Bytes()
}

func (r *Report) jsonChanges() (changes []json.RawMessage) {
	object := func(fields ...*document.Node) *document.Node {
		return document.NewObject(slices.DeleteFunc(fields, func(n *document.Node) bool { return n == nil })...)
	}
	value := func(key string, n *document.Node) *document.Node {
		if n == nil {
			return nil
		}
		return n.As(key)
	}
	text := func(key, text string) *document.Node {
		if text == "" {
			return nil
		}
		return document.NewString(text).As(key)
	}
	for _, c := range r.Changes {
		fields := document.ArrayOf(c.Fields, func(f Field) *document.Node {
			field := object(text("path", f.Path), value("old", f.Old), value("new", f.New), text("diff", f.hunks()))
			if f.IsOrder {
				return field.With(document.NewBool(true), "order")
			}
			return field
		})
		changes = append(changes, document.AppendJSON(nil, object(
			text("target", c.Target), text("apiVersion", c.Object.APIVersion), text("kind", c.Object.Kind), text("namespace", c.Object.Namespace),
			text("name", c.Object.Name), text("generateName", c.Object.GenerateName), text("change", string(c.Action)), fields.As("fields"),
		)))
	}
	return changes
}
