package link

import "slices"

func (c *cut) isLean(n *node) bool {
	return c.level == Lean && n.record != nil && !n.file.entry && !c.exact[n]
}

func (c *cut) dropped(a attribute) bool { return a.droppable && !c.named[a.name] }

// unset reports whether a path from a record ends at an attribute that is dropped.
func (c *cut) unset(n *node, path []string) bool {
	i := slices.IndexFunc(n.record.attributes, func(a attribute) bool { return a.name == path[0] })
	if i < 0 {
		return false
	}
	a := n.record.attributes[i]
	if len(path) == 1 {
		return c.dropped(a)
	}
	// The type must be one record and no more. A program that is not blind could
	// unite data with its instance, or inherit from it, and nothing would refuse that.
	start := a.find(":") + 1
	if c.hollow || !a.isRoot(start) {
		return false
	}
	ref := n.lookup(start)
	return ref.end == a.to && len(ref.targets) == 1 && c.isLean(ref.targets[0]) && c.unset(ref.targets[0], path[1:])
}

func (c *cut) keptChecks(n *node) []span {
	var kept []span
	for _, k := range n.record.checks {
		if !slices.ContainsFunc(k.guards, func(path []string) bool { return c.unset(n, path) }) {
			kept = append(kept, k.span)
		}
	}
	return kept
}

// recordLines returns what is kept of a record. The line of a hollow attribute ends at its colon.
func (c *cut) recordLines(n *node) []span {
	r := n.record
	lines := []span{r.header}
	for i, a := range r.attributes {
		switch {
		case !c.dropped(a):
			lines = append(append(lines, a.decorators...), a.span)
		case c.hollow, len(lines) == 1 && i == len(r.attributes)-1: // A schema needs a body.
			lines = append(append(lines, a.decorators...), span{a.tokens, a.from, a.from + 3})
		}
	}
	if checks := c.keptChecks(n); len(checks) > 0 {
		lines = append(append(lines, r.checkHeader), checks...)
	}
	return lines
}

func (c *cut) visitRecord(n *node) {
	for _, a := range n.record.attributes {
		if !c.dropped(a) {
			c.follow(n, a.span, c.observed[a.name] || c.iterated[a.name] && !a.collection)
		}
	}
	for _, line := range c.keptChecks(n) {
		c.follow(n, line, false)
		c.name(line)
		if !c.hollow {
			c.observe(line)
		}
	}
}

// observe notes how a check uses each value. An instance holds its unset
// attributes, so a check that takes one whole could tell that some are gone.
func (c *cut) observe(line span) {
	whole := set{}
	// A loop may come before the uses of its variable, so passes repeat until no more are found.
	for known := -1; known != len(whole); {
		known = len(whole)
		for i := line.from; i < line.to; i++ {
			if !line.isRoot(i) || line.at(i+1).is("in") && isLoop(line, i+1) {
				continue
			}
			fields, end := line.fields(i + 1)
			last := line.at(i).text
			if len(fields) > 0 {
				last = fields[len(fields)-1]
			}
			switch {
			case line.testsAbsence(end), line.at(end).is("not") && line.testsAbsence(end+1):
			case line.reads(i-3, "None", "not", "in") && line.at(end).is("if"), line.at(i-2).named("len") && line.at(i-1).is("(") && line.at(end).is(")"),
				line.at(i-1).is("in") && isLoop(line, i-1) && !whole[line.at(i-2).text] && (line.at(end).closes() || line.at(end).is("{") || line.at(end).is("if")):
				c.add(c.iterated, last)
				whole[last] = true
			default:
				c.add(c.observed, last)
				whole[last] = true
			}
		}
	}
}

var loopWords = setOf("for all any map filter")

// isLoop reports whether the "in" at i belongs to a loop with one variable.
func isLoop(line span, i int) bool {
	t := line.at(i - 2)
	return line.at(i-1).kind == name && (t.kind == name || t.kind == keyword) && loopWords[t.text]
}
