package kcl

import (
	"context"
	"slices"
	"strings"

	"kcl-lang.io/lib/go/api"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/link"
)

// dotWord stands for a leading dot of an import. The formatter knows no path, and gives up on one that climbs.
const dotWord = "__weft_dot."

// Format returns a source as kcl fmt lays it out. A syntax error is an [engine.ProgramError] in prog.k.
func (e *Engine) Format(ctx context.Context, text string) (string, error) {
	scratch, err := e.scratchDir()
	if err != nil {
		return "", err
	}
	text = string(document.Text([]byte(text)))
	for _, in := range slices.Backward(link.Imports(text)) {
		names := strings.TrimLeft(text[in.Start:], ". \t")
		text = text[:in.Start] + strings.Repeat(dotWord, len(in.Path)-len(strings.TrimLeft(in.Path, "."))) + names
	}
	var (
		parsed    api.ParseFileResult
		formatted api.FormatCodeResult
	)
	if err := e.pool.Do(ctx, scratch, e.starter(scratch), func(_ context.Context, rt *runtime) error {
		// The formatter returns what it cannot parse as it is.
		if err := rt.call("ParseFile", &api.ParseFileArgs{Source: text + "\n"}, &parsed, scratch, nil); err != nil {
			return err
		}
		return rt.call("FormatCode", &api.FormatCodeArgs{Source: text}, &formatted, "", nil)
	}); err != nil {
		return "", err
	}
	if i := slices.IndexFunc(parsed.Errors, isSyntaxError); i >= 0 {
		found := diag.Diagnostic{Code: diag.CompileError, Pos: diag.Position{File: inlineName}, Message: "this is not KCL"}
		if messages := parsed.Errors[i].Messages; len(messages) > 0 {
			found.Pos.Line, found.Pos.Column, found.Message = int(messages[0].Pos.GetLine()), int(messages[0].Pos.GetColumn())+1, messages[0].Msg
		}
		return "", engine.Failed(found)
	}
	return strings.ReplaceAll(string(formatted.Formatted), dotWord, "."), nil
}
