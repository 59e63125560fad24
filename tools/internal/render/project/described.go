package project

import (
	"context"
	"path"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/helm"
)

// DescribedKinds returns the kinds of the project's packages with their descriptions, which a package leaves out.
// It passes over each entry whose sources are neither in the checkout nor in the cache, and uses no network.
func (p *Project) DescribedKinds(ctx context.Context, programs source.Runners) (kinds []*schemas.Kind) {
	ctx, _ = confine.With(ctx)
	add := func(sources []string, opts source.Options) {
		if loaded, err := source.Load(ctx, sources, opts); err == nil {
			kinds = append(kinds, loaded.Kinds...)
		}
	}
	for _, s := range p.Config.Schemas {
		sources, pins := p.pinned(s)
		add(sources, source.Options{Include: s.Include, Pins: pins, Programs: programs, Overlay: p.overlay})
	}
	for _, c := range p.Config.Charts {
		if !disk.IsDir(p.path(path.Join(c.Folder(), crdsDir))) {
			continue
		}
		chart, err := p.openVendored(c.Folder())
		if chart == nil && err == nil && c.path(p) != "" {
			chart, err = helm.Fetch(ctx, fetch.Client{}, c.ref(), p.Root, "")
		}
		if chart != nil && err == nil {
			inputs, _ := p.crdInputs(ctx, chart) // What cannot be rendered has no descriptions.
			add(nil, source.Options{Inputs: inputs})
		}
	}
	return kinds
}

// pinned returns an entry's sources as they are found from the current folder, and the lock's pins for the remote ones.
func (p *Project) pinned(s Schemas) (sources []string, pins map[string]string) {
	pins = map[string]string{}
	for _, text := range s.Sources {
		if IsLocal(text) {
			text = Shown(p.path(text))
		} else {
			pins[text] = p.Lock.Packages[s.Folder()].Sources[WithoutCredentials(text)]
		}
		sources = append(sources, text)
	}
	return sources, pins
}
