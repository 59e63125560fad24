package kustomize

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
)

// A base is a kustomization that a program gives among the resources of another. kustomize wants
// a folder for each, and its paths start at the project's root, so it gets a folder that mirrors the root.

// mirror matches such folders in a path.
var mirror = lazy.Regexp(`(?:[/\\]\.weft-base-\d+)+`)

// IsBase reports whether a value is what the libraries' base returns.
func IsBase(value *document.Node) bool {
	return value.Get("kind").Text() == "Base" && value.Get("apiVersion").Text() == "knit"
}

// program plans a kustomization that a program gives, which is to be at a folder.
func (p *plan) program(ctx context.Context, at string, kustomization *document.Node, resources []*document.Node) (*layer, error) {
	l := &layer{Kustomization: &types.Kustomization{}, dir: p.root, at: at, file: konfig.DefaultKustomizationFileName(), given: kustomization}
	if err := l.Unmarshal(document.AppendJSON(nil, settings(kustomization))); err != nil {
		return nil, err
	}
	own := len(l.Resources)
	if err := p.visit(ctx, l); err != nil {
		return nil, err
	}
	// What is outside the root, as a remote resource is, lies further from a mirror.
	for _, paths := range [][]string{l.Resources, l.Components} {
		for i, path := range paths {
			if up, _ := filepath.Rel(at, p.root); strings.HasPrefix(path, "..") {
				paths[i] = filepath.Join(up, path)
			}
		}
	}
	given := make([]string, len(resources))
	for i, value := range resources {
		var err error
		if IsBase(value) {
			given[i] = fmt.Sprintf(".weft-base-%d", len(p.layers))
			_, err = p.program(ctx, filepath.Join(at, given[i]), value.Get("kustomization"), value.Get("resources").Items())
		} else {
			given[i], err = p.give(l, i, value)
		}
		if err != nil {
			return nil, err
		}
	}
	l.Resources = slices.Insert(l.Resources, own, given...) // The bases are now at its end.
	return l, nil
}
