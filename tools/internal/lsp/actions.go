package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
)

// The arguments of commandShow are those of a [previewParams], and commandGenerate takes a file's URI.
const (
	commandShow     = "weft.show"
	commandGenerate = "weft.generate"

	kindPreview = protocol.CodeActionKindSource + ".weft"
)

func (s *server) CodeAction(_ context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	at, actions := params.TextDocument.URI, []protocol.CommandOrCodeAction{}
	file := s.fileOf(at)
	offer := func(kind protocol.CodeActionKind, action protocol.CodeAction) {
		isAsked := func(only protocol.CodeActionKind) bool { return strings.HasPrefix(string(kind+"."), string(only+".")) }
		if action.Kind = &kind; len(params.Context.Only) == 0 || slices.ContainsFunc(params.Context.Only, isAsked) {
			actions = append(actions, &action)
		}
	}
	current, isOpen := s.editor.Text(file)
	if !isOpen {
		return actions, nil
	}
	marks, in, files := s.editor.Shown(file), textOf(current), s.texts()
	var here []protocol.Diagnostic
	for _, d := range marks.Findings {
		// A mark for an earlier text may be on another line by now.
		if line := d.Pos.Line - 1; marks.Text != current || max(line, 0) < int(params.Range.Start.Line) || line > int(params.Range.End.Line) {
			continue
		}
		here = append(here, files.diagnostic(in, d))
		if edit, ok := in.fix(d); ok {
			offer(protocol.CodeActionKindQuickFix, protocol.CodeAction{
				Title: "Change to " + diag.Printable(d.Fix.New), IsPreferred: new(true), Diagnostics: here[len(here)-1:],
				Edit: &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{at: {edit}}},
			})
		}
	}
	// Old types show as any fault of a program.
	if len(here) > 0 && s.editor.IsStale(file) {
		offer(protocol.CodeActionKindQuickFix, command("Run weft generate", commandGenerate, at, false))
	}
	if s.editor.Renders(file) {
		offer(kindPreview, command("Preview what this file renders", commandShow, at, false))
		offer(kindPreview, command("Diff what this file renders against HEAD", commandShow, at, true))
	}
	return actions, nil
}

func command(title, name string, at uri.URI, isDiff bool) protocol.CodeAction {
	quoted, _ := json.Marshal(at) // It is text.
	return protocol.CodeAction{Title: title, Command: protocol.Command{
		Title: title, Command: name, Arguments: []protocol.LSPAny{quoted, strconv.AppendBool(nil, isDiff)},
	}}
}

var identifier = lazy.Regexp(`^[A-Za-z_]\w*$`)

// fix reports whether the finding's line has the name that it would replace. A program may compute that.
func (t *text) fix(d diag.Diagnostic) (protocol.TextEdit, bool) {
	if d.Fix.New == "" || d.Fix.Old == "" || d.Pos.Within != "" {
		return protocol.TextEdit{}, false
	}
	s := t.subject(d.Pos)
	line := t.line(s.line)
	// A key is in the subject. A value is the subject, or comes right after it.
	within, before := line[s.from:s.to], `(?:^|[^\w-])`
	if d.Fix.InValue {
		within, before = line[s.from:], `^(?:`+regexp.QuoteMeta(within)+`\s*[:=]\s*)?["']?`
	}
	at := regexp.MustCompile(before + `(` + regexp.QuoteMeta(d.Fix.Old) + `)(?:$|[^\w-])`).FindStringSubmatchIndex(within)
	if at == nil {
		return protocol.TextEdit{}, false
	}
	s.from, s.to = s.from+at[2], s.from+at[3]
	written := d.Fix.New
	switch isQuoted := s.from > 0 && strings.ContainsRune("\"'`", rune(line[s.from-1])); {
	case strings.ContainsAny(written, "\"'`\\$\n"), !isQuoted && engines.LanguageOf(d.Pos.File) != nil && (d.Fix.InValue || !identifier().MatchString(written)):
		return protocol.TextEdit{}, false
	case !isQuoted && engines.LanguageOf(d.Pos.File) == nil:
		scalar, _ := document.FormatYAML(document.NewString(written)) // It quotes what YAML would retype.
		written = strings.TrimSpace(string(scalar))
	}
	return protocol.TextEdit{Range: t.rangeOf(s), NewText: written}, true
}

type previewParams struct {
	URI  uri.URI `json:"uri"`
	Diff bool    `json:"diff"`
}

type previewResult struct {
	Text string `json:"text"`
}

func (s *server) preview(ctx context.Context, raw jsonrpc2.RawMessage) (*previewResult, error) {
	var params previewParams
	if err := json.Unmarshal(raw, &params); err != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
	}
	return &previewResult{s.previewOf(ctx, params)}, nil
}

func (s *server) previewOf(ctx context.Context, params previewParams) string {
	if params.Diff {
		return s.editor.Diff(ctx, s.fileOf(params.URI))
	}
	return s.editor.Preview(ctx, s.fileOf(params.URI))
}

func (s *server) ExecuteCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	var of previewParams
	if args := params.Arguments; len(args) == 0 || json.Unmarshal(args[0], &of.URI) != nil || s.fileOf(of.URI) == "" || len(args) > 1 && json.Unmarshal(args[1], &of.Diff) != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "the first argument must be the URI of a file")
	}
	var err error
	switch params.Command {
	case commandShow:
		err = s.show(ctx, of)
	case commandGenerate:
		if err = s.editor.Generate(ctx, s.fileOf(of.URI)); err != nil {
			err = fmt.Errorf("weft generate has failed: %w", err)
		}
	default:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "there is no such command")
	}
	if err != nil {
		err = s.client.ShowMessage(ctx, &protocol.ShowMessageParams{Type: protocol.MessageTypeError, Message: err.Error()})
	}
	return protocol.LSPAny("null"), err
}

// show has the editor open a preview as a temporary file.
func (s *server) show(ctx context.Context, of previewParams) (err error) {
	text, name := s.previewOf(ctx, of), filepath.Base(of.URI.FsPath())+map[bool]string{false: ".rendered.yaml", true: ".diff"}[of.Diff]
	s.scratchMu.Lock()
	if s.scratch == "" {
		s.scratch, err = os.MkdirTemp("", "weft-preview-")
	}
	file := filepath.Join(s.scratch, name)
	s.scratchMu.Unlock()
	if err == nil {
		err = os.WriteFile(file, []byte(text), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot write the preview: %w", err)
	}
	// Helix can, though it does not say so.
	if shown, err := s.client.ShowDocument(ctx, &protocol.ShowDocumentParams{URI: uri.File(file), TakeFocus: new(true)}); err == nil && shown != nil && shown.Success {
		return nil
	}
	return s.client.ShowMessage(ctx, &protocol.ShowMessageParams{Type: protocol.MessageTypeInfo, Message: "The preview is in " + file})
}
