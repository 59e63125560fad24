package kustomize

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/lazy"
)

var addedFile = lazy.Regexp(`\.weft-\d+\.yaml`)

// show returns a path as the user knows it.
func (p *plan) show(path string) string {
	if c, inner, ok := p.checkoutOf(path); ok {
		return strings.TrimSuffix(c.repository+"//"+inner, "//.")
	}
	if rel, err := filepath.Rel(p.root, path); err == nil {
		return filepath.ToSlash(filepath.Join(p.shownAs, rel))
	}
	return path
}

func (p *plan) checkoutOf(path string) (c checkout, inner string, ok bool) {
	for _, c := range p.checkouts {
		if rel, err := filepath.Rel(c.dir, path); err == nil && filepath.IsLocal(rel) {
			return c, filepath.ToSlash(rel), true
		}
	}
	return checkout{}, "", false
}

// reword replaces the paths of the overlay and the cache with what the user wrote, and leaves no secret.
func (p *plan) reword(err error) error {
	const slash = string(filepath.Separator)
	text := mirror().ReplaceAllString(withoutInput(err).Error(), "")
	text = regexp.MustCompile(`\.weft-base-\d+`).ReplaceAllString(text, "a base")
	for _, c := range p.checkouts {
		for _, l := range p.layers {
			if rel, err := filepath.Rel(l.dir, c.dir); err == nil && !disk.Contains(c.dir, l.dir) {
				text = strings.ReplaceAll(text, "'"+rel, "'"+c.dir)
			}
		}
		text = strings.NewReplacer(c.dir+slash, c.repository+"//", c.dir, c.repository).Replace(text)
	}
	if p.root != slash {
		text = strings.NewReplacer("'"+p.root+slash, "'", " "+p.root+slash, " ", "'"+p.root+"'", "'.'").Replace(text)
	}
	text = addedFile().ReplaceAllStringFunc(text, func(name string) string { return p.labels[name] })
	return conceal.Reworded(err, p.secrets().Hide(text))
}

// managedBy stands for kustomize's own value, which has the version of the program
// that links it. That would change with each release, and may not be a valid label.
const managedBy = "kustomize-v5"

// restoreMetadata is [plan.reword] for what buildMetadata asks for.
func (p *plan) restoreMetadata(r *resource.Resource, asked []string) error {
	if slices.Contains(asked, types.ManagedByLabelOption) {
		if err := r.PipeE(yaml.SetLabel(konfig.ManagedbyLabelKey, managedBy)); err != nil {
			return err
		}
	}
	origin, err := r.GetOrigin()
	if err == nil && origin != nil {
		err = r.SetOrigin(p.restoreOrigin(origin))
	}
	if err != nil {
		return err
	}
	transformations, err := r.GetTransformations()
	if err != nil || len(transformations) == 0 {
		return err
	}
	err = r.ClearTransformations()
	for _, t := range transformations {
		err = errors.Join(err, r.AddTransformation(p.restoreOrigin(t)))
	}
	return err
}

func (p *plan) restoreOrigin(origin *resource.Origin) *resource.Origin {
	if origin == nil {
		return nil
	}
	for _, path := range []*string{&origin.Path, &origin.ConfiguredIn} {
		if label, ok := p.labels[filepath.Base(*path)]; ok {
			*path = label
		} else if c, inner, ok := p.checkoutOf(filepath.Join(p.root, *path)); ok && *path != "" {
			*path, origin.Repo, origin.Ref = inner, c.repository, c.ref
		}
	}
	return origin
}
