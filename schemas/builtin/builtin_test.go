package builtin_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/builtin"
)

func TestBareArchivesMatch(t *testing.T) {
	for _, minor := range builtin.Minors() {
		a, err := builtin.Open(minor)
		if err != nil {
			t.Fatal(err)
		}
		var kinds []*schemas.Kind
		for _, id := range a.List() {
			k, err := a.Kind(id.APIVersion, id.Kind)
			if err != nil || !k.IsBuiltin() || !builtin.MayServe(id.APIVersion) || !builtin.IsGroup(k.Group) {
				t.Fatalf("%s: %v is not a built-in kind: %v", minor, id, err)
			}
			kinds = append(kinds, k)
		}
		want, err := archive.Encode(kinds, archive.Options{Uncompressed: true})
		if err == nil && builtin.IsPatch(minor) {
			base, _ := os.ReadFile(builtin.FileName(builtin.Base, false))
			want, err = archive.Patch(base, want)
		}
		if err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(builtin.FileName(minor, false)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: the archives differ in more than descriptions (%v); run go tool mage generate:builtin", minor, err)
		}
	}
}

func TestRoutes(t *testing.T) {
	a, err := builtin.OpenBare("v1.31.4")
	if err != nil {
		t.Fatal(err)
	}
	for kind, want := range map[string]schemas.Kind{
		"Pod":       {Plural: "pods", Namespaced: true, StatusSubresource: true},
		"ConfigMap": {Plural: "configmaps", Namespaced: true},
		"Namespace": {Plural: "namespaces", StatusSubresource: true},
	} {
		k, err := a.Kind("v1", kind)
		if err != nil || k.Plural != want.Plural || k.Namespaced != want.Namespaced || k.StatusSubresource != want.StatusSubresource {
			t.Errorf("%s: got %+v, %v", kind, k, err)
		}
	}
}

func TestCrossplane(t *testing.T) {
	a, err := builtin.OpenCrossplane()
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range a.List() {
		if k, err := a.Kind(id.APIVersion, id.Kind); err != nil || !builtin.IsCrossplaneGroup(k.Group) {
			t.Errorf("%v would never be looked up (%v)", id, err)
		}
	}
}
