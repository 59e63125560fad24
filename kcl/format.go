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
	"github.com/weft/weft/kcl/internal/syntax"
)

// dotWord stands for a leading dot of an import. The formatter knows no path, and gives up on one that climbs.
const dotWord = "__weft_dot."

// Format returns a source as kcl fmt lays it out, with \n line ends, but numbers keep their spelling
// and a comment after code stays after that code. A syntax error is an [engine.ProgramError] in prog.k.
// So is a result that lacks a comment or has another syntax tree, which the formatter can yield.
func (e *Engine) Format(ctx context.Context, text string) (string, error) {
	scratch, err := e.scratchDir()
	if err != nil {
		return "", err
	}
	text = strings.ReplaceAll(string(document.Text([]byte(text))), "\r\n", "\n")
	for _, in := range slices.Backward(link.Imports(text)) {
		names := strings.TrimLeft(text[in.Start:], ". \t")
		text = text[:in.Start] + strings.Repeat(dotWord, len(in.Path)-len(strings.TrimLeft(in.Path, "."))) + names
	}
	var (
		before, after api.ParseFileResult
		formatted     string
	)
	if err := e.pool.Do(ctx, scratch, e.starter(scratch), func(_ context.Context, rt *runtime) (err error) {
		// The formatter returns what it cannot parse as it is.
		if err := rt.call("ParseFile", &api.ParseFileArgs{Source: text + "\n"}, &before, scratch, nil); err != nil {
			return err
		}
		formatted, err = link.Reformat(text, func(source string) (string, error) {
			var result api.FormatCodeResult
			err := rt.call("FormatCode", &api.FormatCodeArgs{Source: source}, &result, "", nil)
			return string(result.Formatted), err
		})
		if err != nil || formatted == text {
			return err
		}
		return rt.call("ParseFile", &api.ParseFileArgs{Source: formatted + "\n"}, &after, scratch, nil)
	}); err != nil {
		return "", err
	}
	if i := slices.IndexFunc(before.Errors, isSyntaxError); i >= 0 {
		found := diag.Diagnostic{Code: diag.CompileError, Pos: diag.Position{File: inlineName}, Message: "this is not KCL"}
		if messages := before.Errors[i].Messages; len(messages) > 0 {
			found.Pos.Line, found.Pos.Column, found.Message = int(messages[0].Pos.GetLine()), int(messages[0].Pos.GetColumn())+1, messages[0].Msg
		}
		return "", engine.Failed(found)
	}
	if formatted != text {
		if line, lost := link.LostComment(text, formatted); lost {
			return "", spoiled(line, "lose or change this comment; move it above the statement")
		}
		if line, differs := syntax.Difference(before.AstJson, after.AstJson); differs || slices.ContainsFunc(after.Errors, isSyntaxError) {
			return "", spoiled(line, "change the meaning of this code; write it another way, or move its comments above it")
		}
	}
	return strings.ReplaceAll(formatted, dotWord, "."), nil
}

func spoiled(line int, harm string) error {
	return engine.Failed(diag.Diagnostic{Pos: diag.Position{File: inlineName, Line: line}, Message: "KCL's formatter would " + harm})
}
