package validate_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/schemas/validate"
)

const (
	cartType = "apiVersion: shop.example.org/v1\nkind: Cart\n"
	cart     = cartType + "metadata: {name: a}\n"
	region   = "apiVersion: shop.example.org/v1\nkind: Region\n"
)

func catalog(t *testing.T) *source.Catalog {
	t.Helper()
	c, _, err := source.Open(t.Context(), []string{"testdata/crds.yaml"}, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func parse(t *testing.T, text string) *document.Document {
	t.Helper()
	docs, problems := document.Read("f", []byte(text))
	if len(docs) != 1 {
		t.Fatalf("got %d documents: %v", len(docs), problems)
	}
	return docs[0]
}

// A testCase wants a line for each finding. A line that ends in three dots gives
// only the beginning.
type testCase struct {
	object, old string
	opts        validate.Options
	want        []string
}

func run(t *testing.T, cases map[string]testCase) {
	t.Helper()
	kinds := catalog(t)
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			var old map[string]any
			if tc.old != "" {
				old, _ = parse(t, tc.old).Value().(map[string]any)
			}
			r := validate.New(kinds, tc.opts).Validate(t.Context(), parse(t, tc.object), old)
			var got []string
			status := diag.Valid
			if r.NoSchema != nil {
				got, status = append(got, "unknown "+r.NoSchema.Error()), diag.Unchecked
			}
			for _, p := range r.Errors {
				got, status = append(got, p.Error()), diag.Invalid
			}
			for _, p := range r.Warnings {
				got = append(got, "warning "+p.Error())
			}
			for i := range min(len(got), len(tc.want)) {
				if prefix, ok := strings.CutSuffix(tc.want[i], "..."); ok && strings.HasPrefix(got[i], prefix) {
					got[i] = tc.want[i]
				}
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if r.Status != status || len(r.SchemaErrors) > 0 {
				t.Errorf("got the status %s and the schema errors %v, want %s and none", r.Status, r.SchemaErrors, status)
			}
		})
	}
}

