package archive_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
)

// sample returns two kinds that share a definition, which refers to itself.
func sample(description string) []*schemas.Kind {
	node := &schemas.Definition{Name: "org.example/Node"}
	ref := &schemas.Schema{Ref: node, Description: description, Nullable: true}
	node.Schema = &schemas.Schema{
		Type: schemas.Object, Description: description,
		Properties: []schemas.Property{{Name: "next", Schema: &schemas.Schema{Ref: node}}},
	}
	field := func(name string, s schemas.Schema) schemas.Property { return schemas.Property{Name: name, Schema: &s} }
	return []*schemas.Kind{{
		Group: "shop.example.org", Version: "v1", Name: "Cart", Plural: "carts", Namespaced: true,
		Deprecated: true, DeprecationWarning: "Old.", StatusSubresource: true, Scale: &schemas.Scale{SpecReplicasPath: ".spec.n"},
		Schema: &schemas.Schema{Type: schemas.Object, Description: description, Required: []string{""}, Properties: []schemas.Property{
			field("", schemas.Schema{}),
			field("big", schemas.Schema{Default: int64(1<<53 + 1), Enum: []any{int64(math.MinInt64), int64(math.MaxInt64), 1e20, 0.5, nil}}),
			field("bounds", schemas.Schema{Minimum: new(0.0), MaxLength: new(int64(0)), MaxItems: new(int64(math.MaxInt64))}),
			field("empty", schemas.Schema{Default: ""}),
			field("false", schemas.Schema{Default: false}),
			field("list", schemas.Schema{Default: []any{}, Items: ref, ListType: schemas.ListMap, ListMapKeys: []string{"b", "a"}}),
			field("map", schemas.Schema{Default: map[string]any{}, AdditionalProperties: &schemas.Schema{}}),
			field("more", schemas.Schema{Extensions: map[string]any{"x-a": map[string]any{"description": []any{int64(1), "<&>"}}}}),
			field("rules", schemas.Schema{Rules: []schemas.Rule{{Rule: "self < 1", Message: "m", OptionalOldSelf: true}}}),
			field("unions", schemas.Schema{AllOf: []*schemas.Schema{ref}, AnyOf: []*schemas.Schema{{}, ref}, OneOf: []*schemas.Schema{ref}, Not: ref}),
			field("zero", schemas.Schema{Default: int64(0)}),
		}},
	}, {
		Version: "v1", Name: "Pod", Schema: &schemas.Schema{AdditionalProperties: ref},
	}}
}

