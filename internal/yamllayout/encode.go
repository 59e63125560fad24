package yamllayout

import (
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Encode returns the text of a node or a document, in which each scalar has its value, and its spelling if it is unchanged.
// Wide indents lists below their keys.
//
// The library lays out lists, objects and comments, but cannot be trusted with more than simple scalars. It prints a
// mark for each of the others, which is then replaced. What replaces it is read back, and so is a
// whole text with an odd comment.
func Encode(n *yaml.Node, wide bool) (string, error) {
	options := &yaml.EncoderOptions{SeqIndent: yaml.CompactSequenceStyle}
	if wide {
		options.SeqIndent = yaml.WideSequenceStyle
	}
	for _, e := range []encoder{{}, {tidy: true}, {tidy: true, anew: true}} {
		data, err := yaml.MarshalWithOptions(e.prepare(n, place{}), options)
		if err != nil {
			return "", err
		}
		if text := e.fill(string(data)); e.odd && readsAs(text, n) || !e.odd && e.holesAreRight() {
			return text, nil
		}
	}
	return "", errors.New("it cannot be written as YAML with the same values")
}

func readsAs(text string, n *yaml.Node) bool {
	var doc yaml.Node
	if yaml.Unmarshal([]byte(text), &doc) != nil || len(doc.Content) == 0 {
		return false
	}
	if Spell(text, &doc); n.Kind == yaml.DocumentNode {
		n = n.Content[0]
	}
	return Equal(n, doc.Content[0])
}

// holesAreRight reports whether each text for a mark has its scalar's value.
func (e *encoder) holesAreRight() bool {
	var (
		text   strings.Builder
		values []string
		read   yaml.Node
	)
	for _, h := range e.holes {
		if h.text != h.value {
			text.WriteString("- " + h.text + "\n")
			values = append(values, h.value)
		}
	}
	return len(values) == 0 || yaml.Unmarshal([]byte(text.String()), &read) == nil &&
		slices.EqualFunc(read.Content[0].Content, values, func(n *yaml.Node, value string) bool { return n.Value == value })
}

// mark is a word that no document holds.
var mark = sync.OnceValue(func() string { return "x" + rand.Text() })

// An encoder is one attempt at printing.
type encoder struct {
	// tidy moves odd comments, and anew ignores spellings.
	tidy, anew bool
	// odd means that a comment stands where the library may break the text with it.
	odd   bool
	holes []hole
}

// A hole is what a mark stands for.
type hole struct {
	text, value string
	// early means that a comment beside the mark belongs on the first line of the text.
	early bool
}

// prepare returns n as the library is to print it.
func (e *encoder) prepare(n *yaml.Node, p place) *yaml.Node {
	if n.Kind == yaml.ScalarNode {
		return e.scalar(n, p)
	}
	if hasOddComment(n) {
		if e.odd = true; e.tidy {
			n = tidied(n)
		}
	}
	return withEach(n, p, e.prepare)
}

// withEach returns n, or a copy if change replaces any of its children.
func withEach(n *yaml.Node, p place, change func(*yaml.Node, place) *yaml.Node) *yaml.Node {
	out := n
	for i, c := range n.Content {
		if changed := change(c, p.of(n, i)); changed != c {
			if out == n {
				out = new(*n)
				out.Content = slices.Clone(n.Content)
			}
			out.Content[i] = changed
		}
	}
	return out
}

func (e *encoder) scalar(n *yaml.Node, p place) *yaml.Node {
	text := Spelling(n)
	if p.key == nil || p.flow {
		text = strings.TrimLeft(text, " \n")
	}
	if text != "" && fits(text, n, p) && (!e.anew || isBare(n)) {
		return e.hole(n, text)
	}
	isString := n.ShortTag() == yaml.NodeTagString
	switch isPlain := n.Style&^yaml.TaggedStyle == 0; {
	case n.Style&blockStyles != 0, isPlain && strings.Contains(n.Value, "\n"):
		if text = block(n.Value, n.Style&yaml.FoldedStyle != 0); text != "" && fits(text, n, p) {
			return e.hole(n, text)
		}
		return quoted(n)
	case strings.ContainsFunc(n.Value, func(r rune) bool { return r == '\n' || needsEscape(r) }):
		return quoted(n)
	case n.Style == 0 && isString && n.Tag != "" && isAmbiguous(n.Value):
		return quoted(n)
	case isPlain && n.Value == "" && !isString && (p.flow || p.isKey): // The library would put these in quotes.
		if p.key == nil {
			n = new(*n)
			n.Value = "null"
			return n
		}
		return e.hole(n, "")
	case n.Style == 0 && p.flow && strings.Contains(n.Value, ":") && (!isString || isBare(n)):
		return e.hole(n, n.Value)
	}
	return n
}

// fits reports whether a spelling can stand in a place.
func fits(text string, n *yaml.Node, p place) bool {
	switch {
	case p.isKey && (n.Style&blockStyles != 0 || strings.Contains(text, "\n") || len(text) > 1000):
		return false
	case !p.flow || n.Style&quotedStyles != 0 || isTemplate(n):
		return true
	}
	return !isBlock(text) && text[0] != ':' && !strings.ContainsAny(text, ",[]{}?")
}

func isBlock(text string) bool { return strings.HasPrefix(text, "|") || strings.HasPrefix(text, ">") }

func quoted(n *yaml.Node) *yaml.Node {
	out := new(*n)
	out.Style = n.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
	return out
}

func (e *encoder) hole(n *yaml.Node, text string) *yaml.Node {
	e.holes = append(e.holes, hole{text, n.Value, isBlock(text) || strings.HasPrefix(text, "\n") && n.LineComment == ""})
	out := new(*n)
	if out.Value, out.Style = mark(), n.Style&yaml.TaggedStyle; out.Style == 0 {
		out.Tag = ""
	}
	return out
}

// fill replaces the marks in what the library printed.
func (e *encoder) fill(printed string) string {
	if len(e.holes) == 0 {
		return printed
	}
	var out strings.Builder
	holes, keeps := e.holes, false
	for line := range strings.Lines(printed) {
		if keeps = keeps && line == "\n"; keeps { // It would become part of the block above.
			continue
		}
		before, rest, found := strings.Cut(strings.TrimSuffix(line, "\n"), mark())
		if !found {
			out.WriteString(line)
			continue
		}
		indent := "\n" + strings.Repeat(" ", parentIndent(line))
		for ; found && len(holes) > 0; before, rest, found = strings.Cut(rest, mark()) {
			h, lines := holes[0], strings.Split(holes[0].text, "\n")
			if holes = holes[1:]; lines[0] == "" && len(lines) > 1 {
				before = strings.TrimSuffix(before, " ")
			}
			if out.WriteString(before + lines[0]); h.early {
				out.WriteString(rest)
				rest, keeps = "", isBlock(h.text) && strings.Contains(lines[0], "+")
			}
			for _, l := range lines[1:] {
				if l == "" {
					out.WriteString("\n")
				} else {
					out.WriteString(indent + l)
				}
			}
		}
		out.WriteString(before + "\n")
	}
	return out.String()
}

// parentIndent returns the indentation of the innermost list or object in block style that a line with a mark is part of.
func parentIndent(line string) int {
	at := indentOf(line)
	dash := at
	for len(line) > at+2 && strings.IndexByte("-?:", line[at]) >= 0 && line[at+1] == ' ' {
		dash, at = at, at+2
	}
	if strings.Contains(line[at:strings.LastIndex(line, mark())], ": ") {
		return at
	}
	return dash
}
