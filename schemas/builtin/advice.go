package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/version"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
)

// retired says what took the place of the kinds that no minor has in any version.
var retired = map[string]string{
	"PodSecurityPolicy": "it was removed in 1.25, and Pod Security Admission takes its place",
}

// Advice says what to write in place of a kind that [Version.Nearest] lacks. It returns ""
// if the kind is not one of Kubernetes' own, or if the cluster may serve it after all.
func Advice(v Version, id archive.ID) string {
	minor, group := v.Nearest, schemas.Group(id.APIVersion)
	best := Successor(v, id)
	var elsewhere []string
	var later string
	for _, m := range Minors() {
		a, err := OpenBare(m)
		if err != nil {
			continue
		}
		for _, other := range a.List() {
			switch {
			case other == id:
				elsewhere = append(elsewhere, m)
			case sameKind(id, other) && m > minor && later == "":
				later = fmt.Sprintf("it is served as %s from %s", other.APIVersion, m)
			}
		}
	}
	// An older cluster may still have what was removed before the oldest minor.
	if v.Older && len(elsewhere) == 0 && (best != "" || later == "") {
		return ""
	}
	var advice []string
	if best != "" {
		if v.Newer && follows(versionOf(id.APIVersion), versionOf(best)) {
			return ""
		}
		advice = append(advice, "use "+best)
	}
	switch {
	case len(elsewhere) > 0:
		advice = append(advice, "it is served by "+strings.Join(elsewhere, ", "))
	case best != "":
	case later != "":
		advice = append(advice, later)
	case retired[id.Kind] != "" && (group == "policy" || group == "extensions"):
		advice = append(advice, retired[id.Kind])
	default:
		return ""
	}
	return fmt.Sprintf("Kubernetes %s does not serve %s as %s; %s", v.Minor, id.Kind, id.APIVersion, strings.Join(advice, "; "))
}

// Successor returns the best other apiVersion in which [Version.Nearest] serves a kind, or "".
func Successor(v Version, id archive.ID) (best string) {
	a, err := OpenBare(v.Nearest)
	if err != nil {
		return ""
	}
	for _, other := range a.List() {
		if other != id && sameKind(id, other) && (best == "" || version.CompareKubeAwareVersionStrings(versionOf(other.APIVersion), versionOf(best)) > 0) {
			best = other.APIVersion
		}
	}
	return best
}

// sameKind allows for the group extensions, which was split over several others.
func sameKind(id, other archive.ID) bool {
	group := schemas.Group(id.APIVersion)
	return other.Kind == id.Kind && (schemas.Group(other.APIVersion) == group || group == "extensions")
}

// follows reports whether an API version could be added after another, as v2alpha1 after v1.
func follows(a, b string) bool {
	major := func(s string) string { return s[:strings.IndexAny(s+"a", "ab")] }
	return cmp.Or(version.CompareKubeAwareVersionStrings(major(a), major(b)), version.CompareKubeAwareVersionStrings(a, b)) > 0
}

func versionOf(apiVersion string) string {
	return apiVersion[strings.IndexByte(apiVersion, '/')+1:]
}

// MayServe reports whether a group could be one of Kubernetes' own, without
// opening an archive.
func MayServe(apiVersion string) bool {
	group := schemas.Group(apiVersion)
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
}

// ownGroups are those that a server has without any CRD.
var ownGroups = strings.Fields(`admissionregistration apiextensions apiregistration authentication authorization certificates
	coordination discovery events flowcontrol.apiserver internal.apiserver networking node rbac.authorization resource scheduling storage storagemigration`)

// IsGroup reports whether a group is one of Kubernetes' own, in any version.
func IsGroup(group string) bool {
	name, inK8s := strings.CutSuffix(group, ".k8s.io")
	return !strings.Contains(group, ".") || inK8s && slices.Contains(ownGroups, name)
}
