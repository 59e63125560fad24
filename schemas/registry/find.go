package registry

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/weft/weft/internal/suggest"
)

// Find returns the kind that a person means by KIND[.GROUP][.FIELD...], and the
// fields. The kind may be in any case, or plural. Without an apiVersion, the
// most stable version is taken.
func (r *Registry) Find(text, apiVersion string) (id ID, fields string, err error) {
	end := strings.IndexAny(text+".", ".[")
	name, fields := text[:end], text[end:]
	all := append(r.List(), r.catalog.Indexed(name)...)
	named := slices.DeleteFunc(slices.Clone(all), func(id ID) bool {
		plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: id.Kind})
		return !strings.EqualFold(id.Kind, name) && !strings.EqualFold(plural.Resource, name) && !strings.EqualFold(id.Kind+"s", name)
	})
	if len(named) == 0 {
		return ID{}, "", r.unknown(name, apiVersion, all)
	}
	group := ""
	for _, id := range named {
		if g := groupOf(id); len(g) > len(group) && strings.HasPrefix(fields+".", "."+g+".") {
			group = g
		}
	}
	fields = strings.TrimPrefix(strings.TrimPrefix(fields, "."+group), ".")
	matches := slices.DeleteFunc(slices.Clone(named), func(id ID) bool {
		return apiVersion != "" && id.APIVersion != apiVersion || group != "" && groupOf(id) != group
	})
	if len(matches) == 0 {
		return ID{}, "", fmt.Errorf("%s is not served as %s, only as %s", named[0].Kind, apiVersion, apiVersions(named))
	}
	if i := slices.IndexFunc(matches, func(id ID) bool { return groupOf(id) == "" }); i >= 0 {
		return matches[i], fields, nil
	}
	// The user has not asked for Crossplane's kinds, which have names as common as Function.
	carried := crossplaneKinds(r.catalog.List())
	if own := slices.DeleteFunc(slices.Clone(matches), func(id ID) bool { return slices.Contains(carried, id) }); len(own) > 0 {
		matches = own
	}
	if slices.ContainsFunc(matches, func(id ID) bool { return groupOf(id) != groupOf(matches[0]) }) {
		return ID{}, "", fmt.Errorf("several groups have a %s; choose one of %s with --api-version", matches[0].Kind, apiVersions(matches))
	}
	return slices.MaxFunc(matches, func(a, b ID) int {
		return version.CompareKubeAwareVersionStrings(gvk(a).Version, gvk(b).Version)
	}), fields, nil
}

func (r *Registry) unknown(name, apiVersion string, all []ID) error {
	if advice := r.Advice(ID{APIVersion: apiVersion, Kind: name}); advice != "" && apiVersion != "" {
		return fmt.Errorf("%s", advice)
	}
	var kinds []string
	for _, id := range all {
		kinds = append(kinds, id.Kind)
	}
	near := suggest.Nearest(name, kinds)
	if i := slices.IndexFunc(kinds, func(kind string) bool { return strings.HasPrefix(strings.ToLower(kind), strings.ToLower(name)) }); near == "" && i >= 0 {
		near = kinds[i]
	}
	if near != "" {
		return fmt.Errorf("there is no kind %q; did you mean %q?", name, near)
	}
	return fmt.Errorf("there is no kind %q in Kubernetes %s; --schema adds others", name, r.Minor())
}

func gvk(id ID) schema.GroupVersionKind { return schema.FromAPIVersionAndKind(id.APIVersion, id.Kind) }

func groupOf(id ID) string { return gvk(id).Group }

func apiVersions(ids []ID) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.APIVersion
	}
	return strings.Join(names, ", ")
}
