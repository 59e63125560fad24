package document_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/internal/engine/enginetest"
)

func TestParseJSON(t *testing.T) {
	got := enginetest.Parse(t, `{"z": null, "a": [9223372036854775807, 1.0, 1E2, "1", true], "m": {}} []`)
	want := []*document.Node{
		document.NewObject(
			document.NewNull().As("z"),
			document.NewArray(document.NewInt(math.MaxInt64), document.NewFloat(1), document.NewFloat(100), document.NewString("1"), document.NewBool(true)).As("a"),
			document.NewObject().As("m"),
		),
		document.NewArray(),
	}
	if diff := enginetest.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestParseYAML(t *testing.T) {
	for name, tc := range map[string]struct{ yaml, json string }{
		"Nothing":    {"", ""},
		"Stream":     {"b: 1\na: 2\n---\n---\n- x\n", `{"b": 1, "a": 2} ["x"]`},
		"CoreSchema": {"[~, True, 0o10, 0x1f, 1e3, .5]", `[null, true, 8, 31, 1e3, 0.5]`},
		"AsKubectl":  {"[yes, 010, 2001-01-01, =, 1_000, 1:30]", `[true, 8, "2001-01-01", "=", 1000, "1:30"]`},
		"List":       {"kind: List\nitems: [1]\n", `{"kind": "List", "items": [1]}`},
		"Quoted":     {`['1', "null"]`, `["1", "null"]`},
		"Tags":       {`[!!str 1, !!int "2", !!binary "aGk="]`, `["1", 2, "hi"]`},
		"Keys":       {"1: a\n'<<': b\n<<: {c: d}\n", `{"1": "a", "<<": "b", "c": "d"}`},
		"Alias":      {"a: &x [1]\nb: *x\n", `{"a": [1], "b": [1]}`},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := document.Parse("", []byte(tc.yaml))
			if err != nil {
				t.Fatal(err)
			}
			if diff := enginetest.Diff(enginetest.Parse(t, tc.json), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestParseRefuses(t *testing.T) {
	deep := strings.Repeat("[", document.MaxOutputDepth+2) + strings.Repeat("]", document.MaxOutputDepth+2)
	parseYAML := func(text []byte) ([]*document.Node, error) { return document.Parse("f", text) }
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 x\n")
	for i := range 12 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	for name, tc := range map[string]struct {
		parse      func([]byte) ([]*document.Node, error)
		text, want string
	}{
		"JSONCutShort":  {document.ParseJSON, `{"a": [1`, "unexpected EOF"},
		"JSONRepeatKey": {document.ParseJSON, `{"a": 1, "a": 2}`, "a: the key is already given in this object"},
		"JSONHugeInt":   {document.ParseJSON, `9223372036854775808`, "too large for a 64-bit integer"},
		"JSONHugeFloat": {document.ParseJSON, `1e999`, "too large"},
		"JSONDeep":      {document.ParseJSON, deep, "limit of 1000 levels"},
		"YAMLRepeatKey": {parseYAML, "a: 1\na: 2\n", "f:2:1: a: the key is already given on line 1"},
		"YAMLListKey":   {parseYAML, "[a]: 1\n", "f:1:1: a key cannot be a list"},
		"YAMLHugeInt":   {parseYAML, "a: 9223372036854775808", "too large for a 64-bit integer"},
		"YAMLNaN":       {parseYAML, "a: .NaN\n", "f:1:1: a: infinity and NaN are not numbers"},
		"YAMLDeep":      {parseYAML, deep, "limit of 1000 levels"},
		"YAMLAliasLoop": {parseYAML, "&a [*a]", "inside its own anchor"},
		"YAMLAliasBomb": {parseYAML, bomb.String(), "aliases expand to more than"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := tc.parse([]byte(tc.text)); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want %q", err, tc.want)
			}
		})
	}
}
