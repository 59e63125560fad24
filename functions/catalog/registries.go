package catalog

import (
	"context"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
)

// maxRegistries bounds how many sets of definitions are remembered.
const maxRegistries = 32

// Registries returns a function for [Env.Registry], which goroutines can share.
// It reads the sources once, and keeps a registry for each set of CRDs, XRDs and augments that it meets
// among items, so it is cheap to call again. Callers must add nothing to a registry.
// A definition that cannot be loaded is passed over, as it may be only a patch.
func Registries(opts registry.Options) func(ctx context.Context, items []*yaml.RNode) (*registry.Registry, error) {
	var (
		mu     sync.Mutex
		opened = map[uint64]*registry.Registry{}
		base   *registry.Registry
	)
	return func(ctx context.Context, items []*yaml.RNode) (*registry.Registry, error) {
		var (
			definitions []*yaml.RNode
			content     []*yaml.Node
		)
		for _, item := range items {
			if n := item.YNode(); isAugment(n) || strings.HasSuffix(yamllayout.Text(n, "kind"), source.DefinitionMark) {
				// Metadata is left out, since each step of a pipeline may change it.
				definitions, content = append(definitions, item), append(content, yamllayout.Get(n, "apiVersion"), yamllayout.Get(n, "spec"))
			}
		}
		key := yamllayout.Fingerprint(content...)
		mu.Lock()
		defer mu.Unlock()
		if r := opened[key]; r != nil {
			return r, nil
		}
		if base == nil {
			r, _, err := registry.Open(ctx, opts)
			if err != nil {
				return nil, err
			}
			base = r
		}
		r, err := extend(base, definitions)
		if err != nil {
			return nil, err
		}
		if len(opened) == maxRegistries {
			clear(opened)
		}
		opened[key] = r
		return r, nil
	}
}

func isAugment(n *yaml.Node) bool {
	return yamllayout.Text(n, "kind") == augment.Kind && strings.HasPrefix(yamllayout.Text(n, "apiVersion"), "weft.dev/")
}

func extend(base *registry.Registry, definitions []*yaml.RNode) (*registry.Registry, error) {
	var defined []*source.Definition
	var augments []*augment.File
	for _, item := range definitions {
		computed := document.Computed{Name: yamllayout.Named(item.YNode()).String()}
		if file := krm.FileOf(item); file != nil {
			computed.Name = file.Path
		}
		value, _ := yamllayout.Sent(item.YNode()) // What kubectl would refuse is for validation to report.
		for _, doc := range computed.Add(value, nil) {
			if def := source.Define(doc); def != nil {
				defined = append(defined, def)
			} else if augment.Is(doc) {
				file, err := augment.Load(doc)
				if err != nil {
					return nil, err
				}
				augments = append(augments, file)
			}
		}
	}
	r := base.With(augments)
	for _, def := range defined {
		_ = r.Add(def.Kinds) // It warns of a second definition, which validation reports.
	}
	return r, nil
}
