package kustomize

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestErrorsHoldNoSecret(t *testing.T) {
	const (
		value  = "Zq8xVw3kLp0RtY7uJm2NbC5dHs9FgA4eWo6iQz1XvK8yTr3MnB7cLd5PjS0hGf2UaE9wIo4kZx6V"
		header = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n"
		secret = header + "stringData: {k: VALUE}\n"
		held   = "resources: [f]\n"
		patch  = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: VALUE}}"
		env    = "secretGenerator: [{name: s, envs: [f]}]\n"
	)
	encoded := base64.StdEncoding.EncodeToString([]byte(value))
	replacing := func(source, target string) string {
		return held + "replacements: [{source: {kind: Secret, " + source + "}, targets: [{select: {kind: Secret}, " + target + "}]}]"
	}
	for name, c := range map[string]struct{ kustomization, file, want string }{
		"LiteralWithoutKey":  {"secretGenerator: [{name: s, literals: [a=b, VALUE]}]", "", "secretGenerator[0].literals[1]: must be KEY=VALUE"},
		"LiteralBesideFault": {"secretGenerator: [{name: s, literals: [a=VALUE, =b]}]", "", "secretGenerator[0].literals[1]: must be KEY=VALUE"},
		"LiteralOfConfigMap": {"configMapGenerator: [{name: s, literals: [VALUE]}]", "", "configMapGenerator[0].literals[0]: must be KEY=VALUE"},
		"RepeatedLiteral":    {"secretGenerator: [{name: s, literals: [VALUE==, VALUE==]}]", "", "literals[1]: repeats the key of literals[0]"},
		"EnvEncoding":        {env, "a=b\nk=VALUE\xff\n", "envs[0]: line 2 is not UTF-8"},
		"EnvContinued":       {env, "k=\nVALUE\nVALUE\n", "envs[0]: line 3 repeats the key of line 2 of envs[0]"},
		"EnvLongLine":        {env, "a=b\nk=" + strings.Repeat("VALUE", 1000), "envs[0]: line 2 is longer than"},
		"LoneCR":             {held, strings.ReplaceAll(secret+"---\n"+cart, "\n", "\r"), "f: its lines end in CR alone"},
		"LiteralAsEnv":       {"secretGenerator: [{name: s, envs: [k=VALUE]}]", "", "envs[0]"},
		"LiteralAsFile":      {"secretGenerator: [{name: s, files: [k=VALUE]}]", "", "files[0]"},
		"NothingToMerge":     {"secretGenerator: [{name: s, behavior: merge, literals: [k=VALUE]}]", "", "cannot merge or replace"},
		"GeneratedTwice":     {held + "secretGenerator: [{name: s, literals: [k=VALUE]}]", secret, "behavior must be merge or replace"},
		"Plugin":             {"generators: [f]", "{apiVersion: builtin, kind: SecretGenerator, metadata: {name: s}, literals: [a=VALUE, VALUE]}", "each literal must be KEY=VALUE"},
		"InlineGenerator":    {`generators: ["{kind: SecretGenerator, literals: [k=VALUE]}"]`, "", "generators[0]"},
		"PatchAndPath":       {held + "patches: [{path: f, patch: '" + patch + "'}]", secret, "can't be set at the same time"},
		"PatchSyntax":        {held + "patches: [{patch: '[" + patch + "'}]", secret, "patches[0]"},
		"PatchWithoutTarget": {held + "patches: [{patch: '- {op: add, path: /stringData/k, value: VALUE}'}]", header, "must specify a target"},
		"TwoPatches":         {held + `patches: [{target: {kind: Secret}, patch: "` + patch + `\n---\n` + patch + `"}]`, header, "Multiple Strategic-Merge Patches"},
		"PatchOfWrongShape":  {held + "patches: [{patch: '" + strings.Replace(patch, "{k: VALUE}", "[VALUE]", 1) + "'}]", secret, "wrong node kind"},
		"OldJSONPatch":       {held + `patchesJson6902: [{target: {kind: Secret, name: s}, patch: '[{"value": "VALUE"'}]`, header, "PatchJson6902Transformer: unexpected end of JSON input"},
		"OldMergePatch":      {held + `patchesStrategicMerge: ["kind: Secret\nstringData: {k: VALUE}"]`, header, "patchesStrategicMerge[0]"},
		"ReplacementIndex":   {replacing("fieldPath: stringData.k, options: {delimiter: x, index: 9}", "fieldPaths: [type]"), secret, "out of bounds"},
		"ReplacementPath":    {replacing("fieldPath: stringData.k.deeper", "fieldPaths: [type]"), secret, "replacements[0]"},
		"ReplacementTarget":  {replacing("fieldPath: stringData.k", "fieldPaths: [immutable]"), secret + "immutable: true\n", "immutable"},
		"NoName":             {held, "kind: Secret\nmetadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: ENCODED}}", "missing metadata.name"},
		"NameFromSecret":     {held + "replacements: [{source: {kind: Secret, fieldPath: stringData.k}, targets: [{select: {kind: Pod}, fieldPaths: [metadata.name]}]}]\npatches: [{target: {kind: Pod}, patch: '{kind: Pod, metadata: {name: p}, a: .inf}'}]", secret + "---\n{apiVersion: v1, kind: Pod, metadata: {name: p}}", "Pod (redacted): a:"},
		"Anchor":             {held, header + "stringData:\n  k: *VALUE\n", "anchor"},
		"Tag":                {held, header + "stringData:\n  k: !!int VALUE\n", "!!int"},
		"NumberTooLarge":     {held, header + "stringData: {k: 18446744073709551615}", "stringData.k: the number is too large"},
		"Separator":          {held, secret + "---VALUE\n", "base/f:5: invalid YAML"},
		"LabelsOfWrongShape": {held + "commonLabels: {a: b}", "apiVersion: v1\nkind: Secret\nmetadata: {name: s, labels: [a]}\ndata: {k: ENCODED}", "wrong node kind"},
		"SameNamespace":      {held + "namespace: prod", secret + "---\n" + strings.Replace(secret, "name: s", "name: s, namespace: b", 1), "ID conflict: Secret s"},
		"Validator":          {held + `validators: ["{apiVersion: builtin, kind: LabelTransformer, metadata: {name: l}, labels: {a: b}, fieldSpecs: [{path: metadata/labels, create: true}]}"]`, secret, "validator shouldn't modify"},
		"TwoReferrals": {
			held + "patches: [{target: {name: s|t}, options: {allowNameChange: true}, patch: '- {op: add, path: /type, value: a}'}]",
			strings.Repeat(strings.Replace(secret, "name: s", "name: NAME, annotations: {internal.config.kubernetes.io/previousNames: old, internal.config.kubernetes.io/previousKinds: Secret, internal.config.kubernetes.io/previousNamespaces: default}", 1)+"---\n", 2) +
				"{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {imagePullSecrets: [{name: old}]}}",
			"multiple possible referrals",
		},
	} {
		// kustomize quotes what goes wrong in a component once more.
		for _, field := range []string{"resources", "components"} {
			t.Run(name+"/"+field, func(t *testing.T) {
				root, fill := t.TempDir(), strings.NewReplacer("VALUE", value, "ENCODED", encoded)
				if err := os.Mkdir(filepath.Join(root, "base"), 0o750); err != nil {
					t.Fatal(err)
				}
				kind := map[string]string{"components": "kind: Component\n"}[field]
				file := strings.Replace(strings.Replace(c.file, "NAME", "s", 1), "NAME", "t", 1)
				for name, text := range map[string]string{"kustomization.yaml": kind + c.kustomization, "f": file} {
					if err := os.WriteFile(filepath.Join(root, "base", name), []byte(fill.Replace(text)), 0o600); err != nil {
						t.Fatal(err)
					}
				}
				_, err := build(t, Options{Root: root}, field+": [base]", "")
				if err == nil || !strings.Contains(err.Error(), c.want) {
					t.Fatalf("got %v, want %s", err, c.want)
				}
				for _, whole := range []string{value, encoded} {
					for i := range len(whole) - 4 {
						if strings.Contains(err.Error(), whole[i:i+5]) {
							t.Fatalf("the error holds %s: %v", whole[i:i+5], err)
						}
					}
				}
			})
		}
	}
}
