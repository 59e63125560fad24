package lsp

import (
	"context"
	"io"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// This file stands in for [protocol.NewServer], for two reasons. That handles edits in any order. And it derives
// contexts from that of a request, which jsonrpc2 reuses once the handler returns, so that a quick one can end the process.

type streams struct {
	io.Reader
	io.Writer
}

func (streams) Close() error { return nil }

type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

// handler takes notifications in their order, and lets requests run beside them until ctx ends or they are cancelled.
func (s *server) handler(ctx context.Context) jsonrpc2.Handler {
	var running sync.Map // It has a [context.CancelFunc] for each [jsonrpc2.ID].
	return func(borrowed context.Context, req *jsonrpc2.Request) (any, error) {
		switch method := req.Method(); {
		case method == protocol.MethodCancelRequest:
			held, _ := running.Load(cancelledID(req.Params()))
			if cancel, ok := held.(context.CancelFunc); ok {
				cancel()
			}
		case !req.IsCall():
			_, _ = s.serve(ctx, req) // The error of a notification would end the connection.
		case method == protocol.MethodInitialize || method == protocol.MethodShutdown:
			return s.serve(ctx, req)
		default:
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			running.Store(req.ID(), cancel)
			defer running.Delete(req.ID())
			jsonrpc2.Async(borrowed)
			if result, err := s.serve(ctx, req); ctx.Err() == nil {
				return result, err
			}
			return nil, protocol.ErrRequestCancelled
		}
		return nil, nil //nolint:nilnil // A notification has no answer.
	}
}

func cancelledID(raw jsonrpc2.RawMessage) (id jsonrpc2.ID) {
	var params protocol.CancelParams
	_ = protocol.Unmarshal(raw, &params) // Then it names no request.
	switch given := params.ID.(type) {
	case protocol.Integer:
		return jsonrpc2.NewNumberID(int64(given))
	case protocol.String:
		return jsonrpc2.NewStringID(string(given))
	}
	return id
}

func (s *server) serve(ctx context.Context, req *jsonrpc2.Request) (result any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = jsonrpc2.Errorf(jsonrpc2.InternalError, "Weft has failed: %v", cause)
		}
	}()
	switch method := req.Method(); {
	case method == protocol.MethodExit || method == protocol.MethodInitialize:
	case !s.isInitialized.Load():
		return nil, jsonrpc2.NewError(jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized), "the server is not initialized")
	case s.isShutDown.Load():
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is shut down")
	case method == methodPreview:
		return s.preview(ctx, req.Params())
	}
	return protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)(ctx, req)
}
