package yamllayout

import (
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

var (
	blockStyles  = yaml.LiteralStyle | yaml.FoldedStyle
	quotedStyles = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
)

// cutBlock returns the spelling of the block scalar that text begins with, in a list or object of the given indentation.
func cutBlock(text string, parent int) string {
	first, body, _ := strings.Cut(text, "\n")
	header := first[:len(first)-len(strings.TrimLeft(first, "|>+-123456789"))]
	indent := 0
	if i := strings.IndexAny(header, "123456789"); i >= 0 {
		indent = parent + int(header[i]-'0')
	}
	lines, end := []string{header}, 1
	for raw := range strings.Lines(body) {
		line, ended := strings.CutSuffix(raw, "\n")
		spaces := indentOf(line)
		if spaces < len(line) && indent == 0 {
			indent = max(spaces, parent+1)
		}
		isText := indent > 0 && spaces >= indent && len(line) > indent
		if !isText && (spaces < len(line) || !ended) {
			break
		}
		if lines = append(lines, outdent(line, parent)); isText || strings.Contains(header, "+") {
			end = len(lines)
		}
		if !ended { // The line end that it is going to get is no part of the value.
			lines[0] = strings.NewReplacer("+", "", "-", "").Replace(header) + "-"
		}
	}
	return strings.Join(lines[:end], "\n")
}

// block returns the spelling of a string as a literal or folded block, or "" if none can hold it.
func block(value string, folded bool) string {
	if strings.TrimSpace(value) == "" || !utf8.ValidString(value) || strings.ContainsFunc(value, needsEscape) {
		return ""
	}
	var out strings.Builder
	if folded {
		out.WriteByte('>')
	} else {
		out.WriteByte('|')
	}
	if strings.IndexByte(" \t\n", value[0]) >= 0 {
		out.WriteByte('2')
	}
	value, ended := strings.CutSuffix(value, "\n")
	if !ended {
		out.WriteByte('-')
	} else if strings.HasSuffix(value, "\n") {
		out.WriteByte('+')
	}
	// A reader drops one line break between two lines that begin with a word.
	afterWord := false
	for line := range strings.SplitSeq(value, "\n") {
		if out.WriteByte('\n'); line == "" {
			continue
		}
		isWord := line[0] != ' ' && line[0] != '\t'
		if folded && isWord && afterWord {
			out.WriteByte('\n')
		}
		out.WriteString("  " + line)
		afterWord = isWord
	}
	return out.String()
}

func needsEscape(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' || r > '~' && (r < 0xA0 || strings.ContainsRune("\u2028\u2029\uFEFF\uFFFE\uFFFF", r))
}

// EndsInBlock reports whether the last value of n is a block of text, to which one more line end may add.
func EndsInBlock(n *yaml.Node) bool {
	for len(n.Content) > 0 {
		n = n.Content[len(n.Content)-1]
	}
	return n.Style&blockStyles != 0
}

func keepsBlankLines(n *yaml.Node) bool {
	if n.Style&blockStyles == 0 && (n.Style&quotedStyles != 0 || Spelling(n) != "") {
		return false
	}
	header, _, _ := strings.Cut(Spelling(n), "\n")
	return strings.Contains(header, "+") || n.Value == "\n" || strings.HasSuffix(n.Value, "\n\n")
}
