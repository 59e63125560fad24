// Package oci pulls artifacts from OCI registries, through the cache, and pushes them.
//
// [Pull] settles which manifest a reference means. Layers are fetched only when
// asked for, so reading a package's metadata does not download its runtime. The
// package knows no kind of artifact: callers choose layers by media type or annotation.
package oci

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/cache"
)

// maxIndexes limits how deep indexes may nest.
const maxIndexes = 4

// An Artifact is a manifest, with access to its blobs. Goroutines can share one.
type Artifact struct {
	// Reference has the tag that was chosen, if any, and always a digest, which
	// pins the content. For an index, that is the digest of the index.
	Reference Reference
	// Manifest is, of an index, the one for linux/amd64 or else the first.
	Manifest ocispec.Manifest

	remote *remote
}

// Pull returns the artifact that a reference names. A pin, if not empty, is the
// digest to take wherever the tag has moved since. Errors do not name the reference.
func Pull(ctx context.Context, c fetch.Client, ref Reference, pin string) (*Artifact, error) {
	r, err := newRemote(c, ref)
	if err != nil {
		return nil, err
	}
	if pin != "" {
		d, err := fetch.ParseDigest(pin)
		if err != nil {
			return nil, err
		}
		if ref.Digest != "" && ref.Digest != d {
			return nil, fetch.Errorf(fetch.ErrMismatch, "the source names %s, but is pinned to %s", ref.Digest, d)
		}
		ref.Digest = d
	}
	if ref.Digest == "" {
		if ref, err = r.resolve(ctx); err != nil {
			return nil, err
		}
	}
	manifest, err := r.manifest(ctx, ref.Digest, maxIndexes)
	if pin != "" && errors.Is(err, fetch.ErrNotFound) {
		return nil, fetch.Errorf(fetch.ErrMismatch, "the registry no longer has the pinned digest %s", ref.Digest)
	} else if err != nil {
		return nil, err
	}
	return &Artifact{Reference: ref, Manifest: manifest, remote: r}, nil
}

// Tags asks the registry for all the tags of a repository. Only when the network is
// turned off does it take the last answer.
func Tags(ctx context.Context, c fetch.Client, ref Reference) (tags []string, err error) {
	r, err := newRemote(c, ref)
	if err != nil {
		return nil, err
	}
	c.Policy = fetch.Refresh
	name := cache.Name{Key: "tags " + ref.Host + "/" + ref.Repository, Secret: r.login(ctx).secret}
	file, err := c.Content(ctx, name, "", func() ([]byte, error) {
		tags, err := r.tags(ctx)
		if err != nil {
			return nil, err
		}
		return json.Marshal(tags)
	})
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(file.Path)
	if err == nil {
		err = json.Unmarshal(data, &tags)
	}
	return tags, err
}

// Layer returns the first layer that has one of the media types.
func (a *Artifact) Layer(mediaTypes ...string) (ocispec.Descriptor, bool) {
	for _, layer := range a.Manifest.Layers {
		if slices.Contains(mediaTypes, layer.MediaType) {
			return layer, true
		}
	}
	return ocispec.Descriptor{}, false
}

// Tree returns a read-only folder with the content of a layer that is an archive.
func (a *Artifact) Tree(ctx context.Context, layer ocispec.Descriptor) (string, error) {
	return a.remote.client.TreeOf(ctx, layer.Digest, func() (string, error) { return a.Blob(ctx, layer) })
}

// resolve fills in the reference's tag and digest, under the client's policy.
func (r *remote) resolve(ctx context.Context) (Reference, error) {
	ref := r.ref
	cached := func(value string) bool {
		_, sum, _ := strings.Cut(value, "@")
		_, ok := r.store.FindBlob(digest.Digest(sum))
		return ok
	}
	name := cache.Name{Key: ref.String(), Secret: r.login(ctx).secret}
	value, err := r.client.Resolve(ctx, r.store, name, cached, func() (string, error) {
		tag := ref.wireTag()
		if tag == "" {
			tags, err := r.tags(ctx)
			if err != nil {
				return "", err
			}
			if tag = Highest(tags); tag == "" {
				return "", fetch.Errorf(fetch.ErrNotFound, "no tag is a version, so name one (such as: %s)", fetch.Near("latest", tags))
			}
		}
		data, d, err := r.fetchManifest(ctx, tag)
		if errors.Is(err, fetch.ErrNotFound) {
			return "", r.unknownTag(ctx, tag)
		} else if err != nil {
			return "", err
		}
		_, err = r.store.Put(ctx, d, data)
		return tag + "@" + d.String(), err
	})
	tag, sum, _ := strings.Cut(value, "@")
	ref.Tag, ref.Digest = cmp.Or(ref.Tag, tag), digest.Digest(sum)
	return ref, err
}

func (r *remote) unknownTag(ctx context.Context, tag string) error {
	switch tags, err := r.tags(ctx); {
	case errors.Is(err, fetch.ErrNotFound):
		return err
	case err != nil:
		return fetch.Errorf(fetch.ErrNotFound, "the repository has no tag %q", tag)
	default:
		// Signatures and attestations are tagged after the digest that they are about.
		tags = slices.DeleteFunc(tags, func(t string) bool { return strings.HasPrefix(t, "sha256-") })
		return fetch.Errorf(fetch.ErrNotFound, "the repository has no tag %q (nearest: %s)", tag, fetch.Near(tag, tags))
	}
}

// ManifestText returns a manifest or an index of the artifact's repository.
func (a *Artifact) ManifestText(ctx context.Context, d digest.Digest) ([]byte, error) {
	return a.remote.manifestText(ctx, d)
}

func (r *remote) manifestText(ctx context.Context, d digest.Digest) ([]byte, error) {
	file, err := r.store.Load(ctx, d, func() ([]byte, error) {
		data, _, err := r.fetchManifest(ctx, d.String())
		return data, missing(err, "manifest", d)
	})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(file)
}

// manifest reads a manifest, or follows an index to one. Docker's formats have the same fields.
func (r *remote) manifest(ctx context.Context, d digest.Digest, indexes int) (ocispec.Manifest, error) {
	var doc struct {
		ocispec.Manifest
		Manifests []ocispec.Descriptor `json:"manifests"`
	}
	data, err := r.manifestText(ctx, d)
	if err != nil {
		return doc.Manifest, err
	}
	switch {
	case json.Unmarshal(data, &doc) != nil || doc.SchemaVersion != 2:
		return doc.Manifest, fmt.Errorf("%s is not an OCI or a Docker version 2 manifest", d)
	case doc.Manifests == nil:
		return doc.Manifest, nil
	case indexes == 0:
		return doc.Manifest, fmt.Errorf("indexes nest deeper than the limit of %d", maxIndexes)
	}
	// Build attestations are listed under the platform unknown/unknown.
	entries := slices.DeleteFunc(doc.Manifests, func(m ocispec.Descriptor) bool { return m.Platform != nil && m.Platform.OS == "unknown" })
	if len(entries) == 0 {
		return doc.Manifest, errors.New("the index lists no manifest")
	}
	// The choice is the same on every machine, so a pin means one content.
	i := slices.IndexFunc(entries, func(m ocispec.Descriptor) bool {
		return m.Platform != nil && m.Platform.OS == "linux" && m.Platform.Architecture == "amd64"
	})
	return r.manifest(ctx, entries[max(i, 0)].Digest, indexes-1)
}
