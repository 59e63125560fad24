package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/fetch/oci"
	"github.com/weft/weft/internal/fetch/unpack"
)

const (
	// packageYAML holds all the objects of a Crossplane package.
	packageYAML = "package.yaml"
	// maxPackageYAML is Crossplane's own limit.
	maxPackageYAML = 200 << 20
	// layerRole is the annotation whose value is "base" on the layer with that file.
	layerRole = "io.crossplane.xpkg"
)

var errNoPackage = errors.New("this is neither a Helm chart nor a Crossplane package, which has a " + packageYAML)

// oci resolves a Helm chart or a Crossplane package in a registry.
func (r *resolver) oci(ctx context.Context, source string) {
	ref, err := oci.Parse(source)
	if err != nil {
		r.failed(displayName(source), "fetch", err)
		return
	}
	artifact, err := oci.Pull(ctx, r.client(), ref, r.opts.Pins[source])
	if err == nil {
		err = r.artifact(ctx, artifact)
	}
	if err != nil {
		r.failed(ref.String(), "fetch", err)
		return
	}
	r.opts.fetched.pin(source, artifact.Reference.Digest.String())
}

func (r *resolver) artifact(ctx context.Context, a *oci.Artifact) error {
	name := a.Reference.String()
	// Helm used the second type before it registered its own.
	if layer, ok := a.Layer("application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"); ok {
		dir, err := a.Tree(ctx, layer)
		if err == nil {
			r.chart(ctx, name, dir)
		}
		return err
	}
	layers := slices.DeleteFunc(slices.Clone(a.Manifest.Layers), func(l ocispec.Descriptor) bool { return l.Annotations[layerRole] != "base" })
	switch {
	case len(layers) > 1:
		return errors.New("the package has more than one base layer")
	case len(layers) == 0:
		layers = slices.DeleteFunc(slices.Clone(a.Manifest.Layers), func(l ocispec.Descriptor) bool { return !strings.Contains(l.MediaType, "tar") })
	}
	return r.crossplane(ctx, name, len(layers), func(i int) (*os.File, error) {
		file, err := a.Blob(ctx, layers[i])
		if err != nil {
			return nil, err
		}
		return os.Open(file)
	})
}

// crossplane takes package.yaml from the topmost layer that has one. Layers are
// searched and not unpacked, since a runtime image is full of absolute links.
func (r *resolver) crossplane(ctx context.Context, name string, layers int, open func(i int) (*os.File, error)) error {
	for i := layers - 1; i >= 0; i-- {
		f, err := open(i)
		if err != nil {
			return err
		}
		var found string
		data, err := unpack.Find(ctx, f, func(entry string) bool {
			found = entry
			return path.Base(entry) == packageYAML
		}, maxPackageYAML)
		if closeErr := f.Close(); err == nil {
			r.inputs = append(r.inputs, Bytes(name+"//"+found, data))
			return closeErr
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return errNoPackage
}

// isPackageFile goes by the name, as other files may be pipes that can be read only once.
func isPackageFile(name string) bool {
	if !slices.ContainsFunc([]string{".tgz", ".tar.gz", ".xpkg"}, func(ext string) bool { return strings.HasSuffix(strings.ToLower(name), ext) }) {
		return false
	}
	return disk.IsFile(name)
}

// packageFile resolves a packed chart, or a Crossplane package as its CLI builds one.
func (r *resolver) packageFile(ctx context.Context, name string) {
	dir, err := r.client().Tree(ctx, name)
	switch {
	case err != nil:
	case strings.EqualFold(filepath.Ext(name), ".xpkg"):
		err = r.xpkg(ctx, name, dir)
	default:
		r.chart(ctx, name, dir)
	}
	if err != nil {
		r.problems = append(r.problems, unreadable(name, err))
	}
}

// xpkg reads an unpacked image in the format of docker save.
func (r *resolver) xpkg(ctx context.Context, name, dir string) error {
	var images []struct{ Layers []string }
	data, err := os.ReadFile(filepath.Join(dir, "manifest.json"))
	if err != nil || json.Unmarshal(data, &images) != nil || len(images) != 1 {
		return errors.New("this is not a Crossplane package, whose manifest.json lists one image")
	}
	layers := images[0].Layers
	return r.crossplane(ctx, name, len(layers), func(i int) (*os.File, error) {
		f, err := os.OpenInRoot(dir, layers[i])
		if err != nil {
			return nil, fmt.Errorf("the package lacks its layer %q", layers[i])
		}
		return f, nil
	})
}
