package augment

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/schemas"
)

// AnyGroup is the group of a target whose reference does not say.
const AnyGroup = "*"

// A Target is a kind that a reference can name, in any version.
type Target struct {
	// Group is empty for the core group. A leading * stands for any text, as in
	// *.cnrm.cloud.google.com, so compare with [Target.Matches].
	Group string
	Kind  string
}

// Matches reports whether an object of a group and kind can be the target.
func (t Target) Matches(group, kind string) bool {
	return t.Kind == kind && matchGroup(t.Group, group)
}

// String returns KIND.GROUP, or the kind alone for the core group.
func (t Target) String() string {
	if t.Group == "" {
		return t.Kind
	}
	return t.Kind + "." + t.Group
}

func matchGroup(pattern, group string) bool {
	if suffix, wild := strings.CutPrefix(pattern, "*"); wild {
		return strings.HasSuffix(group, suffix)
	}
	return pattern == group
}

// A Reference marks an object or a string that names another object. The fields
// that it mentions are those of its holder: the marked object, or the object
// around the marked string.
type Reference struct {
	Origin Origin

	// Targets are the kinds referred to. With a KindField they are the only
	// kinds that it may name, and may be empty.
	Targets []Target
	// These fields, if set, name the target in each holder.
	KindField, GroupField, APIVersionField string
	// Default stands in for those fields where a holder leaves them out.
	Default Target
	// KindValues, if set, translates the values of KindField, which may be a list.
	KindValues map[string]Target

	// NameField holds the target's name. A marked string is the name itself.
	NameField string
	// SelectorField is set instead of NameField for a reference by labels. It
	// holds a map of the labels that targets have.
	SelectorField string
	// NamespaceField, if set, holds the target's namespace.
	NamespaceField string
}

// Resolve returns the kinds that a holder refers to. There are none if it lacks
// a kind, or names one that is no object's, as an RBAC subject may.
func (r *Reference) Resolve(holder map[string]any) []Target {
	if r.KindValues != nil {
		return r.translate(holder[r.KindField])
	}
	kind := cmp.Or(text(holder, r.KindField), r.Default.Kind)
	group := r.Default.Group
	if apiVersion := text(holder, r.APIVersionField); apiVersion != "" {
		group = schemas.Group(apiVersion)
	} else if given, ok := holder[r.GroupField].(string); ok && r.GroupField != "" {
		group = given
	}
	switch {
	case kind == "" && r.KindField != "":
		return nil
	case kind != "" && len(r.Targets) == 0:
		return []Target{{group, kind}}
	}
	var found []Target
	for _, t := range r.Targets {
		switch {
		case kind != "" && kind != t.Kind:
		case matchGroup(group, t.Group):
			found = append(found, t)
		case matchGroup(t.Group, group):
			found = append(found, Target{group, t.Kind})
		}
	}
	return found
}

func (r *Reference) translate(value any) []Target {
	values, ok := value.([]any)
	if !ok {
		values = []any{value}
	}
	var found []Target
	for _, v := range values {
		word, _ := v.(string)
		if t, ok := r.KindValues[word]; ok && !slices.Contains(found, t) {
			found = append(found, t)
		}
	}
	return found
}

// String returns the reference in a few words, such as "refers to Secret".
func (r *Reference) String() string {
	if r.SelectorField != "" {
		return "selects " + r.Describe()
	}
	return "refers to " + r.Describe()
}

// Describe names the targets, as in "Role.iam.aws.upbound.io" or
// "the kind in `kind`, by default Service".
func (r *Reference) Describe() string {
	targets := r.Targets
	for _, value := range slices.Sorted(maps.Keys(r.KindValues)) {
		targets = append(slices.Clip(targets), r.KindValues[value])
	}
	name := func(t Target) string { return strings.TrimSuffix(t.String(), "."+AnyGroup) }
	var names []string
	for _, t := range targets {
		names = append(names, name(t))
	}
	switch {
	case r.KindField == "" && len(names) == 0:
		return name(r.Default)
	case r.KindField == "":
		return suggest.Either(names)
	}
	about := "the kind in `" + r.KindField + "`"
	if len(names) > 0 {
		about += " (" + suggest.Either(names) + ")"
	}
	if r.Default.Kind != "" {
		about += ", by default " + name(r.Default)
	}
	return about
}

// fixedReference returns a reference by the field name to one kind.
func fixedReference(origin Origin, target Target) *Reference {
	return &Reference{Origin: origin, Targets: []Target{target}, Default: Target{Group: AnyGroup}, NameField: "name"}
}

func text(holder map[string]any, field string) string {
	if field == "" {
		return ""
	}
	s, _ := holder[field].(string)
	return s
}
