package publish

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/oci"
	"github.com/weft/weft/internal/output"
)

// ErrExists means that the version is published already, with other content.
var ErrExists = errors.New("is there already, with other content; publish a new version, or replace it with --force")

// A destination is a repository in a registry, an .xpkg file or a folder.
type destination struct {
	registry, xpkg bool
	ref            oci.Reference
	path           string
}

func parseDestination(dest string) (destination, error) {
	switch {
	case oci.Is(dest):
		ref, err := oci.Parse(dest)
		if err != nil {
			return destination{}, diag.UsageError("the destination is not valid: " + err.Error())
		}
		if ref.Digest != "" {
			return destination{}, diag.UsageError("the destination takes a tag, not a digest")
		}
		return destination{registry: true, ref: ref}, nil
	case dest == "" || strings.Contains(dest, "://"):
		return destination{}, diag.UsageError("the destination must be oci://HOST/REPOSITORY, a folder or an .xpkg file")
	default:
		return destination{path: dest, xpkg: filepath.Ext(dest) == ".xpkg"}, nil
	}
}

// push tags an artifact with its version, unless the destination has a tag.
func (j *job) push(ctx context.Context, version string, manifest ocispec.Manifest, blobs ...[]byte) error {
	ref := j.dest.ref
	ref.Tag = cmp.Or(ref.Tag, version)
	manifest.SchemaVersion, manifest.MediaType = 2, ocispec.MediaTypeImageManifest
	pushed, err := oci.Push(ctx, j.client(), ref, manifest, blobs, j.Force)
	return j.notePush(ref, pushed, err)
}

// client has the login, for the destination's host alone.
func (j *job) client() fetch.Client {
	client := j.Fetch
	if j.Login != (fetch.Credential{}) {
		client.Credentials = fetch.Credentials{j.dest.ref.Host: j.Login}
	}
	return client
}

func (j *job) notePush(ref oci.Reference, pushed oci.Pushed, err error) error {
	if errors.Is(err, oci.ErrTagTaken) {
		return fmt.Errorf("%s %w", ref, ErrExists)
	} else if err != nil {
		return fmt.Errorf("cannot push %s: %w", ref, err)
	}
	j.Packages = append(j.Packages, Package{Address: ref.String() + "@" + pushed.Digest.String(), Unchanged: pushed.Unchanged})
	return nil
}

// A bundle is the files of one package in a folder.
type bundle struct {
	address string
	files   []file
}

// write puts all of the bundles in dir, or none.
func (j *job) write(dir string, bundles ...bundle) error {
	if err := output.Recover(dir); err != nil {
		return err
	}
	var (
		edits    []output.Edit
		packages []Package
	)
	for _, b := range bundles {
		before := len(edits)
		for _, f := range b.files {
			place := filepath.Join(dir, f.path)
			old, err := os.ReadFile(place)
			switch {
			case errors.Is(err, fs.ErrNotExist):
			case err != nil:
				return err
			case bytes.Equal(old, f.data):
				continue
			case !j.Force:
				return fmt.Errorf("%s %w", place, ErrExists)
			}
			edits = append(edits, output.Edit{Path: f.path, Old: old, New: f.data, Mode: 0o644})
		}
		packages = append(packages, Package{Address: b.address, Unchanged: len(edits) == before})
	}
	if len(edits) > 0 {
		if err := output.Apply(dir, edits); err != nil {
			return err
		}
	}
	j.Packages = packages
	return nil
}

// writeFile writes a package that is one file.
func (j *job) writeFile(place string, data []byte) error {
	return j.write(filepath.Dir(place), bundle{address: place, files: []file{{filepath.Base(place), data}}})
}
