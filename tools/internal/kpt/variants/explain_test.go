package variants

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/functions/pipeline"
)

const siteSet = `apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata: {name: s}
spec:
  upstream: {repo: r, package: p}
  targets:
  - objectSelector: {apiVersion: example.org/v1, kind: Site, matchLabels: {tier: edge}}
---
`

func TestSlipsInTargets(t *testing.T) {
	const nothing = "v.yaml:7:5: spec.targets[0]: selects nothing"
	for name, c := range map[string]struct{ object, want string }{
		"Selected":   {"{apiVersion: example.org/v1, kind: Site, metadata: {name: a, uid: b, labels: {tier: edge}}}", ""},
		"OtherLabel": {"{apiVersion: example.org/v1, kind: Site, metadata: {name: a}}", nothing},
		"NoObjects":  {"", nothing + ": the files hold no Site (example.org/v1)"},
		"NearKind": {
			"{apiVersion: example.org/v1, kind: Sites, metadata: {name: a}}",
			"v.yaml:7:50: spec.targets[0].objectSelector.kind: selects nothing: the files hold no Site (example.org/v1); did you mean Sites (example.org/v1)?",
		},
		"NearValue": {
			"{apiVersion: example.org/v1, kind: Site, metadata: {name: a, labels: {tier: egde}}}",
			`v.yaml:7:76: spec.targets[0].objectSelector.matchLabels.tier: selects nothing; did you mean "egde"?`,
		},
		"OneLeftOut": {
			"{apiVersion: example.org/v1, kind: Site, metadata: {name: a, labels: {teir: edge}}}\n---\n" +
				"{apiVersion: example.org/v1, kind: Site, metadata: {name: b, labels: {tier: edge}}}",
			`v.yaml:9:71: metadata.labels.teir: keeps Site a from being selected; did you mean "tier"?` + "\n  the selector is at v.yaml:7:76",
		},
		"MisspeltBranch": {
			"{apiVersion: config.porch.kpt.dev/v1alpha1, kind: Repository, metadata: {name: r},\nspec: {git: {brnach: a, secretRef: {}}}}",
			`v.yaml:10:14: spec.git.brnach: unknown field; did you mean "branch"?`,
		},
		"MisspeltLabels": {
			"{apiVersion: example.org/v1, kind: Site, metadata: {name: a, label: {tier: edge}}}",
			`v.yaml:9:62: metadata.label: unknown field; did you mean "labels"?`,
		},
		"MisspeltSet": {
			"{apiVersion: config.porch.kpt.dev/v1alpha2, kind: PackageVariantset, metadata: {name: a}}",
			`v.yaml:9:45: unknown kind "PackageVariantset"; did you mean "PackageVariantSet"?`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			in, err := Read([]File{{"v.yaml", []byte(siteSet + c.object)}})
			if err == nil {
				err = in.Warnings()
			}
			if diff := cmp.Diff(c.want, err.Error()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFailuresNameTheirOrigin(t *testing.T) {
	t.Setenv("KRM_FN_RUNTIME", "no-such-engine")
	const skipped, failing = `{image: f, when: "size(resources) < 0"}`, `{image: f, when: "byKind['None'].spec.on"}`
	for name, c := range map[string]struct{ ours, theirs, want string }{
		"Variant":  {failing, skipped, "v.yaml:7:42: spec.pipeline.mutators[0].when: "},
		"Upstream": {skipped, failing, "REPO/p/Kptfile:4:55: pipeline.mutators[0].when: "},
		"Step":     {skipped, "{image: f, configPath: none.yaml}", "REPO/p/Kptfile:4:34: pipeline.mutators[0].configPath: "},
	} {
		t.Run(name, func(t *testing.T) {
			repo := t.TempDir()
			text := "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: p}\npipeline: {mutators: [" + c.theirs + "]}\n"
			if err := os.Mkdir(filepath.Join(repo, "p"), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(repo, "p", "Kptfile"), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			in, err := readVariant("pipeline: {mutators: [" + c.ours + "]}")
			if err != nil {
				t.Fatal(err)
			}
			// No function gets as far as being called.
			lookup := func(string) (krm.Function, bool) { return nil, true }
			outcomes, err := Make(t.Context(), in, Options{
				Dir: t.TempDir(), Sources: NewSources(map[string]string{"r": repo}), Renderer: pipeline.New(pipeline.Options{Lookup: lookup}),
			})
			if err != nil {
				t.Fatal(err)
			}
			if got := filepath.ToSlash(strings.ReplaceAll(fmt.Sprint(Failures(outcomes)), repo, "REPO")); !strings.HasPrefix(got, "variant east/p: "+c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
