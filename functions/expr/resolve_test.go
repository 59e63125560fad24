package expr

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/weft/weft/internal/testenv"
)

var levels = []string{"target", "variant", "context"}

func TestResolve(t *testing.T) {
	env := NewEnv(levels...)
	known := Vars{"target": map[string]any{"name": "paris", "n": -2, "odd": "a\"\\\n'${x}", "zones": []any{"a", "b"}}}
	for _, c := range [][2]string{
		{`target.name + '-' + context.zone`, `"paris-" + context.zone`},
		{`target.name.upperAscii()`, `= PARIS`},
		{`target.odd + context.a`, `"a\"\\\n'${x}" + context.a`},
		{`target.n < 0 ? context.a : variant.b`, `context.a`},
		{`target.n > 0 ? context.a : target.name`, `= paris`},
		{`context.a && target.n > 0`, `= false`},
		{`target.?name.orValue(context.a)`, `= paris`},
		{`target.?city.orValue(context.a)`, `context.a`},
		{`context.a ? target.name : string(target.n)`, `context.a ? "paris" : "-2"`},
		{`context.a ? target.name : target.n`, `context.a ? dyn("paris") : dyn(-2)`},
		{`context.a || target.zones[2] == "c"`, `context.a || ["a", "b"][2] == "c"`},
		{`context.l.exists(x, x == target.name)`, `context.l.exists(x, x == "paris")`},
		{`context.l.map(target, target.name)`, `context.l.map(target, target.name)`},
		{`target.zones.map(context, context + "1").join()`, `= a1b1`},
		{`(context.a - target.n) * 2`, `(context.a - -2) * 2`},
		{`[?target.?name.optMap(x, x + context.a + "!")]`, `[?dyn({}).?none.or(dyn(optional.of("paris"))).optMap(x, x + context.a + "!")]`},
		{`target.city`, `! no such key: city`},
		{`site.name`, `! undeclared reference to 'site'; the variables are context, target, variant`},
	} {
		var r Resolution
		p, err := env.Compile(Source{Text: c[0]}, WantAny)
		if err == nil {
			r, err = p.Resolve(t.Context(), known)
		}
		got := r.Residual
		if err == nil && got == "" {
			got, err = r.Value.Text()
			got = "= " + got
		}
		if err != nil {
			got = "! " + err.Error()
		}
		if diff := cmp.Diff(c[1], got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c[0], diff)
		}
	}
}

// grammar has the forms of each type: <S>tring, <I>nteger, <B>oolean, <L>ist of strings, <O>ptional,
// <V>ariable, and <A>nything, which brings errors. Macros bind x, or hide a level's variable.
var grammar = map[string]struct{ leaves, forms []string }{
	"V": {leaves: levels},
	"S": {[]string{`<V>.s`, `<V>.m.a`, `"a"`, `<V>["s"]`}, []string{
		`<S> + <S>`, `(<B> ? <S> : <S>)`, `string(<A>)`, `<L>.join(<S>)`, `<O>.orValue(<S>)`, `<L>[<I>]`, `<V>.m[<S>]`, `dyn(<A>)`,
	}},
	"I": {[]string{`<V>.i`, `0`, `-1`}, []string{
		`<I> + <I>`, `<I> - (<I>)`, `<I> * <I>`, `(<I>) / (<I>)`, `-(<I>)`, `size(<L>)`, `(<S>).size()`, `(<B> ? <I> : <I>)`, `int(<V>.d)`,
	}},
	"B": {[]string{`<V>.b`, `true`, `has(<V>.m.a)`, `has(<V>.none.a)`}, []string{
		`<B> && <B>`, `(<B> || <B>)`, `!(<B>)`, `(<I> < <I>)`, `(dyn(<A>) == dyn(<A>))`, `(<S> in <L>)`, `<O>.hasValue()`, `dyn(<A>)`,
		`<L>.exists(x, x == <S> || <B>)`, `<L>.all(i, x, i < <I> && <B>)`, `[<V>].exists_one(<V>, <B>)`, `sets.contains(<L>, <L>)`,
	}},
	"L": {[]string{`<V>.l`, `["a", "b"]`, `<V>.m.map(k, k)`}, []string{
		`[<S>, <S>]`, `(<L> + <L>)`, `[?<O>]`, `<L>.map(x, x + <S>)`, `<L>.filter(x, <B>)`, `[<V>, <V>].map(<V>, <S>)`,
		`<L>.map(x, <B> ? x : <S>)`, `<V>.m.transformList(k, v, k + v + <S>)`, `{<S>: 1, ?"k": <O>}.map(k, k)`, `([<V>.i] + <V>.l).map(x, string(x))`,
	}},
	"O": {[]string{`<V>.?s`, `<V>.m.?a`, `<V>.?none.a`}, []string{
		`<V>.m[?<S>]`, `<V>.?m[<S>]`, `<O>.or(<O>)`, `<O>.optMap(x, x + <S>)`, `optional.of(<S>)`, `(<B> ? <O> : <O>)`,
	}},
	"A": {[]string{`<V>.d`, `<V>.null_`, `<V>.none`, `<V>.m`, `bytes(<V>.s)`}, []string{`<S>`, `<I>`, `<B>`, `<L>`}},
}

