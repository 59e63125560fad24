package expr

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Unguarded, each of the costly ones needs gigabytes or minutes.
func TestCostlyCallsDoNotBegin(t *testing.T) {
	const costly = "the expression exceeds the cost limit of 1000000"
	env, vars := NewEnv("s"), Vars{"s": strings.Repeat("a", 100_000)}
	for source, want := range map[string]string{
		`s.split('').join(s)`:                                      costly,
		`s.replace('a', s) == '' || true`:                          costly,
		`'%s'.format([lists.range(3000).map(i, s)])`:               costly,
		`size(lists.range(500000).distinct())`:                     costly,
		`sets.contains(lists.range(300000), lists.range(300000))`:  costly,
		`size(s.replace('a', s, 1))`:                               "199999",
		`['a', 'b'].join() + dyn(['c', 'd']).join('-')`:            "abc-d",
		`'%s %d'.format([{'a': [1]}, size([[1], [1]].flatten())])`: "{a: [1]} 2",
		`sets.equivalent([1, 1, 2].distinct(), dyn([2, 1]))`:       "true",
	} {
		p, err := env.Compile(Source{Text: source}, WantString)
		if err != nil {
			t.Fatal(err)
		}
		got, err := p.Text(t.Context(), vars)
		if err != nil {
			got = err.Error()
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", source, diff)
		}
	}
}
