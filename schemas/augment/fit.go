package augment

import (
	"cmp"
	"fmt"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/schemas"
)

// The misfit methods say why a mark cannot hold for a field, or return "".

func (f *Field) referenceMisfit(r *Reference) string {
	s := f.Schema.Resolved()
	switch {
	case s.Type == schemas.Array:
		return "a reference cannot be a list; add [] to the path for its items"
	case r.SelectorField != "":
		if !isA(s, schemas.Object) {
			return "a reference by labels must be an object"
		}
		return lacks(s, r.SelectorField)
	case isA(s, schemas.String):
		return ""
	case isA(s, schemas.Object):
		return lacks(s, r.NameField)
	default:
		return "a reference must be an object or a string"
	}
}

// holderMisfit looks for the other fields that a reference names. A shipped
// reference may name some that a kind lacks, but in a user's that is a slip.
func (f *Field) holderMisfit(r *Reference) string {
	holder := f
	if f.Schema.Resolved().Type == schemas.String {
		for holder.step.sort == toItems {
			holder = holder.parent
		}
		if holder = holder.parent; holder == nil {
			return ""
		}
	}
	return lacks(holder.Schema.Resolved(), r.KindField, r.GroupField, r.APIVersionField, r.NamespaceField)
}

func (f *Field) meaningMisfit(m *Meaning) string {
	want, name := schemas.Object, "an object"
	switch m.Role {
	case Namespace, Image, NamePrefix:
		want, name = schemas.String, "a string"
	case Replicas:
		want, name = schemas.Integer, "an integer"
	default:
	}
	s := f.Schema.Resolved()
	if !isA(s, want) {
		return fmt.Sprintf("a field that means %s must be %s", m.Role, name)
	}
	if m.Propagate != "" && want == schemas.Object && len(s.Properties) > 0 && s.AdditionalProperties == nil && !isOpen(s) {
		return fmt.Sprintf("a field that means %s must be a map; use the path of the map inside it, such as matchLabels", m.Role)
	}
	return ""
}

func (f *Field) mergeMisfit(m *Merge) string {
	s := f.Schema.Resolved()
	switch {
	case m.Strategy == MergeAtomic:
		return ""
	case m.Strategy == MergeGranular:
		if !isA(s, schemas.Object) {
			return "only an object merges field by field"
		}
		return ""
	case !isA(s, schemas.Array):
		return "only a list merges by keys or as a set"
	case m.Strategy == MergeAsSet || s.Items == nil:
		return ""
	case !isA(s.Items.Resolved(), schemas.Object):
		return "only a list of objects merges by keys"
	default:
		return lacks(s.Items.Resolved(), m.Keys...)
	}
}

// isA reports whether a value of s can have a type.
func isA(s *schemas.Schema, t schemas.Type) bool {
	if s.Type == schemas.Untyped && len(s.Properties) > 0 {
		return t == schemas.Object
	}
	return s.Type == t || s.Type == schemas.Untyped
}

// lacks complains of the first named field that an object cannot have.
func lacks(s *schemas.Schema, fields ...string) string {
	if isOpen(s) || s.AdditionalProperties != nil {
		return ""
	}
	for _, name := range fields {
		if name != "" && s.Property(name) == nil {
			return fmt.Sprintf("there is no field %q%s", name, suggest.Hint(name, s.PropertyNames()))
		}
	}
	return ""
}

// misfit returns the first reason why an author's statement cannot hold for f.
func (f *Field) misfit(s statement) string {
	var reasons []string
	if s.Reference != nil {
		reasons = append(reasons, f.referenceMisfit(s.Reference), f.holderMisfit(s.Reference))
	}
	if s.Meaning != nil {
		reasons = append(reasons, f.meaningMisfit(s.Meaning))
	}
	if s.Merge != nil {
		reasons = append(reasons, f.mergeMisfit(s.Merge))
	}
	if s.value != nil {
		reasons = append(reasons, f.valueMisfit(s.value))
	}
	return cmp.Or(reasons...)
}
