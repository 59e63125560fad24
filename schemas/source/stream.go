package source

import (
	"bytes"
	"context"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/augment"
)

// Inputs lists the streams of documents at paths, which are written as sources
// are. Each can be read more than once: a file is opened again, and what came
// from a pipe or a download is kept.
func Inputs(ctx context.Context, paths []string, opts Options) ([]Input, diag.List) {
	opts.fetched = new(fetched)
	inputs, problems := resolve(ctx, paths, opts)
	for i, in := range inputs {
		if !in.regular {
			data, err := in.read(ctx)
			inputs[i].read = func(context.Context) ([]byte, error) { return data, err }
		}
	}
	return inputs, problems
}

// Bytes returns an input that holds data, and is called name in positions.
func Bytes(name string, data []byte) Input {
	return Input{name: name, read: func(context.Context) ([]byte, error) { return data, nil }}
}

// File returns the path of an input that is a regular file of this machine, and else "".
func (in Input) File() string {
	if !in.regular || in.fetched {
		return ""
	}
	return in.name
}

// Read returns the input's bytes.
func (in Input) Read(ctx context.Context) ([]byte, error) { return in.read(ctx) }

// Parts reads the input and cuts it at its document separators. It leaves out the parts without the mark.
func (in Input) Parts(ctx context.Context, mark string) ([]document.Part, diag.List) {
	data, err := in.read(ctx)
	if err != nil {
		return nil, diag.List{unreadable(in.name, err)}
	}
	return document.SplitHaving(in.name, data, mark)
}

// IsAugmentFile reports whether a path is a file of nothing but augments.
func IsAugmentFile(path string) bool {
	data, err := document.ReadFile(path)
	if err != nil || !bytes.Contains(data, []byte(augment.Kind)) || bytes.Contains(data, []byte(DefinitionMark)) {
		return false
	}
	docs, _ := document.Read(path, data)
	return len(docs) > 0 && !slices.ContainsFunc(docs, func(doc *document.Document) bool { return !augment.Is(doc) })
}
