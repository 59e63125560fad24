package pkl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	pklgo "github.com/apple/pkl-go/pkl"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/pkl/internal/link"
)

// ReaderScheme is that of the host's resources. The engine serves it whatever reader a project names for it.
const ReaderScheme = link.HostScheme

// ServeReader answers a stock pkl's reads of weft:call/ URIs, as its external reader, until pkl is done or gone.
func ServeReader(ctx context.Context, in io.Reader, out io.Writer, functions map[string]engine.Function, warn func(diag.Diagnostic)) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	client, err := pklgo.NewExternalReaderClient(
		pklgo.WithExternalClientStreams(watched{in, stop}, out), pklgo.WithExternalClientResourceReader(reader{ctx, functions, warn}))
	if err != nil {
		return fmt.Errorf("cannot serve pkl: %w", err)
	}
	go func() { stop(errors.Join(io.EOF, client.Run())) }()
	<-ctx.Done()
	if cause := context.Cause(ctx); cause.Error() != io.EOF.Error() {
		return fmt.Errorf("cannot serve pkl: %w", cause)
	}
	return nil
}

// watched tells of the end of the input, at which pkl-go's client would wait for good.
type watched struct {
	io.Reader
	end func(error)
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != nil {
		w.end(err)
	}
	return n, err
}

type reader struct {
	ctx       context.Context //nolint:containedctx // Pkl-go's interface has no place for it.
	functions map[string]engine.Function
	warn      func(diag.Diagnostic)
}

func (reader) Scheme() string            { return ReaderScheme }
func (reader) IsGlobbable() bool         { return false }
func (reader) HasHierarchicalUris() bool { return false }

func (reader) ListElements(url.URL) ([]pklgo.PathElement, error) {
	return nil, errors.New("this cannot be listed")
}

// Read gives a function's error as a JSON string. For an error of the reader's, pkl would print the URI, which has the arguments.
func (r reader) Read(uri url.URL) ([]byte, error) {
	name, isCall := strings.CutPrefix(uri.Opaque, "call/")
	if !isCall {
		return nil, errors.New("only a program that Weft runs has inputs")
	}
	call, err := link.ParseCall(name, uri.RawQuery)
	if err != nil {
		return nil, err
	}
	function := r.functions[name]
	if function == nil {
		return nil, fmt.Errorf("there is no host function `%s` here", name)
	}
	secrets := new(conceal.Set)
	secrets.AddNode(document.ToYAML(document.NewArray(append(call.Args.Items(), call.Keywords.Fields()...)...)))
	call.Log, call.Warn = io.Discard, func(d diag.Diagnostic) { r.warn(diag.List{d}.Hidden(secrets)[0]) }
	result, err := function(r.ctx, call)
	if err != nil {
		result = document.NewString(secrets.Hide(name + ": " + err.Error()))
	}
	return document.AppendJSON(nil, result), nil
}