func TestFields(t *testing.T) {
	run(t, map[string]testCase{
		"DefaultMeetsRequired": {object: cart + "spec: {}"},
		"NullIsPruned":         {object: cart + "spec: {code: null, mode: null}"},
		"Misspelt":             {object: cart + "spec:\n  replcas: 1", want: []string{`f:5:3: spec.replcas: unknown field; did you mean "replicas"?`}},
		"Misplaced": {object: cart + "rate: 1\nlabels: {}\nspec: {origin: {url: a, code: b}}", want: []string{
			"f:4:1: rate: unknown field; a field of this name belongs in spec",
			"f:5:1: labels: unknown field; it belongs in metadata",
			"f:6:25: spec.origin.code: unknown field; a field of this name belongs one level up",
		}},
		"DottedKey":   {object: cart + "spec: {code: a}\nspec.code: b", want: []string{"f:5:1: [spec.code]: unknown field"}},
		"Repeated":    {object: cart + "spec:\n  code: a\n  code: b", want: []string{"f:6:3: spec.code: the key is already given on line 5"}},
		"Enum":        {object: cart + "spec: {mode: brust}", want: []string{`f:4:8: spec.mode: must be one of "steady", "burst" (got "brust"); did you mean "burst"?`}},
		"Length":      {object: cart + "spec: {code: éééé}", want: []string{"f:4:8: spec.code: must be at most 3 characters"}},
		"Format":      {object: cart + "spec: {day: soon}", want: []string{`f:4:8: spec.day: must have the format date (got "soon")`}},
		"IntOrString": {object: cart + "spec: {port: true}", want: []string{"f:4:8: spec.port: must be an integer or a string, not a boolean"}},
		"OneOf": {object: cart + "spec: {origin: {}}", want: []string{
			"f:4:8: spec.origin: must validate one and only one schema (oneOf). Found none valid",
			"f:4:8: spec.origin.url: is required by one of the alternatives",
		}},
		"ListKeys": {object: cart + "spec:\n  items:\n  - sku: a\n  - sku: a", want: []string{`f:7:5: spec.items[1]: {"sku":"a"} is already in the list`}},
		"Scale":    {object: cart + "spec: {replicas: -1}", want: []string{"f:4:8: spec.replicas: must be an integer from 0 to 2147483647..."}},
		"TooLarge": {object: cart + "spec: {owner: " + strings.Repeat("x", 3<<20) + "}", want: []string{"f:1:1: the object is larger than the server's limit of 3 MiB for a request"}},

		"StatusIsDropped":   {object: cart + "status: {replicas: 10}"},
		"StatusIsStrict":    {object: cart + "status: {other: 1}", want: []string{"f:4:10: status.other: unknown field"}},
		"StatusOnRequest":   {object: cart + "status: {replicas: 10}", opts: validate.Options{JudgeStatus: true}, want: []string{"f:4:10: status.replicas: must be less than or equal to 9 (got 10)"}},
		"StatusAsAnyField":  {object: region + "metadata: {name: a}\nstatus: 1", want: []string{"f:4:1: status: must be a string, not a number; put it in quotes"}},
		"EmbeddedNeedsKind": {object: cart + "spec: {manifest: {apiVersion: v1}}", want: []string{"f:4:8: spec.manifest.kind: is required"}},
		"EmbeddedMalformed": {object: cart + "spec:\n manifest:\n  apiVersion: 1\n  kind: A\n  metadata: {nmae: a, labels: {a: 1}}", want: []string{
			"f:6:3: spec.manifest.apiVersion: must be a string, not a number; put it in quotes",
			`f:8:14: spec.manifest.metadata.nmae: unknown field; did you mean "name"?`,
			"f:8:32: spec.manifest.metadata.labels.a: must be a string, not a number; put it in quotes",
		}},
	})
}

func TestMetadata(t *testing.T) {
	const owner = "{apiVersion: v1, kind: A, name: a, uid: u, controller: true}"
	run(t, map[string]testCase{
		"Missing":       {object: cartType, want: []string{"f:1:1: metadata.name: name or generateName is required"}},
		"Prefix":        {object: cartType + "metadata: {generateName: a-}"},
		"BadPrefix":     {object: cartType + "metadata: {generateName: Ab-}", want: []string{"f:3:12: metadata.generateName: a lowercase..."}},
		"LongPrefix":    {object: region + "metadata: {generateName: abc-}", want: []string{"f:3:12: metadata.generateName: the generated name is invalid..."}},
		"BadNamespace":  {object: cartType + "metadata: {name: a, namespace: a.b}", want: []string{"f:3:21: metadata.namespace: must not contain dots..."}},
		"ClusterScoped": {object: region + "metadata: {name: a, namespace: a.b}"},
		"FromACluster":  {object: cartType + "metadata: {name: a, uid: u, resourceVersion: '3', generation: -1, creationTimestamp: null}"},
		"RepeatedOwner": {object: cartType + "metadata: {name: a, ownerReferences: [" + owner + ", " + owner + "]}"},
		"NotAnObject":   {object: cartType + "metadata: a", want: []string{"f:3:1: metadata: must be an object, not a string"}},
		"Malformed": {object: cartType + "metadata:\n name: 1\n creationTimestamp: soon\n annotations: {a: yes, b: ok, c: [1]}\n lables: {}", want: []string{
			"f:4:2: metadata.name: must be a string, not a number; put it in quotes",
			"f:5:2: metadata.creationTimestamp: must be a time such as 2006-01-02T15:04:05Z",
			"f:6:16: metadata.annotations.a: must be a string, not a boolean; put it in quotes",
			"f:6:31: metadata.annotations.c: must be a string, not a list",
			`f:7:2: metadata.lables: unknown field; did you mean "labels"?`,
		}},
		"Labels": {object: cartType + "metadata:\n name: a\n labels:\n  ok: ok\n  a: b c\n  -d: e", want: []string{
			"f:7:3: metadata.labels.a: a valid label must be...",
			"f:8:3: metadata.labels.-d: name part must consist...",
		}},
	})
}

