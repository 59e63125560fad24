// Package document holds the one tree of values that Weft passes around, and reads and prints it.
//
// [Read] turns a file into documents the way kubectl does, and keeps the position of
// every value. A caller that wants to parse one large file on several cores uses [Split]
// and [Part.Parse] instead. Anchors, merge keys, lists and encodings are resolved here,
// so callers see only JSON values, whose keys keep their order.
//
// Values also come from programs (output.go), from other parsers ([FromYAML]) and
// from Go (build.go). [Computed] makes documents of those. [Decode] fills a struct
// from a value, and [FormatYAML] and [AppendJSON] print one.
package document

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/weft/weft/internal/diag"
)

// Input past these limits is refused.
const (
	// MaxBytes is the size of one file, stream or download.
	MaxBytes = 256 << 20
	// MaxValues is the number of values in one document.
	MaxValues = 4_000_000
	// MaxDepth is the number of objects and lists that may enclose a value.
	MaxDepth = 256
)

// ErrTooLarge reports input of more than [MaxBytes].
var ErrTooLarge = fmt.Errorf("larger than the limit of %d MiB", MaxBytes>>20)

// A Document is one YAML document, one JSON value, or one item of a List.
type Document struct {
	Root *Node
	// Route leads to Root, if that is inside another value, such as a List.
	Route Route
	// APIVersion and Kind are empty unless the root has them as strings.
	APIVersion string
	Kind       string
	// Duplicates lists the keys that are given twice. Root holds the last value
	// of each, which is the one that kubectl would send.
	Duplicates diag.List
}

// Of returns a value as a document. Its places are those of the value.
func Of(root *Node) *Document {
	return &Document{Root: root, APIVersion: root.Get("apiVersion").Text(), Kind: root.Get("kind").Text()}
}

// Read returns the documents in data, and every problem, duplicate keys
// included. It leaves out documents that are empty or broken. File is the name
// to use in positions.
func Read(file string, data []byte) ([]*Document, diag.List) {
	var docs []*Document
	parts, problems := Split(file, data)
	for _, part := range parts {
		parsed, broken := part.Parse()
		docs = append(docs, parsed...)
		problems = append(problems, broken...)
		for _, doc := range parsed {
			problems = append(problems, doc.Duplicates...)
		}
	}
	return docs, problems.Sorted()
}

// ReadAll reads r to its end, or fails with [ErrTooLarge].
func ReadAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxBytes {
		return nil, ErrTooLarge
	}
	return data, nil
}

// ReadFile is [ReadAll] for a file.
func ReadFile(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxBytes {
		return nil, ErrTooLarge
	}
	// A pipe has no size and a file may grow, so the size is only a hint.
	buf := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := buf.ReadFrom(io.LimitReader(f, MaxBytes+1)); err != nil {
		return nil, err
	}
	if buf.Len() > MaxBytes {
		return nil, ErrTooLarge
	}
	return buf.Bytes(), nil
}

// Value returns a fresh copy of the document as Kubernetes JSON. See [Node.Value].
func (d *Document) Value() any {
	return d.Root.Value()
}

// Pos returns the position of a field path, or of the nearest enclosing field
// if the document does not have it. See [Node.Locate].
func (d *Document) Pos(path string) diag.Position {
	n, _ := d.Root.Locate(path)
	return n.Pos()
}
