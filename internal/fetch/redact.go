package fetch

import (
	"errors"
	"net/url"
	"strings"

	"github.com/weft/weft/internal/lazy"
)

// Redact returns a URL without its user information, query and fragment. If the
// URL is malformed, so that those cannot be told apart, only its scheme is left.
func Redact(rawURL string) string {
	scheme, rest, found := strings.Cut(rawURL, "://")
	if !found || strings.ContainsAny(scheme, "@/?#") {
		return "..."
	}
	// The scheme may be one that the parser refuses, such as git::https.
	u, err := url.Parse("https://" + rest)
	// An @ after a ? or a # may end a password that has that character unescaped,
	// and a host that ends in a colon is a user whose password begins with one of those or a slash.
	if err != nil || strings.HasSuffix(u.Host, ":") || u.Path == "" && strings.Contains(u.RawQuery+u.Fragment, "@") {
		return scheme + "://..."
	}
	return scheme + "://" + u.Host + u.EscapedPath()
}

// quotedURL matches quoted text that may be a URL or part of one, such as the
// Location header or the proxy address in an error of net/http.
var quotedURL = lazy.Regexp(`"(?:[^"\\]|\\.)*"`)

// Scrub returns an error that has the words of err, and no URL's secrets. It
// does not wrap err, so they cannot be unwrapped either.
func Scrub(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	return errors.New(quotedURL().ReplaceAllStringFunc(err.Error(), func(quoted string) string {
		if !strings.ContainsAny(quoted, "@?#:") {
			return quoted
		}
		return `"` + Redact(strings.Trim(quoted, `"`)) + `"`
	}))
}
