package example_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/example"
	"github.com/weft/weft/schemas/source"
)

func TestFindAgreesWithTryingEachText(t *testing.T) {
	texts := []string{""}
	for i := 0; len(texts[i]) < 4; i++ {
		for _, letter := range "abA1-\n" {
			texts = append(texts, texts[i]+string(letter))
		}
	}
	r := rand.New(rand.NewPCG(1, 1))
	pattern := func() (p string) {
		for range 1 + r.IntN(4) {
			p += []string{"^", "$", "a", "b*", "[ab]+", "(a|1)", ".", "[^a]", `\b`, "(?i:a)", `\d?`, "(?m:$)", "a{2}"}[r.IntN(13)]
		}
		return p
	}
	answers := map[example.Answer]int{}
	for range 1000 {
		q := example.TextQuery{Match: pattern(), Miss: pattern(), Least: r.IntN(3), Most: 4, Seed: r.Uint64N(2)}
		text, answer := q.Find()
		if answers[answer]++; answer == example.Found && !q.Fits(text) || answer != example.Found && slices.ContainsFunc(texts, q.Fits) {
			t.Fatalf("%+v gives %q, and the answer %d", q, text, answer)
		}
	}
	if answers[example.Found] < 100 || answers[example.None] < 100 {
		t.Errorf("the queries are one-sided: %v", answers)
	}
}

func TestEachKindOfTheCorpusGetsAnObject(t *testing.T) {
	for _, folder := range []string{"gateway-api", "cert-manager", "crossplane", "flux-source-controller", "flux-helm-controller", "prometheus-operator"} {
		loaded, err := source.Load(t.Context(), []string{testenv.Shared(t, "corpus", "crds", folder)}, source.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, k := range loaded.Kinds {
			var route document.Route
			if k.Schema.Property("spec") != nil {
				route = route.Field("spec")
			}
			if object := example.New(k, 1).Object(t.Context(), route); object.Follow(route) == nil {
				t.Errorf("%s has none", k)
			}
		}
	}
}

func TestShrink(t *testing.T) {
	values, _ := document.Parse("", []byte("{kind: A, spec: {a: [1, {b: 2, c: 3}, 4], d: 5}, e: 6}"))
	got := example.Shrink(values[0], func(n *document.Node) bool { return n.Any(func(n *document.Node) bool { return n.Key() == "c" }) })
	if want := `{"kind":"A","spec":{"a":[{"c":3}]}}`; got.String() != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
