package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/schemas/compat"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/chartgen"
	"github.com/weft/weft/tools/internal/render/helm"
)

// What a chart's package holds besides the types of its values.
const (
	archiveName = "chart.tgz"
	crdsDir     = "crds"
)

func (c Chart) ref() helm.Ref {
	return helm.Ref{Repository: c.Repository, Name: cmp.Or(c.Chart, c.Name), Version: c.Version}
}

// path returns the place of a local repository, or "".
func (c Chart) path(p *Project) string {
	if name, isURL := strings.CutPrefix(c.Repository, "file://"); isURL || IsLocal(name) {
		return p.path(name)
	}
	return ""
}

// answers reports whether a package was made from an entry as it now stands.
func (l Locked) answers(c Chart) bool {
	return l.Repository == WithoutCredentials(c.Repository) && l.Chart == c.ref().Name && l.Wanted == c.Version
}

// blamed returns the field that a failure to fetch the chart is about.
func (c Chart) blamed(err error) *document.Node {
	switch wrong, ok := errors.AsType[helm.RefError](err); {
	case !ok:
		return c.written.Get("repository")
	case wrong.OfVersion:
		return c.written.Get("version")
	default:
		return c.written.Get("chart")
	}
}

func (plan *Plan) chart(ctx context.Context, c Chart) error {
	p, folder := plan.project, c.Folder()
	locked := p.Lock.Packages[folder]
	vendored, damage := p.openVendored(folder)
	chart, ref := vendored, c.ref()
	repository := WithoutCredentials(ref.Repository)
	pinned := locked.Digest != "" && !plan.opts.Update && plan.opts.Only != folder && locked.answers(c)
	if pinned && damage != nil {
		return damage
	}
	if !pinned || vendored == nil {
		pin := ""
		if pinned {
			ref.Version, pin = locked.Version, locked.Digest
		}
		var err error
		if chart, err = helm.Fetch(ctx, plan.client(folder, c.Login, c.Repository), ref, p.Root, pin); err != nil {
			return fieldError{err, c.blamed(err)}
		}
	}
	chart.Ref.Repository = repository
	now := Locked{Repository: repository, Chart: ref.Name, Wanted: c.Version, Version: chart.Ref.Version, Local: p.chartDigest(c)}
	if chart.Archive != nil {
		now.Digest = digest.FromBytes(chart.Archive).String()
	}
	// A reference moves with the chart, as another version may mean another document by it.
	pins, referred, err := plan.pinReferred(ctx, c, chart, plan.opts.Update || plan.opts.Only == folder || locked.Digest != now.Digest)
	if err != nil {
		return err
	}
	now.Sources = pins
	plan.lock.Packages[folder], plan.charts[folder] = now, chart
	if locked.Version != "" && locked.Version != now.Version {
		plan.Moved = append(plan.Moved, fmt.Sprintf("%s: %s to %s", c.Name, locked.Version, now.Version))
	} else if locked.Digest != "" && locked.Digest != now.Digest {
		plan.Moved = append(plan.Moved, fmt.Sprintf("%s: the content of %s has changed", c.Name, now.Version))
	}

	types, err := chartgen.Generate(ctx, chart, p.Config.Language, folder)
	if err != nil {
		return err
	}
	plan.Warnings, plan.packages[folder] = append(plan.Warnings, types.Warnings...), append(types.Files, referred...)
	if chart.Archive != nil {
		plan.packages[folder] = append(plan.packages[folder], gen.File{Path: archiveName, Data: chart.Archive})
	}
	if vendored != nil && locked.Digest != now.Digest {
		vendored.Download = func(ctx context.Context, address string) ([]byte, error) {
			data, _, err := p.referred(ctx, fetch.Client{Offline: true}, ref, folder, address, locked.Sources[fetch.PinKey(address)])
			return data, err
		}
		old, _ := chartgen.Values(ctx, vendored)
		plan.note(c.Name, compat.Schemas(old, types.Values))
	}
	return plan.chartCRDs(ctx, c, chart)
}

func (plan *Plan) chartCRDs(ctx context.Context, c Chart, chart *helm.Chart) error {
	inputs, err := plan.project.crdInputs(ctx, chart)
	if err != nil {
		return err
	}
	folder := path.Join(c.Folder(), crdsDir)
	if len(inputs) == 0 {
		plan.compare(ctx, c.Name, folder, nil)
		return nil
	}
	loaded, err := source.Load(ctx, nil, source.Options{Inputs: inputs})
	if err != nil {
		// The chart is of use without them.
		plan.Warnings.Addf(c.written.Pos(), c.Name, "its CRDs get no types: %v", err)
		return ctx.Err()
	}
	plan.compare(ctx, c.Name, folder, loaded.Kinds)
	files, err := plan.generate(folder, identifier(c.Name)+"_crds", nil, loaded)
	for _, file := range files {
		plan.packages[c.Folder()] = append(plan.packages[c.Folder()], gen.File{Path: path.Join(crdsDir, file.Path), Data: file.Data})
	}
	return err
}

