package pkgupdate

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// template is the one value that kubectl cannot read without quotes.
const template = "{{ .later | upper }}"

// An author writes YAML in every style.
type author struct {
	*rand.Rand
	// step is the indentation of a level.
	step  int
	wide  bool
	count int
	// scalars holds the text of each one, and anchor is the last anchor.
	scalars []string
	anchor  string
}

func (a *author) one(of ...string) string { return of[a.IntN(len(of))] }

func (a *author) key() string {
	a.count++
	return fmt.Sprintf(a.one("k%d", "k%d", "k%d", `"\x6b%d"`, "'k %d 🚀'"), a.count)
}

func (a *author) comment() string {
	if a.count++; a.IntN(5) > 0 {
		return ""
	}
	c := fmt.Sprintf(" # note %d.", a.count)
	a.scalars = append(a.scalars, c[1:])
	return c
}

func (a *author) short() string {
	return a.one("word", "two  words", "0644", "0x1F", "1e3", "1.0", "1_000", "+1", "-.5", "9007199254740993", "yes", "Off", "n", "True", "~", "null", "NULL",
		"2001-12-14", "2001-12-14T21:59:43.10Z", "12:30", "a:b", "é🚀", "a\tb", "---", "!!str 12", `!!int "7"`, template,
		`""`, "''", `"no"`, "'0644'", "'it''s'", `"\u00e9\x41\t"`, `"a\nb\n"`, `" \n x"`, `"\U0001F680 🚀"`, `"a\r\N\L\0"`, "' # a\t'")
}

// long returns a scalar of several lines for a list or object with the given indentation.
func (a *author) long(indent int) string {
	more := 1 + a.IntN(4)
	margin := "\n" + strings.Repeat(" ", indent+more)
	var text strings.Builder
	if a.IntN(3) == 0 {
		quote := a.one("", "'", `"`)
		text.WriteString(quote + "first")
		for range 1 + a.IntN(3) {
			if quote == `"` {
				text.WriteString(a.one("", `\`, `\n`, ` \`))
			}
			text.WriteString(a.one("", "", "\n", " ") + margin + a.one("next", "  deeper", "🚀 a\tb", "a - b"))
		}
		return text.String() + quote
	}
	lines := []string{"text", "more words here", "trailing ", "🚀 é", "a\tb", "# no comment", "- no: item", "--- \\", "", "", "  indented", "\ttab", "  "}
	chomp, first := a.one("", "-", "+"), a.one(lines[:8]...)
	if text.WriteString(a.one("|", ">")); a.IntN(3) == 0 {
		chomp, first = a.one(fmt.Sprint(more)+chomp, chomp+fmt.Sprint(more)), a.one(lines...)
	}
	text.WriteString(chomp + a.comment() + margin + first)
	for range a.IntN(5) {
		text.WriteString(margin + a.one(lines...))
	}
	return strings.ReplaceAll(text.String()+"\n", margin+"\n", "\n\n") + margin[1:] + "last" + a.one("", "", "\n", "\n\n")
}

// value returns what follows a colon or a dash, with its line end.
func (a *author) value(indent, depth int, isItem bool) string {
	scalar := func(text string) string {
		a.scalars = append(a.scalars, text)
		return text
	}
	switch kind := a.IntN(12); {
	case kind < 3:
		return " " + scalar(a.short()) + a.comment() + "\n"
	case kind < 7 || kind > 9 && depth == 0:
		return " " + scalar(a.long(indent)) + "\n"
	case kind == 7:
		return scalar(a.one("", " {f: "+a.short()+", g: }")) + "\n"
	case kind == 8 && a.anchor != "":
		return " *" + a.anchor + "\n"
	case kind == 8:
		a.anchor = "shared"
		return " &shared " + scalar(a.long(indent)) + "\n"
	case kind == 9:
		return scalar(" ["+a.short()+", {f: "+a.short()+"}]") + "\n"
	case kind == 10 && isItem:
		return " " + strings.TrimLeft(a.object(indent+2, depth-1), " ")
	case kind == 10:
		return "\n" + a.object(indent+a.step, depth-1)
	}
	if a.wide || isItem {
		indent += a.step
	}
	var list strings.Builder
	for range 1 + a.IntN(3) {
		list.WriteString(strings.Repeat(" ", indent) + "-" + a.value(indent, depth-1, true))
	}
	return "\n" + list.String()
}

func (a *author) object(indent, depth int) string {
	var out strings.Builder
	margin := strings.Repeat(" ", indent)
	for i := range 1 + a.IntN(4) {
		if i > 0 {
			out.WriteString(a.one("", "", "", "\n"))
			if c := a.comment(); c != "" {
				out.WriteString(margin + c[1:] + "\n")
			}
		}
		key := a.key()
		a.scalars = append(a.scalars, key+":")
		out.WriteString(margin + key + ":" + a.value(indent, depth, false))
	}
	return out.String()
}

// anyResource returns a resource with anything in its spec, and the texts of its scalars and comments.
// The fields theirs and ours are on adjacent lines, so that edits to both cannot merge as text.
func anyResource(r *rand.Rand, name string) (text string, scalars []string) {
	a := &author{Rand: r, step: 2 + r.IntN(3), wide: r.IntN(2) == 0}
	text = fmt.Sprintf("apiVersion: example.org/v1\nkind: Sample\nmetadata:\n  name: %s\n  labels:\n    round: none\ntheirs: 0\nours: 0\nspec:\n%s", name, a.object(a.step, 3))
	return text, a.scalars
}
