package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
)

// maxCharts limits a chart and its subcharts, which could otherwise nest for ever.
const maxCharts = 1000

// templatedCRD matches the kind of a top-level object, and not a mention in a rule or a patch.
var templatedCRD = regexp.MustCompile(`(?m)^kind:\s*["']?CustomResourceDefinition\b`)

// A chartWalk collects the crds folders of a chart and its subcharts.
type chartWalk struct {
	*resolver
	charts    int
	hasFiles  bool
	templated []string // Templates that make CRDs, by their paths in the chart.
	room      int64    // What packed subcharts may still unpack to.
}

// chart resolves the CRDs of a chart's archive, which is unpacked in dir.
func (r *resolver) chart(ctx context.Context, name, dir string) {
	const advice = "run helm template with --include-crds and the values that enable them, and pass its output as the source -"
	w, problems := chartWalk{resolver: r, room: 2 << 30}, len(r.problems)
	w.archive(ctx, name, dir, "")
	switch {
	case len(r.problems) > problems:
	case w.hasFiles && len(w.templated) > 0:
		r.opts.fetched.warnings.Addf(diag.Position{File: name}, "", "the CRDs in the chart's templates (%s) are left out; to get them, %s", abridge(w.templated), advice)
	case len(w.templated) > 0:
		r.failed(name, "read", fmt.Errorf("the chart's CRDs are only in its templates (%s); %s", abridge(w.templated), advice))
	case !w.hasFiles:
		r.failed(name, "read", fmt.Errorf("neither the chart nor a subchart has files in a crds folder; if its templates make CRDs, %s", advice))
	}
}

// archive walks the chart in an archive's one top folder. At is its path in the outermost chart.
func (w *chartWalk) archive(ctx context.Context, name, dir, at string) {
	found, _ := fs.Glob(os.DirFS(dir), "*/Chart.yaml") // Only a bad pattern fails.
	if len(found) != 1 {
		w.failed(name, "read", errors.New("this is not a Helm chart, which has one top folder with a Chart.yaml"))
		return
	}
	root := filepath.Join(dir, filepath.Dir(found[0]))
	w.within(root, name+"//", func() { w.walk(ctx, root, at) })
}

func (w *chartWalk) walk(ctx context.Context, dir, at string) {
	if w.charts++; w.charts > maxCharts {
		if w.charts == maxCharts+1 {
			w.failed(dir, "read", fmt.Errorf("there are more than the limit of %d subcharts", maxCharts))
		}
		return
	}
	if crds := filepath.Join(dir, "crds"); disk.IsDir(crds) {
		w.hasFiles = w.hasFiles || slices.ContainsFunc(filesUnder(crds), HoldsDocuments)
		w.folder(ctx, crds, realPath(crds))
	}
	for _, name := range filesUnder(filepath.Join(dir, "templates")) {
		if data, err := document.ReadFile(filepath.Join(dir, "templates", name)); err == nil && templatedCRD.Match(data) {
			w.templated = append(w.templated, at+"templates/"+name)
		}
	}
	entries, _ := os.ReadDir(filepath.Join(dir, "charts")) // Most charts have none.
	for _, entry := range entries {
		child, childAt := filepath.Join(dir, "charts", entry.Name()), at+"charts/"+entry.Name()+"/"
		switch {
		case w.charts > maxCharts, strings.ContainsAny(entry.Name()[:1], "._"): // Helm ignores such names.
		case disk.IsDir(child):
			w.walk(ctx, child, childAt)
		case filepath.Ext(child) == ".tgz":
			w.packed(ctx, child, childAt)
		}
	}
}

// packed walks a subchart's archive. All of them share one limit of size.
func (w *chartWalk) packed(ctx context.Context, name, at string) {
	client := w.client()
	if client.Unpack.MaxBytes == 0 || client.Unpack.MaxBytes > w.room {
		client.Unpack.MaxBytes = max(w.room, 1)
	}
	dir, err := client.Tree(ctx, name)
	if err != nil {
		w.problems = append(w.problems, unreadable(name, err))
		return
	}
	for _, file := range filesUnder(dir) {
		if info, err := os.Lstat(filepath.Join(dir, file)); err == nil {
			w.room -= info.Size()
		}
	}
	w.archive(ctx, name, dir, at)
}

// filesUnder lists all but the folders in a tree, which may be absent.
func filesUnder(dir string) (names []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names
}
