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

// A Value is what a [Conflict] shows of one side.
type Value struct {
	// Text is JSON, unless Standin is set. It then only tells of the value, as (absent) does.
	Text    string
	Standin bool
	// Concealed means that a secret was taken out.
	Concealed bool
}

var (
	absent    = Value{Text: "(absent)", Standin: true}
	present   = Value{Text: "(present)", Standin: true}
	edited    = Value{Text: "(edited)", Standin: true}
	added     = Value{Text: "(added)", Standin: true}
	concealed = Value{Text: "(concealed)", Standin: true, Concealed: true}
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
	Resource, Field         string
	Origin, Upstream, Local Value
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

func (c Conflict) between(o, u, l Value) Conflict {
	c.Origin, c.Upstream, c.Local = o, u, l
	return c
}

// Within reports whether c is in the file of outer, and at or below its field.
func (c Conflict) Within(outer Conflict) bool {
	rest, ok := strings.CutPrefix(c.Path(), outer.Path())
	return c.File == outer.File && ok && (outer.Path() == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Concealed reports whether a secret was taken out of its values.
func (c Conflict) Concealed() bool {
	return c.Origin.Concealed || c.Upstream.Concealed || c.Local.Concealed
}

// Undecided returns the conflicts that no side has decided.
func Undecided(conflicts []Conflict) []Conflict {
	return slices.DeleteFunc(slices.Clone(conflicts), func(c Conflict) bool { return c.Taken != None })
}

// String returns the place on one line, and each value on an indented line below it.
func (c Conflict) String() string {
	place := diag.Diagnostic{Pos: diag.Position{File: c.File, Line: c.Line}, Field: c.Resource, Message: c.Field}
	// Long values that differ only near their ends must not all read the same.
	u, l, skip := []rune(c.Upstream.Text), []rune(c.Local.Text), 0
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
	return fmt.Sprintf("%v\n  origin:   %s\n  upstream: %s\n  local:    %s", place, clip(c.Origin.Text), clip(c.Upstream.Text), clip(c.Local.Text))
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
	hide := func(v Value) Value {
		text := secrets.Hide(v.Text)
		return Value{text, v.Standin, v.Concealed || text != v.Text}
	}
	for i, c := range conflicts {
		conflicts[i] = c.between(hide(c.Origin), hide(c.Upstream), hide(c.Local))
	}
}

func jsonOf(n *yaml.Node) string { return yamllayout.Value(n).String() }

func showText(text string, secret bool) Value {
	switch {
	case text == "":
		return absent
	case secret:
		return concealed
	}
	return Value{Text: strconv.Quote(text)}
}

// whole describes a conflict over all of a resource, file or subpackage, given which sides have it.
func whole(c Conflict, o, u, l bool) Conflict {
	changed := edited
	if c = c.between(present, absent, absent); !o {
		c.Origin, changed = absent, added
	}
	if u {
		c.Upstream = changed
	}
	if l {
		c.Local = changed
	}
	return c
}
