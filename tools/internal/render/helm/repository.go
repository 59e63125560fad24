package helm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"

	"github.com/opencontainers/go-digest"
	"go.yaml.in/yaml/v2"

	"github.com/weft/weft/internal/fetch"
)

// An index is as much of a repository's index.yaml as finds an archive.
type index struct {
	APIVersion string `yaml:"apiVersion"`
	Entries    map[string][]indexEntry
}

type indexEntry struct {
	Version, Digest string
	URLs            []string
}

// A repository is a classic chart repository. Its client has credentials for no other server.
type repository struct {
	client fetch.Client
	base   *url.URL
	// pin, if not empty, is the digest of the archive that is wanted.
	pin digest.Digest
}

func fromRepository(ctx context.Context, client fetch.Client, ref Ref, pin digest.Digest) (*Chart, error) {
	base, err := url.Parse(ref.Repository)
	if err != nil {
		return nil, errors.New("the URL is not valid")
	}
	login := client.Credentials.For(base.Host)
	if base.User != nil {
		login.Username = base.User.Username()
		login.Password, _ = base.User.Password()
		base.User = nil
	}
	client.Credentials = fetch.Credentials{base.Host: login}
	r := repository{client: client, base: base.JoinPath("index.yaml"), pin: pin}
	chart, err := r.chart(ctx, ref)
	// A cached index may be older than the chart.
	if stale := errors.Is(err, fetch.ErrNotFound) || errors.Is(err, fetch.ErrMismatch); stale && client.Policy == fetch.PreferCache && client.Online(ctx) == nil {
		r.client.Policy = fetch.Refresh
		return r.chart(ctx, ref)
	}
	return chart, err
}

func (r repository) chart(ctx context.Context, ref Ref) (*Chart, error) {
	entry, err := r.find(ctx, ref)
	if err != nil {
		return nil, err
	}
	if len(entry.URLs) == 0 {
		return nil, fmt.Errorf("the index has no URL for version %s", entry.Version)
	}
	at, err := r.base.Parse(entry.URLs[0])
	if err != nil {
		return nil, fmt.Errorf("the index has an invalid URL for version %s", entry.Version)
	}
	if at.Host != r.base.Host || at.Scheme != r.base.Scheme {
		r.client.Credentials = nil
	} else if at.RawQuery == "" {
		at.RawQuery = r.base.RawQuery
	}
	ref.Version = entry.Version
	if at.Scheme == "oci" {
		chart, err := fromRegistry(ctx, r.client, Ref{Repository: at.String(), Version: entry.Version}, r.pin)
		if err == nil {
			chart.Ref = ref
		}
		return chart, err
	}
	archive, err := r.download(ctx, at)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", fetch.Redact(at.String()), err)
	}
	// Some indexes have no digests, or those of another sort.
	if want, err := fetch.ParseDigest(entry.Digest); err == nil {
		if got := want.Algorithm().FromBytes(archive); got != want {
			return nil, fetch.Errorf(fetch.ErrMismatch, "version %s has the digest %s, but the index says %s", entry.Version, got, want)
		}
	}
	return Open(ref, archive)
}

func (r repository) find(ctx context.Context, ref Ref) (indexEntry, error) {
	data, err := r.download(ctx, r.base)
	if err != nil {
		return indexEntry{}, fmt.Errorf("index.yaml: %w", err)
	}
	var all index
	decode := yaml.Unmarshal
	if json.Valid(data) {
		decode = json.Unmarshal
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return indexEntry{}, fetch.Errorf(fetch.ErrNotFound, "its index.yaml is empty")
	}
	if err := decode(data, &all); err != nil || all.Entries == nil && all.APIVersion == "" {
		return indexEntry{}, fetch.Errorf(fetch.ErrNotFound, "its index.yaml is not the index of a chart repository")
	}
	// Helm passes over null entries too.
	entries := slices.DeleteFunc(all.Entries[ref.Name], func(e indexEntry) bool { return e.Version == "" })
	if len(entries) == 0 {
		return indexEntry{}, RefError{error: fetch.Errorf(fetch.ErrNotFound, "there is no such chart%s", near(ref.Name, slices.Sorted(maps.Keys(all.Entries))))}
	}
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version
		if has, err := fetch.ParseDigest(entry.Digest); err == nil && has == r.pin {
			if _, err := choose(ref.Version, versions[i:i+1]); err == nil {
				return entry, nil
			}
		}
	}
	version, err := choose(ref.Version, versions)
	if err != nil {
		return indexEntry{}, err
	}
	return entries[slices.Index(versions, version)], nil
}

func (r repository) download(ctx context.Context, at *url.URL) ([]byte, error) {
	if err := r.client.Admit(at, r.base); err != nil {
		return nil, err
	}
	file, err := r.client.Download(ctx, at.String(), "")
	if err != nil {
		return nil, err
	}
	return os.ReadFile(file.Path)
}
