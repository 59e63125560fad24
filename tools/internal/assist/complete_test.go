package assist

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/document"
)

func TestChoices(t *testing.T) {
	const (
		spec     = `size: |byName:|extra:|gift: |mode: |"on":|template:|old: `
		policies = "Always|IfNotPresent|Never"
		gate     = pod + "spec:\n  readinessGates:\n"
	)
	for name, c := range map[string]struct{ text, want string }{
		"Empty":           {"‸", "apiVersion: |kind: "},
		"AfterComment":    {"# A cart.\nki‸", "apiVersion: |kind: "},
		"SecondDocument":  {cart + "---\nkind: Pod\n‸", "apiVersion: |metadata:"},
		"UnknownKind":     {"apiVersion: a.org/v1\nkind: B\nspec: {}\n‸", "metadata:"},
		"Top":             {cart + "‸", "metadata:|spec:"},
		"RequiredFirst":   {cart + "spec:\n  ‸", spec},
		"Prefix":          {cart + "spec:\n  gi‸\n", spec},
		"Tab":             {cart + "spec:\n\t‸", spec},
		"TypeBelow":       {"spec:\n  ‸\n" + cart, spec},
		"StrayLine":       {cart + "spec:\n  byName:\n{{- if .a }}\noops\n    a:\n      ‸", "sku: |count: "},
		"UnclosedAbove":   {cart + "spec:\n  old: \"a\n  extra: {a: [\n  byName:\n    a:\n      ‸", "sku: |count: "},
		"Present":         {cart + "spec:\n  byName:\n    a:\n      c‸\n      \"sku\": x\n    b:\n      count: 1", "count: "},
		"OwnKey":          {cart + "spec:\n  byName:\n    a:\n      cou‸nt: 1\n      sku: x", "count"},
		"KeyOfMap":        {cart + "spec:\n  byName:\n    ‸", ""},
		"Metadata":        {cart + "metadata:\n  ownerReferences:\n  - {apiVersion: v1, kind: Pod, name: a, controller: true, ‸}", "uid: |blockOwnerDeletion: "},
		"Item":            {gate + "  - conditionType: a\n  - ‸", "conditionType: "},
		"IndentedItem":    {gate + "    - co‸", "conditionType: "},
		"BareDash":        {gate + "  -‸", " conditionType: "},
		"BelowDash":       {gate + "  -\n    ‸", "conditionType: "},
		"NewItem":         {gate + "    - conditionType: a\n    ‸", "- conditionType: "},
		"FullItem":        {gate + "  - conditionType: a\n    ‸", ""},
		"List":            {"apiVersion: v1\nkind: List\nitems:\n- kind: Pod\n- ‸", "apiVersion: |kind: "},
		"TypedList":       {"apiVersion: v1\nkind: PodList\nitems:\n- spec:\n    os:\n      ‸", "name: "},
		"Embedded":        {cart + "spec:\n  template:\n    ‸", "apiVersion: |kind: "},
		"EmbeddedKind":    {cart + "spec:\n  template:\n    spec:\n      os:\n        name: ‸\n    apiVersion: v1\n    kind: Pod", "linux|windows"},
		"FreeForm":        {cart + "spec:\n  extra:\n    base: {apiVersion: v1, kind: Pod, spec: {os: {‸}}}", "name: "},
		"FreeReference":   {cart + "spec:\n  extra: {apiVersion: v1, kind: Pod, name: a, ‸}", ""},
		"Enum":            {pod + "spec:\n  containers:\n  - imagePullPolicy: ‸ # Why.", policies},
		"EnumBelow":       {pod + "spec:\n  containers:\n  - &a imagePullPolicy: !!str\n      A‸", policies},
		"Retyped":         {cart + "spec:\n  mode: ‸", `"on"|"true"|"1"|fast|a,b`},
		"InFlow":          {cart + "spec: {mode: f‸, size: 1}", `"on"|"true"|"1"|fast|"a,b"`},
		"InQuotes":        {cart + "spec:\n  mode: 'f‸'", `"on"|"true"|"1"|'fast'|'a,b'`},
		"Boolean":         {cart + "spec:\n  gift:‸", " true| false"},
		"Default":         {cart + "spec:\n  byName: {a: {count: ‸", "1"},
		"Scalars":         {cart + "spec:\n  \"on\": [1, ‸]", "1|2"},
		"FlowOnLines":     {cart + "spec: {\n  byName: {a: { # One.\n    ‸\n    sku: a,\n  }}\n}", "count: "},
		"JSON":            {`{"apiVersion": "v1", "kind": "Pod", "spec": {"os": {"‸"}}}`, `"name": `},
		"Versions":        {"apiVersion: ‸\nkind: HorizontalPodAutoscaler", "autoscaling/v2|autoscaling/v1"},
		"KindsOfVersion":  {"apiVersion: batch/v1\nkind: ‸", "CronJob|Job"},
		"ObjectAfterKey":  {cart + "spec: ‸", ""},
		"Comment":         {cart + "spec:\n  # gi‸", ""},
		"TrailingComment": {cart + "spec:\n  gift: # t‸", ""},
		"CommentInFlow":   {cart + "spec: { # ‸\n}", ""},
		"BlockScalar":     {cart + "spec:\n  old: |\n    gift: ‸", ""},
		"GapInBlock":      {cart + "spec:\n  old: >-\n    a\n  ‸\n    b", ""},
		"EndOfBlock":      {cart + "spec:\n  old: |\n    a\n    ‸", ""},
		"AfterBlock":      {cart + "spec:\n  old: |\n    size: 1\n  ‸", strings.TrimSuffix(spec, "|old: ")},
		"LongQuote":       {cart + "spec:\n  old: \"a\n    gift: ‸\n    b\"", ""},
		"LongPlain":       {cart + "spec:\n  old: a\n    gi‸", ""},
		"Marker":          {cart + "--‸-", ""},
	} {
		for guise, text := range guises(c.text) {
			f, at := marked(text)
			var got []string
			for _, choice := range f.Complete(at) {
				got = append(got, choice.Edit.Text)
			}
			if diff := cmp.Diff(c.want, strings.Join(got, "|")); diff != "" {
				t.Errorf("%s, %s: (-want +got)\n%s", name, guise, diff)
			}
		}
	}
}

