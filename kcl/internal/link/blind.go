package link

// blind reports whether the program cannot tell that attributes were dropped.
//
// An instance holds a key for each unset attribute, which shows in len, loops,
// comparisons, unions and text. So whatever may hold an instance of a cut schema
// has to be only stored, selected from, joined with + or output. Holders are
// known by name alone, whatever their scope.
func (c *cut) blind() bool {
	holders := set{}
	for _, n := range c.nodes {
		if c.isLean(n) {
			holders[n.name] = true
		}
	}
	for known := -1; known != len(holders); {
		known = len(holders)
		for _, n := range c.nodes {
			if n.kind != importing && !c.isLean(n) && !n.onlyPasses(holders) {
				return false
			}
		}
	}
	for _, n := range c.nodes {
		if !c.isLean(n) {
			continue
		}
		for _, a := range n.record.attributes {
			if a.basic && holders[a.name] && (c.observed[a.name] || c.iterated[a.name]) {
				return false
			}
		}
	}
	return true
}

// onlyPasses reports whether a statement does nothing with holders but pass
// them on, and adds the names that receive them.
func (n *node) onlyPasses(holders set) bool {
	for _, line := range n.lines {
		for i := line.from; i < line.to; i++ {
			if !n.isReference(line, i) || line.isKey(i) {
				continue
			}
			word, end := line.at(i).text, i+1
			if ref := n.lookup(i); ref.member != "" {
				word, end = ref.member, ref.end
			} else if len(ref.via) > 0 {
				return false
			}
			if !holders[word] || n.kind == typeDef && i == n.from+1 {
				continue
			}
			if !line.passes(i, end, holders) {
				return false
			}
			if n.name != "" {
				holders[n.name] = true
			}
		}
	}
	return true
}

// passes reports whether the value of tokens from..to is passed on untouched
// by each expression around it.
func (s span) passes(from, to int, holders set) bool {
	to, ok := s.skipSuffixes(to)
	if !ok || !s.passesLeft(from, holders) || !s.passesRight(to) {
		return false
	}
	up := s.at(from).up
	if up < 0 {
		return true
	}
	opener, before := s.at(up), s.at(up-1)
	applied := before.operand() && !opener.first || before.is("?")
	streams := before.named("yaml_stream") && s.at(up-3).named("manifests")
	if opener.is("${") || applied && !opener.is("{") && !streams {
		return false
	}
	if opener.is("{") && s.mayMerge(up) {
		return false
	}
	return s.passes(up, opener.pair+1, holders)
}

// mayMerge reports whether an entry of the braces at i may be united with another
// value: a second entry, a default, or that of a second "name: Schema {...}". The
// runtime does not check what that adds to an instance, so a wrong guess would not fail.
func (s span) mayMerge(i int) bool {
	entries := span{s.tokens, i + 1, s.at(i).pair}
	return entries.find("**") >= 0 || entries.find(":") >= 0 || s.at(i).up < 0 && s.find(":") >= 0 && s.find("=") < 0
}

// skipSuffixes passes selections, calls and configurations. It refuses a call
// of a method, and an assignment to a computed key.
func (s span) skipSuffixes(i int) (end int, ok bool) {
	for {
		switch t := s.at(i); {
		case t.is("?"):
			i++
		case t.is("."):
			if i += 2; s.at(i).is("(") {
				return i, false
			}
		case t.opens() && !t.first:
			if i = s.next(i); t.is("[") && s.at(i).is("=") {
				return i, false
			}
		default:
			return i, true
		}
	}
}

// begins reports whether a line break before i ends an element of a list, a map or a lambda.
func (s span) begins(i int) bool {
	t := s.at(i)
	return t.first && s.at(i-1).operand() && (t.operand() || t.opens() || t.is("if") || t.is("elif") || t.is("assert") || t.is("*") || t.is("**"))
}

func (s span) passesLeft(from int, holders set) bool {
	// Past an assignment, a comma or an else, the tokens are no longer operands of the value.
	free, binding := false, false
	for i := from - 1; i >= s.from && i != s.at(from).up && !s.begins(i+1); i-- {
		t := s.at(i)
		if t.closes() {
			i = t.pair
			continue
		}
		switch {
		case t.is("=") || t.is(":") || t.is("+="):
			free, binding = true, true
		case t.is(",") || t.is("else") || t.is("lambda"):
			free, binding = true, false
		case t.is("if") || t.is("elif"):
			if !free {
				return false
			}
		case binding && t.operand():
			holders[t.text] = true
		case free:
		case t.kind == name && (loopWords[t.text] || t.text == "mixin"), !t.operand() && !t.is("+") && !t.is(".") && !t.is("->"):
			return false
		}
	}
	return true
}

func (s span) passesRight(i int) bool {
	for ; i < s.to && !s.begins(i); i = s.next(i) {
		switch t := s.at(i); {
		case t.closes(), t.is(","), t.is("if"), t.is("for"), t.is("="), t.is("+="), t.is("else"):
			return true
		case !t.operand() && !t.opens() && !t.is("+") && !t.is("."):
			return false
		}
	}
	return true
}
