package document_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/weft/weft/internal/document"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/engine"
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
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestParseYAML(t *testing.T) {
	for name, tc := range map[string]struct{ yaml, json string }{
		"Nothing":    {"", ""},
		"Stream":     {"b: 1\na: 2\n---\n---\n- x\n", `{"b": 1, "a": 2} null ["x"]`},
		"CoreSchema": {"[~, True, 010, 0o10, 0x1f, 1e3, .5]", `[null, true, 10, 8, 31, 1e3, 0.5]`},
		"OnlyIn1.1":  {"[yes, 2001-01-01, =, 1_000, 1:30]", `["yes", "2001-01-01", "=", "1_000", "1:30"]`},
		"Quoted":     {`['1', "null"]`, `["1", "null"]`},
		"Tags":       {`[!!str 1, !!int "2", !!binary "aG k="]`, `["1", 2, "aGk="]`},
		"Keys":       {"1: a\n<<: b\n", `{"1": "a", "<<": "b"}`},
		"Alias":      {"a: &x [1]\nb: *x\n", `{"a": [1], "b": [1]}`},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := engine.ParseYAML(tc.yaml)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(enginetest.Parse(t, tc.json), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestParseRefuses(t *testing.T) {
	deep := strings.Repeat("[", document.MaxOutputDepth+1) + strings.Repeat("]", document.MaxOutputDepth+1)
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 x\n")
	for i := range 12 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	for name, tc := range map[string]struct {
		parse      func(string) ([]*document.Node, error)
		text, want string
	}{
		"JSONCutShort":  {engine.ParseJSON, `{"a": [1`, "unexpected EOF"},
		"JSONRepeatKey": {engine.ParseJSON, `{"a": 1, "a": 2}`, `key "a" appears twice`},
		"JSONHugeInt":   {engine.ParseJSON, `9223372036854775808`, "not a 64-bit integer"},
		"JSONHugeFloat": {engine.ParseJSON, `1e999`, "not a 64-bit float"},
		"JSONDeep":      {engine.ParseJSON, deep, "levels deep"},
		"YAMLRepeatKey": {engine.ParseYAML, "a: 1\na: 2\n", `line 2: key "a" appears twice`},
		"YAMLListKey":   {engine.ParseYAML, "[a]: 1\n", "line 1: a key must be a string"},
		"YAMLNaN":       {engine.ParseYAML, "a: .NaN\n", "line 1: .NaN is not a number"},
		"YAMLDeep":      {engine.ParseYAML, deep, "levels deep"},
		"YAMLAliasLoop": {engine.ParseYAML, "&a [*a]", "levels deep"},
		"YAMLAliasBomb": {engine.ParseYAML, bomb.String(), "aliases stand for more than"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := tc.parse(tc.text); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want %q", err, tc.want)
			}
		})
	}
}
