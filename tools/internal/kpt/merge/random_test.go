package merge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/yamllayout"
)

// A setting is a field, a variable, an argument or a line of an embedded file.
type setting struct{ key, value, above, beside string }

// A pod and a step have an id that the merge takes for one more value, and by which the test knows them.
type pod struct {
	id, namespace, name, stamp, file string
	// settings holds the fields, variables, arguments and lines.
	settings [4][]setting
}

type step struct{ id, name, image, configPath, selector, value, when string }

// A sketch is a package that can be edited at random. No two edits write the same word.
type sketch struct {
	pods  []pod
	steps []step
	side  string
	words int
}

func (s *sketch) word() string { s.words++; return fmt.Sprintf("%s%03d", s.side, s.words) }

func upTo(t *rapid.T, n int) int { return rapid.IntRange(0, n-1).Draw(t, "choice") }

func (s *sketch) newStep(t *rapid.T) step {
	f := step{id: s.word(), image: "gcr.io/kpt-fn/set-labels"}
	for _, field := range []*string{&f.name, &f.configPath, &f.selector, &f.when} {
		if upTo(t, 3) == 2 {
			*field = s.word()
		}
	}
	f.value = s.word()
	return f
}

// newSketch makes pods that differ in little but their names.
func newSketch(t *rapid.T) *sketch {
	s := &sketch{side: "o"}
	var like pod
	for i, n := range []int{3, 3, 2, 6} {
		for range n {
			like.settings[i] = append(like.settings[i], setting{key: s.word(), value: s.word()})
		}
	}
	for range 1 + upTo(t, 3) {
		like.id, like.namespace, like.name, like.file = s.word(), "dev", s.word(), fmt.Sprintf("%d.yaml", upTo(t, 2))
		like.stamp = "dev/" + like.name
		s.pods = append(s.pods, like)
	}
	for range 1 + upTo(t, 3) {
		s.steps = append(s.steps, s.newStep(t))
	}
	s.steps[0].image = "gcr.io/kpt-fn/" + []string{"set-labels", "starlark"}[upTo(t, 2)]
	return s
}

// reshape inserts, deletes or moves an item.
func reshape[T any](t *rapid.T, list []T, fresh func() T) []T {
	if how := upTo(t, 3); how > 0 && len(list) > 1 {
		i := upTo(t, len(list))
		taken := list[i]
		if list = slices.Delete(list, i, i+1); how == 1 {
			return list
		}
		fresh = func() T { return taken }
	}
	return slices.Insert(list, upTo(t, len(list)+1), fresh())
}

func (s sketch) edited(t *rapid.T, side string) *sketch {
	s.side, s.pods, s.steps = side, slices.Clone(s.pods), slices.Clone(s.steps)
	for range 1 + upTo(t, 5) {
		[]func(*rapid.T){s.editSetting, s.editSetting, s.editPod, s.editStep}[upTo(t, 4)](t)
	}
	return &s
}

func (s *sketch) editSetting(t *rapid.T) {
	which := upTo(t, 4)
	list := &s.pods[upTo(t, len(s.pods))].settings[which]
	*list = slices.Clone(*list)
	switch e, how := &(*list)[upTo(t, len(*list))], upTo(t, 5); {
	case how == 0:
		e.value = s.word()
	case how == 1 && which < 3:
		e.above = "# " + s.word()
	case how == 2 && which < 3:
		e.beside = "# kpt-set: ${" + s.word() + "}"
	case which < 3:
		*list = reshape(t, *list, func() setting { return setting{key: s.word(), value: s.word()} })
	case how < 3 && len(*list) > 2: // To a merge by lines, a move is a deletion and an insertion.
		i := slices.Index(*list, *e)
		*list = slices.Delete(*list, i, i+1)
	default:
		*list = slices.Insert(*list, upTo(t, len(*list)+1), setting{key: s.word(), value: s.word()})
	}
}

func (s *sketch) editPod(t *rapid.T) {
	p := &s.pods[upTo(t, len(s.pods))]
	// Upstream's resources are stamped as they are fetched, so only a local rename can keep its mark.
	lookAlike := func(p pod) pod {
		if p.id = s.word(); upTo(t, 2) == 0 {
			p.name = s.word()
		} else {
			p.namespace = s.word()
		}
		p.stamp = p.namespace + "/" + p.name
		return p
	}
	switch how := upTo(t, 4); {
	case how == 0 && s.side == "l":
		p.name = s.word()
	case how <= 1:
		*p = lookAlike(*p)
	case how == 2:
		p.file = fmt.Sprintf("%d.yaml", upTo(t, 3))
	default:
		model := *p
		s.pods = reshape(t, s.pods, func() pod { return lookAlike(model) })
	}
}

