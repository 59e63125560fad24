package augment

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft/weft/schemas"
)

// ownExtensions have the syntax of the keys of an augment file. The first two
// names are those of kpt's prototype.
var ownExtensions = []struct{ name, key string }{
	{"x-kubernetes-object-reference", referenceKey},
	{"x-kubernetes-field-meaning", meaningKey},
	{"x-kubernetes-like", likeKey},
	{"x-kubernetes-infer", inferKey},
}

// kustomizeMeanings count by their presence. kustomize never creates the field.
var kustomizeMeanings = []struct {
	name    string
	meaning Meaning
}{
	{"x-kubernetes-annotation", Meaning{Role: Annotations, Propagate: Existing}},
	{"x-kubernetes-label-selector", Meaning{Role: Selector, Propagate: Existing}},
	{"x-kubernetes-identity", Meaning{Role: NamePrefix}},
}

// coreKinds are the kinds of the core group that references commonly name.
var coreKinds = []string{
	"ConfigMap", "Endpoints", "Namespace", "Node", "PersistentVolume", "PersistentVolumeClaim",
	"Pod", "PodTemplate", "ReplicationController", "Secret", "Service", "ServiceAccount",
}

// readExtensions returns what a schema says of itself. It leaves out a faulty
// extension, and tells report, if that is set.
func readExtensions(s *schemas.Schema, report func(at, message string)) statement {
	r := reader{origin: Origin{Pos: s.Pos}, report: report}
	said := statement{Marks: Marks{Merge: schemaMerge(s, &r)}}
	if len(s.Extensions) == 0 {
		return said
	}
	for _, k := range kustomizeMeanings {
		if _, ok := s.Extensions[k.name]; ok {
			said.Meaning = &Meaning{Origin: r.origin, Role: k.meaning.Role, Propagate: k.meaning.Propagate}
		}
	}
	said.Reference = kustomizeReference(s, &r)
	for _, own := range ownExtensions {
		if v, ok := s.Extensions[own.name]; ok {
			r.mark(own.name, own.key, v, &said)
		}
	}
	return said
}

// extension returns a string extension, or "" if the schema does not have it.
func (r *reader) extension(s *schemas.Schema, name string) string {
	if v, ok := s.Extensions[name]; ok {
		return r.text(name, v)
	}
	return ""
}

func kustomizeReference(s *schemas.Schema, r *reader) *Reference {
	const prefix = "x-kubernetes-object-ref-"
	apiVersion, kind := r.extension(s, prefix+"api-version"), r.extension(s, prefix+"kind")
	switch {
	case apiVersion == "" && kind == "":
		return nil
	case apiVersion == "" || kind == "":
		r.fail(prefix+"kind", "must be given together with %sapi-version", prefix)
		return nil
	}
	// To kustomize a bare version is that version of any group.
	group := schemas.Group(apiVersion)
	if group == "" && (apiVersion != "v1" || !slices.Contains(coreKinds, kind)) {
		group = AnyGroup
	}
	ref := fixedReference(r.origin, Target{group, kind})
	ref.NameField = cmp.Or(r.extension(s, prefix+"name-key"), ref.NameField)
	return ref
}

// schemaMerge reads the extensions of server-side apply and of strategic merge.
// Where they disagree, the one that tells items apart wins.
func schemaMerge(s *schemas.Schema, r *reader) *Merge {
	patch, key := r.extension(s, "x-kubernetes-patch-strategy"), r.extension(s, "x-kubernetes-patch-merge-key")
	var merges, replaces bool
	for word := range strings.SplitSeq(patch, ",") {
		word = strings.TrimSpace(word)
		merges, replaces = merges || word == "merge", replaces || word == "replace"
	}
	var strategy Strategy
	var keys []string
	switch {
	case len(s.ListMapKeys) > 0 && (merges || s.ListType == schemas.ListMap):
		strategy, keys = MergeByKeys, s.ListMapKeys
	case merges && key != "":
		strategy, keys = MergeByKeys, []string{key}
	case merges && s.Resolved().Type == schemas.Array, s.ListType == schemas.ListSet:
		strategy = MergeAsSet
	case replaces, s.ListType == schemas.ListAtomic, s.MapType == "atomic":
		strategy = MergeAtomic
	case s.MapType == "granular":
		strategy = MergeGranular
	default:
		return nil
	}
	return &Merge{Origin: r.origin, Strategy: strategy, Keys: keys}
}
