package expr

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

func items(docs ...string) []*yaml.RNode {
	var nodes []*yaml.RNode
	for _, doc := range docs {
		n, err := krm.ParseNode(doc)
		if err != nil {
			panic(err)
		}
		nodes = append(nodes, yaml.NewRNode(n))
	}
	return nodes
}

func sample() Vars {
	all := items(
		`{apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: shop}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: kptfile.kpt.dev, annotations: {internal.config.kubernetes.io/path: sub/package-context.yaml}}, data: {region: sub}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: x-kptfile.kpt.dev, annotations: {internal.config.kubernetes.io/path: package-context.yaml}}, data: {name: shop, region: west, country: no}}`,
		`{apiVersion: apps/v1, kind: Deployment, metadata: {name: foo}, spec: {replicas: 3, ratio: 0.5, day: 2024-01-02, none: null, base: &b {z: 1, a: "on"}, more: {<<: *b, z: 2}, early: {z: 2, <<: *b}, flag: yes, mode: 0644, whole: 1.0, deep: `+strings.Repeat("[", 102)+strings.Repeat("]", 102)+`}}`,
		`{apiVersion: v1, kind: Service, metadata: {name: web, namespace: a}, spec: {port: 80}}`,
		`{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: web, namespace: b}, spec: {port: 81}}`,
	)
	return Package{Items: all, Selected: all[3:], Kptfile: all[0]}.Vars()
}

func text(ctx context.Context, src Source, vars Vars) string {
	p, err := PackageEnv().Compile(src, WantString)
	if err != nil {
		return err.Error()
	}
	got, err := p.Text(ctx, vars)
	if err != nil {
		return err.Error()
	}
	return got
}

func TestText(t *testing.T) {
	const several = `byName["web"] selects 2 resources, and must be narrowed to one: v1 Service a/web, serving.knative.dev/v1 Service b/web`
	const costly = "the expression exceeds the cost limit of 1000000"
	vars := sample()
	for _, c := range [][2]string{
		{`byName["foo"].spec.replicas`, "3"},
		{`byKind["Deployment"].spec.replicas`, "3"},
		{`byKind["Deployment"].byName["foo"].spec.replicas`, "3"},
		{`byAPIVersion["v1"].byKind["Deployment"].byName["foo"].spec.replicas`, "3"},
		{`byAPIVersion["v1"].byName["web"].spec.port`, "80"},
		{`byName["web"].byAPIVersion["v1"].spec.port`, "80"},
		{`byName["web"].byAPIVersion["v1"].byNamespace["b"].spec.port`, "81"},
		{`context.name + '-' + context.region + kptfile.metadata.name`, "shop-westshop"},
		{`byName.foo.spec.day`, "2024-01-02"},
		{`byName.foo.spec.ratio * 4e6`, "2000000"},
		{`[size(byKind["Service"]), byKind["Job"].size(), size(byKind)] == [2, 0, 4]`, "true"},
		{`"foo" in byName && !("bar" in byName) && "spec" in byName.foo`, "true"},
		{`has(byName.foo.spec) && !has(byName.bar) && !has(byName["bar"].spec)`, "true"},
		{`byName[?"bar"].spec.replicas.orValue(1) + byName[?"foo"].spec.replicas.orValue(1)`, "4"},
		{`byKind["Service"].map(s, s.metadata.namespace).join()`, "ab"},
		{`byKind["Job"].all(j, false) && byKind.exists(k, s, k == "Service" && size(s) == 2)`, "true"},
		{`byKind.map(k, k).join(" ")`, "ConfigMap Deployment Kptfile Service"},
		{`{"c": 1, "a": 2, "d": 3, "b": 4}.map(k, k).join()`, "abcd"},
		{`resources.filter(r, r.kind == "Service").size()`, "2"},
		{`sets.contains(resources.map(r, r.kind), ["Deployment"])`, "true"},
		{`byName["web"].spec.port`, several},
		{`has(byName["web"].spec)`, several},
		{`byKind["deployment"].byName["foo"].spec`, `byKind["deployment"] selects no resource; the nearest are "Deployment", "Kptfile", "Service", "ConfigMap"`},
		{`byKind["Service"].byName["foo"].spec`, `byKind["Service"].byName["foo"] selects no resource; the nearest are "web"; the earlier links rule out apps/v1 Deployment foo`},
		{`byName[1].spec`, "byName takes a string, not int"},
		{`byName.foo.spec`, "the result is of type map, and must be a string, number or boolean"},
		{`byName.foo.spec.none`, "the result is of type null_type, and must be a string, number or boolean"},
		{`[1]`, "the result is of type list(int), and must be a string, number or boolean"},
		{`context.?zone`, "the result is an optional without a value; give it one with orValue"},
		{` `, "the expression is empty"},
		{`target.name`, "undeclared reference to 'target'; the variables are byAPIVersion, byKind, byName, byNamespace, context, kptfile, resources"},
		{`lists.range(2000).all(a, lists.range(2000).all(b, true))`, costly},
		{`[context.name]` + strings.Repeat(`.map(s, dyn(s + s + s + s))`, 20) + `[0]`, costly},
	} {
		if diff := cmp.Diff(c[1], text(t.Context(), Source{Text: c[0]}, vars)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c[0], diff)
		}
	}
}

