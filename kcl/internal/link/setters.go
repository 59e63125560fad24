package link

import (
	"slices"
	"strconv"
	"strings"
)

// EntryMark is between a key and the number of a [Setter] in the name of a mark.
const EntryMark = "__weft_at"

// A Marker makes the copy of a program whose values say which entry set them. Before each entry
// of a sought key it puts one for a mark, which then goes wherever the key does: through unions,
// lambdas and schemas. Marks stay in the order in which they were set. A mark is None or a copy
// of the value, as those pass any type that the value does, and a copy shows if that is replaced.
// What keeps marks from changing the program is in shield.go.
type Marker struct {
	// Keys are those to mark. The marks of those that are true have the value.
	Keys map[string]bool
	// Checks keeps the checks and assertions, which a program that has succeeded needs no more.
	Checks bool
	// Calls makes the user's files tell [Observer] of their calls into other packages.
	Calls bool
	// Watched, if set, is a part of the source WatchedIn that [Part.Selects] a field. [Observer] is given the object.
	Watched   *Part
	WatchedIn int

	// Setters are by the number in a mark, or in a call of [Observer].
	Setters []Setter
}

// A Setter is an entry, an assignment or a default. Of a call, only the place is known.
type Setter struct {
	Place
	// Library means that it is a default of a schema that is not the user's.
	Library bool
	// InLiteral means that it is an entry of the object that begins at Literal, and Instance that this names a schema.
	InLiteral, Instance bool
	Literal             int
	// Merges means that it adds to an object or a list, and Passes that it only hands on an entry of another object.
	Merges, Passes bool
	// Copies means that its mark has the value, and Braces that this is an object written in place.
	Copies, Braces bool
	// Head and Tail have the offsets of the first and the last items of a list, as far as they are written
	// out. Each is that of the expression for all of them, or else 0.
	Head, Tail []int
	Each       int
}

// A Role says what a file is to its program.
type Role int

// The roles.
const (
	Imported Role = iota
	Main
	Library
)

// A marking is a [Marker] at work on one file.
type marking struct {
	*Marker
	*syntaxTree

	source int
	role   Role
	// Marks may repeat an expression, with the calls that are put around its parts.
	opens, marks, closes []insertion
}

// Mark returns a source as the copy has it. Its lines are not the original ones.
func (m *Marker) Mark(source int, src string, role Role) string {
	f := &marking{Marker: m, syntaxTree: parse(src), source: source, role: role}
	f.shield()
	for _, s := range f.statements {
		f.open(s)
		f.uncheck(s)
		for _, line := range s.body() {
			f.assignment(line, true)
		}
		for _, line := range s.lines {
			if s.kind != typeDef && role != Library {
				f.assignment(line, role == Main)
			}
		}
	}
	if role != Library {
		f.literals()
	}
	return apply(src, 0, len(src), slices.Concat(f.prelude(), f.closes, f.marks, f.opens))
}

func (f *marking) literals() {
	for _, p := range f.outline().Parts {
		switch {
		case p.Kind == Statement && p.Parent != nil:
			f.assignment(span{p.tokens.tokens, p.guard, p.tokens.to}, false)
		case p.Kind == Field && p.loops == nil:
			f.entry(p)
		case p.Kind == Field && p.tokens.from == p.holder.from:
			f.comprehension(p)
		}
	}
}

// text returns the source of an expression, shielded but not marked.
func (f *marking) text(s span) string {
	return apply(f.src, s.at(s.from).start, s.end(), slices.Concat(f.closes, f.opens))
}

// add returns the suffix of a new setter's mark.
func (f *marking) add(s Setter, offset int) string {
	s.Place, s.Library = Place{f.source, offset}, f.role == Library
	f.Setters = append(f.Setters, s)
	return EntryMark + strconv.Itoa(len(f.Setters)-1)
}

// describe completes a setter from its value, and returns the value of its mark.
func (f *marking) describe(s *Setter, value span, wanted bool) string {
	open := value.find("{")
	s.Braces = open >= 0 && value.next(open) == value.to && !slices.ContainsFunc(value.tokens[value.from:open], func(t token) bool { return t.kind != name && !t.is(".") })
	s.Head, s.Tail, s.Each = f.items(value, true)
	// A constant costs nothing, and shows that an object of that name is not its doing.
	if constant := value.to == value.from+1 && value.at(value.from).kind != name; (wanted || constant) && !s.Braces {
		s.Copies = true
		return f.text(value)
	}
	return "None"
}

