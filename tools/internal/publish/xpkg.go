package publish

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/fetch/oci"
	"github.com/weft/weft/tools/internal/workspace"
)

// maxStream is Crossplane's limit on package.yaml.
const maxStream = 200 << 20

func (j *job) configuration(ctx context.Context) error {
	version := cmp.Or(j.Version, j.dest.ref.Tag)
	if version == "" && !j.dest.xpkg {
		return diag.UsageError("a Configuration has no version of its own; give --version")
	}
	if _, err := semver.NewVersion(j.Version); j.Version != "" && err != nil {
		return diag.Usagef("--version must be a semantic version, such as v1.2.3, not %q", j.Version)
	}
	programs := &workspace.Programs{Options: workspace.Options{Fetch: j.Fetch, Log: j.Log, Schemas: j.Schemas}}
	defer programs.Close()
	functions, err := j.functions(ctx, programs, version)
	if err != nil {
		return err
	}
	name, stream, err := j.packageYAML(ctx, programs, functions)
	if err != nil {
		return err
	}
	if len(stream) > maxStream {
		return fmt.Errorf("the package is larger than Crossplane's limit of %d MiB", maxStream>>20)
	}
	own, err := image{config: ocispec.Image{Platform: ocispec.Platform{OS: "linux", Architecture: "amd64"}}}.asPackage(stream)
	if err != nil {
		return err
	}
	if j.dest.registry {
		return j.pushPackages(ctx, cmp.Or(j.dest.ref.Tag, version), functions, own)
	}
	dir, file := j.dest.path, name+"-"+version+".xpkg"
	if j.dest.xpkg {
		dir, file = filepath.Dir(dir), filepath.Base(dir)
	}
	var bundles []bundle
	for _, f := range functions {
		for _, img := range f.images {
			b, err := img.saved(dir, fmt.Sprintf("%s_%s-%s-%s%s.xpkg", name, f.folder, version, img.config.Architecture, img.config.Variant))
			if bundles = append(bundles, b); err != nil {
				return err
			}
		}
	}
	b, err := own.saved(dir, file)
	if err != nil {
		return err
	}
	if j.dest.xpkg {
		b.address = j.dest.path
	}
	return j.write(dir, append(bundles, b)...)
}

// pushPackages pushes the Configuration after its functions, and none if the tag of any is taken.
func (j *job) pushPackages(ctx context.Context, tag string, functions []function, own image) error {
	parts, err := own.parts()
	if err != nil {
		return err
	}
	all := append(slices.Clip(functions), function{parts: parts})
	refOf := func(f function) oci.Reference {
		ref := j.dest.ref
		if ref.Tag = tag; f.folder != "" {
			ref.Repository += "_" + f.folder
		}
		return ref
	}
	for _, f := range all {
		if pushed, err := oci.Preview(ctx, j.client(), refOf(f), f.parts, j.Force); err != nil {
			return j.notePush(refOf(f), pushed, err)
		}
	}
	for _, f := range all {
		pushed, err := oci.PushParts(ctx, j.client(), refOf(f), f.parts, j.Force)
		if err := j.notePush(refOf(f), pushed, err); err != nil {
			return err
		}
	}
	return nil
}
