package kcl

import (
	"context"
	"errors"

	"kcl-lang.io/lib/go/api"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/kcl/internal/openapi"
)

// openAPI answers for the library crossplane.openapi. It reads only the program's own text, so every program may call it.
func (r *run) openAPI(ctx context.Context, args []*document.Node) (*document.Node, error) {
	if len(args) != 1 || args[0].Type() != document.String {
		return nil, errors.New(`give the name of the schema in quotes, as in openapi.of("Spec")`)
	}
	schema, problems := openapi.Of(r.written, func(text string) (string, error) {
		var parsed api.ParseFileResult
		err := r.engine.parsers.Do(ctx, r.scratch, r.engine.starter(r.scratch), func(_ context.Context, rt *runtime) error {
			return rt.call("ParseFile", &api.ParseFileArgs{Path: r.standIn, Source: text}, &parsed, "", nil)
		})
		return parsed.AstJson, err
	}, args[0].Text())
	return schema, problems.Moved(func(pos *diag.Position) { pos.File = r.named(pos.File) }).Err()
}
