package document

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestBlockWriterAgreesWithLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{
		"a", "Word", "no", "null", "1", "0x1f", "1e3", "2001-01-01", ".", "-", "---", ":", ": ", " #", "#", "'", `"`, " ", "\n", "\n", "\n\n", "\t", "\r",
		"é", "\u0085", "\u00a0", "\u2028", "\ufeff", "\ufffd", "😀", "\x00", "\x7f", "{", "[", "?", "|", "~", "/", "$", "(", "^", "<<", `\`, strings.Repeat("long ", 26),
	}
	text := func() string {
		var b strings.Builder
		for range r.IntN(5) {
			b.WriteString(pieces[r.IntN(1+r.IntN(len(pieces)))])
		}
		return b.String()
	}
	var value func(depth int) *Node
	object := func(depth int) *Node {
		fields := map[string]*Node{}
		for range r.IntN(3) {
			fields[[]string{"a", "b", "c", text()}[r.IntN(4)]] = value(depth + 1)
		}
		return ObjectOf(fields, func(n *Node) *Node { return n })
	}
	value = func(depth int) *Node {
		switch kind := r.IntN(8); {
		case kind < 2 && depth < 4:
			return object(depth)
		case kind < 4 && depth < 4:
			return ArrayOf(make([]int, r.IntN(3)), func(int) *Node { return value(depth + 1) })
		case kind == 4:
			return []*Node{NewNull(), NewBool(true), NewInt(-7), NewFloat(2), NewFloat(1e21)}[r.IntN(5)]
		}
		return NewString(text())
	}
	own := 0
	for range 30_000 {
		doc := object(0)
		want, err := encodeYAML(doc)
		if err != nil {
			t.Fatal(err)
		}
		if b := (blockWriter{}); len(doc.Fields()) > 0 && b.members(doc, 0) {
			if own++; string(b.out) != string(want) {
				t.Fatalf("%s\ngot  %q\nwant %q", doc, b.out, want)
			}
		}
	}
	if own < 15_000 {
		t.Errorf("only %d documents were written without the library", own)
	}
}