func TestTypes(t *testing.T) {
	object := func(apiVersion, kind string) string {
		return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: a}"
	}
	run(t, map[string]testCase{
		"Unknown":        {object: object("apps/v1", "Deployment"), want: []string{"unknown f:2:1: kind: no schema for Deployment (apps/v1)"}},
		"OtherGroup":     {object: object("other.example.com/v1", "Cart"), want: []string{"unknown f:2:1: kind: no schema for Cart (other.example.com/v1)"}},
		"WrongGroup":     {object: object("v1", "Cart"), want: []string{`f:1:1: apiVersion: Cart is not served as v1; did you mean "shop.example.org/v1"?`}},
		"MisspeltKind":   {object: object("shop.example.org/v1", "Crat"), want: []string{`unknown f:2:1: kind: no schema for Crat (shop.example.org/v1); did you mean "Cart"?`}},
		"WrongCase":      {object: object("shop.example.org/v1", "cart"), want: []string{`f:2:1: kind: has the wrong case; did you mean "Cart"?`}},
		"ImpossibleKind": {object: object("shop.example.org/v1", "Cart."), want: []string{`f:2:1: kind: must be letters, digits and inner hyphens, and begin with a letter; did you mean "Cart"?`}},
		"MisspeltGroup":  {object: object("shop.exmaple.org/v1", "Cart"), want: []string{`unknown f:1:1: apiVersion: no schema for Cart (shop.exmaple.org/v1); did you mean "shop.example.org/v1"?`}},
		"NoVersion":      {object: object("shop.example.org", "Cart"), want: []string{`f:1:1: apiVersion: must be GROUP/VERSION, or v1 for the core group; did you mean "shop.example.org/v1"?`}},
		"NotServed":      {object: object("shop.example.org/v1alpha1", "Cart"), want: []string{"f:1:1: apiVersion: Cart is not served as shop.example.org/v1alpha1, only as shop.example.org/v1, shop.example.org/v1beta1"}},
		"MisspeltVersion": {object: object("shop.example.org/v1bta1", "Cart"), want: []string{
			`f:1:1: apiVersion: Cart is not served as shop.example.org/v1bta1, only as shop.example.org/v1, shop.example.org/v1beta1; did you mean "shop.example.org/v1beta1"?`,
		}},
		"Deprecated":  {object: object("shop.example.org/v1beta1", "Cart"), want: []string{"warning f:1:1: apiVersion: Cart (shop.example.org/v1beta1) is deprecated; use shop.example.org/v1"}},
		"NoKind":      {object: "apiVersion: v1", want: []string{"f:1:1: kind: is required"}},
		"MisspeltKey": {object: "kind: Cart\napiversion: v1", want: []string{`f:2:1: apiversion: unknown field; did you mean "apiVersion"?`}},
		"NotText":     {object: object("1", "''"), want: []string{"f:1:1: apiVersion: must be a string, not a number", "f:2:1: kind: must not be empty"}},
	})
}

