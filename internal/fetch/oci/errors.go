package oci

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/opencontainers/go-digest"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/weft/weft/internal/fetch"
)

// explain uses neither the server's words nor the URL, which after a redirect is signed.
func (r *remote) explain(ctx context.Context, err error) error {
	status, code := 0, ""
	if response, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		status, code = response.StatusCode, errorCode(response.Errors)
	}
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	switch {
	case err == nil:
		return nil
	case status == http.StatusForbidden && r.login(ctx).credential != auth.EmptyCredential:
		return fmt.Errorf("%w%s; the account may lack the right to do this", r.login(ctx).refusal(r.ref.Host), code)
	case status == http.StatusUnauthorized, status == http.StatusForbidden, errors.Is(err, auth.ErrBasicCredentialNotFound):
		return r.login(ctx).refusal(r.ref.Host)
	case status == http.StatusNotFound, errors.Is(err, errdef.ErrNotFound):
		return fetch.Errorf(fetch.ErrNotFound, "the registry has no repository %q", r.ref.Repository)
	case status != 0:
		return fmt.Errorf("the registry answered %d %s%s", status, http.StatusText(status), code)
	case errors.Is(err, http.ErrSchemeMismatch):
		return fetch.Errorf(fetch.ErrUnreachable, "the registry does not speak TLS; to use it all the same, set WEFT_PLAIN_HTTP=%s", r.ref.Host)
	case errors.Is(err, fetch.ErrUnreachable):
		return fmt.Errorf("cannot reach the registry: %w", err)
	case strings.Contains(err.Error(), "mismatch"): // ORAS has no value for a header that contradicts the request.
		return fetch.Errorf(fetch.ErrMismatch, "%v: %v", fetch.ErrMismatch, fetch.Scrub(err))
	default:
		return fetch.Scrub(err)
	}
}

// errorCode returns the first code of an error's body, in brackets. The distribution
// specification allows it only capitals and underscores, so it echoes no request.
func errorCode(list errcode.Errors) string {
	if len(list) == 0 || list[0].Code == "" || len(list[0].Code) > 40 || strings.Trim(list[0].Code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != "" {
		return ""
	}
	return " (" + list[0].Code + ")"
}

func missing(err error, what string, d digest.Digest) error {
	if errors.Is(err, fetch.ErrNotFound) {
		return fetch.Errorf(fetch.ErrNotFound, "the repository has no %s %s", what, d)
	}
	return err
}
