package assist

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/registry"
)

const (
	cart = "apiVersion: shop.example.org/v1\nkind: Cart\n"
	pod  = "apiVersion: v1\nkind: Pod\n"
	// cursor marks the position in a case.
	cursor = "‸"
)

var known = sync.OnceValue(func() *registry.Registry {
	r, _, err := registry.Open(context.Background(), registry.Options{Sources: []string{"testdata/cart.yaml"}, Minor: "1.36", Descriptions: true})
	if err != nil {
		panic(err)
	}
	return r
})

func marked(text string) (File, diag.Position) {
	before, after, _ := strings.Cut(text, cursor)
	line := strings.TrimPrefix(before[strings.LastIndexByte(before, '\n')+1:], document.BOM)
	return File{Name: "a.yaml", Text: before + after, Known: known()}, diag.Position{Line: 1 + strings.Count(before, "\n"), Column: 1 + utf8.RuneCountInString(line)}
}

// guises returns texts that must get the same answer. Some are parsed, and some only outlined.
func guises(text string) map[string]string {
	return map[string]string{
		"as it is":           text,
		"from Windows":       document.BOM + strings.ReplaceAll(text, "\n", "\r\n"),
		"with a broken line": text + "\n@ {{ oops\n",
		"among broken ones":  "kind: \"Secret\n  a: [\n---\n" + text + "\n...\nkind: {\n",
	}
}

func sample(t testing.TB) (string, []*document.Document) {
	t.Helper()
	data, err := os.ReadFile("testdata/app.yaml")
	docs, problems := document.Read("app.yaml", data)
	if err != nil || problems != nil {
		t.Fatal(err, problems)
	}
	return string(data), docs
}

func TestHover(t *testing.T) {
	for name, c := range map[string]struct{ text, word, want string }{
		"Default":    {cart + "spec: {old: 🚀, mode: f‸ast}", "fast", "**spec.mode**: string\n\n```text\ndefault: \"fast\"\none of [\"on\",\"true\",\"1\",\"fast\",\"a,b\"]\n```"},
		"Kind":       {"apiVersion: shop.example.org/v1\nkind: Ca‸rt", "Cart", "**Cart (shop.example.org/v1)**: namespaced\n\nA cart holds goods."},
		"OldVersion": {"apiVersion: shop.example.org/v1beta1‸\nkind: Cart", "shop.example.org/v1beta1", "This version is deprecated."},
		"Item":       {cart + "spec:\n  'on':\n  - ‸1", "1", "list of integer\n\n```text\neach: one of [1,2]"},
		"InMap":      {cart + "spec:\n  byName:\n    a:\n      ‸sku: x", "sku", `**spec.byName\[\*].sku**: string, required`},
		"Label":      {cart + "metadata:\n  labels:\n    a‸pp: x", "app", "**metadata.labels**: map of string"},
		"Reference":  {pod + "spec:\n  imagePullSecrets:\n  - na‸me: x", "name", "refers to Secret"},
		"JSON":       {"{\n\t\"spec\": {\"gi‸ft\":true},\n\t\"kind\":\"Cart\", \"apiVersion\": \"shop.example.org\\u002fv1\"}", `"gift"`, "**spec.gift**: boolean"},
		"StaysText": {cart + "spec:\n  si‸ze: 2", "size", "**spec.size**: integer, required\n\n" +
			"\\# Not a title, \\<b>bold\\</b>, \\*stress\\*, \\[a link](x) or !\\[](y) \\&amp; \\`code\\`.  \n1\\. \\_one\\_ snake_case\n\n\\- indented  \n\\===\n\n" +
			"````text\nat least 1\nCEL: self % 2 == 0\n  must be ``` even (testdata/cart.yaml:36:20)\n````"},
		"Unknown": {text: cart + "spec:\n  si‸se: 2"},
		"Comment": {text: cart + "spec: # si‸ze"},
		"Blank":   {text: cart + "spec:\n ‸ size: 2"},
	} {
		for guise, text := range guises(c.text) {
			f, at := marked(text)
			got, span := f.Hover(at)
			word := ""
			if got != "" {
				word = string([]rune(strings.Split(f.Text, "\n")[span.Pos.Line-1])[span.Pos.Column-1:][:span.Width])
				if strings.HasPrefix(text, document.BOM) && span.Pos.Line == 1 {
					word = string([]rune(f.Text)[span.Pos.Column:][:span.Width])
				}
			}
			if !strings.Contains(got, c.want) || word != c.word {
				t.Errorf("%s, %s: got %q on %q, want %q on %q", name, guise, got, word, c.want, c.word)
			}
		}
	}
}