// marked returns a name or a plain string with a suffix.
func (f *marking) marked(t token, suffix string) string {
	written := f.src[t.start:t.end]
	end := strings.LastIndex(written, t.text) + len(t.text)
	return written[:end] + suffix + written[end:]
}

// split returns the key and the value of an entry, and what is between them.
func (s span) split() (key span, operator token, value span) {
	for i := s.from; i < s.to; i = s.next(i) {
		if t := s.at(i); t.is("=") || t.is(":") || t.is("+=") {
			return span{s.tokens, s.from, i}, t, span{s.tokens, i + 1, s.to}
		}
	}
	return span{}, token{}, span{}
}

// setter returns what is known of a field without its value.
func (p *Part) setter(operator token) Setter {
	s := Setter{InLiteral: true, Literal: p.tokens.tokens[p.holder.from-1].start, Merges: !operator.is("="), Instance: p.Parent.Kind == Instance}
	if s.Instance {
		s.Literal = p.Parent.Start
	}
	return s
}

// entry puts **({a.bMARK = VALUE, aMARK = None} or __empty) before a.b = VALUE. So the marks hide no variable
// from the entry and, as __empty is of type any, change no inferred type. For a key that is computed, the program looks up if it is sought.
func (f *marking) entry(p *Part) {
	key, operator, value := p.tokens.split()
	first := key.at(key.from)
	var marks []string
	switch s := p.setter(operator); {
	case value.from == value.to, first.named("str") && operator.is(":"): // That is a type.
	case p.Keys == nil && (first.kind == text || first.kind == escaped || first.is("(")), len(p.Keys) == 1 && p.isComputed():
		copied := f.describe(&s, value, true)
		marks = append(marks, `"${__key}`+f.add(s, p.Start)+`" = `+copied+" for __key in ["+f.text(key)+"] if __key in __sought")
	case p.Keys != nil && !p.isComputed():
		for n, name := range slices.Backward(p.Keys) {
			wanted, sought := f.Keys[name]
			if !sought {
				continue
			}
			s, copied, t := s, "None", key.at(key.from+2*n)
			if n > 0 {
				s.Literal, s.Instance = p.Start, false
			}
			if s.Merges = s.Merges || n < len(p.Keys)-1; n == len(p.Keys)-1 {
				copied = f.describe(&s, value, wanted)
			}
			marks = append(marks, f.src[p.Start:t.start]+f.marked(t, f.add(s, p.Start))+" = "+copied)
		}
	}
	switch before := "**({" + strings.Join(marks, ", ") + "} or __empty), "; {
	case marks == nil:
	case p.inline:
		f.marks = append(f.marks, insertion{offset: p.Start, text: "**{" + before}, insertion{offset: p.tokens.end(), text: "}"})
	case !first.first && p.holder.at(key.from-1).operand():
		f.marks = append(f.marks, insertion{offset: p.Start, text: ", " + before})
	default:
		f.marks = append(f.marks, insertion{offset: p.Start, text: before})
	}
}

// comprehension gives {KEY: VALUE for ...} one more loop, over the mark and the key.
func (f *marking) comprehension(p *Part) {
	key, operator, _ := p.holder.split()
	if key.from == key.to {
		return
	}
	s := p.setter(operator)
	s.Copies, s.Passes = true, p.holder.passesOn()
	loop := ` for __key in [` + f.text(key) + `] for __each in (["${__key}` + f.add(s, p.Start) + `", __key] if __key in __sought else [__key])`
	f.marks = append(f.marks, insertion{p.Start, "__each", key.end() - p.Start}, insertion{offset: p.holder.end(), text: loop})
}

