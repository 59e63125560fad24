package kustomize

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
)

func TestFaultsHavePlaces(t *testing.T) {
	const (
		good     = "- {target: {kind: Cart}, patch: '- {op: add, path: /spec, value: {}}'}\n"
		bad      = "- {target: {kind: Cart}, patch: '- {op: replace, path: /a/b, value: 1}'}\n"
		missing  = "replace operation does not apply: doc is missing path: /a/b: missing value"
		noSource = "fieldPath `typo` is missing for replacement source Cart.[noVer].[noGrp]/[noName].[noNs]"
		carts    = "resources: [cart.yaml]\n"
	)
	copying := func(field string) string {
		return "- {source: {kind: Cart, fieldPath: " + field + "}, targets: [{select: {kind: Cart}, fieldPaths: [from]}]}\n"
	}
	const name = "c"
	named := func(name string) string { return strings.Replace(good, "Cart", "Cart, name: '"+name+"'", 1) }
	for name, c := range map[string]struct {
		base, own, want string
		// argument is the one that the error is about.
		argument string
	}{
		"Syntax":       {base: "configMapGenerator:\n- name: a\n literals: []\n", want: "base/kustomization.yaml:3: invalid YAML: did not find expected key"},
		"UnknownField": {base: "images:\n- name: a\n  newTags: b\n", want: `base/kustomization.yaml:3:3: images[0].newTags: unknown field; did you mean "newTag"?`},
		"WrongType":    {base: carts + "images:\n- {name: a, newTag: 2}\n", want: "base/kustomization.yaml:3:13: images[0].newTag: must be a string, not a number; put it in quotes"},
		"MissingFile":  {base: "resources:\n- cart.yaml\n- gone.yaml\n", want: "base/kustomization.yaml:3:3: resources[1]: gone.yaml does not exist"},
		"PatchOfBase":  {base: carts + "patches:\n" + good + bad + good, own: "patches:\n" + good, want: "base/kustomization.yaml:4:3: patches[1]: " + missing},
		"OwnPatch": {
			base: carts + "patches:\n" + good, own: "patches:\n" + good + good + bad, want: "patches[2]: " + missing,
			argument: "args[0].patches[2].patch",
		},
		"LaterStage": {
			base: carts + "patches:\n- {target: {kind: Cart}, patch: '- {op: add, path: /from, value: a}'}\nreplacements:\n" + copying("from") + copying("typo"),
			want: "base/kustomization.yaml:6:3: replacements[1]: " + noSource,
		},
		"LaterLayer": {
			base: carts + "patches:\n- {target: {kind: Cart}, patch: '- {op: add, path: /from, value: a}'}\n", own: "replacements:\n" + copying("from") + copying("typo"),
			want: "replacements[1]: " + noSource, argument: "args[0].replacements[1]",
		},
		"MisspeltTarget": {
			base: carts + "patches:\n" + strings.Replace(good, "Cart", "Cartt", 1),
			want: `base/kustomization.yaml:3:13: warning: patches[0].target.kind: the build has no Cartt, so the patch does nothing; did you mean "Cart"?`,
		},
		"FlowPatch": {
			base: carts + "patches:\n- {target: {kind: Cart}, patch: '[{op: remove, path: /a}]'}\n",
			want: "base/kustomization.yaml:3:3: patches[0]: a patch that begins with [ is read as JSON, so its keys and strings need double quotes",
		},
		"MisspeltName": {
			base: carts + "namePrefix: a-\n", own: "patches:\n" + named("a-"+name+"s"),
			want: `warning: patches[0].target.name: the build has no Cart called "a-` + name + `s", so the patch does nothing; did you mean "a-` + name + `"?`,
		},
		"OtherName": {
			base: carts + "patches:\n" + named("trolley"),
			want: `base/kustomization.yaml:3:25: warning: patches[0].target.name: the build has no Cart called "trolley", so the patch does nothing`,
		},
		"EarlierNames": {base: carts + "namePrefix: a-\n", own: "nameSuffix: -z\npatches:\n" + named(name) + named("a-"+name) + named("x|y")},
		"Deleted": {
			base: "resources: [cart.yaml, other.yaml]\nnamePrefix: a-\n",
			own:  "patches:\n- {target: {kind: Cart, name: a-other}, patch: '{kind: Cart, metadata: {name: any}, $patch: delete}'}\n",
		},
		"ResourceSyntax": {base: "resources: [broken.yaml]\n", want: "base/broken.yaml:2: invalid YAML: mapping values are not allowed in this context"},
		"OtherTarget":    {base: carts + "patches:\n" + strings.Replace(good, "Cart", "Ingress", 1)},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			if err := os.Mkdir(filepath.Join(root, "base"), 0o750); err != nil {
				t.Fatal(err)
			}
			for file, text := range map[string]string{"kustomization.yaml": c.base, "cart.yaml": cart, "other.yaml": strings.Replace(cart, "name: c", "name: other", 1), "broken.yaml": "kind: Cart\n  a: b\n"} {
				if err := os.WriteFile(filepath.Join(root, "base", file), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			got, argument, call := "", "", callOf(t, "resources: [base]\n"+c.own, "")
			call.Warn = func(d diag.Diagnostic) { got += d.Error() }
			_, err := Function(completed(Options{Root: root}))(t.Context(), call)
			if bad, ok := errors.AsType[*engine.ArgumentError](err); ok {
				argument = bad.Route.String()
			}
			if err != nil {
				got += err.Error()
			}
			if diff := cmp.Diff(c.want, got) + cmp.Diff(c.argument, argument); diff != "" {
				t.Error(diff)
			}
		})
	}
}
