package augment

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/schemas"
)

// A part is where a reference gets its kind, group or apiVersion.
type part struct {
	field    string
	value    string // The fixed value, or the field's default.
	hasValue bool
}

func (p part) given() bool { return p.field != "" || p.hasValue }

// reference reads a target, or the long form, which extends kpt's prototype.
func (r *reader) reference(at string, v any) *Reference {
	if _, short := v.(string); short {
		return fixedReference(r.origin, r.target(at, v))
	}
	before := r.faults
	object := r.object(at, v, "targets", "kind", "group", "apiVersion", "name", "namespace", "selector")
	kind := r.part(at, object, "kind", "values")
	group, apiVersion := r.part(at, object, "group"), r.part(at, object, "apiVersion")
	ref := &Reference{
		Origin: r.origin, KindField: kind.field, GroupField: group.field, APIVersionField: apiVersion.field,
		Default:   Target{AnyGroup, kind.value},
		NameField: r.field(at, object, "name"), NamespaceField: r.field(at, object, "namespace"), SelectorField: r.field(at, object, "selector"),
	}
	if group.hasValue {
		ref.Default.Group = group.value
	} else if apiVersion.hasValue {
		ref.Default.Group = schemas.Group(apiVersion.value)
	}
	if targets, ok := object["targets"]; ok {
		for i, word := range r.words(at+".targets", targets) {
			ref.Targets = append(ref.Targets, r.target(fmt.Sprintf("%s.targets[%d]", at, i), word))
		}
	}
	if long, _ := object["kind"].(map[string]any); long["values"] != nil {
		values := r.object(at+".kind.values", long["values"])
		ref.KindValues = make(map[string]Target, len(values))
		for _, value := range slices.Sorted(maps.Keys(values)) {
			ref.KindValues[value] = r.target(at+".kind.values"+keyStep(value), values[value])
		}
	}

	fixed := kind.field == "" && kind.hasValue
	switch {
	case r.faults > before:
	case !kind.given() && ref.Targets == nil:
		r.fail(at, "needs a kind or targets")
	case kind.hasValue && !isKindName(kind.value):
		r.fail(at+".kind", "%q is not the name of a kind", kind.value)
	case fixed && ref.Targets != nil:
		r.fail(at+".targets", "cannot stand beside a fixed kind")
	case fixed && !group.given() && !apiVersion.given():
		r.fail(at, `needs a group or an apiVersion; the core group is ""`)
	case ref.KindValues != nil && kind.field == "":
		r.fail(at+".kind.values", "needs fromField")
	case ref.NameField != "" && ref.SelectorField != "":
		r.fail(at+".selector", "cannot stand beside name")
	case fixed && group.field == "" && apiVersion.field == "":
		ref.Targets, ref.Default = []Target{ref.Default}, Target{Group: AnyGroup}
	}
	if ref.NameField == "" && ref.SelectorField == "" {
		ref.NameField = "name"
	}
	return ref
}

// part reads VALUE, {hardcoded: VALUE} or {fromField: FIELD, default: VALUE}.
func (r *reader) part(at string, object map[string]any, key string, more ...string) part {
	v, ok := object[key]
	if !ok {
		return part{}
	}
	if value, ok := v.(string); ok {
		return part{value: value, hasValue: true}
	}
	at += "." + key
	long := r.object(at, v, append(more, "hardcoded", "fromField", "default")...)
	fixed, isFixed := long["hardcoded"]
	field, hasField := long["fromField"]
	fallback, hasDefault := long["default"]
	switch {
	case long == nil:
		return part{}
	case isFixed == hasField, isFixed && hasDefault:
		r.fail(at, "must have either hardcoded, or fromField with an optional default")
		return part{}
	case isFixed:
		return part{value: r.text(at+".hardcoded", fixed), hasValue: true}
	}
	p := part{field: r.word(at+".fromField", field), hasValue: hasDefault}
	if hasDefault {
		p.value = r.text(at+".default", fallback)
	}
	return p
}

// field reads {fromField: FIELD}.
func (r *reader) field(at string, object map[string]any, key string) string {
	v, ok := object[key]
	if !ok {
		return ""
	}
	at += "." + key
	if long, _ := v.(map[string]any); long["fromField"] == nil {
		r.fail(at, "must be {fromField: FIELD}")
		return ""
	}
	return r.word(at+".fromField", r.object(at, v, "fromField")["fromField"])
}
