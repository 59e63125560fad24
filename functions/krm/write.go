package krm

import (
	"bytes"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// write returns items in the form of the input.
func (in *input) write(items []*yaml.RNode, results []diag.Result) ([]byte, error) {
	if in.envelope == nil {
		return in.writeStream(items)
	}
	fields, err := in.envelopeFields(results)
	if err != nil {
		return nil, err
	}
	if in.json {
		return in.writeJSON(fields, items), nil
	}
	var out bytes.Buffer
	for field := range slices.Chunk(fields, 2) {
		if field[0].Value == "items" && len(items) > 0 {
			err = in.writeItems(&out, items)
		} else {
			var text string
			text, err = encode(&yaml.Node{Kind: yaml.MappingNode, Content: field}, "")
			out.WriteString(in.lineEnds(text))
		}
		if err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}

// envelopeFields returns the keys and values of the output, with an empty list for the items.
func (in *input) envelopeFields(results []diag.Result) ([]*yaml.Node, error) {
	root := *in.envelope.YNode()
	root.Content = slices.Clone(root.Content)
	yamllayout.Set(&root, "items", document.ToYAML(document.NewArray()))
	if config := in.config(); config != nil && (isProgram(config) || config.GetKind() == "ConfigMap") {
		yamllayout.Set(&root, "functionConfig", patch(config.YNode(), withoutCredentials(yamllayout.Value(config.YNode()))))
	}
	if in.isResourceList() && len(results) > 0 {
		encoded, err := yamllayout.NodeOf(results)
		if err != nil {
			return nil, err
		}
		if earlier := yamllayout.Get(&root, "results"); earlier != nil && earlier.Kind == yaml.SequenceNode {
			encoded.Content = slices.Concat(earlier.Content, encoded.Content)
		}
		yamllayout.Set(&root, "results", encoded)
	}
	return root.Content, nil
}

// source returns the text of an item if it is as it was read.
func (in *input) source(item *yaml.RNode) (string, bool) {
	o := in.origins[item.YNode()]
	if o == nil || o.text == "" || o.fingerprint != yamllayout.Fingerprint(item.YNode()) {
		return "", false
	}
	return o.text, true
}

// lines is source for an item after which more may follow. The line end that its text may lack must not add to a value.
func (in *input) lines(item *yaml.RNode) (string, bool) {
	text, ok := in.source(item)
	return text, ok && (strings.HasSuffix(text, "\n") || !yamllayout.EndsInBlock(item.YNode()))
}

func (in *input) encodeItem(item *yaml.RNode) (string, error) {
	if o := in.origins[item.YNode()]; o != nil {
		return encode(o.document, o.text)
	}
	return encode(item.YNode(), "")
}

func (in *input) writeItems(out *bytes.Buffer, items []*yaml.RNode) error {
	out.WriteString(in.lineEnds("items:\n"))
	for _, item := range items {
		if text, ok := in.lines(item); ok {
			out.WriteString(text)
			in.endLine(out)
			continue
		}
		text, err := in.encodeItem(item)
		if err != nil {
			return err
		}
		out.WriteString(in.lineEnds(indented(text, in.indent, "- ")))
	}
	return nil
}

func (in *input) writeStream(items []*yaml.RNode) ([]byte, error) {
	var out bytes.Buffer
	document := func(text string) {
		if text != "" && out.Len() > 0 {
			in.endLine(&out)
			if !isSeparator(text) {
				out.WriteString(in.lineEnds("---\n"))
			}
		}
		out.WriteString(text)
	}
	document(in.header)
	for i, item := range items {
		if o := in.origins[item.YNode()]; o != nil {
			document(o.before)
		}
		text, ok := in.lines(item)
		if !ok && i == len(items)-1 && in.footer == "" {
			text, ok = in.source(item)
		}
		if !ok {
			encoded, err := in.encodeItem(item)
			if err != nil {
				return nil, err
			}
			text = in.lineEnds(encoded)
		}
		document(text)
	}
	document(in.footer)
	return out.Bytes(), nil
}

func (in *input) writeJSON(fields []*yaml.Node, items []*yaml.RNode) []byte {
	var out []byte
	before := "{"
	for field := range slices.Chunk(fields, 2) {
		out = append(document.AppendJSON(append(out, before...), document.NewString(field[0].Value)), ':')
		if before = ","; field[0].Value != "items" {
			out = document.AppendJSON(out, yamllayout.Value(field[1]))
			continue
		}
		out = append(out, '[')
		for i, item := range items {
			if i > 0 {
				out = append(out, ',')
			}
			if text, ok := in.source(item); ok {
				out = append(out, text...)
			} else {
				out = document.AppendJSON(out, yamllayout.Value(item.YNode()))
			}
		}
		out = append(out, ']')
	}
	return append(out, "}\n"...)
}

func (in *input) lineEnds(text string) string {
	if in.crlf {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func (in *input) endLine(out *bytes.Buffer) {
	if !bytes.HasSuffix(out.Bytes(), []byte("\n")) {
		out.WriteString(in.lineEnds("\n"))
	}
}

// encode indents lists as they are in like.
func encode(node *yaml.Node, like string) (string, error) {
	return yamllayout.Encode(node, isWide(like))
}

func isWide(text string) bool {
	// kyaml finds no key before a carriage return.
	return yaml.DeriveSeqIndentStyle(strings.ReplaceAll(text, "\r\n", "\n")) == string(yaml.WideSequenceStyle)
}
