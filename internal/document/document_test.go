package document_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/document"
)

type (
	object = map[string]any
	list   = []any
)

func read(text string) (values list, problems []string) {
	docs, found := document.Read("f", []byte(text))
	for _, doc := range docs {
		values = append(values, doc.Value())
	}
	for _, p := range found {
		problems = append(problems, p.Error())
	}
	return values, problems
}

func asUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestSavedForms(t *testing.T) {
	const clean = "a: \"é/😀\"\nb: |\n  one\n  two\n---\nc: 1\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	const first = `{"a": "\u00e9\/\ud83d\ude00", "b": "one\ntwo\n"}`
	want := list{object{"a": "é/😀", "b": "one\ntwo\n"}, object{"c": int64(1)}}
	for name, text := range map[string]string{
		"Clean":            clean,
		"BOM":              "\ufeff" + clean,
		"BOMOnEachFile":    "\ufeff" + strings.Replace(clean, "---\n", "\ufeff---\n\ufeff", 1),
		"CRLF":             crlf,
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"UTF16LE":          asUTF16(crlf, binary.LittleEndian),
		"UTF16BE":          asUTF16(clean, binary.BigEndian),
		"NoFinalNewline":   strings.TrimSuffix(clean, "\n"),
		"EmptyDocuments":   "# only a comment\n---\n--- # here too\n" + clean + "---\nnull\n---",
		"Directives":       "%YAML 1.2\n---\n" + strings.Replace(clean, "---", "...\n%YAML 1.1\n---", 1) + "...\n",
		"ValueOnSeparator": strings.Replace(clean, "---\nc: 1", "--- {c: 1}", 1),
		"JSONLines":        first + "\n{\"c\":1}\n",
		"JSONConcatenated": first + `{"c":1.0}`,
		"JSONWithTabs":     "\t" + strings.ReplaceAll(first, " ", "\n\t") + "\n{\n\t\"c\":\t1\n}",
		"JSONUTF16":        asUTF16(first+"\r\n{\"c\":1}", binary.LittleEndian),
		"JSONWithBOMs":     "\ufeff" + first + "\n\ufeff{\"c\":1}",
		"JSONAndYAML":      "# generated\n" + first + "\n---\nc: 1",
		"FlowYAML":         "{a: é/😀, b: \"one\\ntwo\\n\"}\n---\n{\"c\": 1} # like JSON",
	} {
		t.Run(name, func(t *testing.T) {
			got, problems := read(text)
			if diff := cmp.Diff(want, got); diff != "" || problems != nil {
				t.Errorf("problems: %q; values (-want +got):\n%s", problems, diff)
			}
		})
	}
}

func TestLists(t *testing.T) {
	for name, tc := range map[string]struct {
		text string
		want []string
	}{
		"List":          {"kind: List\nitems:\n- {apiVersion: v1, kind: A}\n- {apiVersion: v2, kind: B}", []string{"v1 A f:3:3", "v2 B f:4:3"}},
		"Nested":        {"kind: List\nitems:\n- kind: List\n  items: [{apiVersion: v1, kind: A}]", []string{"v1 A f:4:11"}},
		"Empty":         {"kind: List\nitems: []\n---\nkind: List\n---\nkind: PodList\nitems: []", nil},
		"Typed":         {`{"apiVersion": "x/v1", "kind": "CartList", "items": [{"spec": 1}]}`, []string{"x/v1 Cart f:1:54"}},
		"BareArray":     {`[{"apiVersion": "v1", "kind": "A"}]`, []string{"v1 A f:1:2"}},
		"OtherArray":    {`[{"op": "add"}]`, []string{"  f:1:1"}},
		"NamedResource": {"kind: AllowList\nmetadata: {name: a}\nitems: [{kind: A}]", []string{" AllowList f:1:1"}},
		"NoItems":       {"kind: AllowList\nspec: {}", []string{" AllowList f:1:1"}},
	} {
		t.Run(name, func(t *testing.T) {
			docs, problems := document.Read("f", []byte(tc.text))
			var got []string
			for _, doc := range docs {
				got = append(got, fmt.Sprintf("%s %s %s%s", doc.APIVersion, doc.Kind, doc.Root.Pos(), doc.Root.Path()))
			}
			if diff := cmp.Diff(tc.want, got); diff != "" || len(problems) > 0 {
				t.Errorf("problems: %v; documents (-want +got):\n%s", problems, diff)
			}
		})
	}
}

