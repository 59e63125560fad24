package link

// A cut is the part of a program that is kept.
type cut struct {
	level Level
	nodes []*node
	kept  map[*node]bool
	// The rest is for [Lean]. An exact node loses nothing, nor does what it reaches.
	exact map[*node]bool
	// hollow means that unnamed attributes keep their keys.
	hollow bool
	// named holds the words that could be attributes. Checks look at the whole
	// of those in observed, and count or loop over those in iterated.
	named, observed, iterated set
	changed                   bool
}

func (g *graph) cut(level Level, hollow bool) *cut {
	c := &cut{level: level, hollow: hollow, kept: map[*node]bool{}, exact: map[*node]bool{}, named: set{}, observed: set{}, iterated: set{}}
	for _, f := range g.files {
		for _, n := range f.nodes {
			if level == Whole || f.entry || n.hasEffect() {
				c.keep(n, false)
			}
		}
	}
	for c.changed {
		c.changed = false
		for i := 0; i < len(c.nodes); i++ { // The list grows.
			c.visit(c.nodes[i])
		}
		// An unused import stays if running its package does something.
		for _, f := range g.files {
			for _, n := range f.nodes {
				if n.target != nil && n.target.effects {
					c.keep(n, false)
				}
				if n.target != nil && n.target.effects || c.kept[n] && n.hasEffect() {
					for _, p := range f.packages {
						c.changed, p.effects = c.changed || !p.effects, true
					}
				}
			}
		}
	}
	return c
}

func (n *node) hasEffect() bool {
	return n.kind == effect || n.kind == reading && !n.readsOptions(0)
}

// readsOptions reports whether all that n reads comes from options.
func (n *node) readsOptions(depth int) bool {
	const maxDepth = 6 // It ends cycles.
	if n.kind != reading || depth > maxDepth {
		return false
	}
	known, found := set{}, false
	for i := n.from; i < n.to; i++ {
		for j := i + 1; n.at(i).is("for") && j < n.to && !n.at(j).is("in"); j++ {
			known[n.at(j).text] = true
		}
	}
	for i := n.find("=") + 1; i < n.to; i++ {
		word := n.at(i).text
		if !n.isRoot(i) || n.isKey(i) || known[word] {
			continue
		}
		targets := n.lookup(i).targets
		if len(targets) == 0 && word != "option" || len(targets) > 1 || len(targets) == 1 && !targets[0].readsOptions(depth+1) {
			return false
		}
		known[word], found = true, true
	}
	return found
}

func (c *cut) keep(n *node, exact bool) {
	if !c.kept[n] {
		c.kept[n], c.nodes, c.changed = true, append(c.nodes, n), true
	}
	if exact && !c.exact[n] {
		c.exact[n], c.changed = true, true
	}
}

func (c *cut) add(to set, word string) {
	if !to[word] {
		to[word], c.changed = true, true
	}
}

func (c *cut) visit(n *node) {
	if c.isLean(n) {
		c.visitRecord(n)
	} else if n.kind != importing {
		for _, line := range n.lines {
			c.follow(n, line, c.exact[n])
			c.name(line)
		}
	}
}

// follow keeps what a line refers to.
func (c *cut) follow(n *node, line span, exact bool) {
	for i := line.from; i < line.to; i++ {
		if !n.isReference(line, i) {
			continue
		}
		ref := n.lookup(i)
		for _, m := range ref.via {
			c.keep(m, false)
		}
		for _, m := range ref.targets {
			c.keep(m, exact || m.kind == typeDef && m != n && line.inUnion(i, ref.end))
		}
	}
}

// inUnion reports whether the name at from..to may be part of a union type. A value
// that one member refuses is tried on the next, so there a wrong guess would not fail.
func (s span) inUnion(from, to int) bool {
	for !s.at(from-1).is("|") && !s.at(to).is("|") {
		// Within the brackets of a type, no brace follows a name.
		up := s.at(from).up
		if up < 0 || s.at(to).is("{") && !s.at(to).first {
			return false
		}
		from, to = up, s.next(up)
	}
	return true
}

func (c *cut) name(line span) {
	for i := line.from; i < line.to && c.level == Lean; i++ {
		if t := line.at(i); t.kind != symbol && t.kind != number {
			c.add(c.named, t.text)
		}
	}
}

// lines returns what is kept of a statement.
func (c *cut) lines(n *node) []span {
	switch {
	case !c.kept[n]:
		return nil
	case c.isLean(n):
		return c.recordLines(n)
	}
	return n.lines
}
