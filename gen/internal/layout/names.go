package layout

import (
	"slices"
	"strconv"
	"strings"
)

// Naming holds a language's rules for names. Each function gets a name and
// returns the nearest one that the language allows.
type Naming struct {
	// Folder gets a segment of a group, a version or a definition's name.
	Folder func(name string) string
	// Unit gets the name of a kind or a definition.
	Unit func(name string) string
	// Nested gets the name of an object inside the unit of that name.
	Nested func(unit, name string) string

	// models is set by [Naming.AsModels].
	models *models
}

// A place is a field at which a nested object appears.
type place struct {
	object *Object
	words  []string // One for each field from the root down.
}

// nameObjects names each object after the field that holds it, and adds the
// fields above until the name is free. It goes level by level, so a name
// depends only on fields that are no deeper and would get the same name.
func nameObjects(unit *Unit, naming Naming) {
	taken := fieldNames(unit.Root, map[string]*Object{unit.Name: unit.Root}, map[*Object]bool{})
	queue := []place{{object: unit.Root}}
	for i := 0; i < len(queue); i++ {
		parent := queue[i]
		for _, f := range parent.object.Fields {
			t := f.Type.Innermost()
			if t.Object == nil || t.Object.IsRoot() {
				continue
			}
			word := pascal(f.Name)
			if t != f.Type {
				word = singular(word)
			}
			here := place{object: t.Object, words: append(slices.Clip(parent.words), word)}
			t.Name = here.freeName(taken, naming)
			switch {
			case t.Object.Name == "":
				t.Object.Name = t.Name
				unit.Nested = append(unit.Nested, t.Object)
				queue = append(queue, here)
			case taken[t.Name] == nil:
				t.Object.Aliases = append(t.Object.Aliases, t.Name)
			}
			taken[t.Name] = t.Object
		}
	}
}

// fieldNames marks the unit's field names as taken, since a field would hide a
// type of its name from the checks beside it.
func fieldNames(o *Object, taken map[string]*Object, seen map[*Object]bool) map[string]*Object {
	seen[o] = true
	for _, f := range o.Fields {
		taken[f.Name] = o.Unit.Root
		if child := f.Type.Innermost().Object; child != nil && child.Unit == o.Unit && !seen[child] {
			fieldNames(child, taken, seen)
		}
	}
	return taken
}

func (p place) freeName(taken map[string]*Object, naming Naming) string {
	free := func(name string) bool { return taken[name] == nil || taken[name] == p.object }
	var name string
	for i := range slices.Backward(p.words) {
		name = naming.Nested(p.object.Unit.Name, strings.Join(p.words[i:], ""))
		if free(name) {
			break
		}
	}
	return numbered(name, free)
}

// numbered returns name if it is free, else the first of name2, name3… that is.
func numbered(name string, free func(string) bool) string {
	candidate := name
	for n := 2; !free(candidate); n++ {
		candidate = name + strconv.Itoa(n)
	}
	return candidate
}

// pascal returns the ASCII letters and digits of name as a type name.
func pascal(name string) string {
	var b strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !isAlphanumeric(r) }) {
		b.WriteString(strings.ToUpper(word[:1]))
		b.WriteString(word[1:])
	}
	if s := b.String(); s != "" && s[0] > '9' {
		return s
	}
	return "Field" + b.String()
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// pluralEndings is ordered, and frozen: generated names are a promise, so they
// cannot follow an inflection library's releases.
var pluralEndings = [][2]string{
	{"ss", "ss"}, {"us", "us"}, {"is", "is"}, {"ias", "ias"}, {"eries", "eries"}, {"Tls", "Tls"}, {"Dns", "Dns"},
	{"okies", "okie"}, {"ies", "y"}, {"sses", "ss"}, {"tuses", "tus"}, {"iases", "ias"},
	{"aches", "ache"}, {"ches", "ch"}, {"shes", "sh"}, {"xes", "x"}, {"s", ""},
}

func singular(word string) string {
	for _, ending := range pluralEndings {
		if stem, ok := strings.CutSuffix(word, ending[0]); ok && (len(stem) > 1 || ending[0] == ending[1]) {
			return stem + ending[1]
		}
	}
	return word
}
