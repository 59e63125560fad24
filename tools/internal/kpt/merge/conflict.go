package merge

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"
)

// What a [Conflict] shows in place of a value.
const (
	absent    = "(absent)"
	present   = "(present)"
	edited    = "(edited)"
	concealed = "(concealed)"
)

// maxShown is the number of characters of a value that [Conflict.String] prints.
const maxShown = 400

// A Conflict is one thing that the two sides changed differently.
type Conflict struct {
	// File and Line are local, unless the resource or file is only upstream. Line is 0 for a whole file.
	File string
	Line int
	// Resource is such as "Deployment prod/web", and Field such as
	// spec.ports[name=http].port. Each is empty where the conflict is about more.
	Resource, Field string
	// The values are JSON, or a word in parentheses such as (absent).
	Origin, Upstream, Local string
	// Taken is the side that decided it.
	Taken Side
	// Remark is the end of Field that is no path, such as (order) or (part 2).
	Remark string
}

// CommentRemark is that of a conflict over a comment beside a value, or over a new one.
const CommentRemark = "(comment)"

// Path returns the field without its remark.
func (c Conflict) Path() string { return strings.TrimSpace(strings.TrimSuffix(c.Field, c.Remark)) }

func (c Conflict) about(remark string) Conflict {
	c.Field, c.Remark = strings.TrimSpace(c.Field+" "+remark), strings.TrimSpace(c.Remark+" "+remark)
	return c
}

// Within reports whether c is in the file of outer, and at or below its field.
func (c Conflict) Within(outer Conflict) bool {
	rest, ok := strings.CutPrefix(c.Path(), outer.Path())
	return c.File == outer.File && ok && (outer.Path() == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Concealed reports whether a secret was taken out of its values.
func (c Conflict) Concealed() bool {
	values := c.Origin + c.Upstream + c.Local
	return strings.Contains(values, concealed) || strings.Contains(values, conceal.Mark)
}

// Undecided returns the conflicts that no side has decided.
func Undecided(conflicts []Conflict) []Conflict {
	return slices.DeleteFunc(slices.Clone(conflicts), func(c Conflict) bool { return c.Taken != None })
}

// String returns the place on one line, and each value on an indented line below it.
func (c Conflict) String() string {
	place := diag.Diagnostic{Pos: diag.Position{File: c.File, Line: c.Line}, Field: c.Resource, Message: c.Field}
	// Long values that differ only near their ends must not all read the same.
	u, l, skip := []rune(c.Upstream), []rune(c.Local), 0
	for skip < min(len(u), len(l)) && u[skip] == l[skip] {
		skip++
	}
	clip := func(value string) string {
		r := []rune(value)
		if len(r) <= maxShown {
			return value
		}
		from := min(max(0, skip-maxShown/4), len(r)-maxShown)
		if value = string(r[from : from+maxShown]); from > 0 {
			value = "..." + value
		}
		if from+maxShown < len(r) {
			value += "..."
		}
		return value
	}
	return fmt.Sprintf("%v\n  origin:   %s\n  upstream: %s\n  local:    %s", place, clip(c.Origin), clip(c.Upstream), clip(c.Local))
}

// Conceal takes out of conflicts the credentials of some packages, and the values of their Secrets that other fields repeat.
func Conceal(conflicts []Conflict, packages ...Files) {
	if len(conflicts) == 0 {
		return
	}
	var secrets conceal.Set
	for _, files := range packages {
		for name, data := range files {
			secrets.AddFile(name, data)
		}
	}
	for i := range conflicts {
		c := &conflicts[i]
		c.Origin, c.Upstream, c.Local = secrets.Hide(c.Origin), secrets.Hide(c.Upstream), secrets.Hide(c.Local)
	}
}

func jsonOf(n *yaml.Node) string {
	if n == nil {
		return absent
	}
	return yamllayout.Value(n).String()
}

func showText(text string, secret bool) string {
	switch {
	case text == "":
		return absent
	case secret:
		return concealed
	}
	return strconv.Quote(text)
}

// whole describes a conflict over all of a resource, file or subpackage, given which sides have it.
func whole(c Conflict, o, u, l bool) Conflict {
	word := func(has bool, changed string) string {
		if has {
			return changed
		}
		return absent
	}
	changed := edited
	if !o {
		changed = "(added)"
	}
	c.Origin, c.Upstream, c.Local = word(o, present), word(u, changed), word(l, changed)
	return c
}
