package celrules

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/e2e/internal/oracle"
)

const grammarSchema = `
type: object
required: [r]
properties:
  b: {type: boolean}
  c: {type: boolean, default: true}
  i: {type: integer}
  j: {type: integer, nullable: true}
  r: {type: integer, format: int32}
  s: {type: string}
  t: {type: string, default: a}
  e: {x-kubernetes-int-or-string: true}
  l: {type: array, items: {type: integer}}
  d: {type: array, items: {type: integer}, default: [1, 0]}
  w: {type: array, items: {type: string}}
  m: {type: object, additionalProperties: {type: integer}}
  o: &object
    type: object
    properties:
      f: {type: boolean}
      k: {type: integer}
      v: {type: string, default: b}
  os: {type: array, items: *object}
`

// A grammar lists the forms of each type. <T> stands for an expression of type
// T, and <x:T> names a new variable, which is in scope for the rest of the form.
type grammar map[string][]string

var leaves = grammar{
	"bool":     {"self.b", "self.c", "self.o.f", "has(self.i)", "has(self.j)", "has(self.o.k)", "has(self.l)", "has(self.m.a)", "true", "false"},
	"int":      {"self.i", "self.j", "self.r", "self.o.k", "self.m.a", "0", "1", "2", "-1"},
	"string":   {"self.s", "self.t", "self.o.v", "'a'", "''"},
	"ints":     {"self.l", "self.d", "[1, 2]"},
	"strings":  {"self.w", "['a', 'b']"},
	"object":   {"self.os[0]", "self.os[1]"},
	"objects":  {"self.os"},
	"optional": {"self.?i", "self.?j", "self.?o.k", "self.m[?'a']"},
}

var forms = grammar{
	"bool": {
		"(<bool> && <bool>)", "(<bool> || <bool>)", "(<bool> && <bool>)", "(<bool> || <bool>)", "(<bool> && <bool> || <bool>)",
		"!(<bool>)", "(<bool> ? <bool> : <bool>)", "(<bool> == <bool>)", "(<bool> != <bool>)",
		"(<int> < <int>)", "(<int> >= <int>)", "(<int> == <int>)", "(<string> == <string>)", "(<string> <= <string>)",
		"(<int> in <ints>)", "(<string> in <strings>)", "(<string> in self.m)", "(<ints> == <ints>)", "(<objects> == <objects>)",
		"(self.e == <int>)", "(self.e != <string>)", "(self.e > <int>)", "<string>.startsWith(<string>)",
		"has(<object>.k)", "<object>.f", "<optional>.hasValue()", "(<optional> == <optional>)", "<object>.?f.orValue(<bool>)",
		"<ints>.all(<x:int>, <bool>)", "<ints>.exists(<x:int>, <bool>)", "<ints>.exists_one(<x:int>, <bool>)",
		"<objects>.all(<x:object>, <bool>)", "<objects>.exists(<x:object>, <bool>)", "self.m.all(<x:string>, <bool>)",
		"<strings>.exists(<x:int>, <x:string>, <bool>)", "[<bool>, <bool>][<int>]", "<ints>.map(<x:int>, <bool>).isSorted()",
	},
	"int": {
		"(<int> + <int>)", "(<int> - <int>)", "(<int> * <int>)", "(<int> / <int>)", "(<int> % <int>)", "-(<int>)",
		"(<bool> ? <int> : <int>)", "size(<ints>)", "size(<string>)", "size(<objects>)", "<ints>[<int>]", "self.m[<string>]", "<object>.k",
		"<optional>.orValue(<int>)", "<optional>.value()", "<ints>.sum()", "<ints>.max()", "int(self.e)", "{'a': <int>}[<string>]",
	},
	"string": {"(<string> + <string>)", "(<bool> ? <string> : <string>)", "<strings>[<int>]", "<object>.v", "string(<int>)", "<string>.substring(<int>)"},
	"ints": {
		"[<int>, <int>]", "[?<optional>, <int>]", "(<ints> + <ints>)", "(<bool> ? <ints> : <ints>)", "<ints>.filter(<x:int>, <bool>)",
		"<ints>.map(<x:int>, <int>)", "<objects>.map(<x:object>, <bool>, <int>)", "<ints>.transformList(<x:int>, <x:int>, <int>)",
	},
	"strings": {"[<string>]", "<string>.split(<string>)", "<objects>.map(<x:object>, <string>)"},
	"object":  {"<objects>[<int>]", "(<bool> ? <object> : <object>)"},
	"objects": {"<objects>.filter(<x:object>, <bool>)", "(<bool> ? <objects> : [])"},
	"optional": {
		"<object>.?k", "<ints>[?<int>]", "self.m[?<string>]", "optional.of(<int>)", "optional.ofNonZeroValue(<int>)", "<ints>.first()",
		"<optional>.or(<optional>)", "<optional>.optMap(<x:int>, <int>)", "<optional>.optFlatMap(<x:int>, <optional>)",
		"(<bool> ? <optional> : optional.none())",
	},
}

