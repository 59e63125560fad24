package krm

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/yamllayout"
)

var itemsKey = lazy.Regexp(`^items:\s*(\s#.*\s*)?$`)

// cutItems reads an envelope whose items are a block sequence, as orchestrators
// write it. Each item is parsed from its own lines, so the text and the comments
// of one never mix with another's. It returns nil for any other input, and where
// a part cannot stand alone, as when items share an anchor.
func cutItems(text string) *input {
	lines := slices.Collect(strings.Lines(text))
	key := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "items:") })
	if key < 0 || !itemsKey().MatchString(lines[key]) {
		return nil
	}
	dashes, column, end := findDashes(lines, key+1)
	if len(dashes) == 0 {
		return nil
	}
	// Comments that are not indented into an item belong to what follows.
	bounds := append(slices.Clone(dashes), end)
	for i := 1; i < len(bounds); i++ {
		for at := bounds[i] - 1; at > dashes[i-1]; at-- {
			if indent, rest := indentOf(lines[at]); rest != "" {
				if rest[0] != '#' || indent > column {
					break
				}
				bounds[i] = at
			}
		}
	}
	bounds[0], end = key+1, bounds[len(dashes)]

	b := document.NewExpander("", len(text))
	rest := strings.Join(lines[:key], "") + "items: []\n" + strings.Repeat("\n", end-key-1) + strings.Join(lines[end:], "")
	doc, err := parse(rest, 0, b)
	if err != nil || doc == nil || !isEnvelope(doc.Content[0]) {
		return nil
	}
	if items := yamllayout.Get(doc.Content[0], "items"); items == nil || items.Line != key+1 {
		return nil
	}
	in := &input{envelope: yaml.NewRNode(doc.Content[0]), origins: map[*yaml.Node]*origin{}, indent: strings.Repeat(" ", column)}
	for i, dash := range dashes {
		own := lines[bounds[i]:bounds[i+1]]
		o := &origin{text: strings.Join(own, "")}
		lines[dash] = strings.Replace(lines[dash], "-", " ", 1)
		if o.document, err = parse(strings.Join(own, ""), bounds[i], b); err != nil || o.document == nil || in.add(o) != nil {
			return nil
		}
	}
	return in
}

// findDashes returns the lines at which the entries of a block sequence begin,
// their column, and the line after the sequence.
func findDashes(lines []string, from int) (dashes []int, column, end int) {
	for end = from; end < len(lines); end++ {
		indent, rest := indentOf(lines[end])
		isDash := rest == "-" || strings.HasPrefix(rest, "- ")
		switch {
		case rest == "" || rest[0] == '#':
		case isDash && (len(dashes) == 0 || indent == column):
			dashes, column = append(dashes, end), indent
		case len(dashes) == 0 || indent <= column:
			return dashes, column, end
		}
	}
	return dashes, column, end
}

func indentOf(line string) (indent int, rest string) {
	rest = strings.TrimLeft(line, " ")
	return len(line) - len(rest), strings.TrimRight(rest, " \t\r\n")
}