func (p *Project) crdInputs(ctx context.Context, chart *helm.Chart) (inputs []source.Input, err error) {
	files, err := chart.CRDs(ctx, p.Config.version().Text)
	for _, file := range files {
		inputs = append(inputs, source.Bytes(file.Path, file.Data))
	}
	return inputs, err
}

// openVendored returns the chart in a package's folder, or nil if there is none.
func (p *Project) openVendored(folder string) (*helm.Chart, error) {
	locked, file := p.Lock.Packages[folder], filepath.Join(p.path(folder), archiveName)
	data, err := disk.ReadRegular(file)
	if errors.Is(err, fs.ErrNotExist) || locked.Digest == "" {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if got := digest.FromBytes(data).String(); got != locked.Digest {
		return nil, fmt.Errorf("%s has the digest %s, but %s says %s; delete the file and run weft generate to fetch it again", Shown(file), got, LockName, locked.Digest)
	}
	return helm.Open(helm.Ref{Repository: locked.Repository, Name: locked.Chart, Version: locked.Version}, data)
}

// HasChart reports whether the project has a chart of a name, from anywhere.
func (p *Project) HasChart(name string) bool {
	return slices.ContainsFunc(p.Config.Charts, func(c Chart) bool { return c.ref().Name == name })
}

// Vendored returns the remote charts of a name that the project has copies of. An empty repository stands for any.
func (p *Project) Vendored(repository, name string) (refs []helm.Ref) {
	// An OCI address may be the chart's own, or the one above it.
	bare := func(repository string) string {
		return strings.TrimSuffix(strings.TrimSuffix(WithoutCredentials(repository), "/"), "/"+name)
	}
	for _, c := range p.Config.Charts {
		if l := p.Lock.Packages[c.Folder()]; l.Chart == name && l.Digest != "" && c.path(p) == "" && (repository == "" || bare(repository) == bare(l.Repository)) {
			refs = append(refs, helm.Ref{Repository: l.Repository, Name: l.Chart, Version: l.Version})
		}
	}
	return refs
}

// LoadChart returns the chart that a program names: the vendored one, or else one
// that is fetched once and then pinned.
func (p *Project) LoadChart(ctx context.Context, client fetch.Client, ref helm.Ref) (*helm.Chart, error) {
	bare := func(repository string) string { return strings.TrimSuffix(WithoutCredentials(repository), "/") }
	repository := bare(ref.Repository)
	key := "helm:" + repository + "/" + ref.Name + ":" + ref.Version
	for _, c := range p.Config.Charts {
		if credentials := credentialsFor(c.Credential(), c.Repository); len(credentials) > 0 && bare(c.Repository) == repository {
			client.Credentials = credentials
		}
	}
	// The lock is asked, as a package outlives an entry that was renamed or removed.
	for _, folder := range slices.Sorted(maps.Keys(p.Lock.Packages)) {
		locked := p.Lock.Packages[folder]
		if bare(locked.Repository) == repository && locked.Chart == ref.Name && locked.Version == ref.Version && locked.Digest != "" {
			chart, err := p.openVendored(folder)
			if chart == nil && err == nil {
				chart, err = helm.Fetch(ctx, client, ref, p.Root, locked.Digest)
			}
			if err == nil {
				chart.Download, chart.Files = p.download(client, ref, folder), append(chart.Files, filepath.Join(p.path(folder), archiveName))
			}
			return chart, err
		}
	}
	chart, err := helm.Fetch(ctx, client, ref, p.Root, p.Lock.Pin(key))
	if err != nil {
		return nil, err
	}
	chart.Download = p.download(client, ref, "")
	if chart.Archive != nil {
		p.Lock.SetPin(key, digest.FromBytes(chart.Archive).String())
		return chart, nil
	}
	for _, c := range p.Config.Charts {
		if c.path(p) == p.path(strings.TrimPrefix(ref.Repository, "file://")) && c.ref().Name == chart.Ref.Name {
			chart.Download = p.download(client, ref, c.Folder())
			break
		}
	}
	return chart, nil
}
