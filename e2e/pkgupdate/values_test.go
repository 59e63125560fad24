package pkgupdate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	nodes "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/weft/weft/internal/testenv"
)

// steps are Kptfile steps that give each Sample the label round, with the value ROUND, which is also in their configs.
var steps = map[string]struct{ step, config string }{
	"Builtin":  {step: "image: set-labels\n    configMap: {round: ROUND}"},
	"ExecText": {step: "exec: SELF function text ROUND"},
	"ExecYAML": {step: "exec: SELF function yaml ROUND"},
	"ExecJSON": {step: "exec: SELF function json ROUND"},
	"Starlark": {"image: starlark", `apiVersion: fn.kpt.dev/v1alpha1
kind: StarlarkRun
source: |
  def run(items):
    for item in [i for i in items if i["kind"] == "Sample"]:
      item["metadata"]["labels"] = {"round": "ROUND"}
  run(ctx.resource_list["items"])
`},
	"Moved": {"image: starlark", `apiVersion: fn.kpt.dev/v1alpha1
kind: StarlarkRun
source: |
  def run(items):
    for item in [i for i in items if i["kind"] == "Sample"]:
      item["metadata"]["labels"] = {"round": "ROUND"}
      item["metadata"]["annotations"]["internal.config.kubernetes.io/path"] = "ROUND-" + item["metadata"]["name"] + ".yaml"
  run(ctx.resource_list["items"])
`},
	"KCL": {"image: ghcr.io/weft/weft-krm", `apiVersion: krm.kcl.dev/v1alpha1
kind: KCLRun
spec:
  source: |
    items = [i | {metadata.labels = {round = "ROUND"}} if i.kind == "Sample" else i for i in option("items")]
`},
	"Pkl": {"image: ghcr.io/weft/weft-krm", `apiVersion: krm.weft.dev/v1alpha1
kind: PklRun
spec:
  source: |
    amends "@krm/Function.pkl"
    items = module.input.map((it) -> if (it.kind == "Sample") (it) { metadata { labels { ["round"] = "ROUND" } } } else it)
`},
}

// asFunction is an exec function that replaces the label round as text, and then prints the list again
// as it is, with the YAML library of most functions, or as JSON.
func asFunction(form, round string) int {
	data, err := io.ReadAll(os.Stdin)
	for _, old := range []string{"none", "first"} {
		data = bytes.ReplaceAll(data, []byte("round: "+old), []byte("round: "+round))
	}
	var list nodes.Node
	switch {
	case err != nil:
	case form == "json":
		data, err = yaml.YAMLToJSON(data)
	case form == "yaml":
		if err = nodes.Unmarshal(data, &list); err == nil {
			var out bytes.Buffer
			encoder := nodes.NewEncoder(&out)
			encoder.SetIndent(2)
			err = encoder.Encode(&list)
			data = out.Bytes()
		}
	}
	if err == nil {
		_, err = os.Stdout.Write(data)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// A sample is a resource as kubectl reads it, and its text.
type sample struct {
	Metadata struct {
		Name   string
		Labels map[string]string
	}
	Theirs, Ours int
	Spec         json.RawMessage
	text         string
}

// samples returns the Samples in a folder by name.
func (w world) samples(dir string) map[string]sample {
	w.Helper()
	all := map[string]sample{}
	for name, file := range w.read(dir) {
		for text := range strings.SplitAfterSeq(strings.ReplaceAll(file, "\r\n", "\n"), "\n---\n") {
			if filepath.Ext(name) != ".yaml" || !strings.Contains(text, "kind: Sample") {
				continue
			}
			s := sample{text: text}
			if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, template, "later")), &s); err != nil {
				w.Fatalf("%s: %v in\n%s", name, err, text)
			}
			all[s.Metadata.Name] = s
		}
	}
	return all
}

// anyPackage returns files of random resources, and the texts of the scalars and comments of each resource.
func anyPackage(r *rand.Rand) (files, map[string][]string) {
	all, scalars := files{}, map[string][]string{}
	for i := range 20 {
		texts := make([]string, 1+r.IntN(3))
		for j := range texts {
			name := fmt.Sprintf("s%d-%d", i, j)
			texts[j], scalars[name] = anyResource(r, name)
		}
		file := strings.Join(texts, "---\n")
		if r.IntN(3) == 0 {
			file = strings.TrimRight(file, "\n")
		}
		all[fmt.Sprintf("f%d.yaml", i)] = strings.ReplaceAll(file, "\n", []string{"\n", "\n", "\r\n"}[r.IntN(3)])
	}
	return all, scalars
}

// unindented returns text without the indentation that a printer may change.
func unindented(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(strings.TrimLeft(line, " "))
	}
	return out.String()
}