func (s *sketch) editStep(t *rapid.T) {
	f := &s.steps[upTo(t, len(s.steps))]
	switch how := upTo(t, 9); {
	case how < 3:
		*[]*string{&f.value, &f.selector, &f.when}[how] = s.word()
	case how == 3:
		f.name = cmp.Or(f.name, s.word())
	case how == 4:
		f.configPath = cmp.Or(f.configPath, s.word())
	case how == 5:
		f.image = strings.Replace(f.image, "gcr.io/kpt-fn", "ghcr.io/kptdev/krm-functions-catalog", 1)
	default:
		s.steps = reshape(t, s.steps, func() step { return s.newStep(t) })
	}
}

func (s *sketch) files() Files {
	files := texts{}
	// line formats its value, if there is one.
	line := func(format, value string) string {
		if value == "" {
			return ""
		}
		return fmt.Sprintf(format, value) + "\n"
	}
	for _, p := range s.pods {
		var parts [4]any
		for i, format := range []string{"    %s: %s", "    - name: %s\n      value: %s", "    - --%s=%s", "      %s=%s"} {
			var out strings.Builder
			for _, e := range p.settings[i] {
				out.WriteString(line("    %s", e.above) + strings.TrimRight(fmt.Sprintf(format, e.key, e.value)+" "+e.beside, " ") + "\n")
			}
			parts[i] = out.String()
		}
		files[p.file] += fmt.Sprintf("---\napiVersion: v1\nkind: Pod\nmetadata: # kpt-merge: %s\n  name: %s\n  namespace: %s\n  annotations:\n    id: %s\n    conf: |\n%s"+
			"spec:\n  nodeSelector:\n%s  containers:\n  - name: main\n    env:\n%s    args:\n%s", p.stamp, p.name, p.namespace, p.id, parts[3], parts[0], parts[1], parts[2])
	}
	var notes, steps strings.Builder
	// With a step that stays, no other is the only one of its image, which would be all that names it.
	for i, f := range append(slices.Clone(s.steps), step{id: "last", image: "set-labels", value: "last"}) {
		notes.WriteString(line(fmt.Sprintf("    %smutators.%d: |\n      when: %%s", kptfile.ExpressionsPrefix, i), f.when))
		steps.WriteString(line("  - image: %s", f.image) + line("    tag: %s", f.id) + line("    name: %s", f.name) +
			cmp.Or(line("    configPath: %s", f.configPath), line("    configMap:\n      key: %s", f.value)) + line("    selectors:\n    - kind: %s", f.selector))
	}
	files[kptfile.Name] = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: p\n" + line("  annotations:\n%s", strings.TrimSuffix(notes.String(), "\n")) +
		"pipeline:\n  mutators:\n" + steps.String()
	return filesOf(files)
}

// A fact is a value, a comment or the file of a pod or step.
type fact struct{ id, path string }

// A reading is what a package says.
type reading struct {
	facts map[fact]string
	// lists has the order of the steps, and of each pod's variables and lines.
	lists map[fact][]string
	// names has each id's resource as a conflict gives it.
	names map[string]string
}

func readFacts(t *rapid.T, files Files) reading {
	r := reading{map[fact]string{}, map[fact][]string{}, map[string]string{}}
	note := func(at fact, value string) {
		if value != "" && r.facts[at] != "" {
			t.Fatalf("%v is there twice", at)
		} else if value != "" {
			r.facts[at] = value
		}
	}
	var walk func(at fact, key, n *yaml.Node)
	walk = func(at fact, key, n *yaml.Node) {
		note(fact{at.id, at.path + " above"}, key.HeadComment+n.HeadComment)
		note(fact{at.id, at.path + " beside"}, n.LineComment)
		for i, c := range n.Content {
			if n.Kind == yaml.SequenceNode {
				name, _, _ := strings.Cut(c.Value, "=")
				name = cmp.Or(firstOf("name")(c), name)
				r.lists[at] = append(r.lists[at], name)
				walk(fact{at.id, at.path + "[" + name + "]"}, &yaml.Node{}, c)
			} else if i%2 == 1 {
				walk(fact{at.id, strings.TrimPrefix(at.path+"."+n.Content[i-1].Value, ".")}, n.Content[i-1], c)
			}
		}
		if key.Value != "conf" {
			note(at, n.Value)
			return
		}
		for line := range strings.FieldsSeq(n.Value) {
			name, value, _ := strings.Cut(line, "=")
			r.lists[at] = append(r.lists[at], name)
			note(fact{at.id, "line " + name}, value)
		}
	}
	docs, _ := resourcesOf(files)
	for _, d := range docs {
		if id := yamllayout.Text(d.node, "metadata", "annotations", "id"); id != "" {
			r.names[id] = d.place().Resource
			note(fact{id, "(file)"}, d.file)
			walk(fact{id: id}, &yaml.Node{}, d.node)
			continue
		}
		r.names[""] = d.place().Resource
		for i, f := range content(yamllayout.Get(d.node, "pipeline", "mutators")) {
			id, steps := yamllayout.Text(f, "tag"), fact{"", "pipeline.mutators"}
			r.names[id], r.lists[steps] = d.place().Resource, append(r.lists[steps], id)
			note(fact{id, "when"}, strings.TrimSpace(strings.TrimPrefix(yamllayout.Text(d.node, "metadata", "annotations", fmt.Sprintf("%smutators.%d", kptfile.ExpressionsPrefix, i)), "when:")))
			walk(fact{id: id}, &yaml.Node{}, f)
		}
	}
	return r
}

