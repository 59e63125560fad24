package oci

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry"
	oras "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/weft/weft/internal/fetch"
)

// ErrTagTaken means that a tag stands for other content than what is pushed.
var ErrTagTaken = errors.New("the tag is there already, with other content")

// Pushed is the outcome of [Push].
type Pushed struct {
	Digest digest.Digest
	// Unchanged is set if the tag stood for the same manifest before.
	Unchanged bool
}

// Push uploads the blobs that the repository lacks, and then tags the manifest,
// so a push that is cut short shows nothing and can be repeated. Without force, a
// tag that stands for another manifest is [ErrTagTaken]. Registries have no
// conditional write, so of two pushes at the same moment the later may still win.
func Push(ctx context.Context, c fetch.Client, ref Reference, manifest ocispec.Manifest, blobs [][]byte, force bool) (Pushed, error) {
	if ref.Tag == "" || ref.Digest != "" {
		return Pushed{}, errors.New("a push needs a tag, and takes no digest")
	}
	r, err := newRemote(c, ref)
	if err != nil {
		return Pushed{}, err
	}
	data, err := json.Marshal(manifest)
	if err != nil {
		return Pushed{}, err
	}
	// What is too large to pull is of no use in a registry.
	for _, blob := range blobs {
		if err := r.checkLayer(int64(len(blob))); err != nil {
			return Pushed{}, err
		}
	}
	// A registry may deny a token that only pulls for a repository that is yet to be made.
	ctx = auth.AppendRepositoryScope(ctx, registry.Reference{Registry: ref.Host, Repository: ref.Repository}, auth.ActionPull, auth.ActionPush)
	desc := content.NewDescriptorFromBytes(manifest.MediaType, data)
	switch _, old, err := r.fetchManifest(ctx, ref.wireTag()); {
	case errors.Is(err, fetch.ErrNotFound):
	case err != nil:
		return Pushed{}, err
	case old == desc.Digest:
		return Pushed{Digest: old, Unchanged: true}, nil
	case !force:
		return Pushed{}, ErrTagTaken
	}
	for _, blob := range blobs {
		if err := r.pushBlob(ctx, blob); err != nil {
			return Pushed{}, err
		}
	}
	return Pushed{Digest: desc.Digest}, r.retry(ctx, func(ctx context.Context, repo *oras.Repository) error {
		return repo.PushReference(ctx, desc, bytes.NewReader(data), ref.wireTag())
	})
}

func (r *remote) pushBlob(ctx context.Context, blob []byte) error {
	desc := content.NewDescriptorFromBytes("application/octet-stream", blob)
	return r.retry(ctx, func(ctx context.Context, repo *oras.Repository) error {
		if there, err := repo.Blobs().Exists(ctx, desc); err != nil || there {
			return err
		}
		return repo.Blobs().Push(ctx, desc, bytes.NewReader(blob))
	})
}
