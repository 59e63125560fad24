package project

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/helm"
)

// Renewals returns a function that reads the local sources of each package that may be
// behind them, so that objects are judged by the definitions as they are now. Remote
// sources are pinned, and are not read. Programs is nil for a command that may run none.
func (p *Project) Renewals(programs source.Runners) func(context.Context) ([]source.Renewal, diag.List) {
	return func(ctx context.Context) (renewals []source.Renewal, warnings diag.List) {
		renewals, warnings = p.Crossplane.renewals(ctx, programs)
		// A package that is only perhaps behind is used if its sources cannot be read.
		renew := func(pos diag.Position, name, folder string, behind, partial bool, load func() (*source.Result, error)) {
			r := source.Renewal{Archive: filepath.Join(p.path(folder), archive.FileName), Partial: partial}
			loaded, err := load()
			switch {
			case err == nil:
				r.Kinds = loaded.Kinds
			case behind:
				r.Err = diag.Diagnostic{Pos: pos, Field: name, Message: fmt.Sprintf("%s is out of date, and its sources cannot be read: %v", folder, err)}
			default:
				warnings.Addf(pos, name, "cannot tell whether %s is up to date: %v", folder, err)
				return
			}
			renewals = append(renewals, r)
		}
		for _, s := range p.Config.Schemas {
			paths, all := p.localSources(s)
			locked := p.Lock.Packages[s.Folder()]
			behind := locked.Entry != s.digest() || locked.Local != p.schemasDigest(s)
			// No digest covers what a program imports.
			hasProgram := slices.ContainsFunc(paths, isProgram)
			if len(paths) == 0 || !behind && (!hasProgram || programs == nil) {
				continue
			}
			renew(s.written.Pos(), s.Name, s.Folder(), behind, !all, func() (*source.Result, error) {
				if hasProgram && programs == nil {
					return nil, errors.New("one is a program, which this command does not run; run weft generate")
				}
				for i, name := range paths {
					paths[i] = Shown(name)
				}
				return source.Load(ctx, paths, source.Options{Include: s.Include, Programs: programs, Overlay: p.overlay, AllowEmpty: true})
			})
		}
		for _, c := range p.Config.Charts {
			now := p.chartDigest(c)
			behind := now != p.Lock.Packages[c.Folder()].Local
			if now == "" || !behind && !p.hasTemplatedCRDs(c) {
				continue
			}
			renew(c.written.Pos(), c.Name, path.Join(c.Folder(), crdsDir), behind, false, func() (*source.Result, error) {
				chart, err := helm.Fetch(ctx, fetch.Client{}, c.ref(), p.Root, "")
				if err == nil {
					chart, err = chart.Over(p.overlay)
				}
				if err != nil {
					return nil, err
				}
				inputs, err := p.crdInputs(ctx, chart)
				if err != nil {
					return nil, err
				}
				return source.Load(ctx, nil, source.Options{Inputs: inputs, AllowEmpty: true})
			})
		}
		return renewals, warnings
	}
}

// hasTemplatedCRDs reports whether a local chart may have CRDs that its digest does not cover.
func (p *Project) hasTemplatedCRDs(c Chart) (found bool) {
	outside := func(name string) bool {
		return !strings.Contains("/"+name, "/"+crdsDir+"/") && path.Ext(name) != ".md"
	}
	filesDigest(p.chartRoots(c), p.overlay, outside, func(data []byte) bool {
		found = found || bytes.Contains(data, []byte("CustomResourceDefinition"))
		return false
	})
	return found
}

// LocalCharts returns the places of the charts that weft.yaml names by a path.
func (p *Project) LocalCharts() (paths []string) {
	for _, c := range p.Config.Charts {
		paths = append(paths, slices.DeleteFunc(p.chartRoots(c), func(root string) bool {
			// A folder of archives, or any other, is no chart.
			return disk.IsDir(root) && !disk.Exists(root, "Chart.yaml") && !disk.Contains(p.Root, root)
		})...)
	}
	return paths
}

// SchemaSources returns the files and folders that the project's kinds are read from, and whether
// those decide them. What only makes a package stale is left out, as [Project.Stale] shows that.
func (p *Project) SchemaSources() (paths []string, complete bool) {
	complete = true
	for _, dir := range p.PackageDirs()[1:] {
		paths = append(paths, filepath.Join(dir, archive.FileName))
	}
	for _, s := range p.Config.Schemas {
		local, _ := p.localSources(s)
		paths, complete = append(paths, local...), complete && !slices.ContainsFunc(local, isProgram)
	}
	for _, c := range p.Config.Charts {
		if p.chartDigest(c) != p.Lock.Packages[c.Folder()].Local || p.hasTemplatedCRDs(c) {
			paths = append(paths, p.chartRoots(c)...)
		}
	}
	if c := p.Crossplane; c != nil {
		paths, complete = append(append(paths, c.APIs), c.archives()...), complete && !slices.ContainsFunc(c.definitions(), isProgram)
	}
	return paths, complete
}

func isProgram(path string) bool { return engines.LanguageOf(path) != nil && !disk.IsDir(path) }
