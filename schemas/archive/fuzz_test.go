package archive_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
)

// FuzzKind holds that whatever decodes is a whole model: it can be archived again,
// and then changes no more. The entries are fuzzed, as the zip's checksums would
// refuse nearly every change to its bytes.
func FuzzKind(f *testing.F) {
	const kindEntry, definitionEntry = "kinds/shop.example.org/v1/Cart.json", "definitions/org.example%2FNode.json"
	seed, err := archive.Encode(sample("Text."), archive.Options{Descriptions: true})
	if err != nil {
		f.Fatal(err)
	}
	entries, err := zip.NewReader(bytes.NewReader(seed), int64(len(seed)))
	if err != nil {
		f.Fatal(err)
	}
	read := func(name string) []byte {
		data, err := fs.ReadFile(entries, name)
		if err != nil {
			f.Fatal(err)
		}
		return data
	}
	f.Add(read(kindEntry), read(definitionEntry))
	f.Add([]byte(`{"name":"Other","schema":{"$ref":"org.example/Node"}}`), []byte(`{"allOf":[{"$ref":"org.example/Node"}]}`))

	decode := func(data []byte) (*schemas.Kind, error) {
		a, err := archive.Open(data)
		if err != nil {
			return nil, err
		}
		return a.Kind("shop.example.org/v1", "Cart")
	}
	f.Fuzz(func(t *testing.T, kind, definition []byte) {
		var data bytes.Buffer
		w := zip.NewWriter(&data)
		for name, content := range map[string][]byte{"format": []byte("1"), kindEntry: kind, definitionEntry: definition} {
			entry, err := w.CreateHeader(&zip.FileHeader{Name: name})
			if err == nil {
				_, err = entry.Write(content)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		k, err := decode(data.Bytes())
		if err != nil {
			return
		}
		var forms [3][]byte
		for i := range forms {
			forms[i] = encode(t, []*schemas.Kind{k}, archive.Options{Descriptions: true, Uncompressed: true})
			if k, err = decode(forms[i]); err != nil {
				t.Fatal(err)
			}
		}
		// The first form may still hold a number as it was spelled, such as -0.0.
		if !bytes.Equal(forms[1], forms[2]) {
			t.Errorf("the archive changes from\n%s\nto\n%s", forms[1], forms[2])
		}
	})
}
