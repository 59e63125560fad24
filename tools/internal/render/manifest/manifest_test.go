package manifest_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/document"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/engine/enginetest"
	"github.com/weft/weft/tools/internal/render/manifest"
)

// expand writes out the manifests that the cases call @A, @B and @C.
var expand = strings.NewReplacer(
	"@A", `{"apiVersion": "v1", "kind": "A"}`,
	"@B", `{"apiVersion": "v1", "kind": "B", "items": [1], "spec": {"apiVersion": "v1", "kind": "Inner"}}`,
	"@C", `{"apiVersion": "v1", "kind": "C"}`,
	"@J", `{"apiVersion": "v1", "kind": "J", "metadata": {"generateName": "j-"}}`,
).Replace

func TestCollect(t *testing.T) {
	for name, tc := range map[string]struct{ docs, want, warnings, err string }{
		"Nothing":           {},
		"Manifest":          {docs: `@B`, want: `@B`},
		"Stream":            {docs: `@B null [@A] {"c": @C}`, want: `@B @A @C`},
		"List":              {docs: `[@B, null, [@A], []]`, want: `@B @A`},
		"Variables":         {docs: `{"z": @C, "a": {"x": [@A], "y": {"b": @B}}, "off": null, "none": []}`, want: `@C @A @B`},
		"ReachedTwice":      {docs: `{"a": @A, "all": [@B, @A]}`, want: `@A @B`},
		"Items":             {docs: `{"a": @A, "by": {"b": [@B]}, "items": [@B, @A]}`, want: `@B @A`},
		"GeneratedNames":    {docs: `{"one": @J, "all": [@J, [@J], @A, @A]}`, want: `@J @J @A`},
		"GeneratedInStream": {docs: `@J @J`, want: `@J @J`},
		"ItemsNotAList":     {docs: `{"items": {"a": @A}, "b": @B}`, want: `@A @B`},
		"IntAndFloatDiffer": {
			docs: `[{"apiVersion": "v1", "kind": "A", "n": 1}, {"apiVersion": "v1", "kind": "A", "n": 1.0}]`,
			want: `{"apiVersion": "v1", "kind": "A", "n": 1} {"apiVersion": "v1", "kind": "A", "n": 1.0}`,
		},
		"BesideItems": {
			docs: `{"base": @C, "items": [@A], "n": 1}`, want: `@A`,
			warnings: "f: base: left out, as it is not among the items\nf: n: left out, as it is not among the items",
		},
		"OtherVariables": {
			docs: `{"ref": {"kind": "Secret", "name": "x"}, "ports": [80], "app": {"a": @A, "my-name": "x"}}`, want: `@A`,
			warnings: "f: ref: left out, as it is not a manifest: it has no apiVersion\n" +
				"f: ports: left out, as it is not a manifest: it is a list of other values\n" +
				`f: app["my-name"]: left out, as it is not a manifest: it is a string`,
		},
		"EmptyOnPurpose": {
			docs:     `{"enabled": false, "resources": []}`,
			warnings: "f: enabled: left out, as it is not a manifest: it is a boolean",
		},
		"NoManifest": {docs: `{"n": 1}`, err: "f: n: left out, as it is not a manifest: it is a number\nf: the program yields no manifest"},
		"InStream":   {docs: `@A "text"`, err: "f: document 2: not a manifest: it is a string"},
		"InItems":    {docs: `{"items": [{"n": 1}]}`, err: `f: items[0]: not a manifest: it has no apiVersion and no kind (its first key is "n")`},
		"InList": {
			docs: `{"all": [1, @A, {"apiVersion": "v1", "kind": ""}]}`,
			err:  "f: all[0]: not a manifest: it is a number\nf: all[2]: not a manifest: it has no kind",
		},
		"Incomplete": {docs: `{"a": @A, "b": {"c": {"kind": "C", "metadata": {}}}}`, err: "f: b.c: not a manifest: it has no apiVersion"},
	} {
		t.Run(name, func(t *testing.T) {
			got := manifest.Collect(&document.Computed{Name: "f"}, enginetest.Parse(t, expand(tc.docs)))
			if len(got.Errors) > 0 || tc.err != "" {
				if got.Errors.Error() != tc.err {
					t.Errorf("got error %v, want %q", got.Errors, tc.err)
				}
				return
			}
			if diff := enginetest.Diff(enginetest.Parse(t, expand(tc.want)), got.Manifests); diff != "" {
				t.Errorf("manifests (-want +got):\n%s", diff)
			}
			if diff := cmp.Diff(tc.warnings, strings.ReplaceAll(got.Warnings.Error(), "f: warning: ", "f: ")); diff != "" || len(got.Warnings.Errors()) > 0 {
				t.Errorf("warnings (-want +got):\n%s", diff)
			}
		})
	}
}