func TestRules(t *testing.T) {
	run(t, map[string]testCase{
		"SeesDefaults": {object: cart + "spec: {rate: 1}", want: []string{"f:4:8: spec.rate: only burst has a rate"}},
		"AllStagesAtOnce": {object: cart + "spec:\n even: 1\n code: 1\n other: 1\n items: [{count: 1}]", want: []string{
			"f:5:2: spec.even: must be even",
			"f:6:2: spec.code: must be a string, not a number; put it in quotes",
			`f:7:2: spec.other: unknown field`,
			"f:8:10: spec.items[0].sku: is required",
		}},
		"Cost": {object: cart + "spec: {pairs: [" + strings.Repeat("1, ", 1000) + "]}", want: []string{"f:4:8: spec.pairs: 'operation cancelled: actual cost limit exceeded'..."}},
		"Secret": {object: cart + "spec:\n manifest:\n  apiVersion: v1\n  kind: Secret\n  data: {a: hunter2}\n  stringData: {b: hunter2}", want: []string{
			"f:8:10: spec.manifest.data.a: must have the format byte",
			"f:9:16: spec.manifest.stringData.b: breaks a rule, whose message is hidden as it may quote a Secret",
			"f:9:16: spec.manifest.stringData.b: is weak",
			"f:9:16: spec.manifest.stringData.b: must match '^x'",
		}},
	})
}

func TestUpdates(t *testing.T) {
	const twice = "spec: {items: [{sku: a}, {sku: a}]}"
	run(t, map[string]testCase{
		"Transition":      {old: cart + "spec: {owner: a}", object: cart + "spec: {owner: b}", want: []string{"f:4:8: spec.owner: is immutable"}},
		"FirstSet":        {old: cart + "spec: {}", object: cart + "spec: {owner: b}"},
		"KeywordRatchets": {old: cart + "spec: {code: long}", object: cart + "spec: {code: long, even: 2}"},
		"KeywordChanged":  {old: cart + "spec: {code: long}", object: cart + "spec: {code: longer}", want: []string{"f:4:8: spec.code: must be at most 3 characters"}},
		"RuleRatchets":    {old: cart + "spec: {even: 1}", object: cart + "spec: {even: 1, code: a}", want: []string{"warning f:4:8: spec.even: accepted only because it has not changed: 1: must be even"}},
		"RuleChanged":     {old: cart + "spec: {even: 1}", object: cart + "spec: {even: 3}", want: []string{"f:4:8: spec.even: must be even"}},
		"ListKeysRatchet": {old: cart + twice, object: cart + twice},
		"OldStatusStays":  {old: cart + "status: {replicas: 1}", object: cart + "status: {replicas: 10}"},
		"OldFromACluster": {old: cartType + "metadata: {name: a, namespace: b, uid: u, generation: 4, resourceVersion: '9', creationTimestamp: '2020-01-01T00:00:00Z'}", object: cart},
		"OldMisshapen":    {old: cartType + "metadata: {name: a, labels: 1}\nspec: {items: [1, {sku: []}], other: 1}", object: cart + "spec: {items: [{sku: a}]}"},
		"NewMisshapen":    {old: cart + "spec: {items: [{sku: a}]}", object: cart + "spec: {items: [1, {sku: []}]}", want: []string{"f:4:16: spec.items[0]: must be an object...", "f:4:20: spec.items[1].sku: must be a string..."}},
		"OtherUID":        {old: cartType + "metadata: {name: a, uid: u}", object: cartType + "metadata: {name: a, uid: v}", want: []string{"f:3:21: metadata.uid: field is immutable..."}},
	})
}

func TestSkipsWhatIsNoManifest(t *testing.T) {
	v := validate.New(catalog(t), validate.Options{})
	for _, text := range []string{"replicas: 1", "- op: add", "text"} {
		if got := v.Validate(t.Context(), parse(t, text), nil).Status; got != diag.Skipped {
			t.Errorf("%q is %s, want it skipped", text, got)
		}
	}
}

func TestCompilesOnlyWhatItMeetsOnce(t *testing.T) {
	v, doc := validate.New(catalog(t), validate.Options{}), parse(t, cart+"spec: {even: 1}")
	var wg sync.WaitGroup
	for range 32 {
		wg.Go(func() {
			if r := v.Validate(t.Context(), doc, nil); len(r.Errors) != 1 {
				t.Errorf("got %v, want one error", r.Errors)
			}
		})
	}
	wg.Wait()
	if got := v.Compiled(); got != 1 {
		t.Errorf("compiled %d kinds, want 1", got)
	}
}
