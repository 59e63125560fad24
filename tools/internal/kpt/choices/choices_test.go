package choices

import (
	"path/filepath"
	"testing"

	"github.com/weft/weft/tools/internal/kpt/merge"
)

var image = merge.Conflict{
	File: filepath.FromSlash("sites/oslo/app.yaml"), Line: 17, Resource: "Role system:web", Field: "spec.containers[image=a:b].image",
	Origin: merge.Value{Text: "1"}, Upstream: merge.Value{Text: "2"}, Local: merge.Value{Text: "3"},
}

func TestNames(t *testing.T) {
	abs, err := filepath.Abs(image.File)
	if err != nil {
		t.Fatal(err)
	}
	for place, want := range map[string]bool{
		"sites/oslo/app.yaml": true, "sites/oslo/": true, "./sites": true, "./sites/oslo/app.yaml:17": true, "sites/oslo:spec": true,
		"app.yaml:17": true, "oslo:spec": true, abs: true, "spec.containers": true, "spec.containers[image=a:b].image": true, "Role system:web": true,
		"sites/oslo/app.yaml:17: Role system:web: spec.containers[image=a:b].image": true,

		"": false, "sites/os": false, "sites/oslo/app.yaml:1": false, "sites/rome:spec": false, "spec.cont": false, "image": false, "Role system": false,
	} {
		if got := len(reaches([]string{place}, image)) > 0; got != want {
			t.Errorf("%q: got %v", place, got)
		}
	}
}

func TestChoose(t *testing.T) {
	t.Setenv("WEFT_CACHE", t.TempDir())
	if got := (Choices{Upstream: []string{"sites:spec"}, Local: []string{"sites"}}).Choose(image); got != merge.Upstream {
		t.Errorf("the narrower place gives %q", got)
	}
	if (Choices{Upstream: []string{"spec.containers"}, Local: []string{"sites"}}).Check([]merge.Conflict{image}) == nil {
		t.Error("neither place is narrower, yet one counts")
	}
	edited, moved, secret := image, image, image
	edited.Local.Text, edited.Line = "4", 18
	moved.Local.Text, moved.Upstream.Text = "4", "5"
	secret.Field, secret.Local = "data.key", merge.Value{Text: "(concealed)", Standin: true, Concealed: true}
	check := func(when string, c merge.Conflict, want merge.Side) {
		t.Helper()
		if got := (Choices{}).Choose(c); got != want {
			t.Errorf("%s: got %q, want %q", when, got, want)
		}
	}
	check("never listed", edited, merge.None)
	Remember(t.Context(), []merge.Conflict{image, secret})
	check("not edited", image, merge.None)
	check("edited", edited, merge.Local)
	check("another upstream", moved, merge.None)
	secret.Local = merge.Value{Text: `"plain"`}
	check("a secret", secret, merge.None)
	Forget(t.Context(), []merge.Conflict{edited})
	check("written", edited, merge.None)
}
