// Package link cuts a KCL program's imports down to what it can reach, because
// the runtime parses and resolves every imported file, whole, on every call.
//
// It works on tokens and never loads the runtime. A file is cut into top-level
// statements, and a statement reaches whatever it names. Those that only define
// something are dropped unless reached; all others, and the entries, are kept.
// The result is a mirror of the packages on disk, in which all that is kept has
// its old line and column.
//
// To run a program, call [Link] and give the runtime [Linked.Entries] and
// [Linked.Packages] in place of the originals. Pass errors through
// [Linked.Restore]. Start at [Lean], and see there for what to do on a failure.
//
// The same tokens give a file's [Imports], an [Outline] of its literals, for reports of
// errors, and the [Keys] that begin with an underscore.
package link

import (
	"path/filepath"
	"slices"
	"strings"
)

// A Level says how much is cut.
type Level int

const (
	// Safe drops the definitions that cannot be reached.
	Safe Level = iota
	// Lean also guesses that an optional attribute which the program never names
	// is never set, and drops it with its type and checks. If the program could
	// miss its key, it stays, hollow: with a type that has no value. Either way a
	// wrong guess can only fail. So a success stands, but if [Linked.Speculative]
	// is set a failure says nothing, and its lines are not the original ones:
	// discard it and its log, link at Safe and run again. A program that can call
	// a plugin, use files or catch errors is never run on a guess.
	Lean
	// Whole cuts nothing and writes nothing, but still describes the program. It
	// is for settings that name what the text does not, such as overrides, or
	// that show private variables, which then count as output in [Linked.Options].
	Whole
)

// A Source is a file of a program. Its paths are absolute.
type Source struct {
	Path, Text string
	// Root is the folder of its package, where its absolute imports start.
	Root string
	// Package is the dependency under which an entry is listed, as in ${name:KCL_MOD}/a.k.
	// The runtime must be told, or it would load what the entry imports a second time.
	Package string
	// Targets has the files that each of its imports names, as indexes of [Program.Files].
	Targets map[string][]int
	// Absent has the imports of models that are not there. The runtime takes each for an empty package.
	Absent []string
}

// Name returns the path of an entry as the runtime must be given it.
func (e Source) Name(packages map[string]string) string {
	rel, err := filepath.Rel(packages[e.Package], e.Path)
	if e.Package == "" || err != nil {
		return e.Path
	}
	return "${" + e.Package + ":KCL_MOD}/" + filepath.ToSlash(rel)
}

// A Program is what the runtime would be given.
type Program struct {
	// Files begins with the Entries, of which there is at least one, and has all that they import.
	Files, Entries []Source
	// Unsure means that the runtime may resolve an import otherwise than Targets say.
	Unsure bool
	// Packages maps the names of external packages to absolute folders.
	Packages map[string]string
	Level    Level
}

// Linked is a program ready to run. While any import is not found, nothing is
// cut, Pure is false and Options is whole.
type Linked struct {
	// Entries are the program's, in order and with the same text. They have new
	// paths if the program imports files of their package.
	Entries []Source
	// Packages replaces the program's.
	Packages map[string]string
	// Speculative means that attributes were dropped: see [Lean].
	Speculative bool

	// Pure means that no clock, randomness, file or plugin can be reached. Repeatable allows plugins.
	Pure, Repeatable bool
	// Options has a field for each option that the program can read.
	Options *Demand

	// placed means that the program can ask where its files are, and once that a
	// failure may not end it, or that running it again may do harm.
	placed, once bool
	restorer     *strings.Replacer
}

// Link links a program, and writes the mirror to a new folder in dir, which the
// caller removes. Faults in the program are left for the runtime to report, and a
// mirror that cannot be written gives the result of [Whole].
func Link(p Program, dir string) *Linked {
	g := newGraph(p)
	if p.Level != Whole && !g.Unsure {
		c, l := g.choose()
		if !l.placed && g.mirror(c, l, dir) == nil {
			return l
		}
	}
	return g.describe(g.cut(Whole, false))
}

// choose returns the deepest cut that the level allows and the program can bear.
func (g *graph) choose() (*cut, *Linked) {
	if g.Level == Lean {
		c := g.cut(Lean, false)
		if !c.blind() {
			c = g.cut(Lean, true)
		}
		if l := g.describe(c); !l.once {
			l.Speculative = slices.ContainsFunc(c.nodes, c.isLean) // Such a record may have lost attributes, or the messages of its checks.
			return c, l
		}
	}
	c := g.cut(Safe, false)
	return c, g.describe(c)
}

// Restore returns a message of the runtime with the original paths.
func (l *Linked) Restore(message string) string {
	if l.restorer == nil {
		return message
	}
	return l.restorer.Replace(message)
}

// A Demand is the part of a value that a program can read. Nil is none of it.
//
// If All is unset and the value is a map, keys outside Fields may be left out,
// except that a map with keys must keep one: x?.a and "x or y" test for
// emptiness. Any placeholder under a key that is not in Fields will do. A value
// that is not a map is needed whole.
type Demand struct {
	All    bool
	Fields map[string]*Demand
}

// Field returns the demand on a field, which is nil if it cannot be read.
func (d *Demand) Field(name string) *Demand {
	if d == nil || d.All {
		return d
	}
	return d.Fields[name]
}