var hole = regexp.MustCompile(`<[A-Z]>`)

func generate(t *rapid.T, kind string, depth int) string {
	rule := grammar[kind]
	choices := rule.leaves
	if depth > 0 && rule.forms != nil && rapid.IntRange(0, 4).Draw(t, "leaf") < 4 {
		choices = rule.forms
	}
	return hole.ReplaceAllStringFunc(rapid.SampledFrom(choices).Draw(t, kind), func(h string) string {
		return generate(t, h[1:2], depth-1)
	})
}

func TestStagesEqualOneEvaluation(t *testing.T) {
	testenv.Default(t, "rapid.seed", "8")
	testenv.Default(t, "rapid.checks", "1500")
	envs := []*Env{NewEnv(levels...), NewEnv(levels[1:]...), NewEnv(levels[2:]...)}
	word := rapid.OneOf(rapid.SampledFrom([]string{"a", "b", `"\`, "'''\n"}), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		source := generate(t, "A", 5)
		all, stages := Vars{}, make([]Vars, len(levels))
		for i, name := range levels {
			stages[i] = Vars{name: map[string]any{
				"s": word.Draw(t, "s"), "i": rapid.OneOf(rapid.Int64Range(-1, 2), rapid.Int64()).Draw(t, "i"),
				"b": rapid.Bool().Draw(t, "b"), "d": rapid.Float64().Draw(t, "d"), "null_": nil,
				"l": rapid.SliceOfN(word, 0, 3).Draw(t, "l"), "m": rapid.MapOfN(word, word, 0, 3).Draw(t, "m"),
			}}
			maps.Copy(all, stages[i])
		}
		whole, err := envs[0].Compile(Source{Text: source}, WantAny)
		if err != nil {
			t.Skip(err)
		}
		checkStages(t, envs, stages, source, outcome(whole.Eval(t.Context(), all)))
	})
}

func outcome(v Value, err error) string {
	if err != nil {
		return "error"
	}
	n, err := v.Node()
	if err != nil {
		return err.Error()
	}
	return n.String()
}

// A tester is a test of either library.
type tester interface {
	Fatalf(format string, args ...any)
	Context() context.Context
}

// checkStages resolves source level by level.
func checkStages(t tester, envs []*Env, stages []Vars, source, want string) {
	trail := source
	for i, env := range envs {
		p, err := env.Compile(Source{Text: source}, WantAny)
		if err != nil {
			t.Fatalf("%s\n%v", trail, err)
		}
		r, err := p.Resolve(t.Context(), stages[i])
		if r.Residual == "" {
			if got := outcome(r.Value, err); got != want {
				t.Fatalf("%s\ngot %q (%v), want %q", trail, got, err, want)
			}
			return
		}
		source = r.Residual
		trail += fmt.Sprintf("\nafter %s: %s", levels[i], source)
	}
	t.Fatalf("%s\nis left unresolved", trail)
}
