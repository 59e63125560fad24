package krm

import (
	"bytes"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// A Document is a resource with a text that spells it, and that can stand in any
// file or list: it has Unix line ends, and no mark that begins or ends a document.
type Document struct {
	Item *yaml.RNode
	Text string
}

// Document lays one resource out as [Stream.Write] does. The documents that hold
// only comments become comments of their neighbour.
func (s *Stream) Document(p Placed) (Document, error) {
	in := *s.in
	if p.Index != 0 {
		in.header = ""
	}
	if p.Index != s.Len()-1 {
		in.footer = ""
	}
	data, err := (&Stream{in: &in, data: s.data}).Write([]Placed{p}, false)
	if err != nil {
		return Document{}, err
	}
	return standalone(p.Item, string(data), p.Wide)
}

// standalone keeps as much of text as it can without changing a value or losing a comment.
func standalone(item *yaml.RNode, text string, wide bool) (Document, error) {
	var kept strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(strings.TrimPrefix(text, document.BOM), "\r\n", "\n")) {
		if line = strings.TrimSuffix(line, "\n"); isSeparator(line) {
			if line = strings.TrimSpace(line[len("---"):]); line == "" && kept.Len() == 0 {
				continue
			}
		}
		if line != "..." {
			kept.WriteString(line + "\n")
		}
	}
	stream, err := ReadStream([]byte(kept.String()))
	if err != nil || stream.Len() != 1 || !spells(kept.String(), item.YNode()) {
		return printed(item, item.YNode(), wide)
	}
	// The item gets the comments around it, so that they follow it into any file.
	o, line := stream.in.origins[stream.in.items[0].YNode()], item.YNode().Line
	item = stream.Items()[0]
	item.YNode().Line, item.YNode().FootComment = line, strings.TrimSpace(item.YNode().FootComment+"\n"+o.document.FootComment)
	if wide && !stream.IsWide(0) { // Other programs print all lists of a ResourceList alike.
		return printed(item, o.document, wide)
	}
	return Document{item, kept.String()}, nil
}

func printed(item *yaml.RNode, node *yaml.Node, wide bool) (Document, error) {
	text, err := yamllayout.Encode(node, wide)
	return Document{item, text}, err
}

// Join returns documents as a YAML stream.
func Join(documents []Document) []byte {
	var out bytes.Buffer
	for i, d := range documents {
		if i > 0 {
			out.WriteString("---\n")
		}
		out.WriteString(d.Text)
	}
	return out.Bytes()
}

// Wrap returns documents as a ResourceList. The config may be nil.
func Wrap(documents []Document, config *Document) []byte {
	out := bytes.NewBufferString("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:")
	if len(documents) == 0 {
		out.WriteString(" []")
	}
	out.WriteString("\n")
	for _, d := range documents {
		out.WriteString(indented(d.Text, "", "- "))
	}
	if config != nil {
		out.WriteString("functionConfig:\n" + indented(config.Text, "", "  "))
	}
	return out.Bytes()
}

// indented returns a document as a value further in, whose first line begins with lead.
func indented(text, indent, lead string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString(indent + lead)
			lead = "  "
		}
		out.WriteString(line)
	}
	return out.String()
}

// Unwrap returns the items of a ResourceList, a List or a stream on stdin.
func Unwrap(data []byte) ([]Document, error) {
	in, err := readInput(data)
	if err != nil {
		return nil, err
	}
	documents := make([]Document, len(in.items))
	for i, item := range in.items {
		o := in.origins[item.YNode()]
		text := o.before + o.text
		switch {
		case in.json || o.text == "":
			text, err = in.encodeItem(item)
		case in.envelope != nil:
			text = outdented(text, len(in.indent))
		}
		if i == 0 {
			text = in.header + text
		}
		if i == len(in.items)-1 {
			text += in.footer
		}
		if err == nil {
			documents[i], err = standalone(item, text, yamllayout.Annotation(item.YNode(), bookkeeping.Indent) == string(yaml.WideSequenceStyle))
		}
		if err != nil {
			return nil, err
		}
	}
	return documents, nil
}

// outdented returns the entry of a list whose dash is in the given column as a document.
func outdented(entry string, column int) string {
	var (
		out    strings.Builder
		inside bool
	)
	for line := range strings.Lines(entry) {
		indent, rest := indentOf(line)
		if !inside && strings.HasPrefix(rest, "-") {
			inside, line = true, strings.Replace(line, "-", " ", 1)
			if indent, rest = indentOf(line); rest == "" {
				continue
			}
		}
		out.WriteString(line[min(indent, column+len("- ")):])
	}
	return out.String()
}
