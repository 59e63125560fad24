package convert

import (
	"context"
	"errors"
	"io"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/source"
)

type input struct {
	docs     []*document.Document
	comments map[*document.Node][]string
	// footers holds the comments that end a file, under its last manifest.
	footers  map[*document.Document][]string
	warnings diag.List
}

func newInput() *input {
	return &input{comments: map[*document.Node][]string{}, footers: map[*document.Document][]string{}}
}

func (in *input) read(ctx context.Context, paths []string, stdin io.Reader) error {
	var problems diag.List
	for _, path := range paths {
		streams, unreadable := source.Inputs(ctx, []string{path}, source.Options{Stdin: stdin})
		problems = append(problems, unreadable...)
		for _, stream := range streams {
			docs, faults := in.parse(ctx, stream)
			if problems = append(problems, faults...); len(docs) == 0 {
				continue
			}
			text, err := stream.Read(ctx)
			if err != nil {
				return err
			}
			byLine, last := commentsByLine(text)
			for _, doc := range docs {
				attach(doc.Root, byLine, in.comments)
			}
			in.docs, in.footers[docs[len(docs)-1]] = append(in.docs, docs...), last
		}
	}
	return errors.Join(ctx.Err(), problems.Err())
}

func (in *input) parse(ctx context.Context, stream source.Input) (manifests []*document.Document, problems diag.List) {
	parts, problems := stream.Parts(ctx, "")
	for _, part := range parts {
		docs, faults := part.Parse()
		problems = append(problems, faults...)
		for _, doc := range docs {
			switch {
			case doc.APIVersion == "" && doc.Kind == "":
				in.warnings.Addf(doc.Root.Pos(), "", "left out, as it has no apiVersion and no kind")
			case doc.APIVersion == "":
				problems.Addf(doc.Pos("apiVersion"), "apiVersion", "a manifest needs one, as a string")
			case doc.Kind == "":
				problems.Addf(doc.Pos("kind"), "kind", "a manifest needs one, as a string")
			default:
				manifests = append(manifests, doc)
				for _, p := range doc.Duplicates {
					in.warnings.Addf(p.Pos, p.Field, "%s; the last value is kept, as kubectl does", p.Message)
				}
			}
		}
	}
	return manifests, problems
}