// checker returns a test that the Samples in a folder are those of the repository, but for the given fields.
func (w world) checker(scalars map[string][]string) func(command, dir, round string, theirs, ours int) {
	want := w.samples("repo/app")
	return func(command, dir, round string, theirs, ours int) {
		w.Helper()
		got := w.samples(dir)
		for _, name := range slices.Sorted(maps.Keys(scalars)) {
			was, is := want[name], got[name]
			if diff := cmp.Diff([]any{round, theirs, ours, string(was.Spec)}, []any{is.Metadata.Labels["round"], is.Theirs, is.Ours, string(is.Spec)}); diff != "" {
				w.Fatalf("%s changed the values of\n%s\nto\n%s\n%s", command, was.text, is.text, diff)
			}
			for _, text := range scalars[name] {
				// A block at the end of a file needs another header once it has a line end.
				if _, body, isLong := strings.Cut(text, "\n"); isLong && !strings.HasSuffix(was.text, "\n") {
					text = body
				}
				if !strings.Contains(unindented(is.text), strings.TrimRight(unindented(text), "\n")) {
					w.Fatalf("%s lost the text %q of\n%s\nin\n%s", command, text, was.text, is.text)
				}
			}
		}
	}
}

// raise sets a field that is n to n+1 in all YAML files.
func raise(all files, field string, n int) files {
	for name, text := range all {
		if filepath.Ext(name) == ".yaml" {
			all[name] = strings.ReplaceAll(text, fmt.Sprint(field, ": ", n), fmt.Sprint(field, ": ", n+1))
		}
	}
	return all
}

func (w world) raiseOurs(dir string, n int) {
	w.Helper()
	for name, text := range raise(w.read(dir), "ours", n) {
		w.write(dir+"/"+name, text)
	}
}

// pipe runs weft twice, with the output of the first as the input of the second.
func (w world) pipe(first, second []string) {
	w.Helper()
	data, err := w.command("", "weft", first...).Output()
	w.check(err)
	cmd := w.command("", "weft", second...)
	cmd.Stdin = bytes.NewReader(data)
	w.check(cmd.Run())
}

// Any YAML keeps its values, and the text of its scalars, through get, render and update.
func TestAnyYAMLKeepsItsValues(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for seed, name := range slices.Sorted(maps.Keys(steps)) {
		t.Run(name, func(t *testing.T) {
			if name == "Pkl" {
				t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
			}
			upstream, scalars := anyPackage(rand.New(rand.NewPCG(uint64(seed), 0)))
			w := newWorld(t, upstream)
			check := w.checker(scalars)
			w.must("", "weft", "pkg", "get", w.address("@v1"), "site")
			check("get", "site", "none", 0, 0)
			w.pipe([]string{"fn", "source", "site"}, []string{"fn", "sink", "sunk"})
			check("source and sink", "sunk", "none", 0, 0)
			for i, round := range []string{"first", "second"} {
				step := steps[name]
				if step.config != "" {
					step.step += "\n    configPath: step.yaml"
					w.write("site/step.yaml", "metadata:\n  name: step\n"+strings.ReplaceAll(step.config, "ROUND", round))
				}
				kptfile, _, _ := strings.Cut(w.read("site")["Kptfile"], "pipeline:")
				w.write("site/Kptfile", kptfile+"pipeline:\n  mutators:\n  - "+strings.NewReplacer("ROUND", round, "SELF", filepath.ToSlash(self)).Replace(step.step)+"\n")
				w.must("", "weft", "fn", "render", "--allow-exec", "site", "-o", "copy-"+round)
				check("render -o", "copy-"+round, round, i, i)
				stream, err := w.command("", "weft", "fn", "render", "--allow-exec", "site", "-o", "unwrap").Output()
				w.check(err)
				w.write("stream/all.yaml", string(stream))
				check("render -o unwrap", "stream", round, i, i)
				w.must("", "weft", "fn", "render", "--allow-exec", "site")
				check("render", "site", round, i, i)

				w.raiseOurs("site", i)
				w.release(round, raise(upstream, "theirs", i))
				w.must("", "weft", "pkg", "update", "site@"+round)
				check("update", "site", round, i+1, i+1)
			}
		})
	}
}

func TestAnyYAMLKeepsItsValuesInVariants(t *testing.T) {
	upstream, scalars := anyPackage(rand.New(rand.NewPCG(100, 0)))
	upstream["Kptfile"] = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n"
	w := newWorld(t, upstream)
	check := w.checker(scalars)
	for i, round := range []string{"first", "second", "third"} {
		w.write("fleet.yaml", `apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata: {name: v}
spec:
  upstream: {repo: catalog, package: app}
  downstream: {repo: site, package: app}
  pipeline:
    mutators:
    - {image: set-labels, configMap: {round: `+round+`}}
`)
		w.must("", "weft", "pkg", "variants", "fleet.yaml", "--repo", "catalog=repo", "-o", "sites")
		check("variants", "sites/site/app", round, i, i)
		w.raiseOurs("sites/site/app", i)
		w.release(round, raise(upstream, "theirs", i))
	}
}
