package verdict

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/schemas"
)

// A mutant is an object with one change.
type mutant struct {
	object object.Map
	change string
}

type site struct {
	path   object.Path
	schema *schemas.Schema
}

// A mutator knows the schema of an object, and nothing of the server's rules.
type mutator struct {
	*rand.Rand
	root  object.Map
	sites []site
	texts []string
}

// These are the client's or the server's to set.
var untouched = strings.Fields(`apiVersion kind status metadata.namespace metadata.uid metadata.resourceVersion metadata.generation metadata.selfLink
	metadata.managedFields metadata.creationTimestamp metadata.deletionTimestamp metadata.deletionGracePeriodSeconds`)

func newMutator(random *rand.Rand, kind *schemas.Kind, root object.Map) *mutator {
	m := &mutator{Rand: random, root: root}
	m.survey(site{schema: kind.Schema}, root)
	return m
}

func (m *mutator) survey(at site, value object.Value) {
	if at.schema == nil || slices.Contains(untouched, at.path.String()) {
		return
	}
	m.sites = append(m.sites, at)
	switch s := at.schema.Resolved(); value := value.(type) {
	case string:
		m.texts = append(m.texts, value)
	case object.List:
		for i, item := range value {
			m.survey(site{at.path.Index(i), s.Items}, item)
		}
	case object.Map:
		for _, key := range object.Keys(value) {
			child := s.Property(key)
			if child == nil {
				child = s.AdditionalProperties
			}
			m.survey(site{at.path.Key(key), child}, value[key])
		}
	}
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// wellTyped removes, replaces, repeats or adds one value.
func (m *mutator) wellTyped() mutant {
	for {
		at := pick(m.Rand, m.sites...)
		s, value := at.schema.Resolved(), at.path.Get(m.root)
		list, _ := value.(object.List)
		fields, isMap := value.(object.Map)
		switch way := m.IntN(6); {
		case way == 0 && len(at.path) > 0:
			return mutant{at.path.Remove(m.root), fmt.Sprintf("%s is removed", at.path)}
		case way < 4 && len(list) > 0:
			return m.set(at.path, append(slices.Clip(list), pick(m.Rand, list[0], m.value(s.Items, 2))))
		case way < 5 && isMap && len(s.Properties) > 0:
			if p := pick(m.Rand, s.Properties...); !slices.Contains(untouched, at.path.Key(p.Name).String()) {
				return m.set(at.path.Key(p.Name), m.value(p.Schema, 3))
			}
		case way < 5 && isMap && s.AdditionalProperties != nil:
			return m.set(at.path, object.With(fields, m.text(), m.value(s.AdditionalProperties, 1)))
		case len(at.path) > 0 && at.path.String() != "metadata":
			return m.set(at.path, m.value(at.schema, 2))
		}
	}
}

// illTyped gives a field a value of any type, or adds an unknown one.
func (m *mutator) illTyped() mutant {
	at := pick(m.Rand, m.sites...)
	if _, isMap := at.path.Get(m.root).(object.Map); len(at.path) == 0 || isMap && m.IntN(2) == 0 {
		return m.set(at.path.Key("bogus"), "1")
	}
	return m.set(at.path, pick[object.Value](m.Rand, nil, true, int64(1), int64(1)<<40, 1.5, "x y", object.List{int64(1)}, object.Map{}))
}

func (m *mutator) set(path object.Path, value object.Value) mutant {
	return mutant{path.Set(m.root, value), fmt.Sprintf("%s is %.300s", path, object.JSON(value))}
}

func (m *mutator) text() string {
	own := pick(m.Rand, append(m.texts, "web")...)
	return pick(m.Rand, own, own, own, strings.ToUpper(own), own+"-", own+"x", "", "web", "1st", "Bad_Name", "a.b", "a b", "*", "/abs", "../up", "example.org/name",
		"None", "192.0.2.9", "2001:db8::9", "192.0.2.0/24", "50%", "150%", "https://example.org", "é", strings.Repeat("a", 64), strings.Repeat("a", 254))
}

func (m *mutator) value(site *schemas.Schema, depth int) object.Value {
	number := pick[int64](m.Rand, -1, 0, 1, 1, 2, 3, 10, 101, 600, 8080, 65536, 1<<31-1)
	switch s := site.Resolved(); {
	case site.Ref != nil && site.Ref.Name == schemas.QuantityName:
		return pick(m.Rand, "-1", "0", "1m", "1", "1.5", "64Mi", "100Gi")
	case len(s.Enum) > 0 && m.IntN(4) > 0:
		return pick(m.Rand, s.Enum...)
	case s.Type == schemas.Integer, s.Type == schemas.Number, s.IntOrString && m.IntN(2) == 0:
		return number
	case s.Type == schemas.Boolean:
		return m.IntN(2) == 0
	case s.Format == schemas.Base64Format:
		return pick(m.Rand, "", "aGk=", "e30=")
	case s.Format == "date-time":
		return "2025-01-02T03:04:05.000000Z"
	case s.Type == schemas.String, s.IntOrString:
		return m.text()
	case s.Type == schemas.Array:
		list := object.List{}
		for range pick(m.Rand, 0, 1, 1, 1, 2) {
			list = append(list, m.value(s.Items, depth))
		}
		return list
	default:
		fields := object.Map{}
		if s.AdditionalProperties != nil {
			fields[m.text()] = m.value(s.AdditionalProperties, depth-1)
		}
		for _, p := range s.Properties {
			if s.Requires(p.Name) || depth > 0 && m.IntN(len(s.Properties)+1) < 2 {
				fields[p.Name] = m.value(p.Schema, depth-1)
			}
		}
		return fields
	}
}
