// Package lsptest is an editor's side of weft lsp, for tests and benchmarks.
package lsptest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// A Mark is a diagnostic as it was sent.
type Mark struct {
	Range    protocol.Range
	Severity int
	Code     string
	Message  string
	Related  []struct {
		Location protocol.Location
		Message  string
	} `json:"relatedInformation"`
}

// A Client has files open in a server. Names of files are absolute. It is for one goroutine.
type Client struct {
	conn     jsonrpc2.Conn
	versions map[string]int32
	news     chan struct{}

	mu    sync.Mutex
	marks map[string][]Mark
	// sent has the version of each file's last marks, and checked that of the marks when all checks last ended.
	sent, checked map[string]int32
	told          []string
}

// Connect initializes the server at the other end of two streams.
func Connect(ctx context.Context, from io.Reader, to io.WriteCloser) (*Client, error) {
	c := &Client{versions: map[string]int32{}, news: make(chan struct{}, 1), marks: map[string][]Mark{}, sent: map[string]int32{}}
	c.conn = jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(struct {
		io.Reader
		io.WriteCloser
	}{from, to}))
	c.conn.Go(ctx, c.hear)
	if err := c.Call(ctx, protocol.MethodInitialize, json.RawMessage(`{"processId": null, "rootUri": null, "capabilities": {}}`), nil); err != nil {
		return nil, err
	}
	return c, c.conn.Notify(ctx, protocol.MethodInitialized, struct{}{})
}

func (c *Client) hear(_ context.Context, req *jsonrpc2.Request) (any, error) {
	var params struct {
		URI         uri.URI
		Version     int32
		Diagnostics []Mark
		Message     string
	}
	err := json.Unmarshal(req.Params(), &params)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch req.Method() {
	case protocol.MethodTextDocumentPublishDiagnostics:
		file := params.URI.FsPath()
		if c.marks[file], c.sent[file] = params.Diagnostics, params.Version; len(params.Diagnostics) == 0 {
			delete(c.marks, file)
		}
	case protocol.MethodWindowShowMessage:
		c.told = append(c.told, params.Message)
	case "weft/checked":
		c.checked = maps.Clone(c.sent)
	}
	select {
	case c.news <- struct{}{}:
	default:
	}
	return nil, err
}

// Call makes a request. Result may be nil, and its fields need no tags.
func (c *Client) Call(ctx context.Context, method string, params, result any) error {
	var raw jsonrpc2.RawMessage
	if _, err := c.conn.Call(ctx, method, params, &raw); err != nil || result == nil {
		return err
	}
	return json.Unmarshal(raw, result)
}

// Type opens a file with a text, or changes it to that.
func (c *Client) Type(ctx context.Context, file, text string) error {
	c.versions[file]++
	type object = map[string]any
	id := object{"uri": uri.File(file), "version": c.versions[file]}
	if c.versions[file] > 1 {
		return c.conn.Notify(ctx, protocol.MethodTextDocumentDidChange, object{"textDocument": id, "contentChanges": []object{{"text": text}}})
	}
	id["text"], id["languageId"] = text, "plaintext"
	return c.conn.Notify(ctx, protocol.MethodTextDocumentDidOpen, object{"textDocument": id})
}

// Check is [Client.Type], and returns the file's marks once all checks have ended.
func (c *Client) Check(ctx context.Context, file, text string) ([]Mark, error) {
	err := c.Type(ctx, file, text)
	if err == nil {
		err = c.settle(ctx, file)
	}
	return c.Marks()[file], err
}

// Forget closes a file, and waits until all checks have ended.
func (c *Client) Forget(ctx context.Context, file string) error {
	delete(c.versions, file)
	params := protocol.DidCloseTextDocumentParams{TextDocument: protocol.TextDocumentIdentifier{URI: uri.File(file)}}
	return errors.Join(c.conn.Notify(ctx, protocol.MethodTextDocumentDidClose, params), c.settle(ctx, file))
}

func (c *Client) settle(ctx context.Context, file string) error {
	return c.Await(ctx, func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.checked[file] == c.versions[file]
	})
}

// Await returns once a condition holds. It asks again after each message.
func (c *Client) Await(ctx context.Context, holds func() bool) error {
	for !holds() {
		select {
		case <-c.news:
		case <-c.conn.Done():
			return errors.Join(errors.New("the server has ended"), c.conn.Err())
		case <-ctx.Done():
			return fmt.Errorf("%w; the marks are %v", ctx.Err(), c.Marks())
		}
	}
	return nil
}

// Marks returns those of each file that has any.
func (c *Client) Marks() map[string][]Mark {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.marks)
}

// Told returns the messages that the server has shown since the last call.
func (c *Client) Told() (messages []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	messages, c.told = c.told, nil
	return messages
}

// Close ends the server in the proper way.
func (c *Client) Close(ctx context.Context) error {
	return errors.Join(c.Call(ctx, protocol.MethodShutdown, nil, nil), c.conn.Notify(ctx, protocol.MethodExit, nil))
}
