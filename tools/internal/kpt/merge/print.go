package merge

import (
	"maps"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/yamllayout"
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
	lost := commentCounts(merged)
	if maps.DeleteFunc(lost, func(text string, _ int) bool { return strings.Contains(printed, text) }); err != nil || len(lost) > 0 {
		moved, rest := p.hoist(merged, lost)
		p.foot = joinComments(rest, p.foot)
		if printed, err = p.faithful(moved); err != nil {
			return "", err
		}
	}
	// What printing alone would do to the local text is undone, away from the lines that changed.
	if before, err := p.print(local, true); err == nil {
		near := diff3(before, printed, endLike(localText, ""), func(_ int, _, u, _ string) string { return u })
		if means(near, merged) && hasComments(near, printed) {
			return near, nil
		}
	}
	return printed, nil
}

// faithful prints n with its layout, unless that changes a value.
func (p printer) faithful(n *yaml.Node) (string, error) {
	if text, err := p.print(n, true); err == nil && means(text, n) {
		return text, nil
	}
	return p.print(n, false)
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
func means(text string, n *yaml.Node) bool { return yamllayout.Equal(resourceIn(text), n) }

// resourceIn returns the one resource in text, or else nil.
func resourceIn(text string) *yaml.Node {
	stream, err := krm.ReadStream([]byte(text))
	if err != nil || stream.Len() != 1 {
		return nil
	}
	return stream.Items()[0].YNode()
}

// sumsOf returns the sums of the one resource in text, or else zero.
func sumsOf(text string) sums { return newHasher().sum(resourceIn(text)) }

func (p printer) print(n *yaml.Node, withLayout bool) (string, error) {
	encode := func(n *yaml.Node) (string, error) {
		return yamllayout.Encode(&yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{n}, FootComment: p.foot}, p.wide)
	}
	if withLayout {
		return p.layouts.Print(n, encode)
	}
	return encode(n)
}
