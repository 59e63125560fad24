package helm

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/lazy"
)

func local(ref Ref, root string) (*Chart, error) {
	paths, err := candidates(disk.Under(root, strings.TrimPrefix(ref.Repository, "file://")), ref.Name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the chart in %s: %w", ref.Repository, err)
	}
	versions, places := map[string]*chartv2.Chart{}, map[string]string{}
	var others []string
	for _, path := range paths {
		loaded, err := loader.Load(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the chart in %s: %w", ref.Repository, err)
		}
		if ref.Name == "" || ref.Name == loaded.Name() || ref.Name == filepath.Base(path) {
			versions[loaded.Metadata.Version], places[loaded.Metadata.Version] = loaded, path
		} else {
			others = append(others, loaded.Name())
		}
	}
	if len(versions) == 0 {
		return nil, RefError{error: fetch.Errorf(fetch.ErrNotFound, "%s has no chart %s%s", ref.Repository, ref.Name, near(ref.Name, others))}
	}
	known := slices.Sorted(maps.Keys(versions))
	version := known[0]
	if ref.Version != "" || len(known) > 1 {
		if version, err = choose(ref.Version, known); err != nil {
			return nil, fmt.Errorf("cannot read the chart in %s: %w; after changing a chart, run weft generate", ref.Repository, err)
		}
	}
	chart, err := newChart(ref, nil, versions[version])
	if err != nil {
		return nil, err
	}
	place := places[version]
	chart.Files = []string{disk.Under(root, strings.TrimPrefix(ref.Repository, "file://")), place}
	if disk.IsDir(place) {
		chart.dir = place
		chart.Files = append(chart.Files, filepath.Join(place, ".helmignore"))
		for _, file := range chart.Loaded.Raw {
			name := filepath.Join(place, filepath.FromSlash(file.Name))
			chart.Files = append(chart.Files, name, filepath.Dir(name))
		}
		// A new file may come in a folder that has none yet.
		_ = filepath.WalkDir(place, func(path string, entry fs.DirEntry, err error) error { // The loader has read them.
			if err == nil && entry.IsDir() {
				chart.Files = append(chart.Files, path)
			}
			return nil
		})
	}
	return chart, nil
}

// Over returns the chart with the unsaved text of its files.
func (c *Chart) Over(overlay document.Overlay) (*Chart, error) {
	if c.dir == "" {
		return c, nil
	}
	files, isEdited := make([]*archive.BufferedFile, len(c.Loaded.Raw)), false
	for i, file := range c.Loaded.Raw {
		files[i] = &archive.BufferedFile{Name: file.Name, ModTime: file.ModTime, Data: file.Data}
		text, ok := overlay.Unsaved(disk.Under(c.dir, file.Name))
		if text = strings.TrimPrefix(text, document.BOM); ok && text != string(file.Data) {
			files[i].Data, isEdited = []byte(text), true
		}
	}
	if !isEdited {
		return c, nil
	}
	loaded, err := loader.LoadFiles(files)
	if err != nil {
		return nil, fmt.Errorf("cannot read the chart in %s: %w", c.Ref.Repository, err)
	}
	edited, err := newChart(c.Ref, nil, loaded)
	if err == nil {
		edited.Download, edited.Files, edited.dir = c.Download, c.Files, c.dir
	}
	return edited, err
}

// templatePlace matches one in an error of Helm's, less the chart's name. The last is the innermost.
var templatePlace = lazy.Regexp(`[^\s/("]+/((?:charts|templates)/[^:\s]+):(\d+)`)

// inUnsavedTemplate returns a failure to render at the template's own line, for whoever is editing that.
func (c *Chart) inUnsavedTemplate(err error, overlay document.Overlay) (d diag.Diagnostic, ok bool) {
	for _, m := range templatePlace().FindAllStringSubmatch(err.Error(), -1) {
		if _, isOpen := overlay.Unsaved(disk.Under(c.dir, m[1])); isOpen && c.dir != "" {
			line, _ := strconv.Atoi(m[2]) // It is digits.
			d, ok = diag.Diagnostic{Code: diag.HostFunction, Pos: diag.Position{File: disk.Under(c.dir, m[1]), Line: line}, Message: err.Error()}, true
		}
	}
	return d, ok
}

// candidates returns the folders and archives at a path that may be the named chart.
func candidates(path, name string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() || disk.Leads(path, "Chart.yaml") {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var found, others []string
	for _, entry := range entries {
		file := filepath.Join(path, entry.Name())
		switch archive := strings.HasSuffix(file, ".tgz"); {
		case !archive && !disk.Leads(file, "Chart.yaml"):
		case entry.Name() == name || archive && strings.HasPrefix(entry.Name(), name+"-"):
			found = append(found, file)
		default:
			others = append(others, entry.Name())
		}
	}
	if len(found) == 0 {
		return nil, fetch.Errorf(fetch.ErrNotFound, "it has no Chart.yaml, and no chart called %q%s", name, near(name, others))
	}
	return found, nil
}
