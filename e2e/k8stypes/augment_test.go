package k8stypes

import (
	"testing"

	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/source"
)

// trySpecs tries specs of the named kind, which a file defines and augments.
func trySpecs(t *testing.T, file, name string, specs map[string]bool) {
	t.Helper()
	loaded, err := source.Load(t.Context(), []string{file}, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	trials := map[*schemas.Kind][]trial{}
	for _, kind := range loaded.Kinds {
		for spec, valid := range specs {
			docs, err := object.Parse([]byte("spec: {" + spec + "}"))
			if err != nil {
				t.Fatal(err)
			}
			if kind.Name == name {
				trials[kind] = append(trials[kind], trial{docs[0], spec, valid})
			}
		}
	}
	if len(trials) == 0 {
		t.Fatalf("there is no kind %s", name)
	}
	onStockTools(t, trials, loaded.Augments...)
}

func TestUsersValues(t *testing.T) {
	trySpecs(t, "testdata/cart.yaml", "Cart", map[string]bool{
		"":                                     true,
		"billing: {city: Paris}":               true,
		"billing: {city: paris}":               false,
		"billing: {city: P}":                   false,
		`billing: {city: ""}`:                  true,
		`billing: {city: "${CITY}"}`:           true,
		"shipping: {city: paris}":              true,
		"items: [{price: 0.5}, {}]":            true,
		"items: [{price: 0.5}, {price: 0.4}]":  false,
		"items: [{}, {}, {}]":                  false,
		"tags: {a: bc, owner: ann}":            true,
		"tags: {A: bc}":                        false,
		"tags: {a: bcde}":                      false,
		"tags: {owner: bob}":                   false,
		"port: 1":                              true,
		"port: http":                           true,
		"port: 0":                              false,
		`port: "80"`:                           false,
		"extra: {hosts: [a.org, 1], other: X}": true,
		"extra: {hosts: 1}":                    true,
		"extra: {hosts: [A]}":                  false,
	})
}

// Another server judges what its kinds hold of Kubernetes' definitions.
func TestBorrowedDefinitionsHaveNoRules(t *testing.T) {
	trySpecs(t, "testdata/workflow.yaml", "Workflow", map[string]bool{`container: {name: ""}`: true})
}
