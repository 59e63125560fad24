package document_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

func TestSharedValuesKeepTheirOrigin(t *testing.T) {
	read := root(t, "a:\n  b: 1\nc: 2")
	built := read.With(read.Get("a"), "x", "z").With(nil, "a", "b").With(nil, "nothing", "here")
	if got, want := built.String()+" "+read.String(), `{"a":{},"c":2,"x":{"z":{"b":1}}} {"a":{"b":1},"c":2}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if b := built.Get("x", "z", "b"); b.Pos().String() != "f:2:3" || b.Path() != "a.b" || document.Rooted(built).Get("x", "z", "b").Path() != "x.z.b" {
		t.Errorf("got %s at %s", b.Path(), b.Pos())
	}
}

func TestDiffer(t *testing.T) {
	const base = "{a: [1, {b: 2}], c: null}"
	for text, want := range map[string]string{
		"{c: null, a: [1.0, {b: 2}]}":     "equal",
		"{a: [1, {b: '2'}], c: null}":     "a[1].b",
		"{a: [1], c: null}":               "a[1]",
		"{a: [1, {b: 2}, 3], c: null}":    "a",
		"{a: [1, {b: 2}]}":                "c",
		"{a: [1, {b: 2}], c: null, d: 1}": "d",
		"[1]":                             "",
	} {
		route, differ := document.Differ(root(t, base), root(t, text))
		if got := map[bool]string{true: route.String(), false: "equal"}[differ]; got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestPlaceLeadsBackToTheValue(t *testing.T) {
	c := document.Computed{Name: "main.k"}
	start := document.Route{}.Item(0)
	docs := slices.Concat(
		c.Add(root(t, "{kind: A, spec: {x: 1}}"), start.Field("a")),
		c.Add(document.From(map[string]any{"kind": "List", "items": []any{nil, map[string]any{"kind": "B", "y": []any{true}}}}), start.Field("b")),
	)
	elsewhere := diag.Diagnostic{Pos: diag.Position{File: "crd.yaml", Line: 3}, Message: "stays"}
	lost := docs[0].Root.Problem("", "lost")
	twice := docs[1].Root.ProblemAt("y[0]", "", "twice")
	twice.Related = []diag.Related{{Message: "as at", Pos: docs[0].Pos("spec.x")}}

	var asked []string
	got := c.Place(diag.List{docs[0].Root.ProblemAt("spec.x", "", "once"), elsewhere, twice, lost}, func(values []document.Found) []document.Trail {
		for _, v := range values {
			asked = append(asked, slices.Concat(v.Document.Route, v.Node.Route()).String())
		}
		return []document.Trail{{Pos: diag.Position{File: "a.k", Line: 1}}, {Pos: diag.Position{File: "b.k", Line: 2}, Related: []diag.Related{{Message: "note"}}}, {}}
	})
	if diff := cmp.Diff([]string{"[0].a.spec.x", "[0].b.items[1].y[0]", "[0].a"}, asked); diff != "" {
		t.Errorf("routes (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff("a.k:1: spec.x: once\ncrd.yaml:3: stays\nb.k:2: y[0]: twice\n  as at a.k:1\n  note\nmain.k: lost", got.Error()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	_ = c.Place(diag.List{elsewhere}, func([]document.Found) []document.Trail {
		t.Error("asked without a finding about these documents")
		return nil
	})
}
