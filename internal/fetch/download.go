package fetch

import (
	"context"
	"net/url"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/weft/weft/internal/fetch/cache"
)

// A File is a download in the cache.
type File struct {
	// Path must not be written to, or shown in messages.
	Path string
	// Digest pins the content.
	Digest digest.Digest
}

// Download is [Get] through the cache, with the client's credentials unless the
// URL has its own. A pin, if not empty, is the [ParseDigest] that the content must have.
func (c Client) Download(ctx context.Context, rawURL, pin string) (File, error) {
	var secret string
	// Get words the error of a URL that cannot be parsed.
	if u, err := url.Parse(rawURL); err == nil {
		if mirrored := c.Options.Route.rewrite(u); mirrored != nil {
			u, rawURL, c.PlainHTTP = mirrored, mirrored.String(), append(slices.Clip(c.PlainHTTP), mirrored.Host)
		}
		if cred := c.Credentials.For(u.Host); u.User == nil && cred != (Credential{}) {
			u.User = url.UserPassword(cred.Username, cred.Password)
			rawURL = u.String()
		}
		// A query may be a token, and may also choose the content.
		if u.User != nil || u.RawQuery != "" {
			secret = u.User.String() + "?" + u.RawQuery
		}
	}
	name := cache.Name{Key: "download " + Redact(rawURL), Secret: secret + c.Options.Route.secret()}
	return c.Content(ctx, name, pin, func() ([]byte, error) { return c.get(ctx, rawURL) })
}

// Content returns the file that a name stands for under the client's policy, or else the one
// that has the digest pin. It calls get if that is not cached.
func (c Client) Content(ctx context.Context, name cache.Name, pin string, get func() ([]byte, error)) (file File, err error) {
	store, err := c.Cache()
	if err != nil {
		return file, err
	}
	if pin != "" {
		if file.Digest, err = ParseDigest(pin); err == nil {
			file.Path, err = store.Load(ctx, file.Digest, get)
		}
		return file, err
	}
	cached := func(value string) (ok bool) {
		file.Digest = digest.Digest(value)
		file.Path, ok = store.FindBlob(file.Digest)
		return ok
	}
	_, err = c.Resolve(ctx, store, name, cached, func() (string, error) {
		data, err := get()
		if err != nil {
			return "", err
		}
		file.Digest = digest.FromBytes(data)
		file.Path, err = store.Put(ctx, file.Digest, data)
		return file.Digest.String(), err
	})
	if err != nil {
		return File{}, err
	}
	return file, nil
}
