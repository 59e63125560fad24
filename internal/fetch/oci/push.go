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

// A Part is a blob, a manifest or an index. It is read only if the repository lacks it.
type Part struct {
	ocispec.Descriptor
	Read func() ([]byte, error)
}

// PartOf returns data as a part.
func PartOf(mediaType string, data []byte) Part {
	return Part{content.NewDescriptorFromBytes(mediaType, data), func() ([]byte, error) { return data, nil }}
}

// Push is [PushParts] for one manifest and its blobs.
func Push(ctx context.Context, c fetch.Client, ref Reference, manifest ocispec.Manifest, blobs [][]byte, force bool) (Pushed, error) {
	data, err := json.Marshal(manifest)
	if err != nil {
		return Pushed{}, err
	}
	var parts []Part
	for _, blob := range blobs {
		parts = append(parts, PartOf("application/octet-stream", blob))
	}
	return PushParts(ctx, c, ref, append(parts, PartOf(manifest.MediaType, data)), force)
}

// PushParts uploads the parts that the repository lacks, in order, and then tags the last,
// so a push that is cut short shows nothing and can be repeated. Without force, a
// tag that stands for another manifest is [ErrTagTaken]. Registries have no
// conditional write, so of two pushes at the same moment the later may still win.
func PushParts(ctx context.Context, c fetch.Client, ref Reference, parts []Part, force bool) (Pushed, error) {
	r, ctx, err := forPush(ctx, c, ref)
	if err != nil {
		return Pushed{}, err
	}
	pushed, err := r.preview(ctx, parts, force)
	if err != nil || pushed.Unchanged {
		return pushed, err
	}
	for i, part := range parts {
		err := r.retry(ctx, func(ctx context.Context, repo *oras.Repository) error {
			isLast := i == len(parts)-1
			if !isLast {
				if there, err := repo.Exists(ctx, part.Descriptor); err != nil || there {
					return err
				}
			}
			data, err := part.Read()
			switch {
			case err != nil:
				return err
			case isLast:
				return repo.PushReference(ctx, part.Descriptor, bytes.NewReader(data), ref.wireTag())
			default:
				return repo.Push(ctx, part.Descriptor, bytes.NewReader(data))
			}
		})
		if err != nil {
			return Pushed{}, err
		}
	}
	return pushed, nil
}

// Preview returns what [PushParts] would, as far as that can be told without writing.
func Preview(ctx context.Context, c fetch.Client, ref Reference, parts []Part, force bool) (Pushed, error) {
	r, ctx, err := forPush(ctx, c, ref)
	if err != nil {
		return Pushed{}, err
	}
	return r.preview(ctx, parts, force)
}

func forPush(ctx context.Context, c fetch.Client, ref Reference) (*remote, context.Context, error) {
	if ref.Tag == "" || ref.Digest != "" {
		return nil, ctx, errors.New("a push needs a tag, and takes no digest")
	}
	r, err := newRemote(c, ref)
	// A registry may deny a token that only pulls for a repository that is yet to be made.
	return r, auth.AppendRepositoryScope(ctx, registry.Reference{Registry: ref.Host, Repository: ref.Repository}, auth.ActionPull, auth.ActionPush), err
}

func (r *remote) preview(ctx context.Context, parts []Part, force bool) (Pushed, error) {
	top := parts[len(parts)-1].Digest
	// What is too large to pull is of no use in a registry.
	for _, part := range parts[:len(parts)-1] {
		if err := r.checkLayer(part.Size); err != nil {
			return Pushed{}, err
		}
	}
	switch _, old, err := r.fetchManifest(ctx, r.ref.wireTag()); {
	case errors.Is(err, fetch.ErrNotFound):
	case err != nil:
		return Pushed{}, err
	case old == top:
		return Pushed{Digest: old, Unchanged: true}, nil
	case !force:
		return Pushed{}, ErrTagTaken
	}
	return Pushed{Digest: top}, nil
}