func TestMergedFieldsAreThere(t *testing.T) {
	f, at := marked(cart + "spec:\n  byName:\n    a: &a {sku: x}\n    b:\n      <<: *a\n      c‸")
	if got := f.Complete(at); len(got) != 1 || got[0].Label != "count" {
		t.Errorf("got %v, want only count", got)
	}
}

func choose(t *testing.T, text, label string) (File, Choice) {
	t.Helper()
	f, at := marked(text)
	choices := f.Complete(at)
	i := slices.IndexFunc(choices, func(c Choice) bool { return c.Label == label })
	if i < 0 {
		t.Fatalf("%q does not offer %s", text, label)
	}
	return f, choices[i]
}

func TestEdits(t *testing.T) {
	for _, c := range []struct{ text, label, want string }{
		{"kind: Dep‸l # 🚀", "Deployment", "apiVersion: apps/v1\nkind: Deployment # 🚀"},
		{document.BOM + "kind:‸\r\n", "HorizontalPodAutoscaler", "apiVersion: autoscaling/v2\r\nkind: HorizontalPodAutoscaler\r\n"},
		{"kind: ‸\napiVersion: # Later.", "Cart", "kind: Cart\napiVersion: shop.example.org/v1 # Later."},
		{"apiVersion: ''\nkind: ‸", "Pod", "apiVersion: v1\nkind: Pod"},
		{"kind: List\nitems:\n  - kind: ‸", "Pod", "kind: List\nitems:\n  - apiVersion: v1\n    kind: Pod"},
		{"{kind: ‸}", "Pod", "{apiVersion: v1, kind: Pod}"},
		{"apiVersion: ap‸", "apps/v1", "apiVersion: apps/v1"},
		{cart + `spec: {old: 🚀, mode: "f‸, size: 1}`, "fast", cart + `spec: {old: 🚀, mode: "fast", size: 1}`},
		{cart + "spec:\n  g‸ft # 🚀", "gift", cart + "spec:\n  gift:  # 🚀"},
	} {
		f, choice := choose(t, c.text, c.label)
		lines := strings.Split(strings.TrimPrefix(f.Text, document.BOM), "\n")
		for _, e := range append([]Edit{choice.Edit}, choice.Also...) {
			line, start := []rune(lines[e.Span.Pos.Line-1]), e.Span.Pos.Column-1
			lines[e.Span.Pos.Line-1] = string(line[:start]) + e.Text + string(line[start+e.Span.Width:])
		}
		if diff := cmp.Diff(c.want, strings.Join(lines, "\n")); diff != "" {
			t.Errorf("%q: (-want +got)\n%s", c.text, diff)
		}
	}
}

func TestWhatAChoiceSays(t *testing.T) {
	for _, c := range []struct {
		text string
		want Choice
	}{
		{cart + "spec:\n  ‸", Choice{Label: "size", Filter: "size", Sort: Field, Detail: "integer, required", Docs: "at least 1"}},
		{cart + "spec:\n  ‸", Choice{Label: "old", Filter: "old", Sort: Field, Detail: "string", Docs: "use mode", Deprecated: true}},
		{cart + "spec:\n  mode: \"‸\"", Choice{Label: "fast", Filter: `"fast"`, Sort: Value, Detail: "default"}},
		{"apiVersion: shop.example.org/v1\nkind: ‸", Choice{Label: "Cart", Filter: "Cart", Sort: Kind, Detail: "shop.example.org/v1", Docs: "holds goods"}},
		{"kind: Cart\napiVersion: ‸", Choice{Label: "shop.example.org/v1beta1", Filter: "shop.example.org/v1beta1", Sort: Value, Docs: "deprecated", Deprecated: true}},
	} {
		_, got := choose(t, c.text, c.want.Label)
		if got.Edit = (Edit{}); strings.Contains(got.Docs, c.want.Docs) {
			got.Docs = c.want.Docs
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%q: (-want +got)\n%s", c.text, diff)
		}
	}
}
