package fetch

import (
	"context"
	"io"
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
	store, err := c.Cache()
	if err != nil {
		return File{}, err
	}
	if u, err := url.Parse(rawURL); err == nil {
		if mirrored := c.Options.Route.rewrite(u); mirrored != nil {
			rawURL, c.PlainHTTP = mirrored.String(), append(slices.Clip(c.PlainHTTP), mirrored.Host)
		}
	}
	name := cache.Name{Key: "download " + Redact(rawURL)}
	// Get words the error of a URL that cannot be parsed.
	if u, err := url.Parse(rawURL); err == nil {
		if cred := c.Credentials.For(u.Host); u.User == nil && cred != (Credential{}) {
			u.User = url.UserPassword(cred.Username, cred.Password)
			rawURL = u.String()
		}
		// A query may be a token, and may also choose the content.
		if u.User != nil || u.RawQuery != "" {
			name.Secret = u.User.String() + "?" + u.RawQuery
		}
	}
	name.Secret += c.Options.Route.secret()
	if pin != "" {
		return c.downloadPinned(ctx, store, rawURL, pin)
	}
	var file File
	cached := func(value string) (ok bool) {
		file.Digest = digest.Digest(value)
		file.Path, ok = store.FindBlob(file.Digest)
		return ok
	}
	_, err = c.Resolve(ctx, store, name, cached, func() (string, error) {
		data, err := c.get(ctx, rawURL)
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

func (c Client) downloadPinned(ctx context.Context, store *cache.Cache, rawURL, pin string) (File, error) {
	d, err := ParseDigest(pin)
	if err != nil {
		return File{}, err
	}
	path, err := store.Blob(ctx, d, func(w io.Writer) error {
		data, err := c.get(ctx, rawURL)
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	})
	if err != nil {
		return File{}, err
	}
	return File{Path: path, Digest: d}, nil
}
