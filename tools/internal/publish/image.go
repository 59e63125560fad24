package publish

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/weft/weft/internal/fetch/oci"
)

// xpkgAnnotation, with the value base, marks the layer that Crossplane reads.
const xpkgAnnotation = "io.crossplane.xpkg"

var schemaVersion = specs.Versioned{SchemaVersion: 2}

// An image is a value: its methods return new ones.
type image struct {
	config ocispec.Image
	layers []oci.Part
}

// with adds a layer of files.
func (img image) with(files []file) (image, error) {
	plain, err := tarOf(files)
	img.layers = append(slices.Clip(img.layers), oci.PartOf(ocispec.MediaTypeImageLayerGzip, gzipped(plain)))
	img.config.RootFS = ocispec.RootFS{Type: "layers", DiffIDs: append(slices.Clip(img.config.RootFS.DiffIDs), digest.FromBytes(plain))}
	return img, err
}

// asPackage adds the layer that Crossplane reads.
func (img image) asPackage(stream []byte) (image, error) {
	img, err := img.with([]file{{"package.yaml", stream}})
	layer := &img.layers[len(img.layers)-1]
	layer.Annotations = map[string]string{xpkgAnnotation: "base"}
	// An .xpkg file has no annotations. Crossplane's CLI restores them from this label.
	labels := map[string]string{xpkgLabel(layer.Digest): "base"}
	maps.Copy(labels, img.config.Config.Labels)
	img.config.Config.Labels = labels
	return img, err
}

func xpkgLabel(layer digest.Digest) string { return xpkgAnnotation + ":" + layer.String() }

// parts returns the config, the layers, and last the manifest.
func (img image) parts() ([]oci.Part, error) {
	config, err := json.Marshal(img.config)
	if err != nil {
		return nil, err
	}
	parts := append([]oci.Part{oci.PartOf(ocispec.MediaTypeImageConfig, config)}, img.layers...)
	manifest := ocispec.Manifest{Versioned: schemaVersion, MediaType: ocispec.MediaTypeImageManifest, Config: parts[0].Descriptor}
	for _, layer := range img.layers {
		manifest.Layers = append(manifest.Layers, layer.Descriptor)
	}
	text, err := json.Marshal(manifest)
	return append(parts, oci.PartOf(manifest.MediaType, text)), err
}

// indexOf returns the parts of images, and last their index.
func indexOf(images []image) (all []oci.Part, err error) {
	index := ocispec.Index{Versioned: schemaVersion, MediaType: ocispec.MediaTypeImageIndex}
	for _, img := range images {
		parts, err := img.parts()
		if err != nil {
			return nil, err
		}
		listed := parts[len(parts)-1].Descriptor
		listed.Platform = &img.config.Platform
		all, index.Manifests = append(all, parts...), append(index.Manifests, listed)
	}
	text, err := json.Marshal(index)
	return append(all, oci.PartOf(index.MediaType, text)), err
}

// saved returns the image as a file in the form of docker save.
func (img image) saved(dir, name string) (bundle, error) {
	config, err := json.Marshal(img.config)
	if err != nil {
		return bundle{}, err
	}
	files := []file{{digest.FromBytes(config).String(), config}}
	listed := struct {
		Config           string
		RepoTags, Layers []string
	}{Config: files[0].path}
	for _, layer := range img.layers {
		data, err := layer.Read()
		if err != nil {
			return bundle{}, err
		}
		files = append(files, file{layer.Digest.Encoded() + ".tar.gz", data})
		listed.Layers = append(listed.Layers, files[len(files)-1].path)
	}
	manifest, err := json.Marshal([1]any{listed})
	if err != nil {
		return bundle{}, err
	}
	archive, err := tarOf(append(files, file{"manifest.json", manifest}))
	return bundle{address: filepath.Join(dir, name), files: []file{{name, archive}}}, err
}
