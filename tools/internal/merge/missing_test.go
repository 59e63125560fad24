package merge

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMissingBelowNull(t *testing.T) {
	with := func(lock string) Files { return version(sub(gate, "{left: 1, right: 2}", lock)) }
	if missing, err := Missing(t.Context(), with("null"), with("{left: 1, right: 2}"), with("{left: 1}"), Options{}); err != nil || len(missing) > 0 {
		t.Error(missing, err)
	}
}

func TestMissing(t *testing.T) {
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
		"RemovedResource": {all(), remove(gate), []string{"Gate gate "}},
		"EditedResource":  {remove(app), image, []string{"Deployment web "}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			missing, err := Missing(t.Context(), filesOf(base), version(c.result), version(c.local), Options{})
			var got []string
			for _, m := range missing {
				got = append(got, m.Resource+" "+m.Field)
			}
			if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
				t.Error(diff, err)
			}
		})
	}
}
