package publish

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/Masterminds/semver/v3"
	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"

	"github.com/weft/weft/internal/diag"
)

const (
	// xpkgAnnotation, with the value base, marks the layer that Crossplane reads.
	xpkgAnnotation = "io.crossplane.xpkg"
	// maxStream is Crossplane's limit on package.yaml.
	maxStream = 200 << 20
)

func (j *job) configuration(ctx context.Context) error {
	version := cmp.Or(j.Version, j.dest.ref.Tag)
	if version == "" && !j.dest.xpkg {
		return diag.UsageError("a Configuration has no version of its own; give --version")
	}
	if _, err := semver.NewVersion(j.Version); j.Version != "" && err != nil {
		return diag.Usagef("--version must be a semantic version, such as v1.2.3, not %q", j.Version)
	}
	name, stream, err := j.packageYAML(ctx)
	if err != nil {
		return err
	}
	if len(stream) > maxStream {
		return fmt.Errorf("the package is larger than Crossplane's limit of %d MiB", maxStream>>20)
	}
	plain, err := tarOf([]file{{"package.yaml", stream}})
	if err != nil {
		return err
	}
	archive, layer := layerOf(plain, xpkgAnnotation, "base")
	config, err := json.Marshal(ocispec.Image{
		Platform: ocispec.Platform{OS: "linux", Architecture: "amd64"},
		// An .xpkg file has no annotations. Crossplane's CLI restores them from this label.
		Config: ocispec.ImageConfig{Labels: map[string]string{xpkgAnnotation + ":" + layer.Digest.String(): "base"}},
		RootFS: ocispec.RootFS{Type: "layers", DiffIDs: []digest.Digest{digest.FromBytes(plain)}},
	})
	if err != nil {
		return err
	}
	if j.dest.registry {
		manifest := ocispec.Manifest{Config: content.NewDescriptorFromBytes(ocispec.MediaTypeImageConfig, config), Layers: []ocispec.Descriptor{layer}}
		return j.push(ctx, version, manifest, config, archive)
	}
	saved, err := savedImage(config, archive)
	if err != nil {
		return err
	}
	if j.dest.xpkg {
		return j.writeFile(j.dest.path, saved)
	}
	return j.writeFile(filepath.Join(j.dest.path, name+"-"+version+".xpkg"), saved)
}

// savedImage returns an image of one layer in the form of docker save.
func savedImage(config, layer []byte) ([]byte, error) {
	configName, layerName := digest.FromBytes(config).String(), digest.FromBytes(layer).Encoded()+".tar.gz"
	manifest, err := json.Marshal([]struct {
		Config           string
		RepoTags, Layers []string
	}{{Config: configName, Layers: []string{layerName}}})
	if err != nil {
		return nil, err
	}
	return tarOf([]file{{configName, config}, {layerName, layer}, {"manifest.json", manifest}})
}