func encode(t *testing.T, kinds []*schemas.Kind, opts archive.Options) []byte {
	t.Helper()
	data, err := archive.Encode(kinds, opts)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func allKinds(t *testing.T, a *archive.Archive) (kinds []*schemas.Kind) {
	t.Helper()
	for _, id := range a.List() {
		k, err := a.Kind(id.APIVersion, id.Kind)
		if err != nil {
			t.Fatal(err)
		}
		kinds = append(kinds, k)
	}
	return kinds
}

func TestRoundTrip(t *testing.T) {
	for _, kept := range []string{"", "Some text."} {
		input := sample("Some text.")
		a, err := archive.Open(encode(t, input, archive.Options{Descriptions: kept != ""}))
		if err != nil {
			t.Fatal(err)
		}
		got := allKinds(t, a)
		if diff := cmp.Diff(sample(kept), got); diff != "" {
			t.Fatalf("(-want +got):\n%s", diff)
		}
		if got[0].Schema.Property("list").Items.Ref != got[1].Schema.AdditionalProperties.Ref {
			t.Error("the kinds do not share their definition")
		}
		if diff := cmp.Diff(sample("Some text."), input); diff != "" {
			t.Errorf("Encode changed its input:\n%s", diff)
		}
		if _, err := a.Kind("v2", "Pod"); !errors.Is(err, archive.ErrNotFound) {
			t.Errorf("got %v, want ErrNotFound", err)
		}
	}
}

func TestSameKindsSameBytes(t *testing.T) {
	other := sample("")
	slices.Reverse(other)
	other[0].Schema.Pos.Line = 7
	data := encode(t, other, archive.Options{})
	if !bytes.Equal(encode(t, sample(""), archive.Options{}), data) {
		t.Error("order or positions changed the bytes")
	}
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range r.File {
		if f.Modified.Year() > 1980 {
			t.Errorf("%s is dated %s", f.Name, f.Modified)
		}
	}
}

func TestTwoDefinitionsOfOneName(t *testing.T) {
	kinds := []*schemas.Kind{sample("One.")[0], sample("Two.")[1]}
	encode(t, kinds, archive.Options{})
	if _, err := archive.Encode(kinds, archive.Options{Descriptions: true}); err == nil || !strings.Contains(err.Error(), "org.example/Node") {
		t.Errorf("got %v, want an error that names the definition", err)
	}
}

// handMade returns a zip of names and contents.
func handMade(t *testing.T, entries map[string]string) []byte {
	t.Helper()
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	for name, content := range entries {
		entry, err := w.Create(name)
		if err == nil {
			_, err = entry.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return buf.Bytes()
}

func TestOpenRefuses(t *testing.T) {
	for name, data := range map[string][]byte{
		"NotAZip":   []byte("text"),
		"NoFormat":  handMade(t, nil),
		"BadFormat": handMade(t, map[string]string{"format": "one"}),
	} {
		if _, err := archive.Open(data); err == nil || !strings.HasPrefix(err.Error(), "not a schema archive") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := archive.Open(handMade(t, map[string]string{"format": "2\n"})); !errors.Is(err, archive.ErrNewerFormat) {
		t.Errorf("got %v, want ErrNewerFormat", err)
	}
}

func TestDamageStaysWithItsKind(t *testing.T) {
	a, err := archive.Open(handMade(t, map[string]string{
		"format":                 "1\n",
		"kinds/v1/Sound.json":    `{"version": "v1", "kind": "Sound", "schema": {"type": "object"}}`,
		"kinds/v1/Other.json":    `{"version": "v1", "kind": "Sound", "schema": {}}`,
		"kinds/v1/Cut.json":      `{"schema": {`,
		"kinds/v1/Bare.json":     `{}`,
		"kinds/v1/Hole.json":     `{"schema": {"anyOf": [null]}}`,
		"kinds/v1/Dangling.json": `{"schema": {"$ref": "absent"}}`,
		"kinds/v1/Loop.json":     `{"schema": {"$ref": "a"}}`,
		"kinds/v1/Huge.json":     strings.Repeat(" ", 32<<20+1),
		"definitions/a.json":     `{"$ref": "b"}`,
		"definitions/b.json":     `{"$ref": "a"}`,
	}))
	if err != nil {
		t.Fatal(err)
	}
	for kind, want := range map[string]string{
		"Cut": "kinds/v1/Cut.json", "Bare": "a schema is missing", "Hole": "a schema is missing", "Other": "it holds Sound",
		"Dangling": "definitions/absent.json", "Loop": "only a reference to itself", "Huge": "limit of 32 MiB",
	} {
		for range 2 { // A failure must not leave half a kind behind for the next call.
			if _, err := a.Kind("v1", kind); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", kind, err, want)
			}
		}
	}
	if k, err := a.Kind("v1", "Sound"); err != nil || k.Schema.Type != schemas.Object {
		t.Errorf("got %v and %v", k, err)
	}
}

func TestPatch(t *testing.T) {
	opts := archive.Options{Descriptions: true}
	old := sample("Old text.")
	for name, want := range map[string][]*schemas.Kind{"Same": old, "Changed": sample("New text."), "Removed": old[1:]} {
		patch, err := archive.Patch(encode(t, old, opts), encode(t, want, opts))
		if err != nil {
			t.Fatal(err)
		}
		a, err := archive.Open(encode(t, old, opts), patch)
		if err != nil {
			t.Fatal(err)
		}
		got := allKinds(t, a)
		if !bytes.Equal(encode(t, got, opts), encode(t, want, opts)) {
			t.Errorf("%s: the patched archive holds other kinds", name)
		}
		if files, _ := zip.NewReader(bytes.NewReader(patch), int64(len(patch))); name == "Same" && len(files.File) > 0 {
			t.Errorf("the patch repeats %s", files.File[0].Name)
		}
	}
}
