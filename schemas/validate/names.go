package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/version"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/builtin"
)

// An absence says why a kind has no schema.
type absence struct {
	field   string // The one to correct: apiVersion or kind.
	message string
	// meant is what that field should probably be.
	meant string
	// certain is set if no server could know the kind, as opposed to a server
	// that has definitions which were not given.
	certain bool
}

func (a *absence) problem(root *document.Node, code diag.Code) diag.Diagnostic {
	p := root.ProblemAt(a.field, code, "%s", a.message)
	p.Fix = diag.ValueFix(root.Get(a.field).Text(), a.meant)
	return p
}

func (v *Validator) absence(id ID) *absence {
	if c, ok := v.lookup.(Cluster); ok && c.Advice(id) != "" {
		return &absence{field: "apiVersion", message: c.Advice(id), meant: builtin.Successor(v.version, id), certain: true}
	}
	a, group := absenceOf(id, v.list()), schemas.Group(id.APIVersion)
	// A cluster of a version that is not carried may have another version of a built-in kind.
	if (v.version.Newer || v.version.Older) && builtin.IsGroup(group) && len(servedVersions(v.list(), group, id.Kind)) > 0 {
		a.certain = false
	}
	return a
}

func absenceOf(id ID, known []ID) *absence {
	group, version := schemas.Group(id.APIVersion), schemas.Version(id.APIVersion)
	if served := servedVersions(known, group, id.Kind); len(served) > 0 {
		message := fmt.Sprintf("%s is not served as %s, only as %s", id.Kind, id.APIVersion, strings.Join(served, ", "))
		near := nearVersion(version, served)
		return &absence{field: "apiVersion", message: message + suggest.Offer(near), meant: cmp.Or(near, served[0]), certain: true}
	}
	var siblings, groups []string
	for _, k := range known {
		g := schemas.Group(k.APIVersion)
		if g == group {
			siblings = append(siblings, k.Kind)
		}
		if k.Kind == id.Kind {
			groups = append(groups, g)
		}
	}
	a := &absence{field: "kind", message: fmt.Sprintf("no schema for %s (%s)", id.Kind, id.APIVersion)}
	meant := suggest.Meant(id.Kind, siblings)
	switch {
	case !isLabel(version) || strings.HasPrefix(id.APIVersion, "/"):
		a, meant = &absence{field: "apiVersion", message: "must be GROUP/VERSION, or v1 for the core group", certain: true}, ""
		group = cmp.Or(group, version) // It may be a group without its version.
	case !isLabel(strings.ToLower(id.Kind)):
		a.message, a.certain = "must be letters, digits and inner hyphens, and begin with a letter", true
	case slices.ContainsFunc(siblings, func(kind string) bool { return strings.EqualFold(kind, id.Kind) }):
		a.message, a.certain = "has the wrong case", true
	// The group of a CRD has a dot in it.
	case len(siblings) > 0 && !strings.Contains(group, ".") && meant != "":
		a.certain = true
	}
	near := suggest.Nearest(group, groups)
	if i := slices.IndexFunc(groups, func(right string) bool { return isWrongGroup(group, version, right) }); i >= 0 && !a.certain {
		served := servedVersions(known, cmp.Or(near, groups[i]), id.Kind)
		return &absence{field: "apiVersion", certain: true, meant: served[0], message: fmt.Sprintf("%s is not served as %s; did you mean %q?", id.Kind, id.APIVersion, served[0])}
	}
	if meant == "" && near != "" {
		served := servedVersions(known, near, id.Kind)
		a.field, meant = "apiVersion", served[max(slices.Index(served, near+"/"+version), 0)]
	}
	a.message, a.meant = a.message+suggest.Offer(meant), meant
	return a
}

// isWrongGroup reports whether a group that lacks a kind must be a mistake for the right one, which has it.
// Any other may be that of a CRD with a kind of the same name, as Knative has a Service.
func isWrongGroup(group, version, right string) bool {
	// A group of Kubernetes may gain a kind, but not at once in a stable version.
	if !strings.Contains(group, ".") || builtin.IsGroup(group) && version == "v1" {
		return true
	}
	words := append(strings.Split(right, "."), "core", "k8s", "io")
	hasOwnWord := slices.ContainsFunc(strings.Split(group, "."), func(word string) bool { return !slices.Contains(words, word) })
	return builtin.IsGroup(right) && (!hasOwnWord || suggest.Distance([]rune(group), []rune(right)) == 1)
}

// isLabel reports whether the server would take s as a version, or as a kind in lower case.
func isLabel(s string) bool {
	return len(validation.IsDNS1035Label(s)) == 0
}

// nearVersion compares versions without their group, whose length would make
// any two seem close.
func nearVersion(typed string, served []string) string {
	versions := make([]string, len(served))
	for i, apiVersion := range served {
		versions[i] = schemas.Version(apiVersion)
	}
	if i := slices.Index(versions, suggest.Nearest(typed, versions)); i >= 0 && len(served) > 1 {
		return served[i]
	}
	return ""
}

// servedVersions returns the apiVersions of a kind, the most stable and newest first.
func servedVersions(known []ID, group, kind string) []string {
	var served []string
	for _, k := range known {
		if schemas.Group(k.APIVersion) == group && k.Kind == kind {
			served = append(served, k.APIVersion)
		}
	}
	slices.SortFunc(served, func(a, b string) int {
		return version.CompareKubeAwareVersionStrings(schemas.Version(b), schemas.Version(a))
	})
	return served
}

// deprecation returns the author's warning or, like the server, one that names the best later version.
func (v *Validator) deprecation(k *schemas.Kind) string {
	message := k.String() + " is deprecated"
	if later := v.successor(k); later != "" {
		message += "; use " + later
	}
	return cmp.Or(k.DeprecationWarning, message)
}

// successor returns the best later version of a kind that is not deprecated, or "".
func (v *Validator) successor(k *schemas.Kind) string {
	for _, apiVersion := range servedVersions(v.list(), k.Group, k.Name) {
		if apiVersion == k.APIVersion() {
			break
		}
		if later, err := v.lookup.Kind(ID{APIVersion: apiVersion, Kind: k.Name}); err == nil && later != nil && !later.Deprecated {
			return apiVersion
		}
	}
	return ""
}
