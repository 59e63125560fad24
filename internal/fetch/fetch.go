// Package fetch downloads files over https, and holds what the ways to fetch share.
//
// A [Client] carries credentials, limits and a cache [Policy]. Its own methods
// download, and the packages git and oci take one too, so one value covers a
// source and its dependencies. [Get] is a download without the cache.
//
// It honours HTTPS_PROXY and NO_PROXY, and trusts the certificates in
// SSL_CERT_FILE as well as the system's. A URL may carry credentials in its user
// information or its query, so no error of this package repeats either.
package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"time"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/fetch/unpack"
)

// Options adjust [Get]. A zero field takes its default.
type Options struct {
	// MaxBytes limits the body, after decompression. The default is 256 MiB.
	MaxBytes int64
	// Timeout limits the whole download, retries included. The default is 10 minutes.
	Timeout time.Duration
	// Silence limits how long a server may send nothing. The default is 30 seconds.
	Silence time.Duration
	// Attempts limits the tries after faults that may pass. The default is 3.
	Attempts int
	// Backoff is the first wait between tries, and doubles. The default is half a second.
	Backoff time.Duration
	// Route is followed after the first URL, which [Client.Download] rewrites.
	Route Route
}

// WithDefaults fills in the zero fields.
func (opts Options) WithDefaults() Options {
	opts.MaxBytes = cmp.Or(opts.MaxBytes, 256<<20)
	opts.Timeout = cmp.Or(opts.Timeout, 10*time.Minute)
	opts.Silence = cmp.Or(opts.Silence, 30*time.Second)
	opts.Attempts = cmp.Or(opts.Attempts, 3)
	opts.Backoff = cmp.Or(opts.Backoff, 500*time.Millisecond)
	return opts
}

// maxRetryAfter is the longest wait that a server can ask for.
const maxRetryAfter = 10 * time.Second

// Get returns the body of an https URL, or of an http URL that is allowed. User
// information in the URL is sent as basic authentication.
// Errors do not name the URL: callers add its [Redact] form.
func Get(ctx context.Context, rawURL string, opts Options) ([]byte, error) {
	return Client{Options: opts}.get(ctx, rawURL)
}

func (c Client) get(ctx context.Context, rawURL string) ([]byte, error) {
	opts := c.Options.WithDefaults()
	// The parser's error quotes the URL, so it is not passed on.
	if u, err := url.Parse(rawURL); err != nil || u.Hostname() == "" {
		return nil, errors.New("the URL is not valid; special characters in it must be percent-encoded")
	} else if u.Scheme != "https" && u.Scheme != "http" {
		return nil, errors.New("only https URLs can be fetched")
	} else if err := c.Admit(u, nil); err != nil {
		return nil, err
	}
	if err := c.Online(ctx); err != nil {
		return nil, confine.Note(ctx, err)
	}
	client, err := opts.HTTP()
	if err != nil {
		return nil, err
	}
	defer client.CloseIdleConnections()
	client.CheckRedirect = func(req *http.Request, via []*http.Request) error {
		if err := checkRedirect(req, via); err != nil {
			return err
		}
		if err := c.Admit(req.URL, via[len(via)-1].URL); err != nil {
			return fmt.Errorf("%w: %w", errRedirect, err)
		}
		req.URL = cmp.Or(opts.Route.rewrite(req.URL), req.URL)
		return nil
	}
	var data []byte
	err = opts.Retry(ctx, func(ctx context.Context) (err error) {
		data, err = try(ctx, client, rawURL, opts.MaxBytes)
		return err
	})
	return data, err
}

func try(ctx context.Context, client *http.Client, rawURL string, maxBytes int64) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, rawURL, http.NoBody)
	if err != nil {
		return nil, Scrub(err)
	}
	req.Header.Set("User-Agent", "weft")
	// Some servers call a gzip file's own compression its encoding, and undoing that would change its digest.
	if ext := path.Ext(req.URL.Path); ext == ".tgz" || ext == ".gz" {
		req.Header.Set("Accept-Encoding", "identity")
	}
	resp, err := client.Do(req)
	if errors.Is(err, ErrUnreachable) {
		return nil, errors.Unwrap(err) // The transport has worded it, and the client has added the URL.
	} else if err != nil {
		return nil, transportError(ctx, err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, statusError(resp)
	}
	tooLarge := fmt.Errorf("larger than the limit of %s", unpack.Size(maxBytes))
	if resp.ContentLength > maxBytes {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxBytes+1))
	if int64(len(data)) > maxBytes {
		return nil, tooLarge
	}
	return data, err
}

func transportError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return &passing{error: context.Cause(ctx)}
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return Errorf(ErrUnreachable, "%v; to trust a private CA, name its PEM file in SSL_CERT_FILE", Scrub(err))
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound {
		return Errorf(ErrUnreachable, "%v", Scrub(err))
	}
	if errors.Is(err, errRedirect) || errors.Is(err, http.ErrSchemeMismatch) {
		return Scrub(err)
	}
	return &passing{error: Scrub(err)}
}

// statusError uses neither the body nor the server's wording, which may echo the request.
func statusError(resp *http.Response) error {
	code := resp.StatusCode
	err := fmt.Errorf("the server answered %d %s", code, cmp.Or(http.StatusText(code), "(an unknown status)"))
	switch {
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return Errorf(ErrDenied, "%v", err)
	case code == http.StatusNotFound, code == http.StatusGone:
		return Errorf(ErrNotFound, "%v", err)
	case !mayPass(code):
		return err
	}
	return &passing{error: err, retryAfter: min(retryAfter(resp.Header), maxRetryAfter)}
}

// retryAfter reads both forms of RFC 9110: seconds, and a date on the server's clock.
func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return until.Sub(now)
	}
	return time.Until(until)
}

func mayPass(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}
