package scan

// A Block is the body of an object, or a whole module.
type Block struct {
	// Depth is how many names of a path lead to it. Start and End are the offsets inside its braces.
	Depth, Start, End int
	// Computed means that it gives the path's next name a value that is no literal.
	Computed bool
}

// Find follows a path of properties from the top of a module, as far as the source has them.
func Find(src string, path ...string) Block {
	block := Block{End: len(src)}
	p := &parser{src: src, tokens: lex(src)}
	for nesting, last := 0, ""; len(p.tokens) > 0; {
		t := p.next()
		switch {
		case t.text == "{" || t.text == "(":
			nesting++
		case t.text == "}" || t.text == ")":
			if nesting--; nesting < 0 {
				block.End = t.start
				return block
			}
		case nesting == 0 && last != "." && block.Depth < len(path) && t.text == path[block.Depth] && p.is("{", "=", ":"):
			if p.take("=") && p.take("new") && !p.is("{") {
				p.typ()
			}
			if block.Computed = !p.take("{"); !block.Computed {
				block.Depth, block.Start = block.Depth+1, p.end
			}
		}
		last = t.text
	}
	return block
}

// Names reports whether source has a string.
func Names(src, text string) bool {
	for _, t := range lex(src) {
		if t.constant && t.value == text {
			return true
		}
	}
	return false
}
