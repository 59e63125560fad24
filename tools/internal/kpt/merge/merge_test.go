package merge

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type texts = map[string]string

func filesOf(in texts) Files {
	files := Files{}
	for name, data := range in {
		files[name] = []byte(data)
	}
	return files
}

func textsOf(files Files) texts {
	out := texts{}
	for name, data := range files {
		out[name] = string(data)
	}
	return out
}

// An edit turns the origin into another version.
type edit func(texts)

// sub replaces the first occurrence of each old text in a file.
func sub(name string, pairs ...string) edit {
	return func(files texts) {
		for i := 0; i < len(pairs); i += 2 {
			if !strings.Contains(files[name], pairs[i]) {
				panic(fmt.Sprintf("%s lacks %q", name, pairs[i]))
			}
			files[name] = strings.Replace(files[name], pairs[i], pairs[i+1], 1)
		}
	}
}

func put(name, data string) edit { return func(files texts) { files[name] = data } }

func remove(names ...string) edit {
	return func(files texts) {
		for _, name := range names {
			delete(files, name)
		}
	}
}

func move(from, to string) edit {
	return func(files texts) { files[to] = files[from]; delete(files, from) }
}

func all(edits ...edit) edit {
	return func(files texts) {
		for _, e := range edits {
			e(files)
		}
	}
}

func version(e edit) Files {
	files := maps.Clone(base)
	e(files)
	return filesOf(files)
}

const app, gate, config = "app.yaml", "gate.yaml", "config.yaml"

var base = texts{
	"Kptfile": `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: shop
  annotations:
    expressions.weft.dev/mutators.1: |
      configExprs:
      - {path: a, valueExpr: '1'}
      - {path: b, valueExpr: '2'}
pipeline:
  mutators:
    - image: set-labels:v1
      configMapExprs:
        - {key: a, valueExpr: x}
        - {keyExpr: b, valueExpr: w}
    - exec: ./fn
      configPath: config.yaml
`,
	app: `# Licence.
---
apiVersion: apps/v1
kind: Deployment
metadata: # kpt-merge: /web
  name: web
spec:
  replicas: 1 # Few.
  template:
    spec:
      initContainers:
        - name: first
        - name: second
        - name: third
      containers:
        - name: web
          image: web:1
          args:
            - --fast
            - --safe
          ports:
            - containerPort: 53
              name: tcp
            - containerPort: 53
              protocol: UDP
              name: udp
        - name: log
          image: log:1
# The end.
`,
	config: `apiVersion: v1
kind: ConfigMap
metadata:
  name: config
data: &data
    a: "1"

    b: "2"
    c: "3"
---
apiVersion: v1
kind: Secret
metadata:
  name: login
stringData:
  password: old
`,
	gate: `apiVersion: example.org/v1
kind: Gate
metadata:
  name: gate
spec:
  doors:
  - {name: a, width: 1}
  - {name: b, width: 2}
  tags: [p, q]
  lock: {left: 1, right: 2}
  other: [1, 2]
`,
	"crd.yaml": `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gates.example.org}
spec:
  group: example.org
  names: {kind: Gate, plural: gates}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              doors:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items: {type: object, required: [name], properties: {name: {type: string}, width: {type: integer}}}
              tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
              lock: {type: object, x-kubernetes-map-type: atomic, additionalProperties: {type: integer}}
`,
	"README.md":   "one\ntwo\nthree\nfour\n",
	"logo.png":    "\x00a\nb\nc\n",
	"sub/Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: sub\n",
	"sub/notes":   "notes\n",
}

