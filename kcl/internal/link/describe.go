package link

import (
	"maps"
	"slices"
	"strings"
)

// impure lists the members that make a module impure, where not all do.
var impure = map[string]set{
	"crypto": setOf("uuid filesha256 filesha512 fileblake3"),
	"json":   setOf("dump_to_file"),
	"net":    setOf("fqdn"),
	"yaml":   setOf("dump_to_file dump_all_to_file"),
}

// describe returns the facts of a cut, with the program's own paths.
func (g *graph) describe(c *cut) *Linked {
	l := &Linked{
		Entries: slices.Clone(g.Entries), Packages: maps.Clone(g.Packages),
		Pure: !g.unsure, HiddenAttributes: g.unsure, Options: &Demand{All: true},
	}
	if !g.unsure {
		l.Options = c.demand()
	}
	for _, n := range c.nodes {
		l.once = l.once || n.system == "runtime" || n.system == "file" || strings.HasPrefix(n.system, "kcl_plugin.")
		for _, line := range c.lines(n) {
			for i := line.from; i < line.to && n.kind != importing; i++ {
				t := line.at(i)
				if n.kind == typeDef && t.kind == name && strings.HasPrefix(t.text, "_") && (i == line.from || line.at(i+1).is("=")) {
					l.HiddenAttributes = true
				}
				if n.isReference(line, i) && !line.isKey(i) {
					l.noteUse(n, i)
				}
			}
		}
	}
	return l
}

func (l *Linked) noteUse(n *node, i int) {
	ref := n.lookup(i)
	for _, m := range ref.via {
		members := impure[m.system]
		if m.system == "file" || m.system == "datetime" || strings.HasPrefix(m.system, "kcl_plugin.") || members != nil && (ref.member == "" || members[ref.member]) {
			l.Pure = false
		}
		if m.system == "file" && (ref.member == "" || ref.member == "current" || ref.member == "modpath") {
			l.placed = true
		}
	}
}
