package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// A passing error is one after which another try may succeed.
type passing struct {
	error
	retryAfter time.Duration
}

func (*passing) Is(target error) bool { return target == ErrUnreachable }

// Passing marks an error as [ErrUnreachable], and as worth another try.
func Passing(err error) error { return &passing{error: err} }

// Retry calls try until its error is not [Passing], within the limits of time and attempts.
func (opts Options) Retry(ctx context.Context, try func(context.Context) error) error {
	opts = opts.WithDefaults()
	ctx, cancel := context.WithTimeoutCause(ctx, opts.Timeout, Errorf(ErrUnreachable, "the download took longer than %s", opts.Timeout))
	defer cancel()
	for attempt, wait := 1, opts.Backoff; ; attempt, wait = attempt+1, 2*wait {
		err := try(ctx)
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		fault, again := errors.AsType[*passing](err)
		switch {
		case !again, opts.Attempts == 1:
			return err
		case attempt >= opts.Attempts:
			return fmt.Errorf("%w (tried %d times)", err, attempt)
		}
		select {
		case <-time.After(max(wait, fault.retryAfter)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

type watchful struct {
	next http.RoundTripper
	opts Options
}

// CloseIdleConnections lets the client's method of that name reach the transport.
func (w watchful) CloseIdleConnections() { (&http.Client{Transport: w.next}).CloseIdleConnections() }

// RoundTrip implements [http.RoundTripper].
func (w watchful) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	watchdog := time.AfterFunc(w.opts.Silence, func() { cancel(fmt.Errorf("the server sent nothing for %s", w.opts.Silence)) })
	stop := func() {
		watchdog.Stop()
		cancel(nil)
	}
	heard := func() { watchdog.Reset(w.opts.Silence) }
	req = w.opts.Route.headed(ctx, req)
	// A server that is taking an upload has nothing to say yet.
	if sent := req.Body; sent != nil && sent != http.NoBody {
		req.Body = watched{sent, heard}
	}
	resp, err := w.next.RoundTrip(req)
	if err != nil {
		defer stop()
		if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
			return nil, http.ErrSchemeMismatch
		}
		return nil, transportError(ctx, err)
	}
	resp.Body = reply{watched{resp.Body, heard}, ctx, stop}
	if mayPass(resp.StatusCode) {
		defer resp.Body.Close()
		return nil, statusError(resp)
	}
	return resp, nil
}

// A watched body tells when something has been read of it.
type watched struct {
	io.ReadCloser
	heard func()
}

func (w watched) Read(p []byte) (int, error) {
	defer w.heard()
	return w.ReadCloser.Read(p)
}

// A reply is the body of a response. The watch lasts until it is closed.
type reply struct {
	body watched
	ctx  context.Context
	stop func()
}

func (r reply) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = transportError(r.ctx, fmt.Errorf("the download broke off: %w", err))
	}
	return n, err
}

func (r reply) Close() error {
	defer r.stop()
	return r.body.Close()
}
