package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/tools/internal/editor"
)

// publish sends marks as they change, until ctx ends. A failure to send means that the client has gone.
func (s *server) publish(ctx context.Context) {
	for {
		changed, isIdle, err := s.editor.Next(ctx)
		if err != nil {
			return
		}
		files := s.texts()
		for _, marks := range changed {
			params := &protocol.PublishDiagnosticsParams{URI: uri.File(marks.Name), Diagnostics: []protocol.Diagnostic{}}
			if marks.IsOpen {
				params.Version.Set(marks.Version)
			}
			in := files.marked(marks)
			for _, d := range marks.Findings {
				params.Diagnostics = append(params.Diagnostics, files.diagnostic(in, d))
			}
			_ = s.client.PublishDiagnostics(ctx, params)
		}
		if isIdle {
			_ = s.conn.Notify(ctx, methodChecked, struct{}{})
		}
	}
}

// marked returns the text that some marks are for.
func (t texts) marked(marks editor.Marks) *text {
	if !marks.IsOpen && len(marks.Findings) > 0 && t.of(marks.Name) != nil {
		return t.of(marks.Name)
	}
	return textOf(marks.Text)
}

var severities = map[diag.Severity]protocol.DiagnosticSeverity{
	diag.Error: protocol.DiagnosticSeverityError, diag.Warning: protocol.DiagnosticSeverityWarning, diag.Info: protocol.DiagnosticSeverityInformation,
}

// diagnostic words a finding as the command line does, less the places, which the editor shows.
func (t texts) diagnostic(in *text, d diag.Diagnostic) protocol.Diagnostic {
	out := protocol.Diagnostic{
		Range: in.rangeOf(in.subject(d.Pos)), Severity: severities[d.Severity], Code: protocol.String(d.Code), Source: protocol.NewOptional("weft"),
	}
	words := diag.Diagnostic{Object: d.Object, Field: d.Field, Message: d.Message, Target: d.Target}
	if d.Pos.Within != "" {
		words.Pos, words.Pos.File = d.Pos, ""
	}
	for _, r := range d.Related {
		if at, ok := t.location(r.Pos); ok {
			out.RelatedInformation = append(out.RelatedInformation, protocol.DiagnosticRelatedInformation{Location: at, Message: pointing(r.Message)})
		} else {
			words.Related = append(words.Related, r)
		}
	}
	out.Message = protocol.String(words.Text(false))
	return out
}

// pointing ends words that lead up to a place.
func pointing(words string) string {
	if before, ok := strings.CutSuffix(" "+words, " at"); ok {
		words = before
	} else if before, ok := strings.CutSuffix(" "+words, " in"); ok {
		words = before
	}
	return strings.TrimSpace(words + " here")
}
