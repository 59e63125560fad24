package oci

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/registry"
	oras "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/cache"
	"github.com/weft/weft/internal/fetch/unpack"
)

const (
	// maxManifest is the size that the distribution specification asks clients to support.
	maxManifest = 4 << 20
	// maxTags and maxPages end a list that never does.
	maxTags, maxPages = 500_000, 10_000
	// maxTagPage has room for all of those tags, since a registry need not use pages.
	maxTagPage = 64 << 20
)

// A remote is one conversation with a repository. It has tokens of its own, so
// that one caller's never serve another.
type remote struct {
	client fetch.Client
	store  *cache.Cache
	ref    Reference
	http   func() (*auth.Client, error)
	plain  atomic.Bool

	loginOnce sync.Once
	found     login
}

func newRemote(c fetch.Client, ref Reference) (*remote, error) {
	if err := ref.check(); err != nil {
		return nil, err
	}
	store, err := c.Cache()
	if err != nil {
		return nil, err
	}
	r := &remote{client: c, store: store, ref: ref}
	r.plain.Store(c.IsPlainHTTP(ref.Host) || fetch.IsLoopback(ref.Host) && (&url.URL{Host: ref.Host}).Port() == "")
	r.http = sync.OnceValues(func() (*auth.Client, error) {
		client, err := c.Options.HTTP()
		return &auth.Client{
			Client: client,
			Header: http.Header{"User-Agent": {"weft"}},
			Cache:  auth.NewCache(),
			// Another host could only be one to which a page of tags links.
			Credential: func(ctx context.Context, host string) (auth.Credential, error) {
				if host != (registry.Reference{Registry: ref.Host}).Host() {
					return auth.EmptyCredential, nil
				}
				return r.login(ctx).credential, nil
			},
		}, err
	})
	return r, nil
}

// call makes one try at a request.
func (r *remote) call(ctx context.Context, request func(*oras.Repository) error) error {
	if err := r.client.Online(ctx); err != nil {
		return confine.Note(ctx, err)
	}
	client, err := r.http()
	if err != nil {
		return err
	}
	plain := r.plain.Load()
	err = request(&oras.Repository{Client: client, PlainHTTP: plain, Reference: registry.Reference{Registry: r.ref.Host, Repository: r.ref.Repository}})
	// A registry on this machine may speak either way.
	if !plain && errors.Is(err, http.ErrSchemeMismatch) && fetch.IsLoopback(r.ref.Host) {
		r.plain.Store(true)
		return r.call(ctx, request)
	}
	return r.explain(ctx, err)
}

func (r *remote) retry(ctx context.Context, request func(context.Context, *oras.Repository) error) error {
	return r.client.Options.Retry(ctx, func(ctx context.Context) error {
		return r.call(ctx, func(repo *oras.Repository) error { return request(ctx, repo) })
	})
}

func (r *remote) tags(ctx context.Context) (tags []string, err error) {
	err = r.retry(ctx, func(ctx context.Context, repo *oras.Repository) error {
		tags, repo.MaxMetadataBytes = nil, maxTagPage
		pages := 0
		return repo.Tags(ctx, "", func(page []string) error {
			if tags, pages = append(tags, page...), pages+1; len(tags) > maxTags || pages > maxPages {
				return fmt.Errorf("the list of tags is longer than the limit of %d tags or %d pages", maxTags, maxPages)
			}
			return nil
		})
	})
	return tags, err
}

// fetchManifest returns a manifest and the digest that the registry claims for
// it. The cache checks that claim.
func (r *remote) fetchManifest(ctx context.Context, tagOrDigest string) (data []byte, d digest.Digest, err error) {
	err = r.retry(ctx, func(ctx context.Context, repo *oras.Repository) error {
		repo.MaxMetadataBytes = maxManifest + 1 // ORAS cuts a longer one short, and says nothing.
		desc, body, err := repo.FetchReference(ctx, tagOrDigest)
		if err != nil {
			return err
		}
		defer body.Close()
		d = desc.Digest
		if data, err = io.ReadAll(io.LimitReader(body, maxManifest+1)); len(data) > maxManifest {
			return fmt.Errorf("the manifest is larger than the limit of %d MiB", maxManifest>>20)
		}
		return err
	})
	return data, d, err
}

// Blob returns the read-only file of a layer or the config, checked against its digest.
// It retries outside the cache, so that each try starts with an empty file.
func (a *Artifact) Blob(ctx context.Context, desc ocispec.Descriptor) (file string, err error) {
	r := a.remote
	if err := r.checkLayer(desc.Size); err != nil {
		return "", err
	}
	err = r.client.Options.Retry(ctx, func(ctx context.Context) (err error) {
		file, err = r.store.Blob(ctx, desc.Digest, func(w io.Writer) error {
			var body io.ReadCloser
			if err := r.call(ctx, func(repo *oras.Repository) (err error) {
				body, err = repo.Blobs().Fetch(ctx, desc)
				return err
			}); err != nil {
				return err
			}
			defer body.Close()
			n, err := io.Copy(w, io.LimitReader(body, desc.Size+1))
			if err == nil && n < desc.Size { // A reply of no stated length ends when its connection does.
				return fetch.Passing(fmt.Errorf("the download broke off after %d of %d bytes", n, desc.Size))
			}
			return err
		})
		return err
	})
	return file, missing(err, "layer", desc.Digest)
}

func (r *remote) checkLayer(size int64) error {
	if limit := r.client.Options.WithDefaults().MaxBytes; size > limit {
		return fmt.Errorf("a layer of %d bytes is over the limit of %s", size, unpack.Size(limit))
	}
	return nil
}
