package augment

import (
	"strings"

	"github.com/weft/weft/schemas"
)

// Marks are what is known of one field. Each is nil where nothing is. They are
// shared, and must not be changed.
type Marks struct {
	Reference *Reference
	Meaning   *Meaning
	Merge     *Merge
}

// Is reports whether the field has the given role.
func (m Marks) Is(role Role) bool { return m.Meaning != nil && m.Meaning.Role == role }

// Lines describes each mark, with its origin in parentheses.
func (m Marks) Lines() []string {
	var lines []string
	if m.Reference != nil {
		lines = append(lines, m.Reference.String()+" ("+m.Reference.Origin.String()+")")
	}
	if m.Meaning != nil {
		lines = append(lines, m.Meaning.String()+" ("+m.Meaning.Origin.String()+")")
	}
	if m.Merge != nil {
		lines = append(lines, m.Merge.String()+" ("+m.Merge.Origin.String()+")")
	}
	return lines
}

// String joins [Marks.Lines]. It is empty for a field without marks.
func (m Marks) String() string { return strings.Join(m.Lines(), "; ") }

// An Origin says where a mark came from. It is zero for an extension in a
// schema that has no positions, such as a built-in one.
type Origin struct {
	// Pos is the place of a mark in the user's augment file or in a schema.
	Pos schemas.Position
	// Set names the shipped augment that gave the mark, such as "kubernetes".
	Set string
	// Inferred means that the mark rests on the shape of the field alone.
	Inferred bool
}

// String returns the origin in a few words.
func (o Origin) String() string {
	var from string
	switch {
	case o.Set != "":
		from = "shipped: " + o.Set
	case o.Pos != schemas.Position{}:
		from = o.Pos.String()
	case o.Inferred:
		return "inferred"
	default:
		return "schema"
	}
	if o.Inferred {
		return "inferred, " + from
	}
	return from
}

// A Role is what a value is to Kubernetes.
type Role string

// The roles.
const (
	Labels      Role = "labels"      // A map of an object's own labels.
	Selector    Role = "selector"    // A map of labels that other objects must have.
	Annotations Role = "annotations" // A map of annotations.
	Namespace   Role = "namespace"   // The name of a namespace.
	Image       Role = "image"       // A container image.
	Replicas    Role = "replicas"    // A number of pods.
	NamePrefix  Role = "namePrefix"  // A string that takes the prefix of names.
	PodTemplate Role = "podTemplate" // Its fields get the marks of PodTemplateSpec.
	PodSpec     Role = "podSpec"     // Its fields get the marks of PodSpec.
)

// A Propagation says whether labels, annotations or a namespace that are set on
// a whole package go into a field.
type Propagation string

// The propagations.
const (
	Create   Propagation = "create"   // Yes, and the field is made if it is absent.
	Existing Propagation = "existing" // Only if the field is there.
	Never    Propagation = "never"    // No: the field is about other objects, or cannot change.
)

// A Meaning gives a field a role.
type Meaning struct {
	Origin Origin
	Role   Role
	// Propagate is set for Labels, Selector, Annotations and Namespace.
	Propagate Propagation
	// Of, if set, is the kind that a Selector picks: Pod for any workload. Ports is then a path
	// from the object that has the selector to the names of ports that the picked objects must have.
	Of    Target
	Ports string
}

// String returns the role, and how values propagate into it.
func (m *Meaning) String() string {
	role := string(m.Role)
	if m.Of.Kind != "" {
		role += " of " + m.Of.String()
	}
	switch m.Propagate {
	case Create:
		return role + ", always set"
	case Existing:
		return role + ", set where present"
	default:
		return role
	}
}

// A Strategy is a way to merge two versions of a value.
type Strategy string

// The strategies.
const (
	MergeByKeys   Strategy = "keys"     // Items of a list are matched by their keys.
	MergeAsSet    Strategy = "set"      // Items of a list are matched by their values.
	MergeAtomic   Strategy = "atomic"   // The list or object is one value.
	MergeGranular Strategy = "granular" // Fields of an object merge one by one, as they do unmarked.
)

// A Merge says how a list or an object merges.
type Merge struct {
	Origin   Origin
	Strategy Strategy
	// Keys are the fields that identify an item, for MergeByKeys.
	Keys []string
}

// String returns the strategy in a few words.
func (m *Merge) String() string {
	switch m.Strategy {
	case MergeByKeys:
		return "merges by " + strings.Join(m.Keys, ", ")
	case MergeAsSet:
		return "merges as a set"
	case MergeGranular:
		return "merges field by field"
	default:
		return "merges as one value"
	}
}

// A statement is what one layer says of one field.
type statement struct {
	Marks
	// These switch a sort of mark off for the layers below.
	noReference, noMeaning, noMerge bool
	// like names a definition whose marks the field takes.
	like  string
	infer *bool
	value *Value
}

// inferred returns the statement with its marks flagged as inferred.
func (s statement) inferred() statement {
	if s.Reference != nil {
		s.Reference = new(*s.Reference)
		s.Reference.Origin.Inferred = true
	}
	if s.Meaning != nil {
		s.Meaning = new(*s.Meaning)
		s.Meaning.Origin.Inferred = true
	}
	if s.Merge != nil {
		s.Merge = new(*s.Merge)
		s.Merge.Origin.Inferred = true
	}
	return s
}
