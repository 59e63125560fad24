package document_test

import (
	"testing"

	"github.com/weft/weft/internal/document"
)

func TestAPackedObjectIsLikeAnyOther(t *testing.T) {
	values, _ := document.ParseJSON([]byte(`{"a":[{"b":"one\n\ntwo\n"},1.5],"c":{}} {"a":null}`))
	if _, _, ok := document.Pack(values[1]); ok {
		t.Error("a null is packed")
	}
	data, _, _ := document.Pack(values[0])
	packed, rest := document.Unpack(append(data, '!'))
	if string(rest) != "!" {
		t.Errorf("the rest is %q", rest)
	}
	var texts [2]string
	for i, inner := range []*document.Node{values[0], packed} {
		c := document.Computed{Name: "f"}
		root := c.Add(document.NewObject(document.NewArray(inner).As("x"), document.NewInt(1).As("z")), nil)[0].Root
		texts[i] = format(t, root) + root.String() + root.Canonical().String() + document.From(root.Value()).String()
		root.Any(func(n *document.Node) bool {
			if texts[i] += " " + n.Path(); c.Find(n.Pos()).Node != n {
				t.Errorf("%s is not found by its position", n.Path())
			}
			return false
		})
	}
	if texts[0] != texts[1] {
		t.Errorf("got\n%s\nwant\n%s", texts[1], texts[0])
	}
}
