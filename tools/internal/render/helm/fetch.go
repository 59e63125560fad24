package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/oci"
)

// A RefError is a failure that the version or the name of a [Ref] is to blame for, and not its repository.
type RefError struct {
	error
	// OfVersion is false for the name.
	OfVersion bool
}

func (e RefError) Unwrap() error { return e.error }

// Fetch returns the chart that ref names. A local path is taken from root. A pin, if
// not empty, is the digest that the archive must have, and picks the version from a range.
// A pinned chart that is in the cache needs no network.
func Fetch(ctx context.Context, client fetch.Client, ref Ref, root, pin string) (*Chart, error) {
	if !strings.Contains(ref.Repository, "://") || strings.HasPrefix(ref.Repository, "file://") {
		return local(ref, root)
	}
	chart, err := remote(ctx, client, ref, pin)
	if err != nil {
		return nil, fmt.Errorf("cannot fetch %s from %s: %w", cmp.Or(ref.Name, "a chart"), fetch.Redact(ref.Repository), err)
	}
	return chart, nil
}

func remote(ctx context.Context, client fetch.Client, ref Ref, pin string) (*Chart, error) {
	var pinned digest.Digest
	if pin != "" {
		store, err := client.Cache()
		if err != nil {
			return nil, err
		}
		if pinned, err = fetch.ParseDigest(pin); err != nil {
			return nil, err
		}
		if file, ok := store.FindBlob(pinned); ok {
			if _, err := semver.NewVersion(ref.Version); err != nil {
				ref.Version = ""
			}
			return openFile(ref, file)
		}
	}
	from := fromRepository
	if oci.Is(ref.Repository) {
		from = fromRegistry
	}
	chart, err := from(ctx, client, ref, pinned)
	if err != nil {
		return nil, err
	}
	if pin != "" {
		if got := pinned.Algorithm().FromBytes(chart.Archive); got != pinned {
			return nil, fetch.Errorf(fetch.ErrMismatch, "version %s now has the digest %s, but is pinned to %s; weft generate --update accepts the change", chart.Ref.Version, got, pinned)
		}
	}
	return chart, nil
}

func openFile(ref Ref, file string) (*Chart, error) {
	archive, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return Open(ref, archive)
}

// choose returns the wanted version, or the highest in the wanted range.
func choose(wanted string, versions []string) (string, error) {
	if slices.Contains(versions, wanted) {
		return wanted, nil
	}
	var known []*semver.Version
	for _, text := range versions {
		if v, err := semver.NewVersion(text); err == nil {
			known = append(known, v)
		}
	}
	slices.SortStableFunc(known, func(a, b *semver.Version) int { return b.Compare(a) })
	limits, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	var names []string
	for _, v := range known {
		if err == nil && limits.Check(v) {
			return v.Original(), nil
		}
		names = append(names, v.Original())
	}
	return "", RefError{fetch.Errorf(fetch.ErrNotFound, "there is no version %s%s", cmp.Or(wanted, "that is a release"), near(wanted, names)), true}
}

func near(missing string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "; the nearest are " + fetch.Near(missing, names)
}

// fromRegistry takes the repository as a prefix, or failing that as the chart's own path.
func fromRegistry(ctx context.Context, client fetch.Client, ref Ref, pin digest.Digest) (*Chart, error) {
	own, err := oci.Parse(strings.TrimRight(ref.Repository, "/"))
	if err == nil && (ref.Name == "" || own.Tag != "" || own.Digest != "") {
		return pull(ctx, client, ref, own, pin)
	}
	below, err := oci.Parse(strings.TrimRight(ref.Repository, "/") + "/" + ref.Name)
	if err != nil {
		return nil, err
	}
	chart, err := pull(ctx, client, ref, below, pin)
	// Registries deny what they do not have as often as they admit to it.
	absent := errors.Is(err, fetch.ErrNotFound) || errors.Is(err, fetch.ErrDenied) || errors.Is(err, fetch.ErrOffline)
	if absent && path.Base(own.Repository) == ref.Name {
		return pull(ctx, client, ref, own, pin)
	}
	return chart, err
}

// versionOf undoes the underscore that stands for a plus, which a tag cannot hold.
func versionOf(tag string) string { return strings.ReplaceAll(tag, "_", "+") }

func isVersion(text string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	return err == nil
}

func pull(ctx context.Context, client fetch.Client, ref Ref, at oci.Reference, pin digest.Digest) (*Chart, error) {
	if at.Tag = versionOf(at.Tag); at.Tag != "" && ref.Version != "" {
		if _, err := choose(versionOf(ref.Version), []string{at.Tag}); err != nil {
			return nil, fmt.Errorf("the address has the tag %s, but version %s is asked for", at.Tag, ref.Version)
		}
	}
	if at.Tag == "" && at.Digest == "" {
		if isVersion(ref.Version) {
			at.Tag = ref.Version
		} else {
			tags, err := oci.Tags(ctx, client, at)
			if err != nil {
				return nil, err
			}
			for i, tag := range tags {
				tags[i] = versionOf(tag)
			}
			// A tag such as 20260101 would pass for the highest version.
			wanted := versionOf(ref.Version)
			tags = slices.DeleteFunc(tags, func(tag string) bool { return tag != wanted && !isVersion(tag) })
			if at.Tag, err = chooseTag(ctx, client, at, wanted, tags, pin); err != nil {
				return nil, err
			}
		}
	}
	artifact, err := oci.Pull(ctx, client, at, "")
	if err != nil {
		return nil, err
	}
	layer, ok := chartLayer(artifact)
	if !ok {
		return nil, errors.New("the artifact is not a Helm chart")
	}
	file, err := artifact.Blob(ctx, layer)
	if err != nil {
		return nil, err
	}
	ref.Version = at.Tag
	return openFile(ref, file)
}

func chartLayer(a *oci.Artifact) (ocispec.Descriptor, bool) {
	return a.Layer("application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip")
}

// maxPinSearch bounds the manifests that are read for a pin which no tag has any more.
const maxPinSearch = 100

// chooseTag is [choose], but prefers a lower tag in the range if that has the pinned archive.
func chooseTag(ctx context.Context, client fetch.Client, at oci.Reference, wanted string, tags []string, pin digest.Digest) (string, error) {
	highest, err := choose(wanted, tags)
	if err != nil || pin == "" {
		return highest, err
	}
	at.Tag = highest
	for n := 0; n < maxPinSearch && at.Tag != ""; n++ {
		artifact, err := oci.Pull(ctx, client, at, "")
		if err != nil {
			return "", err
		}
		if layer, ok := chartLayer(artifact); ok && layer.Digest == pin {
			return at.Tag, nil
		}
		tags = slices.DeleteFunc(tags, func(tag string) bool { return tag == at.Tag })
		at.Tag, _ = choose(wanted, tags) // Empty when the range has no more.
	}
	return highest, nil
}
