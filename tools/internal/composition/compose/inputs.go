package compose

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/disk"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// Read returns the documents of files, and of the YAML and JSON files directly in folders.
func Read(paths ...string) ([]*document.Document, error) {
	var all []*document.Document
	for _, path := range paths {
		files := []string{path}
		if entries, err := os.ReadDir(path); err == nil {
			files = nil
			for _, e := range entries {
				if !e.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(e.Name())) {
					files = append(files, filepath.Join(path, e.Name()))
				}
			}
		}
		for _, file := range files {
			docs, err := readFile(file)
			if err != nil {
				return nil, err
			}
			all = append(all, docs...)
		}
	}
	return all, nil
}

func readFile(file string) ([]*document.Document, error) {
	data, err := document.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", file, disk.Cause(err))
	}
	docs, problems := document.Read(file, data)
	return docs, problems.Err()
}

// ReadContext returns a pipeline's first context. Files are KEY=PATH, and values,
// which win, are KEY=JSON or KEY=YAML.
func ReadContext(files, values []string) (map[string]any, error) {
	fields := make(map[string]any)
	for i, pair := range slices.Concat(files, values) {
		key, text, _ := strings.Cut(pair, "=")
		var docs []*document.Document
		var err error
		if i < len(files) {
			docs, err = readFile(text)
		} else {
			found, problems := document.Read("value", []byte(text))
			docs, err = found, problems.Err()
		}
		if len(docs) > 1 {
			err = errors.New("it must be one document")
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read the context key %q: %w", key, err)
		}
		if fields[key] = nil; len(docs) == 1 {
			fields[key] = docs[0].Value()
		}
	}
	return fields, nil
}

func problem(doc *document.Document, field, format string, args ...any) error {
	return doc.Root.ProblemAt(field, diag.InvalidValue, format, args...)
}

// ObjectOf returns a document that has an apiVersion, a kind and a name as an object.
func ObjectOf(doc *document.Document) (*Object, error) {
	return objectWith(doc, "apiVersion", "kind", "metadata.name")
}

func unnamedObjectOf(doc *document.Document) (*Object, error) {
	return objectWith(doc, "apiVersion", "kind")
}

func unplaced(fields map[string]any) *document.Document {
	return document.Of(document.Rooted(document.From(fields)))
}

func objectWith(doc *document.Document, required ...string) (*Object, error) {
	for _, field := range required {
		if n, rest := doc.Root.Locate(field); rest != "" || n.Text() == "" {
			return nil, problem(doc, field, "is required, as a string")
		}
	}
	fields, _ := doc.Value().(map[string]any)
	o := &Object{Object: fields}
	if err := checkMetadata(o); err != nil {
		return nil, within(doc, err)
	}
	return o, nil
}

// checkMetadata refuses what the accessors of an object would drop in silence.
func checkMetadata(o *Object) error {
	if o.Object["metadata"] == nil {
		delete(o.Object, "metadata")
		return nil
	}
	metadata, ok := o.Object["metadata"].(map[string]any)
	if !ok {
		return misfit("metadata", diag.WrongType, "must be an object")
	}
	for _, field := range []string{"name", "generateName", "namespace"} {
		if _, ok := metadata[field].(string); !ok && metadata[field] != nil {
			return misfit("metadata."+field, diag.WrongType, "must be a string")
		}
	}
	for _, field := range []string{"labels", "annotations"} {
		entries, ok := metadata[field].(map[string]any)
		if !ok && metadata[field] != nil {
			return misfit("metadata."+field, diag.WrongType, "must be an object")
		}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if _, ok := entries[key].(string); !ok && entries[key] != nil {
				return misfit("metadata."+field+"["+key+"]", diag.WrongType, "must be a string")
			}
		}
	}
	return nil
}

func text(o *Object, path ...string) string {
	s, _, _ := unstructured.NestedString(o.Object, path...)
	return s
}

// misfit returns an error about a field, for the caller to place.
func misfit(field string, code diag.Code, format string, args ...any) error {
	return diag.Diagnostic{Code: code, Field: field, Message: fmt.Sprintf(format, args...)}
}

// within places a [misfit] in a document.
func within(doc *document.Document, err error) diag.List {
	return diag.Of(err).Map(func(d *diag.Diagnostic) { d.Pos = doc.Pos(d.Field) })
}
