package link

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/weft/weft/e2e/internal/literal"
	"github.com/weft/weft/e2e/internal/object"
)

// The ways to write things. A word in «» is replaced by what writer.expand makes of it.
var (
	anyValues = []string{
		"«data»", "«data»", "«variable»", "_same(«plain»)", "(lambda { «plain» })()", "(«plain» if option('yes') else None)",
		"[«plain»][0]", "{v = «plain»}.v", "(option('absent') or «plain»)", "json.decode(json.encode(«data»))",
	}
	mapValues  = []string{"{**«head», **«tail»}", "(«head» | «tail»)", "{k: v for k, v in «plain»}", "{**«data»}"}
	listValues = []string{"(«head» + «tail»)", "[*«head», *«tail»]", "[x for x in «plain»]", "(map x in «plain» { x })"}
	entries    = []string{"%s = %s", "%s = %s", "%s = %s", "%s = %s", "%s: %s", "**{if option('yes'): %s = %s}", "**{%s = %s}"}

	instances = []string{
		"_o = «T» «plain»", "_o = «T» «plain»", "_o = «T» «plain»", "_o = «T» {**«value»}", "_o: «T» = «value»",
		"_o = «T» «head» | «tail»", "_o = «T» «head»\n_o |= «tail»", "_o = «T» «plain» | «other»", "_o = «T» {**«other», **«value»}",
		"_o = «T» «plain» if option('yes') else «T» {**«other»}", "_o = [«T» «plain» for _ in range(2)][1]", "_o = [«T» {**x} for x in [«value»]][0]",
		"_f = lambda x: «T» -> «T» { x }\n_o = _f(«value»)", "_f = lambda -> «T» {\n  «T» «plain»\n}\n_o = _f()",
		"_o = helpers.make(«value»)", "_o = helpers.typed(«value»)", "_o = helpers.App {object = «value»}.object",
		"_o: «T» | str = «value»", "_l: [«T»] = [«value»]\n_o = _l[0]", "type Alias = «T»\n_o: Alias = «value»",
		"schema Child(«T»):\n  _more: int = 1\n_o = Child «plain»", "_o = helpers.Child «plain»",
		"mixin CountMixin:\n  counted = len([k for k in metadata or {}])\nschema Mixed(«T»):\n  mixin [CountMixin]\n_o = Mixed «plain»",
		"schema App:\n  object: «T» = «T» «head»\n_o = App {object: «tail»}.object",
		"_o = «T» «head»\n_o.metadata = {name = 'set'}", "_o = «T» «plain»\nif «read»:\n  _o = _o | «other»",
	}
	uses = []string{
		"a = _o", "a = _o", "[_o]", "a = [_o] + [«T» {**«other»}]", "a = «read»", "a = «read»\nb = _o", "a = {x = «read», y = «read»}",
		"a = json.encode(«read»)", "a = '${_o}'", "a = str(«read»)", "a = typeof(«read»)", "a = «read» == «read»", "a = _o == «other»",
		"a = 1 if «read» else 2", "a = [k for k in _o]", "a = {k: typeof(v) for k, v in _o if v}", "a = helpers.keys(_o?.spec or _o?.metadata or {})",
		"a = «T» {**_o}", "a = _o | «other»", "a = _o[option('key')]", "print(«read»)", "assert «read», 'unset'", "a = len(«T».instances(full_pkg=True))",
	}
)

// helpers is a file that programs import, so that some uses of the type are in what the link step cuts.
const helpers = `import models.«module» as m

make = lambda given { «T» {**given} }
typed = lambda given: «T» -> «T» { given }
keys = lambda object { [k for k in object] }

schema App:
    object: «T»

schema Child(«T»):
    _more: int = 1
`

var (
	hole       = regexp.MustCompile(`«\w+»`)
	identifier = regexp.MustCompile(`^[a-zA-Z]\w*$`)
)