// assignment puts a statement for the mark beside one such as a.b[0].c = VALUE. If
// whole is set, a plain name counts too, as it is an attribute or a variable of the result.
func (f *marking) assignment(line span, whole bool) {
	guarded := line
	line = line.unguarded()
	head, last, i := line.at(line.from), line.from, line.from+1
	for ; line.at(i).is(".") || line.at(i).is("["); i = max(i+2, line.next(i)) {
		last = i + 1
	}
	key, operator, value := line.at(last), line.at(i), span{line.tokens, i + 1, line.to}
	wanted, sought := f.Keys[key.text]
	switch isComputed := line.at(last-1).is("[") && (key.kind != text || i > last+2); {
	case !sought, isComputed, head.kind != name && head.kind != text, last == line.from && !whole, !guarded.at(guarded.from).first:
		return
	}
	declares := operator.is(":") || operator.is("?")
	// What comes before is a type, or another target.
	for equals := value.find("="); equals >= 0 && !value.at(value.from).is("lambda"); equals = value.find("=") {
		value.from = equals + 1
	}
	var copied, annotation string
	s := Setter{Merges: !operator.is("=") && value.from == i+1}
	switch combined, isCombined := strings.CutSuffix(operator.text, "="); {
	case operator.is("="), declares && (value.from > i+1 || line.at(line.to-1).is("}") && line.at(line.at(line.to-1).pair-1).kind == name):
		copied = f.describe(&s, value, wanted)
	case operator.kind == symbol && isCombined && strings.Trim(combined, "+-*/%|&^") == "":
		if copied = f.describe(&s, value, wanted); s.Copies {
			s.Head, s.Each, copied = nil, 0, f.text(span{line.tokens, line.from, i})+" "+combined+" ("+copied+")"
		}
	default:
		return
	}
	if head.kind == text { // Only a declaration can have a quoted name.
		annotation = "?: any"
	}
	mark := f.src[head.start:key.start] + f.marked(key, f.add(s, head.start)) + f.src[key.end:line.at(i-1).end] + annotation + " = " + copied
	switch indent := "\n" + f.indent(guarded); {
	case !head.first:
		f.marks = append(f.marks, insertion{offset: head.start, text: indent + " " + mark + indent + " "})
	case declares: // A decorator may come before it.
		f.marks = append(f.marks, insertion{offset: line.end(), text: indent + mark})
	default:
		f.marks = append(f.marks, insertion{offset: head.start, text: mark + indent})
	}
}

// items returns where the items of a list are written, in the terms of a [Setter]. It looks
// through + and, if follow is set, through a variable that can only be the top-level one.
func (f *marking) items(value span, follow bool) (head, tail []int, each int) {
	first, plus := value.at(value.from), -1
	for i := value.from; i < value.to; i = value.next(i) {
		if t := value.at(i); t.is("+") {
			plus = i
		} else if t.kind == keyword || t.is("|") || t.is("*") {
			return nil, nil, 0
		}
	}
	switch {
	case plus >= 0:
		head, _, _ = f.items(span{value.tokens, value.from, plus}, follow)
		_, tail, _ = f.items(span{value.tokens, plus + 1, value.to}, follow)
		return head, tail, 0
	case first.kind == name && value.to == value.from+1 && follow:
		return f.items(f.definition(first.text), false)
	case !first.is("[") || value.next(value.from) != value.to:
		return nil, nil, 0
	}
	inner := span{value.tokens, value.from + 1, value.to - 1}
	if inner.loopVariables() != nil {
		return nil, nil, inner.at(inner.from).start
	}
	// An item after an if is known to be outside it only by its indentation.
	isFixed, hasIf, outer := true, false, len(f.src)
	for _, item := range inner.elements() {
		t, indent := item.at(item.from), len(f.indent(item))
		if t.is("if") && t.first {
			hasIf, outer = true, min(outer, indent)
		} else if t.is("if") {
			hasIf, outer = true, -1
		}
		if t.is("if") || t.is("elif") || t.is("else") || t.is("*") || hasIf && (!t.first || indent > outer) {
			isFixed, tail = false, nil
		} else if tail = append(tail, t.start); isFixed {
			head = append(head, t.start)
		}
	}
	return head, tail, 0
}

// definition returns the value of a top-level variable, if the file has no other of that name and never changes it.
func (f *marking) definition(variable string) (value span) {
	for _, s := range f.statements {
		for i := s.from; i < s.to; i++ {
			switch before := s.at(i - 1); {
			case !s.isRoot(i) || s.at(i).text != variable:
			case i == s.from && s.find("=") > 0 && value.to == 0 && !s.at(i+1).is("["):
				value = span{s.tokens, s.find("=") + 1, s.to}
			case s.at(i+1).is("=") || s.at(i+1).is("+=") || s.at(i+1).is("[") || !slices.ContainsFunc([]string{"=", ":", "+", "+=", "(", "in"}, before.is):
				return span{}
			}
		}
	}
	return value
}
