package augment

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Link is a reference as one object makes it. The cases list links to show what marks resolve to.
type Link struct {
	// Path leads to the name or the labels, as in spec.volumes[0].secret.secretName.
	Path string
	// Steps is Path in pieces: a key, or an index in decimal.
	Steps []string
	// Targets has more than one entry where the field can mean several kinds.
	Targets []Target
	// Name is the target's name. It is empty for a reference by labels.
	Name string
	// Labels are those that a reference by labels asks for.
	Labels map[string]string
	// Namespace is empty unless the reference gives one. A namespaced target is
	// then in the namespace of the object.
	Namespace string
	Reference *Reference
}

// Links returns the references in value, which is decoded JSON at the place of
// f, in the order of their keys. It leaves out those that give no name or no
// kind, and values that do not fit the schema.
func (f *Field) Links(value any) []Link {
	var l linker
	l.visit(f, value, nil)
	return l.links
}

type linker struct {
	links []Link
	steps []string
	path  []string
}

func (l *linker) visit(f *Field, value any, holder map[string]any) {
	if f == nil {
		return
	}
	ref := f.Marks.Reference
	switch value := value.(type) {
	case string:
		if ref != nil && ref.SelectorField == "" && value != "" && f.Schema.Resolved().Properties == nil {
			l.add(ref, holder, Link{Name: value})
		}
	case []any:
		for i, item := range value {
			index := strconv.Itoa(i)
			l.within(index, "["+index+"]", func() { l.visit(f.Items(), item, holder) })
		}
	case map[string]any:
		if ref != nil {
			l.object(ref, value)
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			l.within(key, keyStep(key), func() { l.visit(f.Property(key), value[key], value) })
		}
	}
}

func (l *linker) object(ref *Reference, holder map[string]any) {
	if name := text(holder, ref.NameField); name != "" {
		l.within(ref.NameField, keyStep(ref.NameField), func() { l.add(ref, holder, Link{Name: name}) })
	}
	if given, ok := holder[ref.SelectorField].(map[string]any); ok && ref.SelectorField != "" {
		labels := make(map[string]string, len(given))
		for key := range given {
			labels[key] = text(given, key)
		}
		l.within(ref.SelectorField, keyStep(ref.SelectorField), func() { l.add(ref, holder, Link{Labels: labels}) })
	}
}

func (l *linker) within(step, written string, do func()) {
	l.steps, l.path = append(l.steps, step), append(l.path, written)
	do()
	l.steps, l.path = l.steps[:len(l.steps)-1], l.path[:len(l.path)-1]
}

func (l *linker) add(ref *Reference, holder map[string]any, link Link) {
	if link.Targets = ref.Resolve(holder); len(link.Targets) == 0 {
		return
	}
	link.Path, link.Steps = strings.TrimPrefix(strings.Join(l.path, ""), "."), slices.Clone(l.steps)
	link.Namespace, link.Reference = text(holder, ref.NamespaceField), ref
	l.links = append(l.links, link)
}