// A writer turns an object into a program that computes it, and then looks at it.
type writer struct {
	*rand.Rand
	module, name string
	// object and other are of the kind, and need not be valid.
	object, other object.Map
	// variables are statements that come first, and data what the option of that name has.
	variables []string
	data      object.Map
}

func (w *writer) pick(from []string) string { return from[w.IntN(len(from))] }

func (w *writer) program() string {
	w.variables, w.data = nil, object.Map{}
	body := w.expand(w.pick(instances)+"\n"+w.pick(uses), literal.Fields(w.object))
	return fmt.Sprintf("import json\nimport helpers\nimport models.%s as m\n_same = lambda x { x }\n%s%s\n", w.module, strings.Join(w.variables, ""), body)
}

// expand fills the holes of a text about v.
func (w *writer) expand(text string, v object.Value) string {
	head, tail := w.split(v)
	return hole.ReplaceAllStringFunc(text, func(word string) string {
		switch strings.Trim(word, "«»") {
		case "T":
			return "m." + w.name
		case "module":
			return w.module
		case "plain":
			return w.plain(v)
		case "head":
			return w.plain(head)
		case "tail":
			return w.plain(tail)
		case "other":
			return w.expand(w.pick([]string{"«value»", "«data»"}), literal.Fields(w.other))
		case "read":
			return w.read()
		case "data": // The program does not name these keys, so a guess that they are unset is wrong.
			key := fmt.Sprint("d", len(w.data))
			w.data[key] = v
			return "option('data')." + key
		case "variable":
			value := w.plain(v)
			w.variables = append(w.variables, fmt.Sprintf("_v%d = %s\n", len(w.variables), value))
			return fmt.Sprint("_v", len(w.variables)-1)
		default:
			return w.value(v)
		}
	})
}

// value mostly writes v out, and otherwise computes it.
func (w *writer) value(v object.Value) string {
	ways := anyValues
	if _, isMap := v.(object.Map); isMap && w.IntN(2) == 0 {
		ways = mapValues
	} else if _, isList := v.(object.List); isList && w.IntN(2) == 0 {
		ways = listValues
	}
	if w.IntN(5) > 0 {
		return w.plain(v)
	}
	return w.expand(w.pick(ways), v)
}

// plain writes the outermost level of v as a literal.
func (w *writer) plain(v object.Value) string {
	var parts []string
	switch v := v.(type) {
	case object.List:
		for _, item := range v {
			parts = append(parts, w.value(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case object.Map:
		for _, key := range object.Keys(v) {
			parts = append(parts, fmt.Sprintf(w.pick(entries), w.key(key, ""), w.value(v[key])))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return literal.KCLValue(v)
}

// key writes a key of an entry, or a selection if it is given the dot.
func (w *writer) key(key, dot string) string {
	switch {
	case identifier.MatchString(key) && w.IntN(3) > 0:
		return dot + "$" + key
	case dot != "":
		return "[" + literal.KCLValue(key) + "]"
	}
	return literal.KCLValue(key)
}

// read selects a path that one of the objects has.
func (w *writer) read() string {
	path := "_o"
	for v := []object.Value{w.object, w.other}[w.IntN(2)]; w.IntN(6) > 0; {
		if list, _ := v.(object.List); len(list) > 0 {
			path, v = path+"?[0]", list[0]
		} else if fields, _ := v.(object.Map); len(fields) > 0 {
			key := w.pick(object.Keys(fields))
			path, v = path+"?"+w.key(key, "."), fields[key]
		}
	}
	return path
}

// split returns two parts that make up a map or a list.
func (w *writer) split(v object.Value) (head, tail object.Value) {
	switch v := v.(type) {
	case object.List:
		at := w.IntN(len(v) + 1)
		return v[:at], v[at:]
	case object.Map:
		parts := [2]object.Map{{}, {}}
		for _, key := range object.Keys(v) {
			parts[w.IntN(2)][key] = v[key]
		}
		return parts[0], parts[1]
	}
	return v, v
}
