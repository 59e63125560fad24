package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/source"
)

// maxBody is how many lines of an added object are shown.
const maxBody = 40

// A line is one of a report. Its sign is +, -, ~ or a blank, and its text has no control character.
type line struct {
	sign byte
	text string
}

// A block is what becomes of one object, in all the targets where that is the same.
type block struct {
	action Action
	object diag.Object
	places []place
	lines  []line
}

type place struct{ target, namespace string }

// blocks shows each change of a field once, however many targets have it.
func (r *Report) blocks() (blocks []*block) {
	type subject struct {
		action Action
		object diag.Object
	}
	type part struct {
		subject
		lines  []line
		places []place
	}
	var (
		parts  []*part
		byText = map[string]*part{}
	)
	for _, c := range r.Changes {
		at, of := place{c.Target, c.Object.Namespace}, subject{c.Action, c.Object}
		if c.Target != "" {
			of.object.Namespace = ""
		}
		for _, lines := range c.parts() {
			key := fmt.Sprintf("%#v %q", of, lines)
			if byText[key] == nil || slices.Contains(byText[key].places, at) {
				byText[key] = &part{subject: of, lines: lines}
				parts = append(parts, byText[key])
			}
			byText[key].places = append(byText[key].places, at)
		}
	}
	byPlaces := map[string]*block{}
	for _, p := range parts {
		key := fmt.Sprintf("%#v %q", p.subject, p.places)
		if byPlaces[key] == nil || p.action != Changed {
			byPlaces[key] = &block{action: p.action, object: p.object, places: p.places}
			blocks = append(blocks, byPlaces[key])
		}
		byPlaces[key].lines = append(byPlaces[key].lines, p.lines...)
	}
	return blocks
}

// title is such as "Deployment shop/web, in prod, staging".
func (b *block) title() line {
	object, names := b.object, make([]string, len(b.places))
	isShared := !slices.ContainsFunc(b.places, func(p place) bool { return p.namespace != b.places[0].namespace })
	for i, p := range b.places {
		if names[i] = p.target; isShared {
			object.Namespace = p.namespace
		} else if p.namespace != "" {
			names[i] += " (" + p.namespace + ")"
		}
	}
	text := object.String()
	if where := strings.Join(names, ", "); where != "" {
		text += ", in " + where
	}
	return line{map[Action]byte{Added: '+', Removed: '-', Changed: '~'}[b.action], diag.Printable(text)}
}

// parts returns the lines of each field of a change, or else of the whole.
func (c Change) parts() (parts [][]line) {
	if c.Body != nil {
		metadata := c.Body.Get("metadata").With(nil, "name").With(nil, "namespace")
		if len(metadata.Fields()) == 0 {
			metadata = nil
		}
		lines := valueLines('+', c.Body.With(metadata, "metadata"), "")
		if len(lines) > maxBody+1 {
			lines = append(lines[:maxBody], line{' ', "... and " + diag.Count(len(lines)-maxBody, "more line")})
		}
		return [][]line{lines}
	}
	descriptions := 0
	for _, f := range c.Fields {
		isText := f.Old.Type() == document.String || f.New.Type() == document.String
		if strings.HasSuffix(c.Object.Kind, source.DefinitionMark) && strings.HasSuffix(f.Path, ".description") && isText {
			descriptions++
		} else {
			parts = append(parts, f.lines())
		}
	}
	if descriptions > 0 {
		parts = append(parts, []line{{' ', "the text of " + diag.Count(descriptions, "description")}})
	}
	if len(parts) == 0 {
		return [][]line{nil}
	}
	return parts
}

func (f Field) lines() []line {
	head := line{' ', diag.Printable(f.Path)}
	if f.IsOrder {
		keys := func(list *document.Node) string {
			var all []string
			for _, item := range list.Items() {
				all = append(all, item.Text())
			}
			return "  " + diag.Printable(strings.Join(all, "; "))
		}
		return []line{{' ', head.text + ", in another order"}, {'-', keys(f.Old)}, {'+', keys(f.New)}}
	}
	hunks := f.hunks()
	if hunks == "" {
		f = f.fromDifference()
		return slices.Concat([]line{head}, valueLines('-', f.Old, "  "), valueLines('+', f.New, "  "))
	}
	lines := []line{head}
	for text := range strings.Lines(hunks) {
		if text = strings.TrimSuffix(text, "\n"); strings.IndexByte("+- ", text[0]) < 0 {
			text = " " + text
		}
		lines = append(lines, line{text[0], "  " + printable(text[1:])})
	}
	return lines
}

// fromDifference leaves out most of a long start that two texts share.
func (f Field) fromDifference() Field {
	old, now := []rune(f.Old.Text()), []rune(f.New.Text())
	shared := 0
	for shared < min(len(old), len(now)) && old[shared] == now[shared] {
		shared++
	}
	if from := shared - maxLine/10; shared > maxLine/2 {
		f.Old, f.New = document.NewString("..."+string(old[from:])), document.NewString("..."+string(now[from:]))
	}
	return f
}

// hunks returns the lines in which two texts differ, if either has several.
func (f Field) hunks() string {
	if f.Old.Type() != document.String || f.New.Type() != document.String || !isFile(f.Old) && !isFile(f.New) {
		return ""
	}
	_, hunks, differ := strings.Cut(string(diff.Diff("", []byte(f.Old.Text()), "", []byte(f.New.Text()))), "\n@@ ")
	if !differ {
		return " only its secrets differ\n"
	}
	return "@@ " + hunks
}

// valueLines returns a value, which may be nil, as YAML.
func valueLines(sign byte, value *document.Node, indent string) (lines []line) {
	if value == nil || indent == "" && len(value.Fields()) == 0 {
		return nil
	}
	text, err := document.FormatYAML(value)
	if err != nil {
		text = []byte(value.String())
	}
	for one := range strings.Lines(string(text)) {
		lines = append(lines, line{sign, indent + printable(strings.TrimSuffix(one, "\n"))})
	}
	return lines
}

// Summary counts objects and findings, as in "1 added, 2 changed, 0 removed; 0 errors, 1 warning".
func (r *Report) Summary() string {
	counts := map[Action]int{}
	for _, c := range r.Changes {
		counts[c.Action]++
	}
	text, found := "No changes", r.Findings.Merged()
	if len(r.Changes) > 0 {
		text = fmt.Sprintf("%s added, %d changed, %d removed", diag.Count(counts[Added], "object"), counts[Changed], counts[Removed])
	}
	if r.IsPartial && len(r.Changes) == 0 {
		text = "Not compared"
	} else if r.IsPartial {
		text += ", of what could be compared"
	}
	return text + "; " + diag.Count(len(found.Errors()), "error") + ", " + diag.Count(len(found.Warnings()), "warning")
}

// printable keeps the tabs of a line of a file.
func printable(text string) string {
	cells := strings.Split(text, "\t")
	for i, cell := range cells {
		cells[i] = diag.Printable(cell)
	}
	return strings.Join(cells, "\t")
}
