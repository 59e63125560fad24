package k8stypes

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/builtin"
)

// A valueRule is a shipped rule of a kind or a definition, with every place where the types make it.
type valueRule struct {
	name   string
	probes []probe
	places []place
}

// A place is a path from the top of a kind, with the samples that have it.
type place struct {
	kind  *schemas.Kind
	path  []string
	spots []spot
}

type spot struct {
	sample object.Map
	at     object.Path
}

func (p place) String() string { return p.kind.Name + " " + strings.Join(p.path, ".") }

// forbidden matches the places that no valid new object has.
var forbidden = regexp.MustCompile(`\.ephemeralContainers\.|^CronJob spec\.jobTemplate\.spec\.selector\.|^VolumeAttachment spec\.source\.inlineVolumeSpec\.`)

// shippedRules finds the rules by walking every built-in kind. It fails for a place that has no sample.
func shippedRules(t *testing.T, samples []object.Map) (rules []*valueRule) {
	t.Helper()
	kinds, err := builtin.OpenBare(builtin.Default)
	if err != nil {
		t.Fatal(err)
	}
	set, byName := augment.New(nil, nil), map[string]*valueRule{}
	used := map[augment.Syntax]bool{}
	var kind *schemas.Kind
	add := func(owner string, above []string, found []augment.ValueRule) {
		for _, r := range found {
			p := place{kind: kind, path: slices.Concat(above, r.Path)}
			if forbidden.MatchString(p.String()) {
				continue
			}
			for _, sample := range samples {
				if object.TypeOf(sample) == (object.Type{APIVersion: kind.APIVersion(), Kind: kind.Name}) {
					p.spots = append(p.spots, spotsIn(sample, nil, p.path)...)
				}
			}
			if len(p.spots) == 0 {
				t.Fatalf("no sample has a place for %s", p)
			}
			if syntax := cmp.Or(r.Keys, r.Value).Syntax; syntax != "" {
				used[syntax] = true
			}
			name := owner + " " + strings.Join(r.Path, ".")
			if byName[name] == nil {
				byName[name] = &valueRule{name: name, probes: probesOf(t, r.Value)}
				rules = append(rules, byName[name])
			}
			byName[name].places = append(byName[name].places, p)
		}
	}
	var walk func(s *schemas.Schema, path []string, above []*schemas.Definition)
	walk = func(s *schemas.Schema, path []string, above []*schemas.Definition) {
		if s == nil || slices.Contains(above, s.Ref) {
			return
		}
		if len(path) > 0 && s.Ref != nil {
			above = append(slices.Clip(above), s.Ref)
			add(s.Ref.ShortName(), path, set.DefinitionValues(s.Ref, true))
		}
		s, path = s.Resolved(), slices.Clip(path)
		for _, p := range s.Properties {
			walk(p.Schema, append(path, p.Name), above)
		}
		walk(s.Items, append(path, augment.EachItem), above)
		walk(s.AdditionalProperties, append(path, augment.EachValue), above)
	}
	for _, id := range kinds.List() {
		if kind, err = kinds.Kind(id.APIVersion, id.Kind); err != nil {
			t.Fatal(err)
		}
		add(kind.String(), nil, set.KindValues(kind))
		walk(kind.Schema, nil, nil)
	}
	if len(used) != len(augment.Syntaxes) {
		t.Fatalf("a syntax that no rule has goes untested; these are used: %v", used)
	}
	return rules
}

// spotsIn follows a path through a sample, which need not have the last field.
func spotsIn(sample object.Map, at object.Path, path []string) (spots []spot) {
	if len(path) == 0 {
		return []spot{{sample, at}}
	}
	var below []object.Path
	switch v := at.Get(sample).(type) {
	case object.List:
		for i := range v {
			below = append(below, at.Index(i))
		}
	case object.Map:
		keys := path[:1]
		if path[0] == augment.EachValue {
			keys = object.Keys(v)
		}
		for _, key := range keys {
			below = append(below, at.Key(key))
		}
	}
	for _, at := range below {
		spots = append(spots, spotsIn(sample, at, path[1:])...)
	}
	return spots
}

// objects returns the samples with a probe at the place.
func (p place) objects(probe probe) (all []object.Map) {
	for _, s := range p.spots {
		// Keys and counts need a map or a list to change.
		if s.at.Get(s.sample) != nil || !probe.isKey && !probe.isCount {
			all = append(all, probe.put(s.sample, s.at)...)
		}
	}
	return all
}

// readSamples returns the objects of testdata/values.yaml, with their pod specs.
func readSamples(t *testing.T) (samples []object.Map) {
	t.Helper()
	docs, err := object.ReadFile("testdata/values.yaml")
	if err != nil {
		t.Fatal(err)
	}
	objectsIn := func(v object.Value) (all []object.Map) {
		list, _ := v.(object.List)
		for _, item := range list {
			m, _ := item.(object.Map)
			all = append(all, m)
		}
		return all
	}
	pods := objectsIn(docs[0]["pods"])
	for _, pod := range pods {
		var sidecars object.List
		for _, c := range objectsIn(pod["containers"]) {
			sidecars = append(sidecars, object.With(c, "restartPolicy", "Always"))
		}
		pods = append(pods, object.With(object.With(pod, "initContainers", sidecars), "containers", object.List{object.Map{"name": "last", "image": "img"}}))
	}
	for _, o := range objectsIn(docs[0]["objects"]) {
		if !strings.Contains(object.JSON(o), `POD"`) {
			samples = append(samples, o)
			continue
		}
		for _, pod := range pods {
			samples = append(samples, replace(replace(o, "POD", pod), "JOB POD", object.With(pod, "restartPolicy", "Never")))
		}
	}
	return samples
}
