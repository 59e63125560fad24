package compat_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/compat"
	"github.com/weft/weft/schemas/example"
	"github.com/weft/weft/schemas/source"
)

func load(t *testing.T, text string) []*schemas.Kind {
	t.Helper()
	docs, problems := document.Read("crd.yaml", []byte(text))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	def := source.Define(docs[0])
	if len(def.Problems) > 0 {
		t.Fatal(def.Problems)
	}
	return def.Kinds
}

// changes returns a line for each, and holds its example to both kinds.
func changes(t *testing.T, before, after []*schemas.Kind) string {
	t.Helper()
	var lines []string
	for _, c := range compat.Kinds(t.Context(), before, after) {
		lines = append(lines, strings.TrimPrefix(string(c.Code), "schema-")+": "+strings.TrimSpace(c.Path+" "+c.Message))
		if c.Example == nil || c.Message == "was removed" && c.Path == "" {
			continue
		}
		if len(example.New(c.Kind, 0).Faults(t.Context(), c.Example)) > 0 || len(example.New(after[len(after)-1], 0).Faults(t.Context(), c.Example)) == 0 {
			t.Errorf("%s is not shown by %s", c, c.Example)
		}
	}
	return strings.Join(lines, "\n")
}

func TestKeywords(t *testing.T) {
	rule := func(schema, rule string) string {
		return strings.TrimSuffix(schema, "}") + `, x-kubernetes-validations: [{rule: "` + rule + `"}]}`
	}
	const (
		pair  = "{type: object, properties: {a: {type: integer}, b: {type: integer}}}"
		three = "{type: object, properties: {a: {type: integer}, b: {type: integer}, c: {type: integer}}}"
		items = "items: {type: object, required: [a, b], properties: {a: {type: string}, b: {type: string}}}}"
		keyed = "{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: "
	)
	for _, c := range []struct{ old, now, want string }{
		// No object can hold an example of this.
		{"{type: array, items: {type: array, minItems: 60000, items: {type: integer}}}", "{type: array, maxItems: 60000, items: {type: array, minItems: 60000, items: {type: integer}}}", "unproven: spec may now have at most 60000 items"},
		// What takes all that it took is no finding.
		{"{type: integer, minimum: 1, maximum: 5}", "{type: number, minimum: 0, maximum: 5}", ""},
		{"{type: integer, minimum: 0, exclusiveMinimum: true}", "{type: integer, minimum: 1}", ""},
		{"{type: integer, multipleOf: 10}", "{type: integer, multipleOf: 5}", ""},
		{"{type: integer}", "{x-kubernetes-int-or-string: true}", ""},
		{"{type: integer}", "{type: integer, format: int64}", ""},
		{"{type: string, enum: [a]}", "{type: string, enum: [b, a], maxLength: 1, pattern: '^[ab]$'}", ""},
		{"{type: string, pattern: '^[a-z]+$'}", "{type: string, pattern: '^[a-z][a-z0-9]*$', minLength: 1}", ""},
		{"{type: string, pattern: '^a{1,3}$'}", "{type: string, maxLength: 3}", ""},
		{"{type: string, maxLength: 2}", "{type: string, pattern: '(?s)^.{0,2}$'}", ""},
		{"{type: string, nullable: true}", "{type: string}", ""},
		{keyed + "[a], " + items, keyed + "[a, b], " + items, ""},
		{pair, three, ""},
		{pair, "{type: object, x-kubernetes-preserve-unknown-fields: true}", ""},
		{rule(pair, "self.a <= 5"), rule(pair, "self.a < 10"), ""},
		{rule(pair, "self.a in [1, 2]"), rule(pair, "self.a in [3, 2, 1] || self.b == 1"), ""},
		{rule(pair, "has(self.a) && has(self.b)"), rule(pair, "has( self.b )"), ""},
		{pair, rule(three, "!has(self.c) || self.c > self.a"), ""},
		{rule("{type: array, maxItems: 4, items: {type: integer}}", "self.all(x, x > 2)"), rule("{type: array, maxItems: 4, items: {type: integer}}", "self.all(x, x > 1) && size(self) <= 4"), ""},
		{"{type: integer, minimum: 5}", rule("{type: integer}", "self >= 1"), ""},
		{rule("{type: integer}", "self >= 5"), "{type: integer, minimum: 5}", ""},
		{"{type: integer, minimum: 1, maximum: 2}", "{type: integer, enum: [1, 2, 3]}", ""},
		{"{type: string, pattern: '^(a|b)$'}", "{type: string, enum: [a, b, c]}", ""},
		{"{type: object, properties: {m: {type: string, enum: [x]}}}", rule("{type: object, properties: {m: {type: string, enum: [x, z]}}}", "!has(self.m) || self.m != 'z'"), ""},

		// To read a field that is absent breaks a rule.
		{"{type: object, properties: {m: {type: string, enum: [x]}}}", rule("{type: object, properties: {m: {type: string, enum: [x, z]}}}", "self.m != 'z'"),
			"narrowed: spec must now meet the rule self.m != 'z'"},
		{rule(pair, "!has(self.a) || !has(self.b)"), rule(strings.Replace(pair, "a: {", "a: {default: 1, ", 1), "!has(self.a) || !has(self.b)"),
			"narrowed: spec can, with its new defaults, break the rule !has(self.a) || !has(self.b)\nchanged: spec.a now has the default 1"},
		{"{type: object}", "{type: object}, metadata: {type: object, properties: {name: {type: string, maxLength: 5}}}", "narrowed: metadata.name may now have at most 5 characters"},
		{"{type: number}", "{type: integer}", "narrowed: spec changed from number to integer"},
		{"{type: integer, minimum: -3}", "{type: integer, minimum: -2}", "narrowed: spec must now be at least -2"},
		{"{type: number, maximum: 1}", "{type: number, maximum: 1, exclusiveMaximum: true}", "narrowed: spec must now be less than 1"},
		{"{type: string}", "{type: string, enum: [a]}", `narrowed: spec now takes only "a"`},
		{"{type: string}", "{type: string, minLength: 1}", "narrowed: spec must now have at least 1 character"},
		{"{type: string, pattern: '^(ab)+$'}", "{type: string, pattern: '^(ab){1,40}$'}", "narrowed: spec must now match ^(ab){1,40}$"},
		{"{type: array, items: {type: string, nullable: true}}", "{type: array, items: {type: string}}", "narrowed: spec[] no longer takes null"},
		{"{type: array, items: {type: string}}", "{type: array, minItems: 1, items: {type: string}}", "narrowed: spec must now have at least 1 item"},
		{keyed + "[a, b], " + items, keyed + "[a], " + items, "narrowed: spec may no longer have two items with one a"},
		{"{type: object, additionalProperties: {type: string}}", "{type: object, maxProperties: 2, additionalProperties: {type: string, maxLength: 9}}",
			"narrowed: spec may now have at most 2 fields\nnarrowed: spec[*] may now have at most 9 characters"},
		{"{type: object, x-kubernetes-preserve-unknown-fields: true}", "{type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: string}}}",
			"narrowed: spec.a changed from any type to string"},
		{pair, strings.Replace(three, "{", "{required: [c], ", 1), "narrowed: spec.c is now required"},
		{pair, strings.Replace(pair, "{", "{oneOf: [{required: [a]}, {required: [b]}], ", 1), "narrowed: spec must now fit another oneOf"},
		{rule(pair, "self.a <= 10"), rule(pair, "self.a <= 5"), "narrowed: spec must now meet the rule self.a <= 5"},
		{"{type: string}", rule("{type: string}", "!self.startsWith('kube-')"), "narrowed: spec must now meet the rule !self.startsWith('kube-')"},
		{"{type: integer}", rule("{type: integer}", "self * 7 != 1234569"), "unproven: spec must now meet the rule self * 7 != 1234569"},
		{"{type: integer}", rule("{type: integer}", "self == oldSelf"), "unproven: spec must now meet, in an update, the rule self == oldSelf"},
		{"{type: integer, default: 1}", "{type: integer, default: 2}", "changed: spec has the default 2, where it had 1"},
	} {
		crd := func(spec string) []*schemas.Kind {
			return load(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.example.org}, spec: {group: example.org, scope: Cluster,
  names: {kind: A, plural: as}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: `+spec+`}}}}]}}`)
		}
		if got := changes(t, crd(c.old), crd(c.now)); got != c.want {
			t.Errorf("from %s\nto %s\ngot  %q\nwant %q", c.old, c.now, got, c.want)
		}
	}
}

// These changes lie in one member of a union, and each must be shown apart from the others.
func TestReleases(t *testing.T) {
	release := func(name string) []*schemas.Kind {
		data, err := os.ReadFile(filepath.Join("testdata", name, "oven.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		return load(t, string(data))
	}
	const want = `narrowed: was removed
narrowed: spec.wood.cut no longer takes "Chip"
narrowed: spec.wood.extra no longer takes fields that it does not declare
narrowed: spec.wood.heat must now be at most 250
narrowed: spec.wood.old was removed
narrowed: spec.wood.port changed from integer or string to integer
narrowed: spec.wood.range must now meet the rule !has(self.low) || !has(self.high) || self.low <= self.high
narrowed: spec.wood.share must now be more than 0
narrowed: spec.wood.since must now have the format date
narrowed: spec.wood.step must now be a multiple of 5
narrowed: spec.wood.tags may now have at most 3 items
narrowed: spec.wood.tags may no longer have an item twice
narrowed: spec.wood.tree may now have at most 20 characters
narrowed: spec.wood.tree must now match ^[a-z]+(-[a-z]+)*$`
	if diff := cmp.Diff(want, changes(t, release("old"), release("new"))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
