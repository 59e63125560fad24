package openapi

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/lazy"
)

var (
	quoted  = lazy.Regexp(`(?s)^[rR]?(?:"""(.*)"""|'''(.*)'''|"(.*)"|'(.*)')$`)
	heading = lazy.Regexp(`^-{3,}$`)
)

// docstring splits a docstring, as it is written, into the schema's description and those that its section Attributes gives.
func docstring(written string) (description string, attributes map[string]string) {
	lines := strings.Split(quoted().ReplaceAllString(written, "$1$2$3$4"), "\n")
	attributes = map[string]string{}
	var section, name string
	margin := 0
	for i, line := range lines {
		text := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if i+1 < len(lines) && heading().MatchString(strings.TrimSpace(lines[i+1])) {
			section, name, margin = text, "", indent
		}
		switch {
		case section != "Attributes":
			description += text + "\n"
		case text == section && name == "", heading().MatchString(text):
		case indent <= margin && text != "":
			name, _, _ = strings.Cut(text, ":")
			name = strings.Trim(name, ` $"'?`)
		case name != "":
			attributes[name] += text + "\n"
		}
	}
	for name, text := range attributes {
		if attributes[name] = strings.TrimSpace(text); attributes[name] == "" {
			delete(attributes, name)
		}
	}
	return strings.TrimSpace(description), attributes
}

// commentAbove returns the comment on the lines just above an attribute and its decorators.
func commentAbove(a tree) string {
	first := append(a.list("decorators"), a)[0].pos().Line
	var comment []string
	for _, line := range slices.Backward(strings.Split(a.file.Text, "\n")[:first-1]) {
		text, isComment := strings.CutPrefix(strings.TrimSpace(line), "#")
		if !isComment {
			break
		}
		comment = slices.Insert(comment, 0, strings.TrimSpace(text))
	}
	return strings.Join(comment, "\n")
}
