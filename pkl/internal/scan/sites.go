package scan

import (
	"slices"
	"strings"
)

// A Role says what happens at a [Site].
type Role int

// The roles of a site. The span of each is given beside it.
const (
	Assigned     Role = iota // Empty, before the expression of a property, an entry or an element.
	Amended                  // Empty, before the body of a property.
	AmendedEntry             // From the key's opening bracket to the end of the bodies.
	Spread                   // Its operand.
	Rendered                 // What is given to a renderer.
	Converted                // The name of a method such as toMap.
	Called                   // A read, or a method's call from the start of its receiver.
	Literal                  // A string without interpolation, or a whole number without its sign.
	Compared                 // An element that is A == B, after any lets.
)

// A Site is a place where a module sets or passes on a value.
type Site struct {
	Role       Role
	Start, End int
	// Name is that of a property or a method, or the value of a literal.
	Name string
	// Member is where a member begins, and Object where its object does, or -1 in a class.
	Member, Object int
	// KeyEnd is where an amended entry has its closing bracket, or a comparison its operator.
	KeyEnd int
}

var (
	modifiers   = []string{"abstract", "open", "local", "hidden", "external", "fixed", "const"}
	conversions = []string{"toManifest", "toMap", "toList", "toDynamic", "toTyped"}
	// An operator comes before any that it begins with.
	operators = []string{"??", "||", "&&", "==", "!=", "<=", ">=", "|>", "**", "~/", "->", "+", "-", "*", "/", "%", "<", ">"}

	looseOperators = []string{"==", "!=", "&&", "||", "??", "|>", "->", "else"}
)

// Sites returns those of a module. A member comes before all that begins with its value. It follows Pkl's
// grammar only as far as to tell where an expression ends, so the spans of malformed source can overlap.
func Sites(src string) []Site {
	p := &parser{src: src, tokens: lex(src)}
	p.members(p.at(0).start, true)
	return p.sites
}

type parser struct {
	src    string
	tokens []token
	// end is that of the last token taken.
	end   int
	depth int
	sites []Site
}

// enter gives up on source that is nested too deeply for pkl, as it could be for Go's stack.
func (p *parser) enter() (leave func()) {
	if p.depth++; p.depth > maxNesting {
		p.tokens = nil
	}
	return func() { p.depth-- }
}

func (p *parser) at(i int) token {
	if i < len(p.tokens) {
		return p.tokens[i]
	}
	return token{start: len(p.src), end: len(p.src)}
}

func (p *parser) next() token {
	t := p.at(0)
	p.tokens, p.end = p.tokens[min(1, len(p.tokens)):], t.end
	return t
}

func (p *parser) is(texts ...string) bool { return slices.Contains(texts, p.at(0).text) }

// take passes over the next token if it is one of texts.
func (p *parser) take(texts ...string) bool { return p.is(texts...) && p.next().text != "" }

// ahead reports whether the source has some marks at a token. The lexer gives each mark alone.
func (p *parser) ahead(i int, marks string) bool {
	return strings.HasPrefix(p.src[p.at(i).start:], marks)
}

func (p *parser) takeMarks(marks string) bool {
	ok := p.ahead(0, marks)
	if ok {
		for range marks {
			p.next()
		}
	}
	return ok
}

// follows reports whether a mark is next, and on the same line. On another it would begin a member.
func (p *parser) follows(mark string) bool {
	return p.is(mark) && !strings.Contains(p.src[min(p.end, p.at(0).start):p.at(0).start], "\n")
}

// span adds a site that ends where parse stops.
func (p *parser) span(s Site, parse func()) {
	i := len(p.sites)
	p.sites = append(p.sites, s)
	parse()
	p.sites[i].End = p.end
}

// members reads up to and including a closing brace. Those of a module or a class are declared.
func (p *parser) members(object int, declared bool) {
	defer p.enter()()
	for len(p.tokens) > 0 && !p.take("}") {
		member := Site{Member: p.at(0).start, Object: object}
		// Nothing can ask for a local, and a constant may not read its parent.
		marked := true
		for p.is(modifiers...) {
			marked = !slices.Contains([]string{"local", "const"}, p.next().text) && marked
		}
		switch {
		case p.take(";"):
		case p.take("@"):
			p.typ()
			p.bodies(-1)
		case declared && p.take("module"):
			p.typ()
		case declared && p.take("amends", "extends", "import", "import*", "as"):
			p.next()
		case p.take("class"):
			for p.typ(); p.take("extends"); {
				p.typ()
			}
			if p.take("{") {
				p.members(-1, true)
			}
		case p.take("typealias"):
			for p.typ(); p.take("="); {
				p.typ()
			}
		case p.take("function"):
			p.typ() // A name and its parameters read like a type and its constraints.
			p.value(member, false)
		case p.take("for", "when", "else"):
			if p.is("(") {
				p.group()
			}
			p.bodies(object)
		case p.takeMarks("..."):
			p.take("?")
			p.span(Site{Role: Spread, Start: p.at(0).start}, p.expression)
		case p.is("["):
			isPredicate := p.ahead(0, "[[")
			if p.group(); p.is("{") && !isPredicate {
				member.Role, member.Start, member.KeyEnd = AmendedEntry, member.Member, p.end-1
				p.span(member, func() { p.bodies(member.Member) })
			} else {
				p.value(member, !p.is("{"))
			}
		case declared || !p.is("new") && (p.ahead(1, "{") || p.ahead(1, ":") || p.ahead(1, "=") && !p.ahead(1, "==")):
			member.Name = strings.Trim(p.next().text, "`")
			p.value(member, marked)
		default:
			p.mark(member, Assigned)
			p.element(member)
		}
	}
}

