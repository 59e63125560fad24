// Package lsp speaks the Language Server Protocol for package editor.
//
// It only translates: positions (text.go), findings (diagnostics.go), fixes and commands
// (actions.go), and the help for YAML (assist.go). It leaves the completion and the
// navigation of KCL and Pkl to those languages' own servers.
package lsp

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/tools/internal/editor"
)

// Beside the protocol's own, the client may ask for a preview, and is told when all checks have ended.
const (
	methodPreview = "weft/preview"
	methodChecked = "weft/checked"
)

type server struct {
	protocol.UnimplementedServer

	version string
	editor  *editor.Editor
	conn    jsonrpc2.Conn
	client  protocol.Client
	exit    context.CancelFunc

	isInitialized, isShutDown atomic.Bool

	// scratch is the folder of the previews that are files, or empty.
	scratchMu sync.Mutex
	scratch   string
}

// Serve answers one client, until that exits or goes away.
func Serve(ctx context.Context, in io.Reader, out io.Writer, version string, opts editor.Options) error {
	if slices.ContainsFunc(opts.Trusted, func(dir string) bool { return !filepath.IsAbs(dir) }) {
		return diag.Usagef("--trust needs an absolute path, as . would be any folder that the editor opens")
	}
	ctx, exit := context.WithCancel(ctx)
	defer exit()
	stream := jsonrpc2.NewHeaderStream(streams{in, out})
	s := &server{version: version, editor: editor.New(ctx, opts), conn: jsonrpc2.NewConn(stream, jsonrpc2.WithCodec(codec{})), exit: exit}
	s.client = protocol.ClientDispatcher(s.conn)
	defer s.close()
	s.conn.Go(ctx, s.handler(ctx))
	go s.publish(ctx)
	select {
	case <-ctx.Done():
		if !s.isShutDown.Load() {
			return errors.New("the editor has ended the server without a shutdown")
		}
	case <-s.conn.Done():
		if err := s.conn.Err(); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}

func (s *server) close() {
	s.editor.Close()
	s.scratchMu.Lock()
	defer s.scratchMu.Unlock()
	_ = os.RemoveAll(s.scratch) // It is in the system's temporary folder.
}

func (s *server) Initialize(context.Context, *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	if s.isInitialized.Swap(true) {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is initialized already")
	}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "weft", Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:       &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: protocol.Boolean(true)},
			CompletionProvider:     &protocol.CompletionOptions{},
			HoverProvider:          protocol.Boolean(true),
			DefinitionProvider:     protocol.Boolean(true),
			CodeActionProvider:     &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, kindPreview}},
			ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: []string{commandShow, commandGenerate}},
		},
	}, nil
}

func (s *server) Shutdown(context.Context) error {
	s.isShutDown.Store(true)
	s.close() // Some editors kill the process next.
	return nil
}

func (s *server) Exit(context.Context) error {
	s.exit()
	return nil
}

// fileOf returns "" for what is no file of the user's.
func (s *server) fileOf(document uri.URI) string {
	s.scratchMu.Lock()
	defer s.scratchMu.Unlock()
	if !document.IsFile() || s.scratch != "" && disk.Contains(s.scratch, document.FsPath()) {
		return ""
	}
	return document.FsPath()
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	s.edit(params.TextDocument.URI, params.TextDocument.Text, params.TextDocument.Version)
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	text, isOpen := s.editor.Text(s.fileOf(params.TextDocument.URI))
	for _, change := range params.ContentChanges {
		switch c := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			text = c.Text
		case *protocol.TextDocumentContentChangePartial:
			text = textOf(text).replaced(c.Range, c.Text)
		}
	}
	if isOpen {
		s.edit(params.TextDocument.URI, text, params.TextDocument.Version)
	}
	return nil
}

func (s *server) edit(document uri.URI, text string, version int32) {
	if file := s.fileOf(document); file != "" {
		s.editor.Edit(file, text, version)
	}
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.editor.Forget(s.fileOf(params.TextDocument.URI))
	return nil
}

func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	s.editor.Saved()
	return nil
}
