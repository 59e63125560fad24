package conceal

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Comparison hides secrets in the values of objects that are compared. Like [Diff], it hides no more than
// it must, as its reader is there to see the rest. It must learn all objects and files before it hides anything.
type Comparison struct{ known Set }

// Learn takes in an object, and returns a test for the keys and indexes that lead to each of its secrets.
func (c *Comparison) Learn(object *yaml.Node) (isSecret func(path []string) bool) {
	paths := map[string]bool{}
	w := walker{visit: func(n *yaml.Node, as sort, path []string) {
		if c.known.addFound(n.Value, as, path) {
			paths[strings.Join(path, "\x00")] = true
		}
	}}
	w.walk(object, public, false)
	return func(path []string) bool { return paths[strings.Join(path, "\x00")] }
}

// Files takes in two versions of a file that is a value of an object, and returns them with marks for their own secrets.
func (c *Comparison) Files(name, old, now string) (string, string) {
	before, after := read(name, []byte(old)), read(name, []byte(now))
	before.find(&c.known, after)
	after.find(&c.known, before)
	return string(before.masked(after, "old")), string(after.masked(before, "new"))
}

// Hide returns a text without the secrets that it repeats.
func (c *Comparison) Hide(text string) string {
	m := newMask(text)
	c.known.indexed().findWhole(m)
	m.coverEvident()
	return m.String()
}

// addFound reports whether a scalar is to be masked where it stands. A setting is, but is not sought in other objects.
func (s *Set) addFound(text string, as sort, path []string) bool {
	return as >= plain && len(path) > 0 && isSetting(path[len(path)-1]) || s.addScalar(text, as, 0) && as != public
}
