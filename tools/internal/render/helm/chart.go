// Package helm fetches Helm charts, and renders them.
//
// [Fetch] gets a chart from a repository, a registry or a folder, through Weft's own
// cache, so Helm's settings and cache play no part. [Function] is helm.template for
// programs. It takes the steps of a client-only install with Helm's loader, engine
// and sorter, on a copy of the loaded chart, because those steps change a chart.
// Templates run in a worker process, which can be stopped (worker.go).
// Values are checked here, so that what a schema refers to can be pinned (schema.go).
package helm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/memo"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/tools/internal/render/isolate"
)

// A Ref names a chart.
type Ref struct {
	// Repository is an https repository, an oci:// prefix or the chart's own oci path,
	// or a local path: the chart's folder, a folder of charts, or an archive.
	Repository string
	// Name may be empty if Repository is the chart itself.
	Name string
	// Version is exact, a range, or empty for the latest release.
	Version string
}

// A Chart is a loaded chart. Rendering does not change it.
type Chart struct {
	// Ref has the exact name and version.
	Ref Ref
	// Archive is the chart as fetched, or nil for a local one.
	Archive []byte
	Loaded  *chartv2.Chart
	// Download gets what the values schemas refer to. Without it, such a schema refuses all values.
	Download Download
	// Files are the local files and folders that decide what the chart is.
	Files []string

	// dir is set for a chart that is a folder.
	dir string

	schemas sync.Map
	// These tell which keys the chart and each subchart have (places.go).
	shapes    lazy.Map[*chartv2.Chart, *schemas.Schema]
	texts     lazy.Map[*chartv2.Chart, string]
	namesOnce sync.Once
	names     []string

	digestOnce sync.Once
	digest     memo.Key
}

// A Download returns the document at a URL.
type Download func(ctx context.Context, address string) ([]byte, error)

// Open loads a chart's archive.
func Open(ref Ref, archive []byte) (*Chart, error) {
	loaded, err := loader.LoadArchive(bytes.NewReader(archive))
	if err != nil {
		return nil, fmt.Errorf("cannot read the archive of %s: %w", ref.Name, err)
	}
	return newChart(ref, archive, loaded)
}

func newChart(ref Ref, archive []byte, loaded *chartv2.Chart) (*Chart, error) {
	for _, wanted := range loaded.Metadata.Dependencies {
		if !slices.ContainsFunc(loaded.Dependencies(), func(c *chartv2.Chart) bool { return c.Name() == wanted.Name }) {
			return nil, fmt.Errorf("%s depends on %s, which is not in its charts folder; run helm dependency build", loaded.Name(), wanted.Name)
		}
	}
	// A repository may list a chart under another name or version than it gives itself.
	ref.Name = cmp.Or(ref.Name, loaded.Name())
	if archive == nil || ref.Version == "" {
		ref.Version = loaded.Metadata.Version
	}
	return &Chart{Ref: ref, Archive: archive, Loaded: loaded}, nil
}

// CRDs returns the CRDs in the crds folders of the chart and its subcharts, and those
// that its templates give with default values for a version of Kubernetes, or
// once they are switched on. Of two CRDs with one name, it keeps the first. It fails only if a render is stopped.
func (c *Chart) CRDs(ctx context.Context, kubeVersion string) ([]gen.File, error) {
	var files []gen.File
	seen, read := map[string]bool{}, map[string]bool{}
	add := func(path, text string) {
		var kept []string
		for _, part := range documents(text) {
			if !strings.Contains(part, crdKind) || read[part] {
				continue
			}
			read[part] = true
			docs, _ := document.Read(path, []byte(part)) // Rendering reports broken YAML.
			for _, doc := range docs {
				if name := objects.Named(doc.Root).Name; doc.Kind == crdKind && !seen[name] {
					seen[name], kept = true, append(kept, part)
				}
			}
		}
		if len(kept) > 0 {
			files = append(files, gen.File{Path: path, Data: []byte(strings.Join(slices.Compact(kept), "\n---\n"))})
		}
	}
	for _, crd := range c.Loaded.CRDObjects() {
		add(filepath.ToSlash(crd.Filename), string(crd.File.Data))
	}
	if !anyFile(c.Loaded, func(data []byte) bool { return bytes.Contains(data, []byte(crdKind)) }) {
		return files, nil
	}
	defaults := request{ReleaseName: c.Loaded.Name(), Namespace: "default", KubeVersion: kubeVersion}
	err := defaults.attempt(ctx, c.Loaded, add)
	if err == nil {
		err = defaults.switchedCRDs(ctx, c.Loaded, add)
	}
	return files, err
}

// attempt gives add the output of each template. A chart that fails has none, which is no error.
func (r request) attempt(ctx context.Context, chart *chartv2.Chart, add func(path, text string)) error {
	rendered, err := r.execute(ctx, chart, &dice{})
	if stopped, ok := errors.AsType[*isolate.Stopped](err); ok {
		return stopped
	}
	for _, path := range slices.Sorted(maps.Keys(rendered)) {
		add(path, rendered[path])
	}
	return ctx.Err()
}

// anyFile reports whether any template or file of a chart or its subcharts matches.
func anyFile(c *chartv2.Chart, match func([]byte) bool) bool {
	for _, file := range c.Raw {
		if !strings.HasPrefix(file.Name, "crds/") && !strings.HasPrefix(file.Name, "charts/") && !strings.HasSuffix(file.Name, ".md") && match(file.Data) {
			return true
		}
	}
	return slices.ContainsFunc(c.Dependencies(), func(sub *chartv2.Chart) bool { return anyFile(sub, match) })
}
