package link

import (
	"slices"
	"strconv"
	"strings"
)

// An Outline says where a file gives values to fields, and where it declares them.
type Outline struct {
	// Parts are in source order, so each comes after the one that holds it.
	Parts []*Part
	// Attributes has, by line, each attribute of a schema that has no default.
	Attributes map[int]Attribute
	// Schemas has the names of the types that it defines.
	Schemas []string
	// Members has, by schema, the names of its own attributes.
	Members map[string][]string
}

// An Attribute is a line of a schema.
type Attribute struct {
	Name string
	// Words are the names and literals in its type.
	Words []string
}

// A PartKind says what a part is.
type PartKind int

// The kinds of parts.
const (
	// Statement is at the top level, or in the body of a lambda.
	Statement PartKind = iota
	// Instance is a schema's name with its braces.
	Instance
	// Field is an entry between braces.
	Field
	// Item is an element of a list.
	Item
)

// A Part is a piece of a literal, or the statement that holds it.
type Part struct {
	Kind   PartKind
	Parent *Part
	// Keys has the names of a field's dotted key, or the variable that a statement assigns.
	Keys []string
	// Index is an item's place in its list as text, or * if only running could tell.
	Index string
	// Variable is the value, if that is just a name, and Schema that of an instance, without its package.
	Variable, Schema string
	// Start and End are offsets. They take in a comma that follows.
	Start, End int

	// tokens are the part's, from its key on, and holder those between the brackets around it.
	tokens, holder span
	// loops has the variables of the comprehension that holder is, if it is one.
	loops set
	// inline means that it shares its line with an if, elif or else, which takes no second part.
	inline bool
	// guard is the first token of the if, elif and else clauses before it, or else its own.
	guard int
}

// ReadOutline takes any text. Of one that is not KCL, it returns a guess.
func ReadOutline(src string) *Outline { return parse(src).outline() }

func (t *syntaxTree) outline() *Outline {
	o := &Outline{Attributes: map[int]Attribute{}, Members: map[string][]string{}}
	src, number, counted := t.src, 1, 0
	for _, s := range t.statements {
		if s.kind == typeDef {
			o.Schemas = append(o.Schemas, s.name)
		}
		for _, line := range s.lines {
			head := line.at(line.from)
			number, counted = number+strings.Count(src[counted:head.start], "\n"), head.start
			declares := s.kind == typeDef && line.declares() && !line.at(line.to-1).is(":")
			if declares {
				o.Members[s.name] = append(o.Members[s.name], head.text)
			}
			if declares && line.find("=") < 0 {
				a := Attribute{Name: head.text}
				for _, t := range line.tokens[line.from+1 : line.to] {
					if t.kind != symbol {
						a.Words = append(a.Words, t.text)
					}
				}
				o.Attributes[number] = a
			} else {
				o.add(line, Statement, nil, 0)
			}
		}
	}
	return o
}

// add adds the part that s is, and those within it.
func (o *Outline) add(s span, kind PartKind, parent *Part, depth int) *Part {
	from, value := s.from, s.from
	var keys []string
	if kind != Item {
		s = s.unguarded()
		keys, value = s.key()
	}
	p := &Part{Kind: kind, Parent: parent, Keys: keys, Start: s.at(s.from).start, End: s.end()}
	if s.at(s.to - 1).is(",") {
		s.to--
	}
	p.tokens, p.guard, p.inline = s, from, s.from > from && !s.at(s.from).first
	if value == s.to-1 && s.at(value).kind == name {
		p.Variable = s.at(value).text
	}
	o.Parts = append(o.Parts, p)
	o.search(span{s.tokens, value, s.to}, p, depth)
	return p
}

// unguarded returns s without the if, elif and else clauses that it begins with.
func (s span) unguarded() span {
	for s.at(s.from).is("if") || s.at(s.from).is("elif") || s.at(s.from).is("else") {
		colon := s.find(":")
		if colon < 0 || colon+1 == s.to {
			break
		}
		s.from = colon + 1
	}
	return s
}

// loopVariables returns the names that the for clauses of s bind, or nil if it has none.
func (s span) loopVariables() (names set) {
	binding := false
	for i := s.from; i < s.to; i = s.next(i) {
		switch t := s.at(i); {
		case t.is("for"), t.is("in"):
			binding = t.is("for")
		case binding && t.kind == name:
			if names == nil {
				names = set{}
			}
			names[t.text] = true
		}
	}
	return names
}

// key reads "a.b =" and the like, and returns where the value begins.
func (s span) key() (keys []string, value int) {
	for i := s.from; s.at(i).kind == name || s.at(i).kind == text; i += 2 {
		keys = append(keys, s.at(i).text)
		if after := s.at(i + 1); after.is("=") || after.is(":") || after.is("+=") {
			return keys, i + 2
		} else if !after.is(".") {
			break
		}
	}
	return nil, s.from
}

// search adds the literals in an expression.
func (o *Outline) search(s span, parent *Part, depth int) {
	const maxDepth = 200
	lambda := false
	for i := s.from; i < s.to && depth < maxDepth; i = s.next(i) {
		t, before := s.at(i), s.at(i-1)
		if lambda = lambda || t.is("lambda"); !t.opens() || t.pair <= i {
			continue
		}
		inner, owner, kind := span{s.tokens, i + 1, t.pair}, parent, Field
		switch {
		case lambda && t.is("{") && (before.operand() || before.is("lambda")):
			lambda, kind = false, Statement
		case lambda, t.is("${"):
			continue
		case t.is("("), t.is("[") && before.operand():
			o.search(inner, parent, depth+1)
			continue
		case t.is("["):
			kind = Item
		case before.kind == name:
			head := i - 1
			for s.at(head-1).is(".") && s.at(head-2).kind == name {
				head -= 2
			}
			owner = &Part{Kind: Instance, Parent: parent, Schema: before.text, Start: s.at(head).start, End: s.at(t.pair).end}
			o.Parts = append(o.Parts, owner)
		}
		loops := inner.loopVariables()
		counted := !before.is("+") && loops == nil
		for n, element := range inner.elements() {
			counted = counted && !slices.ContainsFunc([]string{"if", "elif", "else", "*"}, element.at(element.from).is)
			p := o.add(element, kind, owner, depth+1)
			if p.holder, p.loops = inner, loops; kind == Item && counted {
				p.Index = strconv.Itoa(n)
			} else if kind == Item {
				p.Index = "*"
			}
		}
	}
}

// elements splits what is between brackets, at commas and line breaks.
func (s span) elements() []span {
	var all []span
	from, header := s.from, false
	for i := s.from; i < s.to; {
		t := s.at(i)
		// The parameters of a lambda and the variables of a loop have commas too.
		loop := t.kind != text && loopWords[t.text] && s.at(i+1).kind == name && s.at(i+2).is(",")
		header = t.is("lambda") || t.is("for") || loop || header && !t.is("in") && !t.is("{")
		i = s.next(i)
		if i >= s.to || !header && (t.is(",") || s.beginsEntry(i)) || s.begins(i) || s.at(i).first && s.at(i).is("else") {
			all, from = append(all, span{s.tokens, from, min(i, s.to)}), i
		}
	}
	return all
}

// beginsEntry reports whether a key at i follows the last entry's value with no comma between.
func (s span) beginsEntry(i int) bool {
	if !s.at(i - 1).operand() {
		return false
	}
	s.from = i
	keys, _ := s.key()
	return keys != nil
}
