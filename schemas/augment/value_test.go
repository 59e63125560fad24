package augment_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
)

func TestShippedValuesFit(t *testing.T) {
	if err := augment.New(nil, builtinKinds(t)).CheckShippedValues().Err(); err != nil {
		t.Error(err)
	}
}

func TestShippedValuesStayInBuiltinKinds(t *testing.T) {
	template := at(root(t, builtinKinds(t), "Deployment"), "spec.template")
	if rules := at(template, "spec.initContainers[].name").ValueRules(); len(rules) != 1 || rules[0].Syntax != "dnsLabel" {
		t.Errorf("a Deployment's container has the rules %v", rules)
	}
	for name, schema := range map[string]*schemas.Schema{"copy": inline(template.Schema), "reference": template.Schema} {
		pod := augment.New(nil, nil).Root(&schemas.Kind{Group: "example.org", Version: "v1", Name: "Rollout", Schema: &schemas.Schema{
			Type: schemas.Object, Properties: []schemas.Property{{Name: "pod", Schema: schema}},
		}}).Property("pod")
		if rules := at(pod, "spec.initContainers[].name").ValueRules(); len(rules) > 0 {
			t.Errorf("a custom kind's %s of a container has the rules %v", name, rules)
		}
	}
}

func TestBadValues(t *testing.T) {
	ar, err := txtar.ParseFile("testdata/file.txtar")
	if err != nil {
		t.Fatal(err)
	}
	kinds := loadKinds(t, ar.Files[0].Data)
	for text, want := range map[string]string{
		"spec.owner: {value: {maxLenght: 1}}":               `8:28: [spec.owner].value.maxLenght: unknown field; did you mean "maxLength"?`,
		"spec.owner: {value: {maxLength: -1}}":              "8:28: [spec.owner].value.maxLength: must be a whole number that is not negative",
		"spec.owner: {value: {minimum: one}}":               "8:28: [spec.owner].value.minimum: must be a number",
		"spec.owner: {value: {pattern: (}}":                 "8:28: [spec.owner].value.pattern: error parsing regexp: missing closing ): `(`",
		"spec.owner: {value: {minLength: 1, orEmpty: 1}}":   "8:42: [spec.owner].value.orEmpty: must be true or false",
		"spec.owner: {value: {orEmpty: true}}":              "8:20: [spec.owner].value: demands nothing of the value",
		"spec.owner: {value: {minLength: 2, maxLength: 1}}": "8:20: [spec.owner].value: has a lower limit above its upper one",
		"spec.owner: {value: {minimum: 1}}":                 "8:7: [spec.owner]: only a number has a minimum or a maximum",
		"spec.owner: {value: {maxItems: 1}}":                "8:7: [spec.owner]: only a list has maxItems",
		"spec.items: {value: dnsLabel}":                     "8:7: [spec.items]: a list has no syntax, pattern, length or enum; add [] to the path for its items",
		"spec.items[]: {value: dnsLabel}":                   "8:7: [spec.items[]]: only a string has a syntax, a pattern, a length or an enum",
		"spec.items[]: {value: {keys: dnsLabel}}":           "8:7: [spec.items[]]: only a map has a rule for its keys",
		"spec.**.owner: {value: dnsLabel}":                  "8:7: [spec.**.owner]: the path to a value cannot hold **",
	} {
		file, err := augment.Load(parse(t, header+"\n  - group: shop.example.org\n    kind: Cart\n    fields:\n      "+text))
		if err == nil {
			err = augment.New([]*augment.File{file}, kinds).Check().Err()
		}
		place, message, _ := strings.Cut(want, " ")
		if diff := cmp.Diff("augment.yaml:"+place+" spec.targets[0].fields"+message, fmt.Sprint(err)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
	}
}
