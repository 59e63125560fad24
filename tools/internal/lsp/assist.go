package lsp

import (
	"cmp"
	"context"
	"fmt"

	"go.lsp.dev/protocol"

	"github.com/weft/weft/tools/internal/assist"
)

var itemKinds = map[assist.Sort]protocol.CompletionItemKind{
	assist.Field: protocol.CompletionItemKindField, assist.Value: protocol.CompletionItemKindEnumMember, assist.Kind: protocol.CompletionItemKindClass,
}

func markdown(text string) *protocol.MarkupContent {
	return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
}

func (t *text) edit(e assist.Edit) protocol.TextEdit {
	return protocol.TextEdit{Range: t.rangeOf(t.spanAt(e.Span.Pos, e.Span.Width)), NewText: e.Text}
}

func (s *server) Completion(ctx context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	items := protocol.CompletionItemSlice{}
	file, ok := s.editor.Manifest(ctx, s.fileOf(params.TextDocument.URI))
	if !ok {
		return items, nil
	}
	in := textOf(file.Text)
	for i, c := range file.Complete(in.position(params.Position)) {
		item := protocol.CompletionItem{
			Label: c.Label, Kind: itemKinds[c.Sort], Detail: protocol.NewOptional(c.Detail), TextEdit: new(in.edit(c.Edit)),
			SortText: protocol.NewOptional(fmt.Sprintf("%05d", i)), FilterText: protocol.NewOptional(cmp.Or(c.Filter, c.Label)),
		}
		if c.Docs != "" {
			item.Documentation = markdown(c.Docs)
		}
		if c.Deprecated {
			item.Tags = []protocol.CompletionItemTag{protocol.CompletionItemTagDeprecated}
		}
		for _, e := range c.Also {
			item.AdditionalTextEdits = append(item.AdditionalTextEdits, in.edit(e))
		}
		items = append(items, item)
	}
	return items, nil
}

func (s *server) Hover(ctx context.Context, params *protocol.HoverParams) (hover *protocol.Hover, _ error) {
	if file, ok := s.editor.Manifest(ctx, s.fileOf(params.TextDocument.URI)); ok {
		in := textOf(file.Text)
		if text, word := file.Hover(in.position(params.Position)); text != "" {
			hover = &protocol.Hover{Contents: markdown(text), Range: new(in.rangeOf(in.spanAt(word.Pos, word.Width)))}
		}
	}
	return hover, nil
}

func (s *server) Definition(ctx context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	found, files := protocol.LocationSlice{}, s.texts()
	if file, ok := s.editor.Manifest(ctx, s.fileOf(params.TextDocument.URI)); ok {
		for _, pos := range file.Targets(ctx, textOf(file.Text).position(params.Position), s.editor.Neighbours(ctx, file.Name)) {
			if at, ok := files.location(pos); ok {
				found = append(found, at)
			}
		}
	}
	return found, nil
}