func TestTargets(t *testing.T) {
	const (
		env     = pod + "spec:\n  containers:\n  - env:\n    - valueFrom:\n        configMapKeyRef:\n          "
		service = "apiVersion: v1\nkind: Service\nspec:\n"
		ingress = "apiVersion: networking.k8s.io/v1\nkind: Ingress\nspec:\n  defaultBackend:\n    service: "
	)
	_, among := sample(t)
	for name, c := range map[string]struct{ text, want string }{
		"Name":           {env + "{name: e‸nv, key: MODE}", "1:1"},
		"Whole":          {pod + "spec:\n  volumes:\n  - config‸Map: {name: env}", "1:1"},
		"Key":            {env + "{name: env, key: MO‸DE}", "5:3"},
		"OptionalKey":    {env + "{name: env, key: scri‸pt, optional: true}", "6:3"},
		"MissingKey":     {env + "{name: env, key: no‸ne}", "1:1"},
		"OtherKind":      {env + "{name: w‸eb}", ""},
		"OtherNamespace": {env + "{name: e‸nv}\nmetadata: {namespace: bank}", ""},
		"NoLink":         {pod + "metadata: {name: e‸nv}", ""},
		"Selector":       {service + "  selector:\n    app: w‸eb", "18:9"},
		"NoMatch":        {service + "  selector:\n    app: w‸eb\n    name: web", ""},
		"PortName":       {service + "  selector: {app: web}\n  ports:\n  - port: 1\n  - targetPort: ht‸tp", "23:13"},
		"PortNumber":     {service + "  selector: {app: web}\n  ports: [{targetPort: 8‸0}]", "24:13"},
		"Expression":     {"apiVersion: apps/v1\nkind: Deployment\nspec:\n  selector:\n    matchExpressions:\n    - {key: a‸pp, operator: Exists}", "18:9"},
		"ServicePort":    {ingress + "{name: web, port: {name: w‸ww}}", "28:22"},
		"TypedList":      {"apiVersion: v1\nkind: ServiceList\nitems:\n- {}\n- spec: {sele‸ctor: {app: web}}", "18:9"},
		"Embedded":       {cart + "spec:\n  template: {apiVersion: v1, kind: Service, spec: {selector: {a‸pp: web}}}", "18:9"},
		"JSON":           {`[{"apiVersion":"v1","kind":"Service","spec":{"selector":{"app":"w‸eb"}}}]`, "18:9"},
	} {
		for guise, text := range guises(c.text) {
			f, at := marked(text)
			var got []string
			for _, pos := range f.Targets(t.Context(), at, among) {
				got = append(got, strings.TrimPrefix(pos.String(), "app.yaml:"))
			}
			if diff := cmp.Diff(c.want, strings.Join(got, " ")); diff != "" {
				t.Errorf("%s, %s: (-want +got)\n%s", name, guise, diff)
			}
		}
	}
	f, at := marked(service + "  x: &a {app: web}\n  selector: *a‸")
	if got := f.Targets(t.Context(), at, among); len(got) != 1 {
		t.Errorf("an alias leads to %v", got)
	}
}

// ask puts each question, and checks that every span is on a line of the text.
func ask(text string, at diag.Position, among []*document.Document) error {
	f := File{Text: text, Known: known()}
	f.Targets(context.Background(), at, among)
	var spans []Span
	if markdown, span := f.Hover(at); markdown != "" {
		spans = append(spans, span)
	}
	for _, choice := range f.Complete(at) {
		spans = append(spans, choice.Edit.Span)
	}
	lines := strings.Split(string(document.Normalize([]byte(text))), "\n")
	for _, s := range spans {
		if s.Pos.Line != at.Line || s.Pos.Column < 1 || s.Pos.Column-1+s.Width > utf8.RuneCountInString(lines[at.Line-1]) {
			return fmt.Errorf("at %v of %q: the span is %v", at, text, s)
		}
	}
	return nil
}

func TestEveryPositionAndTruncation(t *testing.T) {
	text, among := sample(t)
	for i := range text {
		_, at := marked(text[:i] + cursor)
		for _, text := range []string{text, text[:i]} {
			if err := ask(text, at, among); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestDamagedText(t *testing.T) {
	testenv.Default(t, "rapid.seed", "21")
	whole, among := sample(t)
	marks := rapid.SampledFrom(append(strings.Fields(`{ } [ ] , : - " ' \ # | > &a *a !t <<: ? --- kind: 🚀`), " ", "\t", "\n", "\r", "\xff", document.BOM))
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.IntRange(0, len(whole)).Draw(t, "start")
		end := rapid.IntRange(start, len(whole)).Draw(t, "end")
		typed := strings.Join(rapid.SliceOfN(marks, 0, 8).Draw(t, "typed"), "")
		_, at := marked(whole[:start] + cursor)
		for range 5 {
			near := diag.Position{Line: at.Line + rapid.IntRange(-1, 2).Draw(t, "down"), Column: at.Column + rapid.IntRange(-9, 9).Draw(t, "right")}
			if err := ask(whole[:start]+typed+whole[end:], near, among); err != nil {
				t.Fatal(err)
			}
		}
	})
}

// BenchmarkLongFile asks about the end of 5,000 lines.
func BenchmarkLongFile(b *testing.B) {
	const (
		head      = pod + "metadata:\n  name: web\nspec:\n  containers:\n"
		container = "  - name: web\n    envFrom:\n    - configMapRef: {name: env}\n"
	)
	_, among := sample(b)
	for name, text := range map[string]string{
		"Object":    head + strings.Repeat(container, 1666),
		"Documents": strings.Repeat("---\n"+head+container, 500),
		"List":      "apiVersion: v1\nkind: List\nitems:\n" + strings.Repeat("- "+strings.ReplaceAll(strings.TrimSpace(head+container), "\n", "\n  ")+"\n", 556),
	} {
		indent := text[strings.LastIndexByte(text[:len(text)-1], '\n')+1 : strings.LastIndexByte(text, '-')]
		f, end := marked(text + indent + "im" + cursor)
		reference := diag.Position{Line: end.Line - 1, Column: len(indent) + 25}
		for question, answer := range map[string]func() int{
			"Complete": func() int { return len(f.Complete(end)) },
			"Hover":    func() int { text, _ := f.Hover(reference); return len(text) },
			"Targets":  func() int { return len(f.Targets(b.Context(), reference, among)) },
		} {
			b.Run(name+"/"+question, func(b *testing.B) {
				for b.Loop() {
					if answer() == 0 {
						b.Fatal("there is no answer")
					}
				}
			})
		}
	}
}