func TestNode(t *testing.T) {
	for _, c := range [][2]string{
		{`byName.foo.spec.more`, "a: \"on\"\nz: 2\n"},
		{`byName.foo.spec.early`, "z: 1\na: \"on\"\n"},
		{`[byName.foo.spec.flag, byName.foo.spec.mode, byName.foo.spec.whole * 0.5, context.country, 1u]`, "- true\n- 420\n- 0.5\n- \"no\"\n- 1\n"},
		{`18446744073709551615u`, "a resource cannot hold the number 18446744073709551615"},
		{`{"b": [1, 2.0, null, true], "a": "3"}`, "a: \"3\"\nb:\n- 1\n- 2.0\n- null\n- true\n"},
		{`byName.foo.spec.deep`, errTooDeep.Error()},
		{`{1: 2}`, "the key 1 of a map is not a string"},
		{`{context: 1}`, "a value of type map cannot be the key of a map"},
		{`{[1]: 1, [2]: 2}.map(k, k)`, "a value of type list cannot be the key of a map"},
		{`[1]` + strings.Repeat(`.map(x, dyn([x, x, x, x]))`, 12), errTooLarge.Error()},
	} {
		p, err := PackageEnv().Compile(Source{Text: c[0]}, WantAny)
		if err != nil {
			t.Fatal(err)
		}
		n, err := p.Node(t.Context(), sample())
		got := fmt.Sprint(err)
		if err == nil {
			got = yaml.NewRNode(document.ToYAML(n)).MustString()
		}
		if diff := cmp.Diff(c[1], got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c[0], diff)
		}
	}
}

func TestWithoutContext(t *testing.T) {
	for source, want := range map[string]string{
		`context.?region.orValue("none")`: "none",
		`context.region`:                  "the package has no context: add the ConfigMap kptfile.kpt.dev in package-context.yaml",
	} {
		if got := text(t.Context(), Source{Text: source}, Package{}.Vars()); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestPositions(t *testing.T) {
	for content, want := range map[string]string{
		"e: 1 + nope":                        "1:8",
		"e: 1 +\n   nope":                    "2:4",
		"e: &a !!str 1 + nope":               "1:17",
		`e: '''é'' + nope'`:                  "1:13",
		`e: "\"\u00e9\"\t+\x20nope"`:         "1:22",
		"e: | # Why.\n  1 +\n\n    nope\n":   "4:5",
		"e: >-\r\n  1 +\r\n  2 + nope\r\n":   "3:7",
		"e: |\n  'a' +\n  context.zone\n":    "3:10",
		"e: |\n  'a' +\n  string(1 / 0)\n":   "3:12",
		"e: |\n  'a' +\n  byName.web.kind\n": "3:13",
	} {
		n := yaml.MustParse(content).Field("e").Value.YNode()
		src := Source{Text: n.Value, Field: "e", Pos: diag.Position{File: "Kptfile", Line: n.Line, Column: n.Column}, Content: []byte(content)}
		if got := text(t.Context(), src, sample()); !strings.HasPrefix(got, "Kptfile:"+want+": e: ") {
			t.Errorf("%q: got %q, want it at %s", content, got, want)
		}
	}
}

func TestSharedProgram(t *testing.T) {
	p, err := PackageEnv().Compile(Source{Text: `byKind.Deployment.byName.foo.spec.replicas == size(resources)`}, WantBool)
	if err != nil {
		t.Fatal(err)
	}
	vars := sample()
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if got, err := p.Bool(t.Context(), vars); !got || err != nil {
				t.Errorf("got %t, %v", got, err)
			}
		})
	}
	group.Wait()
}

func TestCancel(t *testing.T) {
	p, err := PackageEnv().Compile(Source{Text: `lists.range(1000).all(i, true)`}, WantBool)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Bool(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestLargePackageIsWithinTheCost(t *testing.T) {
	var all []*yaml.RNode
	for i := range 10_000 {
		all = append(all, yaml.MustParse(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: s%d}}", i)))
	}
	src := Source{Text: `resources.filter(r, byKind[r.kind].byName[r.metadata.name].apiVersion == "v1").size()`}
	if got := text(t.Context(), src, Package{Items: all, Selected: all}.Vars()); got != "10000" {
		t.Errorf("got %s", got)
	}
}