func TestProblems(t *testing.T) {
	const notText = "invalid YAML: control characters are not allowed; the content is binary, UTF-32, or UTF-16 without a byte order mark: save it as UTF-8"
	good := list{object{"ok": true}}
	for name, tc := range map[string]struct {
		text   string
		want   []string
		values list
	}{
		"LaterDocumentsAreRead": {
			text:   "a: [1\n---\nok: true\n---\nb: c: d\n",
			want:   []string{"f:1: invalid YAML: did not find expected ',' or ']'", "f:5: invalid YAML: mapping values are not allowed in this context"},
			values: good,
		},
		"FaultFarFromItsBlock": {
			text: "# c\n\nspec:\n  a: 1\n  b:\n    c: 1\n    d: 1\n   e: 1\n  f: 1\n",
			want: []string{"f:8: invalid YAML: did not find expected key"},
		},
		"FaultLateInALongDocument": {
			text: "items:\n" + strings.Repeat("- "+strings.Repeat("x", 1000)+"\n", 5000) + "-\n  a: 1\n b: 1\n- c\n",
			want: []string{"f:5004: invalid YAML: did not find expected key"},
		},
		"CommentBeforeJSON": {text: "// note\n{\n\"a\": 1}", want: []string{"f:3: invalid YAML: mapping values are not allowed in this context; neither YAML nor JSON has // comments"}},
		"CommentInJSON":     {text: "{\n  // note\n  \"a\": 1}", want: []string{"f:2:3: invalid JSON: comments are not allowed"}},
		"OpenQuote":         {text: "a: 1\nb: \"x\nc: 1\nd: 1\n", want: []string{"f:2: invalid YAML: found unexpected end of stream"}},
		"Tab":               {text: "a:\n  b: x\n\tc: 1\n", want: []string{"f:3: invalid YAML: found a tab character that violates indentation; indent with spaces, not tabs"}},
		"Control":           {text: "a: 1\nb: \x01\nc: 1\n", want: []string{"f:2: invalid YAML: control characters are not allowed"}},
		"UnknownAnchor":     {text: "ok: &x true\n---\na: 1\nb: *x\nc: 1", want: []string{"f:4: invalid YAML: an alias names an unknown anchor; quote text that begins with *"}, values: good},
		"AfterTheRoot":      {text: "  a: 1\nb: 2\n", want: []string{"f:2: invalid YAML: did not find expected <document start>"}},
		"Fence":             {text: "```yaml\na: 1\n```\n", want: []string{"f:1: invalid YAML: found character that cannot start any token; remove the Markdown fence"}},
		"Conflict":          {text: "a: 1\n<<<<<<< HEAD\nb: 1\n", want: []string{"f:2: invalid YAML: could not find expected ':'; resolve the merge conflict"}},
		"NoBreakSpace": {
			text: "a:\u00a01\nb: 2\n",
			want: []string{"f:2: invalid YAML: mapping values are not allowed in this context; the text has no-break spaces (U+00A0) where YAML needs plain ones"},
		},
		"Template":       {text: "a: {{ .Values.a }}\n", want: []string{"f:1:5: a: a key cannot be a list or an object; if this is a template, render it first"}},
		"NullKey":        {text: "a: {null: 1}\n", want: []string{"f:1:5: a: a key cannot be null; quote it if it is text"}},
		"Infinity":       {text: "a: [.inf]\n", want: []string{"f:1:5: a[0]: infinity and NaN are not numbers that JSON can hold; quote the value if it is text"}},
		"WrongTag":       {text: "a: !!int x\n", want: []string{"f:1:1: a: the value does not fit its tag !!int"}},
		"MergeOfScalar":  {text: "a: {<<: 1}\n", want: []string{"f:1:9: only objects can be merged with <<"}},
		"AliasCycle":     {text: "a: &x [*x]\n", want: []string{"f:1:8: the alias *x is inside its own anchor"}},
		"MergeCycle":     {text: "a: &x {<<: *x}\n", want: []string{"f:1:12: the alias *x is inside its own anchor"}},
		"Latin1":         {text: "ok: true\n---\né: caf\xe9\n", want: []string{"f:3:7: the text is not valid UTF-8; save it as UTF-8"}, values: good},
		"UTF16WithNoBOM": {text: "a\x00:\x00", want: []string{"f:1: " + notText}},
		"UTF16Cut":       {text: asUTF16("a: 1\nb: 2", binary.LittleEndian) + "x", want: []string{"f:2: a character is damaged; save the text as UTF-8"}},
		"UTF16Damaged":   {text: "\xff\xfe\x00\xd8a\x00", want: []string{"f:1: a character is damaged; save the text as UTF-8"}},
		"UTF32":          {text: "\xff\xfe\x00\x00a\x00\x00\x00", want: []string{"f:1: " + notText}},
		"JSON": {
			text:   "{\n\t\"a\": 1\n\t\"b\": [\n{}]\n}\n{\"ok\": true}\n{\"c\":",
			want:   []string{`f:3:2: invalid JSON: invalid character '"' after object value (expecting ',' or '}')`, "f:7:6: invalid JSON: the text ends in the middle of a value"},
			values: good,
		},
		"JSONNumber":    {text: `{"a": 1e999}`, want: []string{"f:1:2: a: the number is too large"}},
		"Duplicate":     {text: "ok: 1\nok: true\n", want: []string{"f:2:1: ok: the key is already given on line 1"}, values: good},
		"DuplicateJSON": {text: "{\"ok\": 1,\n\"o\\u006b\": true}", want: []string{"f:2:1: ok: the key is already given on line 1"}, values: good},
		"DuplicateAroundMerge": {
			text: "ok: 1\n<<: {ok: 2}\nok: true\n", want: []string{"f:3:1: ok: the key is already given on line 1"}, values: good,
		},
		"DuplicateInListItem": {
			text: "kind: List\nitems:\n- ok: 1\n  ok: true\n", want: []string{"f:4:3: ok: the key is already given on line 3"}, values: good,
		},
		"DuplicateItems": {
			text: "kind: List\nitems: [{a: 1}]\nitems: [{ok: true}]\n", want: []string{"f:3:1: items: the key is already given on line 2"}, values: good,
		},
		"DuplicateBoolean": {
			text:   "y: 1\non: 2\n",
			want:   []string{`f:2:1: true: the key is already given on line 1; YAML reads this one as "true" unless it is quoted`},
			values: list{object{"true": int64(2)}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			values, problems := read(tc.text)
			if diff := cmp.Diff(tc.want, problems); diff != "" {
				t.Errorf("problems (-want +got):\n%s", diff)
			}
			if diff := cmp.Diff(tc.values, values); diff != "" {
				t.Errorf("values (-want +got):\n%s", diff)
			}
		})
	}
}

