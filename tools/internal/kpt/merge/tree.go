package merge

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/objects"
)

// A tree is one of the three versions.
type tree struct {
	// files loses those that have been settled.
	files Files
	// parsed holds the files of resources.
	parsed map[string]*file
	// packages holds the Kptfile of each package, by its folder.
	packages map[string]*kptfile.Kptfile
	// below lists all files below each subpackage of any tree.
	below map[string][]string
}

func (m *merger) trees() []*tree { return []*tree{m.origin, m.upstream, m.local} }

func (m *merger) read(origin, upstream, local Files) error {
	var errs [3]error
	m.origin, errs[0] = readTree("origin", origin)
	m.upstream, errs[1] = readTree("upstream", upstream)
	m.local, errs[2] = readTree("local", local)
	return errors.Join(errs[:]...)
}

func readTree(side string, files Files) (*tree, error) {
	t := &tree{files: Files{}, parsed: map[string]*file{}, packages: map[string]*kptfile.Kptfile{}, below: map[string][]string{}}
	// Open needs a Kptfile, but any folder can be an upstream.
	readable := Files{kptfile.Name: []byte("apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: none}\n")}
	for name, data := range files {
		if data == nil {
			data = []byte{}
		}
		if t.files[name] = data; path.Ext(name) != ".json" {
			readable[name] = data
		}
	}
	opened, err := kptfile.Open("", readable)
	problems := diag.Of(err)
	for _, p := range opened.Root.All() {
		t.packages[p.Path] = p.Kptfile
		for _, name := range p.Names {
			items := opened.Streams[name].Items()
			isOther := func(item *yaml.RNode) bool {
				return path.Base(name) != kptfile.Name && (item.GetApiVersion() == "" || item.GetKind() == "" || item.GetName() == "")
			}
			if data := t.files[name]; data != nil && utf8.Valid(data) && !slices.ContainsFunc(items, isOther) {
				if f := cut(name, p.Path, string(data), items); f != nil {
					t.parsed[name] = f
					problems = append(problems, duplicates(f.docs)...)
				}
			}
		}
	}
	var errs []error
	for _, p := range problems.Sorted() {
		errs = append(errs, fmt.Errorf("%s: %w", side, p))
	}
	return t, errors.Join(errs...)
}

// definitions returns the CRDs, XRDs and augments.
func (t *tree) definitions() (found []*yaml.RNode) {
	for _, name := range t.files.Names() {
		var docs []*doc
		if f := t.parsed[name]; f != nil {
			docs = f.docs
		} else if path.Ext(name) == ".json" {
			docs, _ = resourcesOf(Files{name: t.files[name]})
		}
		for _, d := range docs {
			if kind := yamllayout.Text(d.node, "kind"); kind == augment.Kind || strings.HasSuffix(kind, "ResourceDefinition") {
				found = append(found, yaml.NewRNode(d.node))
			}
		}
	}
	return found
}

// distinct keeps one version of each definition: the first, unless that is the origin's and another is not.
func (m *merger) distinct(definitions []*yaml.RNode) (out []*yaml.RNode) {
	old := map[uint64]bool{}
	for _, item := range m.origin.definitions() {
		old[m.sum(yamllayout.Get(item.YNode(), "spec")).value] = true
	}
	seen := map[objects.ID]bool{}
	for _, wantOld := range []bool{false, true} {
		added := map[objects.ID]bool{}
		specs := map[uint64]bool{}
		for _, item := range definitions {
			id, spec := objects.IDOf(yamllayout.Named(item.YNode())), m.sum(yamllayout.Get(item.YNode(), "spec")).value
			if old[spec] == wantOld && !seen[id] && !specs[spec] {
				out, added[id], specs[spec] = append(out, item), true, true
			}
		}
		maps.Copy(seen, added)
	}
	return out
}

// subpackages settles those that are added, deleted or updated whole.
func (m *merger) subpackages() error {
	dirs := map[string]*kptfile.Kptfile{}
	for _, t := range m.trees() {
		maps.Copy(dirs, t.packages)
	}
	delete(dirs, ".")
	for _, t := range m.trees() {
		for name := range t.files {
			for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
				if dirs[dir] != nil {
					t.below[dir] = append(t.below[dir], name)
				}
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		o, u, l := m.origin.part(dir), m.upstream.part(dir), m.local.part(dir)
		var winner Files
		switch own := m.local.packages[dir]; {
		case len(o) > 0 && (len(u) == 0 || len(l) == 0):
			rest := m.local
			if len(l) == 0 {
				rest = m.upstream
			}
			if len(u)+len(l) > 0 && m.editedBelow(rest, dir) {
				winner = decide(m, whole(Conflict{File: dir}, true, len(u) > 0, len(l) > 0), u, l)
			}
		case len(u) == 0 || len(l) == 0 || own == nil:
			continue
		case len(o) == 0 && m.upstream.packages[dir] != nil && !maps.EqualFunc(u, l, bytes.Equal):
			return fmt.Errorf("the subpackage %s was added both upstream and locally; rename the local one", dir)
		case own.Upstream != nil:
			winner = l
		default:
			continue
		}
		maps.Copy(m.out, winner)
		for _, t := range m.trees() {
			for _, name := range t.below[dir] {
				delete(t.files, name)
			}
		}
	}
	return nil
}

func (t *tree) part(dir string) Files {
	part := Files{}
	for _, name := range t.below[dir] {
		if data := t.files[name]; data != nil {
			part[name] = data
		}
	}
	return part
}

// editedBelow reports whether a side added or changed anything in a subpackage.
func (m *merger) editedBelow(t *tree, dir string) bool {
	unedited := func(o, d *doc) bool { return m.unedited(o, d, t == m.local) }
	for name, data := range t.part(dir) {
		a, b := m.origin.parsed[name], t.parsed[name]
		if old := m.origin.files[name]; old != nil && bytes.Equal(old, data) {
			continue
		}
		if a == nil || b == nil || !slices.EqualFunc(a.docs, b.docs, unedited) || len(worthKeeping(t == m.local, commentsIn(a.header), commentsIn(b.header))) > 0 {
			return true
		}
	}
	return false
}

// put adds a file to the result, unless it is absent.
func (m *merger) put(name string, data []byte) {
	if data != nil {
		m.out[name] = data
	}
}

// otherFiles merges what is not a file of resources in every tree that has it, and returns the names of the rest.
func (m *merger) otherFiles() (rest []string) {
	all := Files{}
	for _, t := range m.trees() {
		maps.Copy(all, t.files)
	}
	for _, name := range all.Names() {
		switch {
		case name == kptfile.Name && m.upstream.files[name] == nil:
			m.put(name, m.local.files[name])
		case slices.ContainsFunc(m.trees(), func(t *tree) bool { return t.files[name] != nil && t.parsed[name] == nil }):
			m.put(name, m.file(name, m.origin.files[name], m.upstream.files[name], m.local.files[name]))
		default:
			rest = append(rest, name)
		}
	}
	return rest
}