// An outcome is a merge, with all conflicts decided for one side.
type outcome struct {
	sides     [3]reading
	result    reading
	conflicts []Conflict
}

// reported reports whether a conflict names a fact, or shows one of some words.
func (m outcome) reported(at fact, words ...string) bool {
	return slices.ContainsFunc(m.conflicts, func(c Conflict) bool {
		if !slices.ContainsFunc(m.sides[:], func(r reading) bool { return r.names[at.id] == c.Resource }) || c.Resource == "" {
			return false
		}
		field, _, _ := strings.Cut(c.Field, " (comment")
		return strings.HasPrefix(at.path, field) || c.Field == at.path+" (order)" ||
			slices.ContainsFunc(words, func(word string) bool {
				return word != "" && strings.Contains(c.Origin.Text+c.Upstream.Text+c.Local.Text, word)
			})
	})
}

func (m outcome) checkFacts(t *rapid.T, side int, won bool) {
	old, now, other := m.sides[0].facts, m.sides[side].facts, m.sides[3-side].facts
	all := maps.Clone(old)
	maps.Copy(all, now)
	for at := range all {
		switch got := m.result.facts[at]; {
		case old[at] == now[at] || got == now[at]:
		case at.path == "(file)" && got == "" && old[at] != "": // It was deleted, wherever it was.
		case side == 1 && strings.HasSuffix(at.path, " above") && got == "" && !mentions(other, at): // It describes what is gone.
		case won || !m.reported(at, old[at], now[at], at.id):
			t.Fatalf("the edit of %v from %q to %q is lost: got %q", at, old[at], now[at], got)
		}
	}
}

// mentions reports whether facts has that which a comment is above.
func mentions(facts map[fact]string, comment fact) bool {
	path := strings.TrimSuffix(comment.path, " above")
	return facts[fact{comment.id, path + ".name"}] != "" || facts[fact{comment.id, path}] != "" && !strings.Contains(path, "args")
}

// checkOrder wants each item that a side inserted between its neighbours, and each pair that it turned round to stay so.
func (m outcome) checkOrder(t *rapid.T, side int) {
	for at, list := range m.sides[side].lists {
		old, other, got := m.sides[0].lists[at], m.sides[3-side].lists[at], m.result.lists[at]
		list = slices.DeleteFunc(slices.Clone(list), func(k string) bool {
			return !slices.Contains(got, k) || slices.Contains(old, k) && !slices.Contains(other, k)
		})
		for i, a := range list {
			for j, b := range list[i+1:] {
				from, to := slices.Index(old, a), slices.Index(old, b)
				edit := j == 0 && min(from, to) < 0 || to >= 0 && to < from
				if edit && slices.Index(got, a) > slices.Index(got, b) && !m.reported(at, a, b) {
					t.Fatalf("%s is no longer before %s in %v: %v", a, b, at, got)
				}
			}
		}
	}
}

// A change prints as a diff.
type change [2]Files

func (c change) String() string {
	from, to := c[0], c[1]
	var all []conceal.Change
	names := maps.Clone(from)
	maps.Copy(names, to)
	for _, name := range names.Names() {
		all = append(all, conceal.Change{Name: name, From: name, To: name, Old: from[name], New: to[name]})
	}
	return string(slices.Concat(conceal.Diff(all)...))
}

// Every edit is in the result, on what it was made on, or lost a conflict.
func TestNoEditIsLostOrMisplaced(t *testing.T) {
	seedRapid(t)
	rapid.Check(t, func(t *rapid.T) {
		origin := newSketch(t)
		o, u, l := origin.files(), origin.edited(t, "u").files(), origin.edited(t, "l").files()
		for i, winner := range []Side{Upstream, Local} {
			got, conflicts, err := Package(t.Context(), o, u, l, Options{OnConflict: winner})
			t.Logf("origin: %s\nupstream: %s\nlocal: %s\nresult for %s: %s\n%v", o, change{o, u}, change{o, l}, winner, change{o, got}, conflicts)
			if err != nil {
				t.Fatal(err)
			}
			m := outcome{[3]reading{readFacts(t, o), readFacts(t, u), readFacts(t, l)}, readFacts(t, got), conflicts}
			for at, value := range m.result.facts {
				if value != m.sides[1].facts[at] && value != m.sides[2].facts[at] {
					t.Fatalf("no side has %q at %v", value, at)
				}
			}
			for side := 1; side < 3; side++ {
				m.checkFacts(t, side, side == i+1)
				m.checkOrder(t, side)
			}
		}
	})
}