func (p *parser) element(member Site) {
	for p.take("let") {
		p.group()
	}
	member.Role, member.Start = Compared, p.at(0).start
	if loose := p.operations(); len(loose) == 1 && loose[0].text == "==" {
		member.KeyEnd, member.End = loose[0].start, p.end
		p.sites = append(p.sites, member)
	}
}

func (p *parser) mark(member Site, role Role) {
	member.Role, member.Start, member.End = role, p.at(0).start, p.at(0).start
	p.sites = append(p.sites, member)
}

// value reads what follows a member's name or key.
func (p *parser) value(member Site, marked bool) {
	if p.take(":") {
		p.typ()
	}
	if p.take("=") {
		if marked {
			p.mark(member, Assigned)
		}
		p.expression()
	} else if p.is("{") {
		if marked {
			p.mark(member, Amended)
		}
		p.bodies(member.Member)
	}
}

func (p *parser) bodies(object int) {
	for p.take("{") {
		// The body that amends a function can begin with parameters.
		for !p.is("}") && (p.ahead(1, ",") || p.ahead(1, ":") || p.ahead(1, "->")) {
			if p.next(); p.take(":") {
				p.typ()
			}
			if !p.take(",") {
				p.takeMarks("->")
				break
			}
		}
		p.members(object, false)
	}
}

// group reads from an opening bracket or parenthesis to its closing one.
func (p *parser) group() {
	for p.next(); len(p.tokens) > 0 && !p.take(")", "]"); {
		if p.take(":") {
			p.typ()
		} else if !p.take(",", "=", "in") {
			p.expression()
		}
	}
}

func (p *parser) typ() {
	defer p.enter()()
	for more := true; more; more = !p.ahead(0, "||") && !p.ahead(0, "|>") && p.take("|") {
		if p.take("*"); p.take("(") {
			p.types(")")
			if p.takeMarks("->") {
				p.typ()
			}
		} else {
			for p.next(); !p.ahead(0, "...") && p.take("."); {
				p.next()
			}
			if p.take("<") {
				p.types(">")
			}
		}
		for p.follows("(") || p.is("?") && !p.ahead(0, "??") {
			if !p.take("?") {
				p.group()
			}
		}
	}
}

func (p *parser) types(closing string) {
	for len(p.tokens) > 0 && !p.take(closing) {
		if !p.take(",") {
			p.typ()
		}
	}
}

func (p *parser) expression() { p.operations() }

// operations reads an expression, and returns its operators that bind no more tightly than ==.
func (p *parser) operations() (loose []token) {
	defer p.enter()()
	for more := true; more; {
		for p.operand(); p.take("is", "as"); {
			p.typ()
		}
		start := p.at(0).start
		more = p.take("else") || (!p.is("-") || p.ahead(0, "->") || p.follows("-")) && slices.ContainsFunc(operators, p.takeMarks)
		if more && slices.Contains(looseOperators, p.src[start:p.end]) {
			loose = append(loose, token{start: start, text: p.src[start:p.end]})
		}
	}
	return loose
}

func (p *parser) operand() {
	for p.is("-", "!", "if", "let") {
		if len(p.next().text) > 1 {
			p.group()
		}
	}
	first := p.at(0)
	switch {
	case p.is("(", "["):
		p.group()
	case p.take("new"):
		if !p.is("{") {
			p.typ()
		}
	case p.take("import", "import*"):
		for range len(`(")`) {
			p.next()
		}
	case p.take("read", "read?"):
		p.group()
		p.sites = append(p.sites, Site{Role: Called, Start: first.start, End: p.end, Member: first.start})
	case p.take(`"`):
		for len(p.tokens) > 0 && p.at(0).start < first.end {
			p.expression()
		}
		if p.end = first.end; first.constant {
			p.sites = append(p.sites, Site{Role: Literal, Start: first.start, End: first.end, Member: first.start, Name: first.value})
		}
	default:
		if p.next(); strings.Trim(first.text, "0123456789") == "" {
			p.sites = append(p.sites, Site{Role: Literal, Start: first.start, End: first.end, Member: first.start, Name: first.text})
		}
	}
	p.suffixes(first)
}

// suffixes reads the accesses, calls and bodies after the first part of an operand.
func (p *parser) suffixes(first token) {
	for {
		switch {
		case p.is("{"):
			p.bodies(first.start)
		case p.follows("(") || p.follows("["):
			p.group()
		case p.takeMarks("!!"):
		case !p.ahead(0, "...") && (p.takeMarks("?.") || p.take(".")):
			if name := p.next(); p.follows("(") {
				p.call(first, name)
			}
		default:
			return
		}
	}
}

func (p *parser) call(first, name token) {
	if slices.Contains(conversions, name.text) && first.text != "super" {
		p.sites = append(p.sites, Site{Role: Converted, Start: name.start, End: name.end, Name: name.text})
	}
	if name.text == "renderValue" || name.text == "renderDocument" {
		p.next()
		p.span(Site{Role: Rendered, Start: p.at(0).start}, p.expression)
		p.take(",")
		p.next()
	} else {
		p.group()
	}
	p.sites = append(p.sites, Site{Role: Called, Start: first.start, End: p.end, Member: first.start, Name: name.text})
}
