package helm

import (
	"bytes"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/memo"
	"github.com/weft/weft/schemas/crd"
)

// minLargeCRD is the size of a text from which it pays to remember its values.
const minLargeCRD = 16 << 10

// readRemembering is [document.Read] with canonical values. A large CRD seldom
// changes, and few look into its schemas, so it is kept with those packed.
func readRemembering(store *memo.Store, source, text string) (docs []*document.Document, kept *memo.Key, problems diag.List) {
	var key memo.Key
	isLarge := store != nil && len(text) >= minLargeCRD && strings.Contains(text, crdKind)
	if isLarge {
		key = memo.KeyOf("the CRD of a text", text)
		if data, ok := store.Get(key); ok {
			return []*document.Document{document.Of(unpackCRD(data).In(source))}, &key, nil
		}
	}
	docs, problems = document.Read(source, []byte(text))
	for _, doc := range docs {
		doc.Root = doc.Root.Canonical()
	}
	if isLarge && len(problems) == 0 && len(docs) == 1 && crd.Is(docs[0]) && len(docs[0].Route) == 0 {
		var data []byte
		data, docs[0].Root = packCRD(docs[0].Root)
		store.Put(key, data)
		kept = &key
	}
	return docs, kept, problems
}

// packCRD returns a line of JSON, in which true stands for each schema that follows it packed, and the CRD in that form.
func packCRD(root *document.Node) (data []byte, same *document.Node) {
	var packs [][]byte
	var packed []*document.Node
	outline := crd.WithSchemas(root, func(schema *document.Node) *document.Node {
		pack, same, ok := document.Pack(schema)
		if !ok {
			return document.NewArray(schema)
		}
		packs, packed = append(packs, pack), append(packed, same)
		return document.NewBool(true)
	})
	data = bytes.Join(append([][]byte{document.AppendJSON(nil, outline), {'\n'}}, packs...), nil)
	return data, fillCRD(outline, func() (schema *document.Node) {
		schema, packed = packed[0], packed[1:]
		return schema
	})
}

func unpackCRD(data []byte) *document.Node {
	line, packs, _ := bytes.Cut(data, []byte("\n"))
	outline, _ := document.ParseJSON(line) // It was printed here.
	return fillCRD(outline[0], func() (schema *document.Node) {
		schema, packs = document.Unpack(packs)
		return schema
	})
}

// fillCRD gives an outline its schemas. One that was not packed is there, in a list.
func fillCRD(outline *document.Node, next func() *document.Node) *document.Node {
	return crd.WithSchemas(outline, func(schema *document.Node) *document.Node {
		if schema.Bool() {
			return next()
		}
		return schema.Items()[0]
	})
}
