package pipeline

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/yamllayout"
)

// meantImage returns a step's image with the name of the built-in function that it nearly names, or "".
func (r *Renderer) meantImage(st *step) string {
	name := path.Base(catalog.Repository(st.Image))
	meant := suggest.Meant(name, append(catalog.Names(), ownImage))
	if meant == "" {
		return ""
	}
	home, last := path.Split(st.Image)
	meant = home + meant + strings.TrimPrefix(last, name)
	if _, ok := r.builtIn(r.fullName(meant, st.Tag)); !ok {
		return ""
	}
	return meant
}

func (st *step) slip(path, message string, fix diag.Fix) {
	d := st.Problem(path, diag.NearMiss, "%s%s", message, suggest.Offer(fix.New))
	d.Severity, d.Fix = diag.Warning, fix
	st.slips = append(st.slips, d)
}

// checkSelectors notes those that match nothing, but would with one word spelt otherwise. A package may well lack what a step is for.
func (st *step) checkSelectors(items []*yaml.RNode) {
	for i, sel := range st.Selectors {
		if slices.ContainsFunc(items, func(item *yaml.RNode) bool { return matches(sel, item) }) {
			continue
		}
		for _, item := range items {
			if field, fix := nearlyMatches(sel, item); fix.New != "" {
				st.slip(fmt.Sprintf("selectors[%d].%s", i, field), "selects nothing", fix)
				break
			}
		}
	}
}

// nearlyMatches returns the one field of a selector that keeps it from matching an item, if that is only misspelt.
func nearlyMatches(sel kptfile.Selector, item *yaml.RNode) (string, diag.Fix) {
	o := yamllayout.Named(item.YNode())
	for _, f := range []struct {
		key, actual string
		wanted      *string
	}{{"kind", o.Kind, &sel.Kind}, {"name", o.Name, &sel.Name}, {"namespace", o.Namespace, &sel.Namespace}, {"apiVersion", o.APIVersion, &sel.APIVersion}} {
		typed := *f.wanted
		if *f.wanted = f.actual; suggest.Meant(typed, []string{f.actual}) != "" && matches(sel, item) {
			return f.key, diag.ValueFix(typed, f.actual)
		}
		*f.wanted = typed
	}
	labels := item.GetLabels()
	for _, key := range slices.Sorted(maps.Keys(sel.Labels)) {
		mended := sel
		mended.Labels = maps.Clone(sel.Labels)
		if mended.Labels[key] = labels[key]; suggest.Meant(sel.Labels[key], []string{labels[key]}) != "" && matches(mended, item) {
			return "labels[" + key + "]", diag.ValueFix(sel.Labels[key], labels[key])
		}
	}
	return "", diag.Fix{}
}
