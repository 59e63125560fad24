package yamllayout

import (
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/document"
)

// lineBreaks are those that the parser knows besides \n. YAML 1.2 knows only the first.
const lineBreaks = "\r\u0085\u2028\u2029"

// spell gives a scalar its text, whose later lines are indented as from the list or object that holds it.
//
// The text hangs on the field Alias, for which a scalar has no other use, so that it follows the node into every copy,
// file and merge. It lapses when the value, the tag or the style changes.
func spell(n *yaml.Node, text string) {
	n.Alias = &yaml.Node{Kind: yaml.ScalarNode, Style: n.Style, Tag: n.Tag, Value: n.Value, LineComment: text}
}

// Spelling returns the text that an unchanged scalar was read from, or "" if it needs none to be printed the same.
func Spelling(n *yaml.Node) string {
	if was := n.Alias; was != nil && n.Kind == yaml.ScalarNode && was.Value == n.Value && was.Style == n.Style && was.ShortTag() == n.ShortTag() {
		return was.LineComment
	}
	return ""
}

// Spell notes on the scalars of documents how they are written in text, from which they were just parsed. Lines end with \n.
// An unquoted {{ x }}, which YAML takes for an object with an object as its key, becomes a string.
func Spell(text string, docs ...*yaml.Node) {
	s := speller{text: strings.TrimPrefix(text, document.BOM), line: 1, column: 1}
	for _, doc := range docs {
		s.walk(doc, place{})
	}
}

// A speller follows the nodes through their text, in one pass.
type speller struct {
	text             string
	at, line, column int
}

// A place is where a node stands.
type place struct {
	// key is that of which the node is the value, or nil.
	key *yaml.Node
	// indent is that of the nearest list or object in block style.
	indent      int
	isKey, flow bool
}

// of returns the place of n.Content[i], where p is that of n.
func (p place) of(n *yaml.Node, i int) place {
	p.key, p.isKey, p.flow = nil, n.Kind == yaml.MappingNode && i%2 == 0, p.flow || n.Style&yaml.FlowStyle != 0
	if n.Kind == yaml.MappingNode && !p.isKey {
		p.key = n.Content[i-1]
	}
	return p
}

func (s *speller) walk(n *yaml.Node, p place) {
	switch {
	case n.Kind == yaml.ScalarNode:
		s.scalar(n, p)
	case n.Style&yaml.FlowStyle != 0:
		s.template(n)
	case len(n.Content) == 0:
	case n.Anchor == "" && n.Style&yaml.TaggedStyle == 0:
		p.indent = n.Column - 1
	case n.Kind == yaml.MappingNode:
		p.indent = n.Content[0].Column - 1
	default:
		dash := len(s.text) - len(skipProperties(s.seek(n)))
		p.indent = dash - strings.LastIndexByte(s.text[:dash], '\n') - 1
	}
	for i, c := range n.Content {
		s.walk(c, p.of(n, i))
	}
}

// seek returns the text from where a node begins.
func (s *speller) seek(n *yaml.Node) string {
	for s.at < len(s.text) && (s.line < n.Line || s.line == n.Line && s.column < n.Column) {
		r, size := utf8.DecodeRuneInString(s.text[s.at:])
		if s.at, s.column = s.at+size, s.column+1; r == '\n' || (r < ' ' || r > '~') && strings.ContainsRune(lineBreaks, r) {
			s.line, s.column = s.line+1, 1
		}
	}
	return s.text[s.at:]
}

// skipProperties returns text without the anchor and the tag that it begins with.
func skipProperties(text string) string {
	for text != "" && strings.IndexByte("&!#", text[0]) >= 0 {
		ends := " \t\n"
		if text[0] == '#' {
			ends = "\n"
		}
		end := strings.IndexAny(text, ends)
		if end < 0 {
			return ""
		}
		text = strings.TrimLeft(text[end:], " \t\n")
	}
	return text
}

