package merge

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

const fuzzed = "a.yaml"

// mergeValues is the merge of a kind without a schema, on plain values. Nil is absent.
func mergeValues(o, u, l any) (merged any, clean bool) {
	switch {
	case reflect.DeepEqual(o, l):
		return u, true
	case reflect.DeepEqual(o, u) || reflect.DeepEqual(u, l):
		return l, true
	}
	om, isO := o.(map[string]any)
	um, isU := u.(map[string]any)
	lm, isL := l.(map[string]any)
	if !isU || !isL || !isO && o != nil && o != "null" {
		return l, false
	}
	out, clean := map[string]any{}, true
	for _, key := range slices.Concat(slices.Collect(maps.Keys(um)), slices.Collect(maps.Keys(lm))) {
		v, ok := mergeValues(om[key], um[key], lm[key])
		if clean = clean && ok; v != nil {
			out[key] = v
		}
	}
	return out, clean
}

// plain returns objects as maps, and all else as JSON.
func plain(v *document.Node) any {
	switch v.Type() {
	case document.Object:
		out := map[string]any{}
		for _, e := range v.Fields() {
			out[e.Key()] = plain(e)
		}
		return out
	case document.Array:
		out := []any{}
		for _, item := range v.Items() {
			out = append(out, plain(item))
		}
		return out
	default:
		return v.String()
	}
}

// editLines makes an edit for each three bytes of script, so that most versions are still YAML.
func editLines(text string, script []byte) string {
	values := []string{"1", "x", `"y"`, "null", "[]", "{}", "[1, 2]", "{k: v}", "*base", "&base z", "|\n$  a\n\n$  # b", ">+\n$  c\n", "\n$  k: v", "\n$- i", "|2\n$    d", ""}
	for step := range slices.Chunk(script[:min(len(script)/3*3, 24)], 3) {
		lines := strings.Split(text, "\n")
		i, n := int(step[1])%len(lines), strconv.Itoa(int(step[2]))
		indent := strings.Repeat(" ", len(lines[i])-len(strings.TrimLeft(lines[i], " -")))
		value := strings.ReplaceAll(values[int(step[2])%len(values)], "$", indent)
		switch key, _, _ := strings.Cut(lines[i], ":"); step[0] % 8 {
		case 0:
			lines = slices.Delete(lines, i, i+1)
		case 1, 2:
			lines[i] = key + ": " + value
		case 3:
			lines[i] += " # Beside " + n + "."
		case 4:
			lines = slices.Insert(lines, i, indent[:int(step[2])%(len(indent)+1)]+"# Above "+n+".")
		case 5:
			lines = slices.Insert(lines, i, "")
		case 6:
			lines = slices.Insert(lines, i+1, indent+"k"+n[:1]+": "+value)
		case 7:
			lines[i], lines[(i+1)%len(lines)] = lines[(i+1)%len(lines)], lines[i]
		}
		text = strings.Join(lines, "\n")
	}
	return text
}

