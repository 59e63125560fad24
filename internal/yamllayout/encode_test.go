package yamllayout

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	kubectl "sigs.k8s.io/yaml"
)

func spelled(t *testing.T, text string) *yaml.Node {
	t.Helper()
	doc := &yaml.Node{}
	if err := yaml.Unmarshal([]byte(text), doc); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	Spell(text, doc)
	return doc
}

func encoded(t *testing.T, n *yaml.Node) string {
	t.Helper()
	text, err := Encode(n, false)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestEncodeKeepsSpellings(t *testing.T) {
	// An empty want is the text itself.
	for name, c := range map[string]struct{ text, want string }{
		"Folded":          {text: "a: >-\n  echo \\\n    --keep\n  b\n\n  c\n"},
		"Header":          {text: "l:\n- |2+ # why\n    x \n\n- a: >1\n    🚀\n"},
		"EmptyBlocks":     {text: "a: |\nb: >+\n\nc: |-\n# d\nd: 1\n"},
		"Plain":           {text: "a: one\n  two\n\n  three # c\nb:\n  below\n"},
		"Quoted":          {text: "a: \"\\x41\\u00e9 \\\n  b\"\nb: 'it''s\n\n  🚀'\n\"\\tk\": 1\n"},
		"Types":           {text: "on: [yes, 0644, 1e3, 2001-01-01T00:00:00Z, 12:30, ~, a:1, {b: }]\nb: !!binary |\n  aGk=\nc: !x y\n"},
		"Templates":       {text: "a: {{ b }} # c\n{{ k }}: [{{ \"}}\" }}, {{{x}}}]\n"},
		"Anchors":         {text: "a: &a >\n  x\n  y\nb: *a\nl: &l\n- |1\n  x\n"},
		"Reindented":      {"a:\n    b:\n        - |2\n            x\n        - c\n          d\n", "a:\n  b:\n  - |2\n      x\n  - c\n    d\n"},
		"NoLastLineEnd":   {"a: >\n  x\n  y", "a: >-\n  x\n  y\n"},
		"KeepThenComment": {"a: |+\n  x\n\n# end\n", "a: |+\n  x\n\n# end\n"},
		"QuoteAtTheLeft":  {"a: 'x\ny'\n", "a: 'x\n  y'\n"},
		"BareTag":         {"a: ! 12\n", "a: !!str 12\n"},
		"OldLineBreak":    {"a: 'x\u2028  y'\nb: >\n  c\n  d\n", "a: \"x\\Ly\"\nb: >\n  c\n  d\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.want == "" {
				c.want = c.text
			}
			if diff := cmp.Diff(c.want, encoded(t, spelled(t, c.text))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// changedTree returns nodes as functions leave them: any string in any style and place, with comments anywhere.
func changedTree(r *rand.Rand, depth int) (*yaml.Node, any) {
	pieces := []string{"a", "b c", " ", "  ", "\t", "\n", "\n", "\n\n", "#", ": ", "- ", "'", `"`, `\`, "🚀", "\r", "\u0085", "\u2028", "\x00", "no", "1:30", "0644", "1e3", "~", "<<", "{{ x }}", ",", "---", "2001-01-01"}
	styles := []yaml.Style{0, 0, yaml.LiteralStyle, yaml.FoldedStyle, yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle, yaml.TaggedStyle}
	n := &yaml.Node{}
	for _, comment := range []*string{&n.HeadComment, &n.LineComment, &n.FootComment} {
		if r.IntN(10) == 0 {
			*comment = "# note"
		}
	}
	kind := r.IntN(4)
	if depth == 0 || kind > 1 && depth < 3 {
		n.Kind, n.Tag, n.Style = yaml.ScalarNode, yaml.NodeTagString, styles[r.IntN(len(styles))]
		for range r.IntN(5) {
			n.Value += pieces[r.IntN(len(pieces))]
		}
		return n, n.Value
	}
	if r.IntN(5) == 0 {
		n.Style = yaml.FlowStyle
	}
	list, object := []any{}, map[string]any{}
	for range r.IntN(4) {
		key, _ := changedTree(r, 0)
		c, v := changedTree(r, depth-1)
		if kind == 0 {
			n.Content, list = append(n.Content, c), append(list, v)
		} else if object[key.Value] == nil {
			n.Content, object[key.Value] = append(n.Content, key, c), v
		}
	}
	if n.Kind = yaml.MappingNode; kind != 0 {
		return n, object
	}
	n.Kind = yaml.SequenceNode
	return n, list
}

func TestChangedStringsReadBack(t *testing.T) {
	for seed := range uint64(3000) {
		n, want := changedTree(rand.New(rand.NewPCG(seed, 0)), 3)
		text, err := Encode(n, seed%2 == 0)
		var old, current any
		if err == nil {
			err = yaml.Unmarshal([]byte(text), &current)
		}
		if err == nil {
			var data []byte
			if data, err = kubectl.YAMLToJSON([]byte(text)); err == nil {
				err = json.Unmarshal(data, &old)
			}
		}
		if diff := cmp.Diff(want, old) + cmp.Diff(want, current); err != nil || diff != "" {
			t.Fatalf("seed %d: %v\n%s\n%s", seed, err, text, diff)
		}
	}
}

func TestChangedBlocksStayBlocks(t *testing.T) {
	doc := spelled(t, "a: |\n  x\nb: >\n  x\n")
	for _, i := range []int{1, 3} {
		doc.Content[0].Content[i].Value = " 🚀 \nb\nc\n\n"
	}
	if diff := cmp.Diff("a: |2+\n   🚀 \n  b\n  c\n\nb: >2+\n   🚀 \n  b\n\n  c\n\n", encoded(t, doc)); diff != "" {
		t.Error(diff)
	}
}

func TestWrongSpellingIsNotPrinted(t *testing.T) {
	doc := spelled(t, "a: >\n  x\n")
	spell(doc.Content[0].Content[1], ">\n  y")
	if diff := cmp.Diff("a: >\n  x\n", encoded(t, doc)); diff != "" {
		t.Error(diff)
	}
}

func TestNodeOf(t *testing.T) {
	n, err := NodeOf([]map[string]any{{"a": "\tx\n", "b": "no", "c": "1", "d": 1, "e": "x:y"}})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff("- a: |2\n    \tx\n  b: \"no\"\n  c: \"1\"\n  d: 1\n  e: x:y\n", encoded(t, n)); diff != "" {
		t.Error(diff)
	}
}