func TestLimits(t *testing.T) {
	nest := func(depth int, leaf string) string {
		return strings.Repeat("[", depth) + leaf + strings.Repeat("]", depth)
	}
	bomb := func(format string) string {
		var b strings.Builder
		b.WriteString("a0: &a0 {x: 1}\n")
		for i := 1; i < 40; i++ {
			fmt.Fprintf(&b, "a%d: &a%[1]d "+format+"\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
		}
		return b.String()
	}
	long := "a: &a " + strings.Repeat("x", 1<<20) + "\n"
	const deep, aliases = "nested deeper than the limit of 256 levels", "aliases expand to more than"
	for name, tc := range map[string]struct{ text, want string }{
		"DeepestJSON":      {nest(document.MaxDepth, "1"), ""},
		"DeepestYAML":      {nest(document.MaxDepth, "x"), ""},
		"DeepJSON":         {nest(document.MaxDepth+1, "1"), deep},
		"DeepYAML":         {nest(document.MaxDepth+1, "x"), deep},
		"AbsurdJSON":       {nest(100_000, `"x"`), deep},
		"AbsurdYAML":       {strings.Repeat("- ", 100_000) + "x", deep},
		"DeepThroughAlias": {"a: &a " + nest(200, "x") + "\nb: " + nest(200, "*a"), deep},
		"AliasBomb":        {bomb("[%s]"), aliases},
		"MergeBomb":        {bomb("{<<: [%s]}"), aliases},
		"StringBomb":       {long + "b: [" + strings.Repeat("*a,", 100) + "]", aliases},
		"KeyBomb":          {long + "b: [" + strings.Repeat("{*a : 1},", 100) + "]", aliases},
		"ManyFairAliases":  {"a: &a [" + strings.Repeat("1,", 500) + "]\nb: [" + strings.Repeat("*a,", 20) + "]", ""},
		"ManyValues":       {"a: [" + strings.Repeat("1,", document.MaxValues) + "]", "more than the limit of 4000000 values"},
	} {
		t.Run(name, func(t *testing.T) {
			values, problems := read(tc.text)
			if tc.want == "" && (len(values) != 1 || problems != nil) {
				t.Errorf("got %d documents and problems %q, want one document", len(values), problems)
			}
			if tc.want != "" && (values != nil || len(problems) != 1 || !strings.Contains(problems[0], tc.want)) {
				t.Errorf("got %d documents and problems %.200q, want only %q", len(values), problems, tc.want)
			}
		})
	}
}

func TestSizeLimit(t *testing.T) {
	_, problems := document.Read("f", make([]byte, document.MaxBytes+1))
	if got, want := problems.Error(), "f: larger than the limit of 256 MiB"; got != want {
		t.Errorf("Read: got %q, want %q", got, want)
	}
	if _, err := document.ReadAll(endless{}); !errors.Is(err, document.ErrTooLarge) {
		t.Errorf("ReadAll: got %v, want ErrTooLarge", err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }
