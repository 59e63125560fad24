package variants

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/tools/internal/kpt/merge"
)

// siteFields are the values that a site edits, by the end of their field in a conflict.
var siteFields = map[string][]string{
	"labels.zone":   {"app.yaml", "metadata", "labels", "zone"},
	"labels.team":   {"app.yaml", "metadata", "labels", "team"},
	"hostname":      {"app.yaml", "spec", "hostname"},
	"subdomain":     {"app.yaml", "spec", "subdomain"},
	"=web].image":   {"app.yaml", "spec", "containers", "[name=web]", "image"},
	"data.tier":     {"package-context.yaml", "data", "tier"},
	"labels.canary": {"Kptfile", "metadata", "labels", "canary"},
}

// A world is an upstream and a template, each of whose settings is a number. Zero leaves it out.
type world struct {
	*rapid.T
	repo     string
	settings map[string]int
	renderer *pipeline.Renderer
}

func (w world) must(err error) {
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) with(name, format string) string {
	if w.settings[name] == 0 {
		return ""
	}
	return fmt.Sprintf(format, w.settings[name])
}

func (w world) run(dir string, side merge.Side) Outcome {
	for name, text := range map[string]string{
		"Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: p\npipeline:\n  mutators:\n  - {image: set-namespace, configMap: {namespace: a}}\n" +
			w.with("tag", "  - {image: set-image, configMap: {name: web, newTag: t%d}}\n") +
			w.with("prefix", "  - {image: ensure-name-substring, configMap: {prepend: x%d-}}\n"),
		"package-context.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: kptfile.kpt.dev\n  annotations: {config.kubernetes.io/local-config: 'true'}\ndata:\n  name: example\n",
		"app.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n" + w.with("label", "  labels:\n    app: u%d\n") + "spec:\n" + w.with("hostname", "  hostname: u%d\n") +
			fmt.Sprintf("  containers:\n  - name: web\n    image: web:u%d\n", w.settings["image"]),
	} {
		w.must(os.WriteFile(filepath.Join(w.repo, "p", name), []byte(text), 0o600))
	}
	in, err := readVariant("adoptionPolicy: adoptNone" + w.with("canary", "\n  labels: {canary: t%d}") + w.with("tier", "\n  packageContext: {data: {tier: t%d}}") +
		w.with("zone", "\n  pipeline: {mutators: [{image: set-labels, configMap: {zone: t%d}}]}"))
	w.must(err)
	outcomes, err := Make(w.Context(), in, Options{Dir: dir, Sources: NewSources(map[string]string{"r": w.repo}), Renderer: w.renderer, Merge: merge.Options{OnConflict: side, Registry: w.renderer.Registry}})
	w.must(err)
	if w.must(outcomes[0].Err); outcomes[0].Sound() {
		w.must(Write(dir, outcomes))
	}
	return outcomes[0]
}

func (w world) edit(dir, field, value string) {
	at := siteFields[field]
	w.must(yaml.UpdateFile(yaml.Tee(yaml.LookupCreate(yaml.MappingNode, at[1:len(at)-1]...), yaml.SetField(at[len(at)-1], yaml.NewStringRNode(value))), filepath.Join(dir, "east/p", at[0])))
}

func (w world) values(dir string) map[string]any {
	values := map[string]any{}
	for _, name := range []string{"Kptfile", "package-context.yaml", "app.yaml"} {
		n, err := yaml.ReadFile(filepath.Join(dir, "east/p", name))
		w.must(err)
		values[name], err = n.Map()
		w.must(err)
	}
	return values
}

// An edit stays until a run reports it, and a site of any age equals a new one with its edits.
func TestOldSitesEqualNewOnes(t *testing.T) {
	testenv.Default(t, "rapid.seed", "16")
	env := catalog.Env{Registry: catalog.Registries(registry.Options{})}
	renderer := pipeline.New(pipeline.Options{Registry: env.Registry, Lookup: func(image string) (krm.Function, bool) { return catalog.Lookup(env, image) }})
	rapid.Check(t, func(rt *rapid.T) {
		w, old, edits := world{rt, t.TempDir(), map[string]int{}, renderer}, t.TempDir(), map[string]string{}
		w.must(os.Mkdir(filepath.Join(w.repo, "p"), 0o700))
		for round := range 5 {
			for range rapid.IntRange(0, 3).Draw(rt, "settings") {
				name := rapid.SampledFrom([]string{"tag", "prefix", "label", "hostname", "image", "canary", "tier", "zone"}).Draw(rt, "setting")
				w.settings[name] = rapid.IntRange(0, 2).Draw(rt, name)
			}
			for range rapid.IntRange(0, min(round, 2)).Draw(rt, "edits") {
				field := rapid.SampledFrom(slices.Sorted(maps.Keys(siteFields))).Draw(rt, "field")
				if edits[field] = fmt.Sprintf("site%d", round); strings.HasSuffix(field, "image") {
					edits[field] = "web:" + edits[field]
				}
				w.edit(old, field, edits[field])
			}
			if o := w.run(old, merge.None); !o.Sound() {
				fields := slices.Collect(maps.Keys(edits))
				for _, c := range slices.Concat(o.Conflicts, o.Overwritten) {
					i := slices.IndexFunc(fields, func(field string) bool { return strings.HasSuffix(c.Field, field) })
					if i < 0 {
						rt.Fatalf("the site has no edit at %v", c)
					}
					delete(edits, fields[i])
				}
				w.run(old, merge.Upstream)
			}
			if o := w.run(old, merge.None); o.Action != Unchanged || !o.Sound() {
				rt.Fatalf("a second run gives %+v", o)
			}
		}
		fresh := t.TempDir()
		w.run(fresh, merge.None)
		for field, value := range edits {
			w.edit(fresh, field, value)
		}
		if diff := cmp.Diff(w.values(fresh), w.values(old)); diff != "" {
			rt.Fatal(diff)
		}
	})
}
