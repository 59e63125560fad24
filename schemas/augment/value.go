package augment

import (
	"cmp"
	"embed"
	"slices"
	"sync"

	"github.com/weft/weft/schemas"
)

// A Value is a rule of a single value, for generated types. It is no part of
// [Marks]: rules add up where marks overrule each other, and they do not follow
// a like, since nothing validates a CRD's copy of a container as a container.
type Value struct {
	Origin Origin
	// Keywords holds the parts of the rule that a schema could state.
	Keywords *schemas.Schema
	Syntax   Syntax
	// OrEmpty lets an empty string pass, which often means that the field is unset.
	OrEmpty bool
	// Keys is the rule for the keys of a map, or nil.
	Keys *Value
}

// The steps of a [ValueRule]'s path that are no field's name.
const (
	EachItem  = "[]"
	EachValue = "[*]"
)

// A ValueRule is a rule, with the way to its value from a kind or a definition.
type ValueRule struct {
	Path []string
	*Value
}

//go:embed shipped/values/*.yaml
var valueFiles embed.FS

// shippedValues is apart from the other augments, which many more commands read.
var shippedValues = sync.OnceValue(func() []*File { return mustLoad(valueFiles, "shipped/values/*.yaml") })

// KindValues returns the rules whose paths start at a kind. Those of its own
// definition are among them, and those of the definitions below it are not.
func (s *Set) KindValues(kind *schemas.Kind) []ValueRule {
	return s.values(kind.IsBuiltin(), func(t *target) bool {
		return t.matches(kind.Group, kind.Version, kind.Name) || kind.Schema.Ref != nil && t.definition == kind.Schema.Ref.Name
	})
}

// DefinitionValues returns the rules whose paths start at a definition. The
// shipped ones hold only where built-in kinds use it, so the caller must ask for them.
func (s *Set) DefinitionValues(def *schemas.Definition, withShipped bool) []ValueRule {
	return s.values(withShipped && def.IsBuiltin(), func(t *target) bool { return t.definition == def.Name })
}

func (s *Set) values(withShipped bool, wanted func(*target) bool) (rules []ValueRule) {
	files := s.files
	if withShipped {
		files = slices.Concat(files, shippedValues())
	}
	for _, file := range files {
		for _, t := range file.targets {
			if !wanted(t) {
				continue
			}
			for _, e := range t.entries {
				if e.value != nil {
					rules = append(rules, ValueRule{Path: valuePath(e.steps), Value: e.value})
				}
			}
		}
	}
	return rules
}

func valuePath(steps []step) []string {
	path := make([]string, len(steps))
	for i, st := range steps {
		path[i] = cmp.Or(map[stepSort]string{toItems: EachItem, toValues: EachValue}[st.sort], st.name)
	}
	return path
}

// ValueRules returns the rules for the value of f, whichever kind or definition above it has them.
func (f *Field) ValueRules() (values []*Value) {
	var steps []step
	for at := f; at != nil; at = at.parent {
		var rules []ValueRule
		if at.isKind() {
			rules = f.set.KindValues(f.kind)
		} else if at.Schema.Ref != nil {
			rules = f.set.DefinitionValues(at.Schema.Ref, f.kind == nil || f.kind.IsBuiltin())
		}
		path := valuePath(steps)
		for _, rule := range rules {
			if slices.Equal(rule.Path, path) {
				values = append(values, rule.Value)
			}
		}
		steps = slices.Insert(steps, 0, at.step)
	}
	return values
}

// IsForStrings reports whether the rule demands anything of a string.
func (v *Value) IsForStrings() bool {
	k := v.Keywords
	return v.Syntax != "" || k.Pattern != "" || k.MinLength != nil || k.MaxLength != nil || k.Enum != nil
}

func (v *Value) isForNumbers() bool { return v.Keywords.Minimum != nil || v.Keywords.Maximum != nil }

func (f *Field) valueMisfit(v *Value) string {
	switch s := f.Schema.Resolved(); {
	case v.isForNumbers() && !s.IntOrString && !isA(s, schemas.Integer) && !isA(s, schemas.Number):
		return "only a number has a minimum or a maximum"
	case v.IsForStrings() && s.Type == schemas.Array:
		return "a list has no syntax, pattern, length or enum; add [] to the path for its items"
	case v.IsForStrings() && !s.IntOrString && !isA(s, schemas.String):
		return "only a string has a syntax, a pattern, a length or an enum"
	case v.Keywords.MaxItems != nil && !isA(s, schemas.Array):
		return "only a list has maxItems"
	case v.Keys != nil && (s.AdditionalProperties == nil || len(s.Properties) > 0):
		return "only a map has a rule for its keys"
	default:
		return ""
	}
}
