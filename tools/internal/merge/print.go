package merge

import (
	"errors"
	"maps"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
)

// A printer writes a merged resource for which no side's text will do.
type printer struct {
	hasher
	// foot is the comment below the resource.
	foot string
	// wide indents lists below their keys.
	wide bool
}

// reprint returns the text of merged, as near as it can to localText, which is that of local.
// Each candidate is read back, so a layout never changes a value.
func (p printer) reprint(merged, local *yaml.Node, localText string) (string, error) {
	printed, err := p.faithful(merged) // If it fails, a comment may be in the way, and all count as lost.
	lost := commentsBelow(merged)
	if maps.DeleteFunc(lost, func(text string, _ bool) bool { return strings.Contains(printed, text) }); err != nil || len(lost) > 0 {
		moved, rest := p.hoist(merged, lost)
		p.foot = joinComments(rest, p.foot)
		if printed, err = p.faithful(moved); err != nil {
			return "", err
		}
	}
	// What printing alone would do to the local text is undone, away from the lines that changed.
	if before, err := p.print(local, true); err == nil {
		near := diff3(before, printed, endLike(localText, ""), func(_ int, _, u, _ string) string { return u })
		if p.means(near, merged) && hasComments(near, printed) {
			return near, nil
		}
	}
	return printed, nil
}

// faithful prints n in the best way that keeps its values. The emitter cannot write every string as a block.
func (p printer) faithful(n *yaml.Node) (string, error) {
	for _, withLayout := range []bool{true, false} {
		for _, form := range []*yaml.Node{n, p.simplified(n)} {
			if text, err := p.print(form, withLayout); err == nil && p.means(text, n) {
				return text, nil
			}
		}
	}
	return "", errors.New("the result cannot be written as YAML; make the changes by hand")
}

// endLine ends the last line of a resource, which must not add to a block of text there.
func (h hasher) endLine(text string) (string, error) {
	if strings.HasSuffix(text, "\n") || sumsOf(text+"\n").value == sumsOf(text).value {
		return text, nil
	}
	stream, err := krm.ReadStream([]byte(text))
	if err != nil {
		return "", err
	}
	n := stream.Items()[0].YNode()
	return printer{h, h.layouts.Note(n, text).FootComment, listIndent(n) > 1}.reprint(n, n, text+"\n")
}

// means reports whether text has the values of n. A << may give them another order.
func (p printer) means(text string, n *yaml.Node) bool { return sumsOf(text).value == p.sum(n).value }

// sumsOf returns the sums of the one resource in text, or else zero.
func sumsOf(text string) sums {
	stream, err := krm.ReadStream([]byte(text))
	if err != nil || stream.Len() != 1 {
		return sums{}
	}
	return newHasher().sum(stream.Items()[0].YNode())
}

// simplified returns n with quotes for its strings of several lines, and blocks for lists and objects that hold comments.
func (p printer) simplified(n *yaml.Node) *yaml.Node {
	out := p.layouts.CopyOf(n)
	if out.Content = nil; n.Style&yaml.FlowStyle != 0 && len(commentsBelow(n.Content...)) > 0 {
		out.Style = 0
	}
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 || strings.Contains(n.Value, "\n") {
		out.Style = yaml.DoubleQuotedStyle
	}
	for _, c := range n.Content {
		if c = p.simplified(c); n.Style&yaml.FlowStyle != 0 && c.Value == "" && c.ShortTag() == yaml.NodeTagNull {
			c.Value = "null" // The emitter would write ''.
		}
		out.Content = append(out.Content, c)
	}
	return out
}

func (p printer) print(n *yaml.Node, withLayout bool) (string, error) {
	options := &yaml.EncoderOptions{SeqIndent: yaml.CompactSequenceStyle}
	if p.wide {
		options.SeqIndent = yaml.WideSequenceStyle
	}
	encode := func(n *yaml.Node) (string, error) {
		data, err := yaml.MarshalWithOptions(&yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{n}, FootComment: p.foot}, options)
		return string(data), err
	}
	if withLayout {
		return p.layouts.Print(n, p.equal, encode)
	}
	return encode(n)
}
