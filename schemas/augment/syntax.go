package augment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"
)

// none switches a sort of mark off.
const none = "none"

// A reader reads marks from decoded JSON, so that augment files and schema
// extensions have one syntax. Its methods return zero for a faulty value.
type reader struct {
	origin Origin
	// report, if set, is told of each fault, at a path such as .reference.kind.
	report func(at, message string)
	faults int
}

func (r *reader) fail(at, format string, args ...any) {
	r.faults++
	if r.report != nil {
		r.report(at, fmt.Sprintf(format, args...))
	}
}

func (r *reader) object(at string, v any, known ...string) map[string]any {
	object, ok := v.(map[string]any)
	if !ok {
		r.fail(at, "must be an object")
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if known != nil && !slices.Contains(known, key) {
			r.fail(at+keyStep(key), "unknown field%s", suggest.Hint(key, known))
		}
	}
	return object
}

func (r *reader) text(at string, v any) string {
	s, ok := v.(string)
	if !ok {
		r.fail(at, "must be a string")
	}
	return s
}

func (r *reader) word(at string, v any) string {
	if v == "" {
		r.fail(at, "must not be empty")
	}
	return r.text(at, v)
}

func (r *reader) words(at string, v any) []string {
	list, _ := v.([]any)
	if len(list) == 0 {
		r.fail(at, "must be a list of at least one string")
	}
	words := make([]string, len(list))
	for i, item := range list {
		words[i] = r.word(fmt.Sprintf("%s[%d]", at, i), item)
	}
	return words
}

func (r *reader) choice(at string, v any, allowed ...string) string {
	s, _ := v.(string)
	if !slices.Contains(allowed, s) {
		r.fail(at, "must be %s%s", suggest.Either(allowed), suggest.Hint(s, allowed))
		return ""
	}
	return s
}

// The keys of an entry in an augment file.
const (
	referenceKey = "reference"
	meaningKey   = "meaning"
	mergeKey     = "merge"
	likeKey      = "like"
	inferKey     = "infer"
	valueKey     = "value"
)

// mark reads one key of an entry into s.
func (r *reader) mark(at, key string, v any, s *statement) {
	before, read := r.faults, *s
	switch key {
	case referenceKey:
		if read.noReference = v == none; !read.noReference {
			read.Reference = r.reference(at, v)
		}
	case meaningKey:
		if read.noMeaning = v == none; !read.noMeaning {
			read.Meaning = r.meaning(at, v)
		}
	case mergeKey:
		if read.noMerge = v == none; !read.noMerge {
			read.Merge = r.merge(at, v)
		}
	case likeKey:
		read.like = r.word(at, v)
	case inferKey:
		on, ok := v.(bool)
		if !ok {
			r.fail(at, "must be true or false")
		}
		read.infer = &on
	case valueKey:
		read.value = r.value(at, v, slices.Concat(stringRuleKeys, otherRuleKeys)...)
	}
	if r.faults == before {
		*s = read
	}
}

// propagations holds the roles that propagate, and how they do unless told.
var propagations = map[Role]Propagation{Labels: Create, Annotations: Create, Namespace: Existing, Selector: Never}

func (r *reader) meaning(at string, v any) *Meaning {
	role, roleAt := v, at
	object, long := v.(map[string]any)
	if long {
		r.object(at, v, "is", "propagate", "of", "ports")
		role, roleAt = object["is"], at+".is"
	}
	// kpt's prototype has these in the singular.
	if role == "label" || role == "annotation" {
		role = fmt.Sprint(role, "s")
	}
	m := &Meaning{Origin: r.origin, Role: Role(r.choice(roleAt, role,
		string(Labels), string(Selector), string(Annotations), string(Namespace), string(Image),
		string(Replicas), string(NamePrefix), string(PodTemplate), string(PodSpec)))}
	m.Propagate = propagations[m.Role]
	if given, ok := object["propagate"]; ok && m.Role != "" {
		if m.Propagate == "" {
			r.fail(at+".propagate", "applies only to labels, selector, annotations and namespace")
		}
		m.Propagate = Propagation(r.choice(at+".propagate", given, string(Create), string(Existing), string(Never)))
	}
	if given, ok := object["of"]; ok {
		if m.Of = r.target(at+".of", given); m.Role != Selector {
			r.fail(at+".of", "applies only to a selector")
		}
	}
	if given, ok := object["ports"]; ok {
		if m.Ports = r.word(at+".ports", given); object["of"] == nil {
			r.fail(at+".ports", "applies only beside of")
		}
	}
	return m
}

func (r *reader) merge(at string, v any) *Merge {
	if _, keyed := v.(map[string]any); keyed {
		return &Merge{Origin: r.origin, Strategy: MergeByKeys, Keys: r.words(at+".keys", r.object(at, v, "keys")["keys"])}
	}
	word, _ := v.(string)
	strategy := Strategy(word)
	if !slices.Contains([]Strategy{MergeAsSet, MergeAtomic, MergeGranular}, strategy) {
		r.fail(at, "must be set, atomic, granular, none or {keys: [FIELD, ...]}")
	}
	return &Merge{Origin: r.origin, Strategy: strategy}
}

// target reads KIND or KIND.GROUP.
func (r *reader) target(at string, v any) Target {
	word := r.word(at, v)
	kind, group, _ := strings.Cut(word, ".")
	if word != "" && !isKindName(kind) || strings.Contains(group, "/") {
		r.fail(at, "must be KIND or KIND.GROUP, such as Secret or Deployment.apps, not %q", word)
	}
	return Target{group, kind}
}

func isKindName(word string) bool {
	return word != "" && word[0] >= 'A' && word[0] <= 'Z' && !strings.ContainsFunc(word, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-'
	})
}
