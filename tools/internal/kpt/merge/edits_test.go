package merge

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func lost(t *testing.T, before, result, after Files) (places []string) {
	t.Helper()
	edits, err := Compare(t.Context(), before, after, result, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range edits.All {
		if e.Lost() {
			places = append(places, e.Resource+" "+e.Field)
		}
	}
	return places
}

func TestLostBelowNull(t *testing.T) {
	with := func(lock string) Files { return version(sub(gate, "{left: 1, right: 2}", lock)) }
	if got := lost(t, with("null"), with("{left: 1, right: 2}"), with("{left: 1}")); len(got) > 0 {
		t.Error(got)
	}
}

func TestLost(t *testing.T) {
	image := sub(app, "log:1", "log:2")
	cases := map[string]struct {
		result, local edit
		want          []string
	}{
		"Kept":            {all(image, sub(app, "web:1", "web:2")), image, nil},
		"KeptAndMoved":    {all(image, move(app, "b.yaml"), sub("b.yaml", "- name: web", "- name: new\n        - name: web")), image, nil},
		"SetBack":         {all(), image, []string{"Deployment web spec.template.spec.containers[name=log].image"}},
		"SetToAThird":     {sub(app, "log:1", "log:3"), image, []string{"Deployment web spec.template.spec.containers[name=log].image"}},
		"AddedKey":        {all(), sub(config, `c: "3"`, "c: \"3\"\n    d: x"), []string{"ConfigMap config data.d"}},
		"RemovedKey":      {all(), sub(config, "    c: \"3\"\n", ""), []string{"ConfigMap config data.c"}},
		"ItemByPosition":  {all(), sub(gate, "[1, 2]", "[1, 3]"), []string{"Gate gate spec.other[1]"}},
		"Comment":         {all(), sub(app, "Few", "Mine"), []string{"Deployment web (comment)"}},
		"Order":           {all(), sub(app, "first\n        - name: second", "second\n        - name: first"), []string{"Deployment web spec.template.spec.initContainers (order)"}},
		"RemovedResource": {all(), remove(gate), []string{"Gate gate "}},
		"EditedResource":  {remove(app), image, []string{"Deployment web "}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, lost(t, filesOf(base), version(c.result), version(c.local))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestLostInText(t *testing.T) {
	for _, c := range []struct {
		before, after, result string
		want                  bool
	}{
		{"x-mine", "yours", "x-yours", false},
		{"web:1", "mirror/web:1", "mirror/web:2", false},
		{"web:1.5", "mirror/web:1.5-fix", "mirror/web:1.5", true},
		{"web:1.5", "mirror/web:1", "mirror/web:1.5", true},
		{"web:1", "mirror/web:1", "other/web:1", true},
		{"a b c", "a c", "a b c d", true},
		{"a-b", "b-a", "a-b-c", true},
	} {
		with := func(value string) Files { return version(sub(app, "log:1", value)) }
		if got := lost(t, with(c.before), with(c.result), with(c.after)); (len(got) > 0) != c.want {
			t.Errorf("%+v: lost %v", c, got)
		}
	}
}