func TestBothEditsSurvive(t *testing.T) {
	crlf := func(files texts) { files[app] = strings.ReplaceAll(files[app], "\n", "\r\n") }
	cases := map[string]struct{ upstream, local edit }{
		"KeyedByCRD":      {sub(gate, "width: 1", "width: 5"), sub(gate, "width: 2", "width: 6")},
		"Set":             {sub(gate, "q]", "q, r]"), sub(gate, "[p, ", "[")},
		"DefaultedKey":    {sub(app, "name: tcp\n", "name: tcp\n              protocol: TCP\n"), sub(app, "name: tcp", "name: dns", "name: udp", "name: dns-udp")},
		"CommentAndValue": {sub(app, "# Few.", "# Some."), sub(app, "replicas: 1", "replicas: 2")},
		"CommentInAtomic": {sub(app, "--safe", "--slow"), sub(app, "--fast", "--fast # Why not.")},
		"HeaderAndFooter": {sub(app, "Licence", "Terms", "The end", "Over"), sub(app, "log:1", "log:2")},
		"Null":            {sub(app, "replicas: 1", "replicas: null"), sub(app, "name: web\nspec", "name: mine\nspec")},
		"Reordered":       {sub(app, "first\n        - name: second", "second\n        - name: first"), sub(app, "log:1", "log:2")},
		"LocalMove":       {sub(app, "web:1", "web:2"), all(sub(app, "  name: web", "  name: mine"), move(app, "a/b.yaml"))},
		"LineEnds":        {sub(app, "web:1", "web:2"), all(sub(app, "log:1", "log:2"), crlf)},
		"Lines":           {sub("README.md", "one", "1"), sub("README.md", "four\n", "4")},
		"Pipeline":        {sub("Kptfile", "valueExpr: x", "valueExpr: z", "labels:v1", "labels:v2"), sub("Kptfile", "valueExpr: w", "valueExpr: v", "shop", "mine")},
		"Annotated":       {sub("Kptfile", "'1'", "'3'"), sub("Kptfile", "'2'", "'4'")},
		"Deletions":       {remove("sub/Kptfile", "sub/notes", gate), remove("README.md", config)},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			got, conflicts, err := Package(t.Context(), filesOf(base), version(c.upstream), version(c.local), Options{})
			if err != nil || len(conflicts) > 0 {
				t.Fatal(err, conflicts)
			}
			if diff := cmp.Diff(textsOf(version(all(c.upstream, c.local))), textsOf(got)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestUpstreamMoveKeepsLocalEdit(t *testing.T) {
	local, upstream := sub(app, "log:1", "log:2"), move(app, "web.yaml")
	got, conflicts, err := Package(t.Context(), filesOf(base), version(all(upstream, sub("Kptfile", "shop", "renamed"))), version(local), Options{})
	if diff := cmp.Diff(textsOf(version(all(local, upstream))), textsOf(got)); diff != "" || err != nil || len(conflicts) > 0 {
		t.Error(diff, err, conflicts)
	}
}

func TestConflicts(t *testing.T) {
	v := func(text string) Value { return Value{Text: text} }
	cases := map[string]struct {
		upstream, local edit
		want            Conflict
	}{
		"Field": {sub(app, "web:1", "web:2"), sub(app, "web:1", "web:3"),
			Conflict{app, 17, "Deployment web", "spec.template.spec.containers[name=web].image", v(`"web:1"`), v(`"web:2"`), v(`"web:3"`), None, ""}},
		"Element": {sub(gate, "  - {name: b, width: 2}\n", ""), sub(gate, "width: 2", "width: 3"),
			Conflict{gate, 8, "Gate gate", "spec.doors[name=b]", v(`{"name":"b","width":2}`), absent, v(`{"name":"b","width":3}`), None, ""}},
		"AtomicMap": {sub(gate, "left: 1", "left: 3"), sub(gate, "right: 2", "right: 3"),
			Conflict{gate, 10, "Gate gate", "spec.lock", v(`{"left":1,"right":2}`), v(`{"left":3,"right":2}`), v(`{"left":1,"right":3}`), None, ""}},
		"UnknownList": {sub(gate, "[1, 2]", "[1]"), sub(gate, "[1, 2]", "[2]"), Conflict{gate, 11, "Gate gate", "spec.other", v("[1,2]"), v("[1]"), v("[2]"), None, ""}},
		"Order": {sub(app, "first\n        - name: second", "second\n        - name: first"), sub(app, "second\n        - name: third", "third\n        - name: second"),
			Conflict{app, 11, "Deployment web", "spec.template.spec.initContainers (order)", v(`"name=first; name=second; name=third"`), v(`"name=second; name=first; name=third"`), v(`"name=first; name=third; name=second"`), None, "(order)"}},
		"Comment":    {sub(app, "Few", "One"), sub(app, "Few", "Low"), Conflict{app, 8, "Deployment web", "spec.replicas (comment)", v(`"# Few."`), v(`"# One."`), v(`"# Low."`), None, "(comment)"}},
		"Secret":     {sub(config, "old", "new"), sub(config, "old", "own"), Conflict{config, 16, "Secret login", "stringData.password", concealed, concealed, concealed, None, ""}},
		"Resource":   {sub(gate, "width: 1", "width: 3"), remove(gate), Conflict{gate, 1, "Gate gate", "", present, edited, absent, None, ""}},
		"Moves":      {move(gate, "a.yaml"), move(gate, "b.yaml"), Conflict{"b.yaml", 1, "Gate gate", "(file)", v(`"gate.yaml"`), v(`"a.yaml"`), v(`"b.yaml"`), None, "(file)"}},
		"Lines":      {sub("README.md", "two", "2"), sub("README.md", "two", "II"), Conflict{"README.md", 2, "", "", v(`"two\n"`), v(`"2\n"`), v(`"II\n"`), None, ""}},
		"Added":      {put("new", "a"), put("new", "b"), Conflict{"new", 1, "", "", absent, v(`"a"`), v(`"b"`), None, ""}},
		"Binary":     {sub("logo.png", "a", "x"), sub("logo.png", "c", "x"), Conflict{"logo.png", 0, "", "", present, edited, edited, None, ""}},
		"Subpackage": {remove("sub/Kptfile", "sub/notes"), put("sub/notes", "mine"), Conflict{"sub", 0, "", "", present, absent, edited, None, ""}},
	}
	for name, c := range cases {
		for side, winner := range map[Side]edit{None: c.local, Local: c.local, Upstream: c.upstream} {
			t.Run(name+"/"+string(side), func(t *testing.T) {
				got, conflicts, err := Package(t.Context(), filesOf(base), version(c.upstream), version(c.local), Options{OnConflict: side})
				if err != nil {
					t.Fatal(err)
				}
				c.want.Taken = side
				if diff := cmp.Diff([]Conflict{c.want}, conflicts) + cmp.Diff(textsOf(version(winner)), textsOf(got)); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestScalarsMeanWhatTheServerReads(t *testing.T) {
	for name, c := range map[string]struct {
		origin, upstream, local, want string
		conflicts                     int
	}{
		"Boolean":    {"no", "true", "yes", "yes", 0},
		"Quoted":     {"no", `"yes"`, "yes", "yes", 1},
		"Octal":      {"1", "420", "0644", "0644", 0},
		"WholeFloat": {"2", "1", "1.0", "1.0", 0},
		"Respelt":    {"1.1", "1.10", "1.1 # Why.", "1.10 # Why.", 0},
	} {
		with := func(value string) Files {
			return Files{app: []byte("apiVersion: example.org/v1\nkind: Plan\nmetadata: {name: p}\nvalue: " + value + "\n")}
		}
		got, conflicts, err := Package(t.Context(), with(c.origin), with(c.upstream), with(c.local), Options{})
		if diff := cmp.Diff(textsOf(with(c.want)), textsOf(got)); err != nil || len(conflicts) != c.conflicts || diff != "" {
			t.Errorf("%s: error %v, conflicts %v\n%s", name, err, conflicts, diff)
		}
	}
}

func TestBadInput(t *testing.T) {
	cases := map[string]struct {
		upstream, local edit
		want            string
	}{
		"Broken":     {sub(config, "password: old", "password: a: b"), all(), "upstream: config.yaml:16: invalid YAML"},
		"Duplicate":  {all(), put(gate, base[gate]+"---\n"+base[gate]), "local: gate.yaml:13: Gate gate is given twice; the first is at line 1"},
		"Folder":     {put("x/y", ""), put("x", ""), "x is a file on one side"},
		"Subpackage": {put("new/Kptfile", base["sub/Kptfile"]), put("new/Kptfile", base["Kptfile"]), "new was added both upstream and locally"},
	}
	for name, c := range cases {
		if _, _, err := Package(t.Context(), filesOf(base), version(c.upstream), version(c.local), Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func BenchmarkPackage(b *testing.B) {
	for _, n := range []int{200, 2000} {
		many := func(e edit) Files {
			var out strings.Builder
			for i := range n {
				out.WriteString(strings.ReplaceAll(string(version(e)[app]), "web\n", fmt.Sprintf("web%d\n", i)) + "---\n")
			}
			return Files{app: []byte(out.String())}
		}
		o, u, l := many(all()), many(sub(app, "web:1", "web:2")), many(sub(app, "log:1", "log:2"))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if _, conflicts, err := Package(b.Context(), o, u, l, Options{}); err != nil || len(conflicts) > 0 {
					b.Fatal(err, conflicts)
				}
			}
		})
	}
}

func TestAugmentsFromAnyTree(t *testing.T) {
	augment := put("augment.yaml", `apiVersion: weft.dev/v1alpha1
kind: Augment
metadata: {name: gates}
spec:
  targets:
  - group: example.org
    kind: Gate
    fields:
      spec.guard: {meaning: podSpec}
      spec.bolts: {merge: {keys: [id]}}
`)
	old := all(
		sub("crd.yaml", "              doors:", "              guard: {type: object, x-kubernetes-preserve-unknown-fields: true}\n"+
			"              bolts: {type: array, items: {type: object, properties: {id: {type: integer}, size: {type: string}}}}\n              doors:"),
		sub(gate, "  tags:", "  guard:\n    containers: [{name: a, image: a1}, {name: b, image: b1}]\n  bolts: [{id: 1, size: s}, {id: 2, size: m}]\n  tags:"),
	)
	upstream, local := sub(gate, "a1", "a2", "size: s", "size: xs"), sub(gate, "b1", "b2", "size: m", "size: l")
	for side := range 3 {
		trees := []edit{old, all(old, upstream), all(old, local)}
		trees[side] = all(trees[side], augment)
		got, conflicts, err := Package(t.Context(), version(trees[0]), version(trees[1]), version(trees[2]), Options{})
		if diff := cmp.Diff(string(version(all(old, upstream, local))[gate]), string(got[gate])); diff != "" || err != nil || len(conflicts) > 0 {
			t.Error(side, diff, err, conflicts)
		}
	}
}

func TestLongTextMergesByLines(t *testing.T) {
	text := func(u, l int) Files {
		var out strings.Builder
		for i := range 30_000 {
			fmt.Fprintf(&out, "%d: %d\n", i, []int{u, 0, l, 0}[i%4])
		}
		return Files{"a.txt": []byte(out.String())}
	}
	got, conflicts, err := Package(t.Context(), text(0, 0), text(1, 0), text(0, 2), Options{})
	if string(got["a.txt"]) != string(text(1, 2)["a.txt"]) || err != nil || len(conflicts) > 0 {
		t.Errorf("the edits were not all merged: %d conflicts, %v", len(conflicts), err)
	}
}

func TestConflictsShowNoCopyOfASecret(t *testing.T) {
	side := func(n string) Files {
		return Files{
			"app.properties": []byte("password=hunter" + n + "\n"),
			"all.yaml": []byte("{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: swordfish" + n + "}}\n---\n" +
				"{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {args: -p swordfish" + n + " -v" + n + "}}\n"),
		}
	}
	_, conflicts, err := Package(t.Context(), side("1"), side("2"), side("3"), Options{})
	if shown := fmt.Sprint(conflicts); err != nil || !strings.Contains(shown, "-p (redacted) -v3") || strings.Contains(shown, "hunter") || strings.Contains(shown, "swordfish") {
		t.Errorf("got %v and %s", err, shown)
	}
}

func TestConflictsKnowWhatTheyConceal(t *testing.T) {
	for args, want := range map[string]bool{"swordfish": true, "(concealed)": false, "(redacted)": false} {
		side := func(n string) Files {
			return Files{"all.yaml": []byte("{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: swordfish}}\n---\n" +
				"{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {args: " + args + " -v" + n + "}}\n")}
		}
		_, conflicts, err := Package(t.Context(), side("1"), side("2"), side("3"), Options{})
		if err != nil || len(conflicts) != 1 || conflicts[0].Concealed() != want {
			t.Errorf("%s: got %v, %v; want one conflict with Concealed() %v", args, conflicts, err, want)
		}
	}
}

func TestOrderOfResources(t *testing.T) {
	side := func(names ...string) Files {
		for i, name := range names {
			names[i] = "{apiVersion: v1, kind: Pod, metadata: {name: " + name + "}}\n"
		}
		return Files{app: []byte(strings.Join(names, "---\n"))}
	}
	_, conflicts, err := Package(t.Context(), side("a", "b", "c"), side("b", "a", "c"), side("a", "c", "b"), Options{})
	want := Conflict{app, 0, "", "(order)", Value{Text: `"Pod a; Pod b; Pod c"`}, Value{Text: `"Pod b; Pod a; Pod c"`}, Value{Text: `"Pod a; Pod c; Pod b"`}, None, "(order)"}
	if diff := cmp.Diff([]Conflict{want}, conflicts); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestFileOfComments(t *testing.T) {
	side := func(text string) Files { return Files{app: []byte(text)} }
	got, conflicts, err := Package(t.Context(), side("# a\n# b\n# c\n"), side("# A\n# b\n# c\n"), side("# a\n# b\n# C\n"), Options{})
	if string(got[app]) != "# A\n# b\n# C\n" || err != nil || len(conflicts) > 0 {
		t.Errorf("got %q, %v, %v", got[app], conflicts, err)
	}
}