func FuzzPackage(f *testing.F) {
	_, body, _ := strings.Cut(laidOut, "name: plan\n")
	f.Add(false, body, []byte{1, 4, 1, 3, 9, 1}, []byte{1, 5, 2, 4, 12, 2})
	f.Add(true, "spec:\n  containers:\n  - name: a # One.\n    image: a1\n\n  - name: b\n    env: [{name: X, value: x}]\n    args:\n    - |\n      text\n# End.\n", []byte{1, 3, 1}, []byte{6, 3, 0, 3, 5, 7})
	f.Add(false, "a: 1\nb: 1\nc: [1]\n", []byte{1, 0, 1, 3, 0, 1}, []byte{1, 1, 7, 4, 1, 0})
	f.Add(false, "a: 1\nb: 1\n---\napiVersion: v1\nkind: B\nmetadata: {name: b}\n", []byte{1, 0, 1}, []byte{1, 1, 10, 4, 6, 0})
	f.Fuzz(func(t *testing.T, isPod bool, origin string, theirs, ours []byte) {
		upstream, local := editLines(origin, theirs), editLines(origin, ours)
		head := "apiVersion: example.org/v1\nkind: Plan\nmetadata:\n  name: p\n"
		if isPod {
			head = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\n"
		}
		o, u, l := Files{fuzzed: []byte(head + origin)}, Files{fuzzed: []byte(head + upstream)}, Files{fuzzed: []byte(head + local)}
		for _, side := range []Files{o, u, l} {
			if tree, err := readTree("", side); err != nil || tree.parsed[fuzzed] == nil {
				t.Skip()
			}
		}
		t.Logf("origin:\n%s\nupstream:\n%s\nlocal:\n%s", origin, upstream, local)
		read := func(files Files) (values []any, comments map[string]int) {
			stream, err := krm.ReadStream(files[fuzzed])
			if err != nil {
				t.Fatalf("%v in\n%s", err, files[fuzzed])
			}
			comments = map[string]int{}
			for _, item := range stream.Items() {
				values = append(values, plain(yamllayout.Value(item.YNode())))
				maps.Copy(comments, commentCounts(item.YNode()))
			}
			return values, comments
		}
		for name, sides := range map[string][3]Files{"upstream": {u, o, u}, "local": {o, l, l}, "both alike": {l, l, l}} {
			got, conflicts, err := Package(t.Context(), o, sides[0], sides[1], Options{})
			if err != nil || len(conflicts) > 0 || string(got[fuzzed]) != string(sides[2][fuzzed]) {
				t.Fatalf("with a change by %s: %v %v\n got %q\nwant %q", name, err, conflicts, got[fuzzed], sides[2][fuzzed])
			}
		}
		got, conflicts, err := Package(t.Context(), o, u, l, Options{})
		if err != nil {
			if !strings.Contains(err.Error(), "two resources would have one name") {
				t.Fatal(err)
			}
			return
		}
		vo, co := read(o)
		vu, _ := read(u)
		vl, cl := read(l)
		values, _ := read(got)
		if len(vo) != 1 || len(vu) != 1 || len(vl) != 1 || len(values) != 1 {
			return
		}
		// A renamed resource may count as another.
		if identity := func(v any) []any {
			fields, _ := v.(map[string]any)
			return []any{fields["apiVersion"], fields["kind"], fields["metadata"]}
		}; !reflect.DeepEqual(identity(vo[0]), identity(vu[0])) || !reflect.DeepEqual(identity(vo[0]), identity(vl[0])) {
			return
		}
		// Plain values know nothing of lines and comments.
		plainly := !isPod && !strings.Contains(fmt.Sprint(conflicts), " as a comment on ") && (!strings.Contains(fmt.Sprint(vu), `\n`) || !strings.Contains(fmt.Sprint(vl), `\n`))
		if want, clean := mergeValues(vo[0], vu[0], vl[0]); plainly && (!reflect.DeepEqual(want, values[0]) || !clean && len(conflicts) == 0) {
			t.Fatalf("got %v with %v, want %v", values[0], conflicts, want)
		}
		missing := slices.DeleteFunc(lost(t, o, got, l), func(place string) bool { return strings.HasSuffix(place, "(comment)") })
		if len(conflicts) == 0 && len(missing) > 0 {
			t.Fatalf("local edits are lost: %v", missing)
		}
		for text := range cl {
			if co[text] == 0 && !strings.Contains(string(got[fuzzed]), text) {
				t.Fatalf("the comment %q is lost from\n%s", text, got[fuzzed])
			}
		}
	})
}

func FuzzLines(f *testing.F) {
	f.Add("a\nb\nc\nd\n", "A\nb\nc\nd\n", "a\nb\nc\nD")
	f.Add("a\nb\nc\n", "a\nx\nb\nc\ny\n", "a\r\nc\r\nz\r\n")
	f.Add("", "a\n", "b\n")
	f.Fuzz(func(t *testing.T, o, u, l string) {
		clashes := 0
		merge := func(u, l string) string {
			return diff3(o, u, l, func(_ int, _, _, l string) string { clashes++; return l })
		}
		if merge(u, o) != u || merge(o, l) != l || merge(l, l) != l || clashes > 0 {
			t.Fatal("a change by one side, or the same by both, is not the result")
		}
		count := func(text string) map[string]int {
			counts := map[string]int{}
			for line := range strings.Lines(text) {
				counts[strings.TrimRight(line, "\r\n")]++
			}
			return counts
		}
		got := merge(u, l)
		inO, inU, inL, inGot := count(o), count(u), count(l), count(got)
		for line, n := range inGot {
			if n > inU[line]+inL[line] {
				t.Fatalf("%q is made up in %q", line, got)
			}
		}
		for line, n := range inL {
			if inO[line] == 0 && inGot[line] < n {
				t.Fatalf("the local %q is lost from %q", line, got)
			}
		}
		for line, n := range inU {
			if inO[line] == 0 && inGot[line] < n && clashes == 0 {
				t.Fatalf("upstream's %q is lost from %q", line, got)
			}
		}
	})
}
