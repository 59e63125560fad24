// Package objects says when two Kubernetes objects are one, and holds sets of them.
// It does not know where they came from.
package objects

import (
	"iter"

	"github.com/weft/weft/schemas"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// An ID is what makes two manifests one object in a cluster. The version is no part of it.
type ID struct{ Group, Kind, Namespace, Name string }

// IDOf returns the identity of what calls itself o. One with only a generateName has no Name.
func IDOf(o diag.Object) ID { return ID{schemas.Group(o.APIVersion), o.Kind, o.Namespace, o.Name} }

// String returns the object as messages name it, such as "Cart shop/main".
func (id ID) String() string {
	return diag.Object{Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}.String()
}

// Named returns what an object calls itself.
func Named(object *document.Node) diag.Object {
	metadata := object.Get("metadata")
	return diag.Object{
		APIVersion: object.Get("apiVersion").Text(), Kind: object.Get("kind").Text(),
		Namespace: metadata.Get("namespace").Text(), Name: metadata.Get("name").Text(), GenerateName: metadata.Get("generateName").Text(),
	}
}

// Repeats yields the index of each document that names the same object as an earlier one, after that one's.
func Repeats(docs []*document.Document) iter.Seq2[int, int] {
	return func(yield func(earlier, later int) bool) {
		first := map[ID]int{}
		for i, doc := range docs {
			id := IDOf(Named(doc.Root))
			if earlier, ok := first[id]; !ok || id.Name == "" {
				first[id] = i
			} else if !yield(earlier, i) {
				return
			}
		}
	}
}
