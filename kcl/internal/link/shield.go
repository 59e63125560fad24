package link

import (
	"slices"
	"strconv"
	"strings"
)

const (
	// SoughtOption must give a marked program an object with the [Marker.Keys].
	SoughtOption = "__weft_sought"
	// Observer is a plugin. Its function enter gets the number of a [Setter], and then the
	// watched object if this is no call. Its function leave ends what the last one began.
	Observer = "weft_observer"
)

const (
	helpers = `__sought = option("` + SoughtOption + `")
__empty = option("__weft_empty", default={})
__plain = lambda __v {
    __v if not __v or typeof(__v) in ["list", "str"] else {__k: __x for __k, __x in __v if "` + EntryMark + `" not in __k}
}
__deep = lambda __v {
    __type = typeof(__v)
    __scalar = not __v or __type in ["str", "int", "float", "bool", "function"] or "(" in __type
    __v if __scalar else [__deep(__x) for __x in __v] if __type == "list" else {__k: __deep(__x) for __k, __x in __plain(__v)}
}
`
	observing = `import kcl_plugin.` + Observer + `
__observed = lambda __entered, __v {
    ` + Observer + `.leave()
    __v
}
`
)

// prelude defines what the marks and the shields use, after the imports.
func (f *marking) prelude() []insertion {
	first := slices.IndexFunc(f.statements, func(s *statement) bool { return s.kind != importing && s.kind != docstring })
	if first < 0 {
		return nil
	}
	s, text := f.statements[first], helpers
	if f.role != Library && (f.Calls || f.Watched != nil) {
		text = observing + helpers
	}
	return []insertion{{offset: s.at(s.from).start, text: text}}
}

// open lets a schema take marks, if it may have a sought attribute.
func (f *marking) open(s *statement) {
	body := s.body()
	if len(body) == 0 || strings.HasSuffix(s.name, "Mixin") {
		return
	}
	// The compiler does not see the index signature of a parent.
	needs := slices.ContainsFunc(s.lines, func(l span) bool { return l.at(l.from).named("schema") && l.find("(") >= 0 })
	const signature = "[...str]: any"
	indent := "\n" + f.indent(body[0])
	opening := insertion{offset: body[0].at(body[0].from).start, text: signature + indent}
	for _, line := range body {
		line = line.unguarded()
		head := line.at(line.from)
		switch _, sought := f.Keys[head.text]; {
		case head.is("["):
			return
		case head.named("mixin") && line.at(line.from+1).is("["):
			needs, opening = true, insertion{offset: line.end(), text: indent + signature}
		case sought:
			needs = true
		}
	}
	if needs {
		f.marks = append(f.marks, opening)
	}
}

// uncheck takes a schema's checks away.
func (f *marking) uncheck(s *statement) {
	checks := slices.IndexFunc(s.lines, span.opensChecks)
	if !f.Checks && s.kind == typeDef && checks >= 0 && checks+1 < len(s.lines) {
		start := s.at(s.lines[checks+1].from).start
		f.marks = append(f.marks, insertion{start, "True", s.end() - start})
	}
}

// shield hides marks from loops, len, str and the encoders, and reports calls.
func (f *marking) shield() {
	packages := set{}
	for _, s := range f.statements {
		packages[s.name] = packages[s.name] || s.kind == importing && pure[s.path] == nil && !s.at(s.from+1).named("file")
		for i := s.from; i < s.to && s.kind != importing; i++ {
			t, arguments := s.at(i), span{s.tokens, i + 2, s.at(i + 1).pair}
			switch isCall := s.at(i+1).is("(") && arguments.from < arguments.to; {
			case t.is("assert") && !f.Checks:
				f.opens = append(f.opens, insertion{offset: t.end, text: " True or "})
			case t.is("for") && (t.up < 0 || !(span{s.tokens, t.up + 1, s.at(t.up).pair}).passesOn()):
				f.wrap("__plain(", s.iterated(i))
			case isCall && t.named("len") && s.isRoot(i):
				f.wrap("__plain(", arguments.first())
			case isCall && t.named("str") && s.isRoot(i), isCall && (t.named("encode") || t.named("encode_all")) && (s.at(i-2).named("json") || s.at(i-2).named("yaml")):
				f.wrap("__deep(", arguments.first())
			case f.Calls && f.role != Library && s.isRoot(i) && packages[t.text] && s.at(i+1).is(".") && s.at(i+3).is("(") && !s.at(s.next(i+3)).is("{"):
				f.observe(span{s.tokens, i, s.next(i + 3)}, "")
			}
		}
	}
	if f.Watched != nil && f.WatchedIn == f.source {
		value := f.Watched.value()
		f.observe(value, ", "+f.text(span{value.tokens, value.from, value.to - 2}))
	}
}

func (f *marking) wrap(open string, s span) {
	if s.from < s.to {
		f.opens, f.closes = append(f.opens, insertion{offset: s.at(s.from).start, text: open}), append(f.closes, insertion{offset: s.end(), text: ")"})
	}
}

func (f *marking) observe(s span, more string) {
	f.add(Setter{}, s.at(s.from).start)
	f.wrap("__observed("+Observer+".enter("+strconv.Itoa(len(f.Setters)-1)+more+"), ", s)
}

// first returns the first of some arguments, unless it has a keyword.
func (s span) first() span {
	if comma := s.find(","); comma >= 0 {
		s.to = comma
	}
	if s.find("=") >= 0 {
		return span{}
	}
	return s
}

// iterated returns what the loop at i goes through.
func (s span) iterated(i int) span {
	s.from = i
	in := s.find("in")
	end := in + 1
	for in >= 0 && end < s.to && !s.at(end).closes() && !s.at(end).is("for") && !s.at(end).is("if") {
		end = s.next(end)
	}
	return span{s.tokens, in + 1, end}
}

// passesOn reports whether a comprehension is as {k: v for k, v in x if k != "a"}, which takes marks along unharmed.
func (s span) passesOn() bool {
	key, value := s.at(s.from), s.at(s.from+2)
	if key.kind != name || value.kind != name || !s.at(s.from+3).is("for") || s.at(s.from+4).text != key.text || s.at(s.from+6).text != value.text {
		return false
	}
	for i := s.from + 7; i < s.to; i++ {
		if s.at(i).named(value.text) && (s.at(i+1).is(".") || s.at(i+1).is("[")) {
			return false
		}
	}
	return true
}

func (p *Part) value() span {
	if _, _, value := p.tokens.split(); p.Kind == Field {
		return value
	}
	return p.tokens
}

// Selects returns c if the value of a field or an item is as a.b.c.
func (p *Part) Selects() (key string, ok bool) {
	value := p.value()
	for i := value.from; value.at(i).kind == name; i += 2 {
		if i == value.to-1 || !value.at(i+1).is(".") {
			return value.at(i).text, i == value.to-1 && i > value.from
		}
	}
	return "", false
}

// Repeats reports whether a part may be evaluated many times for one of its instance.
func (p *Part) Repeats() bool {
	return p.Kind != Instance && p.Kind != Statement && (p.loops != nil || p.Parent.Repeats())
}