var holes = regexp.MustCompile(`<(x:)?(\w+)>`)

type syntax struct{ leaves, forms grammar }

// expand returns an expression of a type. variables holds the type of x0, x1 and so on.
func (g syntax) expand(r *rand.Rand, typ string, depth int, variables []string) string {
	if depth <= 0 {
		for i, t := range slices.Backward(variables) {
			if t == typ && r.IntN(3) > 0 {
				return fmt.Sprint("x", i)
			}
		}
		return pick(r, g.leaves[typ])
	}
	return holes.ReplaceAllStringFunc(pick(r, g.forms[typ]), func(hole string) string {
		typ, binds := strings.CutPrefix(strings.Trim(hole, "<>"), "x:")
		if binds {
			variables = append(slices.Clip(variables), typ)
			return fmt.Sprint("x", len(variables)-1)
		}
		if typ == "bool" {
			return g.expand(r, typ, depth-1, variables)
		}
		return g.expand(r, typ, depth-1-r.IntN(2), variables)
	})
}

func TestRandomRules(t *testing.T) {
	t.Parallel()
	syntax{leaves: leaves, forms: forms}.test(t, grammarSchema, hints{}, 80)
}

func (g syntax) test(t *testing.T, schema string, h hints, count int) {
	t.Helper()
	set := readSettings(t)
	docs, err := object.Parse([]byte(schema))
	if err != nil {
		t.Fatal(err)
	}
	r := set.rand("rules")
	var subjects []subject
	for range count * set.scale {
		random := rule{Rule: g.expand(r, "bool", 2+r.IntN(3), nil)}
		s := subject{rule: random, schema: narrow(docs[0], random.names()), hints: h, samples: 5, oneSided: true}
		if installs(t, s) {
			subjects = append(subjects, s.withNegation()...)
		}
	}
	needVariety(t, compare(t, set, subjects))
}

// installs reports whether the server compiles a rule. It refuses one that converts a
// constant in vain, such as the int of an empty string.
func installs(t *testing.T, s subject) bool {
	t.Helper()
	s.schema = object.With(s.schema, "required", object.List{})
	o, err := oracle.New([]object.Map{s.crd("Case")})
	if err != nil {
		t.Fatal(err)
	}
	verdict := o.Judge(t.Context(), object.Map{"apiVersion": "example.org/v1", "kind": "Case", "spec": object.Map{}})
	return !strings.Contains(verdict.String(), "program instantiation failed")
}

// needVariety fails if random subjects have too few that both pass and fail.
func needVariety(t *testing.T, batches []*batch) {
	t.Helper()
	varied := slices.DeleteFunc(slices.Clone(batches), func(b *batch) bool { return !b.twoSided() })
	if len(varied) < len(batches)/3 {
		t.Errorf("only %d of %d subjects were seen both to pass and to fail", len(varied), len(batches))
	}
}
