package augment_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/weft/weft/schemas/augment"
)

const header = "apiVersion: weft.dev/v1alpha1\nkind: Augment\nspec:\n  targets:"

func TestBadAugments(t *testing.T) {
	ar, err := txtar.ParseFile("testdata/file.txtar")
	if err != nil {
		t.Fatal(err)
	}
	kinds := loadKinds(t, ar.Files[0].Data)
	target := func(text string) string { return header + "\n  - " + text }
	field := func(text string) string {
		return target("group: shop.example.org\n    kind: Cart\n    fields:\n      " + text)
	}
	const fields = "spec.targets[0].fields"
	tests := map[string]struct{ text, want string }{
		"NewerFormat":  {"apiVersion: weft.dev/v2\nkind: Augment", "1:1: apiVersion: this version of Weft reads Augment of weft.dev/v1alpha1, not Augment of weft.dev/v2"},
		"NoKind":       {target("{fields: {}}"), "5:5: spec.targets[0]: needs a kind, kinds or a definition"},
		"NullTarget":   {target("null"), "5:5: spec.targets[0]: must be an object, not null"},
		"MisspeltKind": {target("{kind: Crat, group: shop.example.org, fields: {}}"), `5:6: spec.targets[0].kind: no schema has the kind Crat.shop.example.org; did you mean "Cart"?`},
		"WrongGroup":   {target("{kind: Cart, fields: {}}"), "5:6: spec.targets[0].kind: no schema has the kind Cart; there is one in shop.example.org/v1"},
		"NoDefinition": {target("{definition: a.B, fields: {}}"), `5:6: spec.targets[0].definition: no schema has the definition "a.B"`},
		"MisspeltPath": {field("spec.ownr: {meaning: image}"), "8:7: " + fields + `[spec.ownr]: matches nothing: spec has no field "ownr"; did you mean "owner"?`},
		"AnyDepth":     {field("spec.**.absent: {meaning: image}"), "8:7: " + fields + `[spec.**.absent]: matches nothing: spec has no field "absent"`},
		"IntoAList":    {field("spec.items.name: {meaning: image}"), "8:7: " + fields + `[spec.items.name]: matches nothing: spec.items is a list; did you mean "spec.items[].name"?`},
		"NotAList":     {field("spec.owner[]: {meaning: image}"), "8:7: " + fields + "[spec.owner[]]: matches nothing: spec.owner is not a list"},
		"Index":        {field("spec.items[0]: {infer: false}"), "8:7: " + fields + "[spec.items[0]]: an augment applies to every item of a list: write [] without an index"},
		"EmptyStep":    {field("spec..a: {infer: false}"), "8:7: " + fields + "[spec..a]: the path has an empty field name"},
		"MisspeltMark": {field("spec: {refrence: Secret}"), "8:14: " + fields + `.spec.refrence: unknown field; did you mean "reference"?`},
		"NoGroup":      {field("spec: {reference: {kind: Issuer}}"), "8:14: " + fields + `.spec.reference: needs a group or an apiVersion; the core group is ""`},
		"BadTarget":    {field("spec: {reference: {targets: [apps/v1]}}"), "8:36: " + fields + `.spec.reference.targets[0]: must be KIND or KIND.GROUP, such as Secret or Deployment.apps, not "apps/v1"`},
		"NoNameField":  {field("spec: {reference: Secret}"), "8:7: " + fields + `.spec: there is no field "name"`},
		"NoSibling":    {field("spec.owner: {reference: {kind: {fromField: ownerKnd}}}"), "8:7: " + fields + `[spec.owner]: there is no field "ownerKnd"; did you mean "ownerKind"?`},
		"NoSuchKey":    {field("spec.items: {merge: {keys: [nmae]}}"), "8:7: " + fields + `[spec.items]: there is no field "nmae"; did you mean "name"?`},
		"WholeList":    {field("spec.items: {reference: Secret}"), "8:7: " + fields + "[spec.items]: a reference cannot be a list; add [] to the path for its items"},
		"UnknownLike":  {field("spec: {like: io.k8s.api.core.v1.Podspek}"), "8:14: " + fields + `.spec.like: no augment describes the definition "io.k8s.api.core.v1.Podspek"; did you mean "io.k8s.api.core.v1.PodSpec"?`},
	}
	for name, tc := range tests {
		t.Run(name, func(t *testing.T) {
			doc := parse(t, tc.text)
			if !augment.Is(doc) {
				t.Error("not recognised as an augment")
			}
			file, err := augment.Load(doc)
			if err == nil {
				err = augment.New([]*augment.File{file}, kinds).Check().Err()
			}
			if err == nil {
				t.Fatal("no error")
			}
			if diff := cmp.Diff("augment.yaml:"+tc.want, err.Error()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
