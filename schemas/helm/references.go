package helm

import (
	"bytes"
	"errors"
	"net/url"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/openapi"
)

var outsideRef = lazily(`"\$ref"\s*:\s*"[^#"]`)

// readSchema returns nil if the chart has no schema that can be used.
func (l *loader) readSchema(chart Chart) *schemas.Schema {
	file, data := chart.Schema, bytes.Clone(document.Normalize(chart.Schema.Data))
	s, err := loadSchema(file.Name, data, chart.Referred)
	if outside := outsideRef().FindAllIndex(data, -1); err != nil && len(outside) > 0 {
		for _, found := range outside {
			// An extension of the same length keeps positions, and demands nothing.
			copy(data[found[0]:], `"x-rf"`)
			pos := diag.Position{File: file.Name, Line: 1 + bytes.Count(data[:found[0]], []byte("\n"))}
			l.warnings.Addf(pos, "$ref", "its value gets no type, as a reference that leaves the file cannot be followed")
		}
		s, err = loadSchema(file.Name, data, nil)
	}
	if err != nil {
		problems, ok := errors.AsType[diag.List](err)
		if !ok {
			problems = diag.List{{Pos: diag.Position{File: file.Name}, Message: err.Error()}}
		}
		l.warn(problems, "types come from values.yaml, as the schema cannot be loaded")
	}
	return s
}

func loadSchema(name string, data []byte, referred map[string][]byte) (*schemas.Schema, error) {
	docs, problems := document.Read(name, data)
	if len(problems) > 0 || len(docs) == 0 {
		return nil, problems.Err()
	}
	// bases holds the URL from which the references of each document start, by its name.
	bases := map[string]*url.URL{name: baseOf(docs[0], &url.URL{Scheme: "file", Path: "/values.schema.json"})}
	result, err := openapi.Root(docs[0], openapi.Options{Read: func(from, reference string) (*document.Node, error) {
		target, err := bases[from].Parse(reference)
		if err != nil {
			return nil, err
		}
		shown := fetch.PinKey(target.String())
		others, problems := document.Read(shown, referred[target.String()])
		if len(problems) > 0 || len(others) != 1 {
			return nil, errors.New("it cannot be read")
		}
		bases[shown] = baseOf(others[0], target)
		return others[0].Root, nil
	}})
	if err != nil {
		return nil, err
	}
	return result.Definitions[0].Schema.Resolved(), nil
}

// baseOf returns the address that a document gives itself, or else the one that it is at.
func baseOf(doc *document.Document, at *url.URL) *url.URL {
	if own, err := at.Parse(doc.Root.Get("$id").Text()); err == nil {
		return own
	}
	return at
}
