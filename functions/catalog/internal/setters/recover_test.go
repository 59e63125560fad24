package setters

import (
	"math/rand/v2"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
)

// TestNamesStay holds that steps which each give only some setters change no name that they, or kpt's, have made.
func TestNamesStay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		return strings.Join(strings.Split("abcdefgh"[random.IntN(5):][:1+random.IntN(3)], ""), "-")
	}
	for range 1000 {
		h := history{pattern: []string{"${p}-${q}", "${p}-${q}-${r}", "x-${q}-${r}-${p}-y"}[random.IntN(3)]}
		for range 1 + random.IntN(3) {
			s := setters{"pq"[random.IntN(2):][:1]: word()}
			s["pqr"[random.IntN(3):][:1]] = word()
			h.steps = append(h.steps, s)
		}
		render := func(name string) string {
			list, item := &krm.List{Memory: map[any]any{}}, yaml.NewMapRNode(nil)
			for _, s := range h.steps {
				var err error
				if name, _, err = s.scalar(list, item, "metadata.name", h.pattern, name); err != nil {
					t.Fatal(err)
				}
			}
			return name
		}
		start := setters{"p": word(), "q": word(), "r": word()}.fill(h.pattern, nil)
		for _, name := range []string{render(start), h.likeKpt(start)} {
			if got := render(name); got != name {
				t.Fatalf("%v on %s: %s became %s", h.steps, h.pattern, name, got)
			}
		}
	}
}
