package publish

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	layouts "oras.land/oras-go/v2/content/oci"
	"oras.land/oras-go/v2/registry"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/fetch/oci"
)

const dockerLayer = "application/vnd.docker.image.rootfs.diff.tar.gzip"

// A store has the content of images, which it checks against their digests.
type store struct {
	top            ocispec.Descriptor
	manifest, blob func(ocispec.Descriptor) ([]byte, error)
}

// baseImages returns the image that functions are built on, once for each platform that the project wants.
func (j *job) baseImages(ctx context.Context) ([]image, error) {
	name := cmp.Or(j.BaseImage, j.DefaultImage)
	if name == "" {
		return nil, diag.UsageError("this build of weft is no release, so it has no function-weft to build on; give --base-image")
	}
	open := j.pullBase
	if disk.Exists(name) || strings.HasSuffix(name, ".tar") {
		open = openLayout
	}
	s, err := open(ctx, name)
	var images []image
	if err == nil {
		images, err = s.images(s.top, true)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the base image %s: %w", shown("oci://" + strings.TrimPrefix(name, "oci://"))[len("oci://"):], err)
	}
	wanted := j.project.Architectures
	for _, architecture := range wanted {
		if !slices.ContainsFunc(images, func(img image) bool { return img.config.Architecture == architecture }) {
			return nil, j.project.Node.ProblemAt("spec.architectures", diag.InvalidValue, "the base image has no %s", architecture)
		}
	}
	return slices.DeleteFunc(images, func(img image) bool { return len(wanted) > 0 && !slices.Contains(wanted, img.config.Architecture) }), nil
}

func (j *job) pullBase(ctx context.Context, name string) (store, error) {
	name = strings.TrimPrefix(name, "oci://")
	if j.project.Qualified(name) != name {
		return store{}, errors.New("it is no file, and names no registry")
	}
	ref, err := oci.Parse("oci://" + j.project.Address(name))
	if err != nil {
		return store{}, err
	}
	artifact, err := oci.Pull(ctx, j.client(), ref, "")
	if err != nil {
		return store{}, err
	}
	return store{
		top:      ocispec.Descriptor{Digest: artifact.Reference.Digest},
		manifest: func(d ocispec.Descriptor) ([]byte, error) { return artifact.ManifestText(ctx, d.Digest) },
		blob: func(d ocispec.Descriptor) ([]byte, error) {
			file, err := artifact.Blob(ctx, d)
			if err != nil {
				return nil, err
			}
			return os.ReadFile(file)
		},
	}, nil
}

// openLayout opens an OCI layout of one image, in a tar.
func openLayout(ctx context.Context, name string) (store, error) {
	layout, err := layouts.NewFromTar(ctx, name)
	if err != nil {
		return store{}, fmt.Errorf("it is no OCI layout in a tar: %w", err)
	}
	tags, err := registry.Tags(ctx, layout)
	if err == nil && len(tags) != 1 {
		err = fmt.Errorf("it must have one tagged image, and has %d", len(tags))
	}
	if err != nil {
		return store{}, err
	}
	read := func(d ocispec.Descriptor) ([]byte, error) { return content.FetchAll(ctx, layout, d) }
	top, err := layout.Resolve(ctx, tags[0])
	return store{top, read, read}, err
}

// images returns the image of a manifest, or those of an index.
func (s store) images(d ocispec.Descriptor, isTop bool) (images []image, err error) {
	var doc struct {
		ocispec.Manifest
		Manifests []ocispec.Descriptor `json:"manifests"`
	}
	text, err := s.manifest(d)
	if err == nil {
		err = json.Unmarshal(text, &doc)
	}
	switch {
	case err != nil:
		return nil, err
	case doc.Manifests == nil || !isTop:
		img, err := s.image(doc.Manifest)
		return []image{img}, err
	}
	for _, listed := range doc.Manifests {
		// Build attestations are listed under another system.
		if listed.Platform == nil || listed.Platform.OS == "linux" {
			more, err := s.images(listed, false)
			if images = append(images, more...); err != nil {
				return nil, err
			}
		}
	}
	if len(images) == 0 {
		return nil, errors.New("it has no image for Linux")
	}
	return images, nil
}

// image leaves out the layers of the image's own package.
func (s store) image(manifest ocispec.Manifest) (img image, err error) {
	if err := manifest.Config.Digest.Validate(); err != nil {
		return img, errors.New("it is not a container image")
	}
	text, err := s.blob(manifest.Config)
	if err != nil {
		return img, err
	}
	if json.Unmarshal(text, &img.config) != nil || len(img.config.RootFS.DiffIDs) != len(manifest.Layers) || len(img.config.Config.Entrypoint) == 0 {
		return img, errors.New("it is not a container image with an entry point")
	}
	unpacked := img.config.RootFS.DiffIDs
	// The history would have to match the layers.
	img.config.RootFS.DiffIDs, img.config.History = nil, nil
	for i, layer := range manifest.Layers {
		if layer.Annotations[xpkgAnnotation] != "" || img.config.Config.Labels[xpkgLabel(layer.Digest)] != "" {
			delete(img.config.Config.Labels, xpkgLabel(layer.Digest))
			continue
		}
		part := oci.Part{Descriptor: layer, Read: func() ([]byte, error) { return s.blob(layer) }}
		// Tools refuse a mix of Docker's media types and OCI's.
		if part.MediaType == dockerLayer {
			part.MediaType = ocispec.MediaTypeImageLayerGzip
		}
		img.layers, img.config.RootFS.DiffIDs = append(img.layers, part), append(img.config.RootFS.DiffIDs, unpacked[i])
	}
	return img, nil
}
