package expr

import (
	"maps"
	"strings"
	"testing"
)

// FuzzResolve gives any source to the three levels, and to one evaluation with all their variables.
func FuzzResolve(f *testing.F) {
	f.Add(`target.s + '/' + variant.m.a + string(context.i * -target.i)`, "a\"\\")
	f.Add(`context.l.map(x, x + target.s).exists(y, y in variant.l) ? target.d : -context.d`, "é")
	f.Add(`{target.s: [?variant.?none, context.b && !target.b], "k": bytes(target.s)}`, "\n")
	f.Add(`target.?m[?context.s].orValue("%s".format([variant.i % 2])).split("")[0]`, "a")
	f.Add(`has(target.m.a) || type(target.i) == type(context.d) || duration("1s") < duration(variant.s)`, "2h")
	f.Add(`{target: variant}`, "0")
	f.Add(`{[target.i]: 1, [2]: 2}.map(k, k[0] + context.i)`, "0")
	envs := []*Env{NewEnv(levels...), NewEnv(levels[1:]...), NewEnv(levels[2:]...)}
	f.Fuzz(func(t *testing.T, source, word string) {
		whole, err := envs[0].Compile(Source{Text: source}, WantAny)
		if err != nil {
			t.Skip()
		}
		word = strings.ToValidUTF8(word, "")
		all, stages := Vars{}, make([]Vars, len(levels))
		for i, name := range levels {
			stages[i] = Vars{name: map[string]any{"s": word, "i": i - 1, "b": i == 1, "d": float64(i) / 2, "l": []string{word, name}, "m": map[string]string{"a": word}}}
			maps.Copy(all, stages[i])
		}
		checkStages(t, envs, stages, source, outcome(whole.Eval(t.Context(), all)))
	})
}
