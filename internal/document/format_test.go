package document_test

import (
	"math"
	"testing"

	"github.com/weft/weft/internal/document"

	"github.com/google/go-cmp/cmp"
	yaml11 "go.yaml.in/yaml/v2"
	yaml12 "go.yaml.in/yaml/v3"

	"github.com/weft/weft/internal/engine/enginetest"
)

func format(t *testing.T, docs ...*document.Node) string {
	t.Helper()
	text, err := document.FormatYAML(docs...)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestFormatYAMLLayout(t *testing.T) {
	docs := enginetest.Parse(t, `
		{"z": 1, "a": [{"b": null, "c": []}, [true]], "_m": {}, "on": "one\ntwo\n"}
		{"second": "x"}`)
	want := `z: 1
a:
- b: null
  c: []
- - true
_m: {}
"on": |
  one
  two
---
second: x
`
	if diff := cmp.Diff(want, format(t, docs...)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := format(t); got != "" {
		t.Errorf("no documents give %q", got)
	}
}

func TestFormatYAMLNumbers(t *testing.T) {
	for want, value := range map[string]*document.Node{
		"9223372036854775807":  document.NewInt(math.MaxInt64),
		"-9223372036854775808": document.NewInt(math.MinInt64),
		"2.0":                  document.NewFloat(2),
		"0.0":                  document.NewFloat(0),
		"0.30000000000000004":  document.NewFloat(0.30000000000000004),
		"1073741824.0":         document.NewFloat(1 << 30),
		"1.0e+21":              document.NewFloat(1e21),
		"-1.5e-07":             document.NewFloat(-1.5e-7),
	} {
		if got := format(t, value); got != want+"\n" {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestFormatYAMLQuotes(t *testing.T) {
	quoted := []string{
		"", "~", "Null", "yes", "No", "ON", "y", "=", "<<", "1.20", "010", "0x1f", "0o7", "0b1", "1e3", "1_000", "+1",
		".5", ".inf", "190:20:30", "1,000", "1.2.3", "2001-01-01", "2001-12-14 21:59:43.10 -5", "99999999999999999999", "1e999",
	}
	for _, s := range quoted {
		if got := format(t, document.NewString(s)); got != `"`+s+"\"\n" {
			t.Errorf("%q is printed as %s", s, got)
		}
	}
	for _, s := range []string{"web", "500m", "1Gi", "v1.20", "nginx:1.27", "--port=80", "10.0.0.0/8", "e3", "größe"} {
		if got := format(t, document.NewString(s)); got != s+"\n" {
			t.Errorf("%q is printed as %s", s, got)
		}
	}
}

func TestFormatYAMLKeepsStrings(t *testing.T) {
	for _, s := range enginetest.Strings(5000) {
		doc := document.NewObject(document.NewArray(document.NewString(s)).As(s))
		text := format(t, doc, doc)

		docs, err := document.Parse("", []byte(text))
		if diff := enginetest.Diff([]*document.Node{doc, doc}, docs); err != nil || diff != "" {
			t.Errorf("Weft reads %q from\n%s\nwith error %v (-want +got):\n%s", s, text, err, diff)
		}
		for version, read := range map[string]func([]byte, any) error{"1.1": yaml11.Unmarshal, "1.2": yaml12.Unmarshal} {
			var got map[any][]any
			err = read([]byte(text), &got)
			if diff := cmp.Diff(map[any][]any{s: {s}}, got); err != nil || diff != "" {
				t.Errorf("YAML %s reads %q from\n%s\nwith error %v (-want +got):\n%s", version, s, text, err, diff)
			}
		}
	}
}