func (s *speller) scalar(n *yaml.Node, p place) {
	if n.Value == "" && n.Style&^yaml.TaggedStyle == 0 {
		return
	}
	start := s.seek(n)
	if strings.HasPrefix(start, "! ") { // The parser drops this tag, which makes a string.
		n.Tag, n.Style = yaml.NodeTagString, n.Style|yaml.TaggedStyle
	}
	rest := skipProperties(start)
	if n.Style&blockStyles != 0 {
		if text := cutBlock(rest, p.indent); !strings.ContainsAny(text, lineBreaks) {
			spell(n, text)
		}
		return
	}
	var text, inner string
	if n.Style&quotedStyles == 0 {
		text = cutPlain(rest, n.Value)
		inner = text
	} else if text = cutQuoted(rest); text != "" {
		inner = text[1 : len(text)-1]
	}
	switch {
	case text == "":
		return
	case p.key != nil && !p.flow && n.Line > p.key.Line && len(rest) == len(start):
		text = "\n" + strings.Repeat(" ", n.Column-1) + text
	case inner == n.Value && isEasy(n, p):
		return
	}
	if strings.ContainsAny(text, lineBreaks) {
		return
	}
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		// Go's parser lets these lines stand further left than YAML does.
		if lines[i] = outdent(lines[i], p.indent); lines[i] != "" && lines[i][0] != ' ' {
			lines[i] = "  " + lines[i]
		}
	}
	spell(n, strings.Join(lines, "\n"))
}

// isEasy reports whether the value of a scalar is printed as it stands.
func isEasy(n *yaml.Node, p place) bool {
	if strings.ContainsFunc(n.Value, func(r rune) bool { return r < ' ' || r > '~' }) {
		return false
	}
	return n.Style&quotedStyles != 0 ||
		!isAmbiguous(n.Value) && !strings.HasPrefix(n.Value, "---") && !strings.HasPrefix(n.Value, "...") && (!p.flow || !strings.Contains(n.Value, ":"))
}

func outdent(line string, indent int) string { return line[min(indent, indentOf(line)):] }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// cutPlain returns the unquoted scalar that text begins with. It differs from its value only in white space.
func cutPlain(text, value string) string {
	if strings.HasPrefix(text, value) {
		return text[:len(value)]
	}
	rest := text
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }) {
		var ok bool
		if rest, ok = strings.CutPrefix(strings.TrimLeft(rest, " \t\n"), word); !ok {
			return ""
		}
	}
	return text[:len(text)-len(rest)]
}

// cutQuoted returns the quoted scalar that text begins with.
func cutQuoted(text string) string {
	for i := 1; i < len(text); i++ {
		switch {
		case text[0] == '"' && text[i] == '\\', text[0] == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == text[0]:
			return text[:i+1]
		}
	}
	return ""
}

// template makes a string of an object that is written as {{ x }} on one line.
func (s *speller) template(n *yaml.Node) {
	if n.Kind != yaml.MappingNode || len(n.Content) != 2 || n.Content[0].Kind != yaml.MappingNode {
		return
	}
	text := skipProperties(s.seek(n))
	if !strings.HasPrefix(text, "{{") {
		return
	}
	// Quotes may hold braces, so the parser says where it ends. The limit keeps that cheap.
	end := 1
	for range 16 {
		next := strings.Index(text[end:], "}}")
		if end += next + 1; next < 0 || strings.Contains(text[:end], "\n") {
			return
		}
		if value := text[:end+1]; yaml.Unmarshal([]byte(value), new(yaml.Node)) == nil {
			n.Kind, n.Tag, n.Style, n.Value, n.Content = yaml.ScalarNode, yaml.NodeTagString, 0, value, nil
			spell(n, value)
			return
		}
	}
}

func isTemplate(n *yaml.Node) bool {
	return n.Style == 0 && strings.HasPrefix(n.Value, "{{") && Spelling(n) != ""
}
