package link

import (
	"slices"
	"strings"
)

// A span is a run of tokens. Indexes are those of the whole file.
type span struct {
	tokens   []token
	from, to int
}

// at returns a token, or the zero one outside the span.
func (s span) at(i int) token {
	if i < s.from || i >= s.to {
		return token{up: -1}
	}
	return s.tokens[i]
}

// next returns the index after a token, or after all that it brackets.
func (s span) next(i int) int { return max(i, s.at(i).pair) + 1 }

// find returns the first index of a word outside brackets, or -1.
func (s span) find(word string) int {
	for i := s.from; i < s.to; i = s.next(i) {
		if s.at(i).is(word) {
			return i
		}
	}
	return -1
}

// reads reports whether the tokens from i on are these words and symbols.
func (s span) reads(i int, words ...string) bool {
	for n, word := range words {
		if !s.at(i + n).is(word) {
			return false
		}
	}
	return true
}

// declares reports whether a line begins as an attribute with a type does.
func (s span) declares() bool { return s.at(s.from+1).is(":") || s.reads(s.from+1, "?", ":") }

// opensChecks reports whether a line is the header of a schema's checks.
func (s span) opensChecks() bool { return s.at(s.from).named("check") && s.to == s.from+2 }

// isRoot reports whether a token is a name, and not a member of something.
func (s span) isRoot(i int) bool { return s.at(i).kind == name && !s.at(i-1).is(".") }

type statementKind uint8

const (
	effect     statementKind = iota // It is always kept.
	importing                       // import
	typeDef                         // schema, mixin, protocol, rule and type
	definition                      // A lambda or a constant.
	reading                         // A value made only of constants, variables and options.
	docstring
)

// A statement is at the top level of a file.
type statement struct {
	span
	// lines are its logical lines, without a schema's docstring.
	lines []span
	kind  statementKind
	// name is what it defines or assigns, if anything.
	name string
	// path is what it imports, with any leading dots.
	path string
	// record is set for a schema that is simple enough to lose attributes.
	record *record
}

// A syntaxTree is a file cut into statements. It is shared, and never changed.
type syntaxTree struct {
	src        string
	statements []*statement
	sure       bool
}

var schemaWords = setOf("schema mixin protocol rule")

func parseAnew(src string) *syntaxTree {
	tokens, sure := lex(src)
	tree := &syntaxTree{src: src, sure: sure}
	all := span{tokens, 0, len(tokens)}
	var last *statement
	decorated := false
	for from := 0; from < len(tokens); {
		to := all.next(from)
		for to < len(tokens) && !tokens[to].first {
			to = all.next(to)
		}
		line := span{tokens, from, to}
		indented := tree.indent(line) != ""
		tree.sure = tree.sure && (last != nil || !indented)
		if last == nil || !indented && !decorated {
			last = &statement{span: line}
			tree.statements = append(tree.statements, last)
		}
		decorated = !indented && line.at(from).is("@") // A schema's last line may be an attribute that follows a decorator.
		last.lines, last.to, from = append(last.lines, line), to, to
	}
	for _, s := range tree.statements {
		s.classify(tree)
		if s.kind != importing && slices.ContainsFunc(tokens[s.from:s.to], func(t token) bool { return t.is("import") }) {
			tree.sure = false
		}
	}
	return tree
}

// indent returns what comes before a line's first token.
func (t *syntaxTree) indent(line span) string {
	before := t.src[:line.at(line.from).start]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

func isDocstring(line span) bool {
	kind := line.at(line.from).kind
	return line.to == line.from+1 && (kind == text || kind == escaped)
}

func (s *statement) classify(tree *syntaxTree) {
	header := slices.IndexFunc(s.lines, func(l span) bool { return !l.at(l.from).is("@") })
	if header < 0 {
		return
	}
	i := s.lines[header].from
	head, second := s.at(i), s.at(i+1)
	switch {
	case head.kind == name && schemaWords[head.text] && second.kind == name:
		s.kind, s.name = typeDef, second.text
		if len(s.lines) > header+2 && isDocstring(s.lines[header+1]) && tree.indent(s.lines[header+1]) == tree.indent(s.lines[header+2]) {
			s.lines = slices.Delete(s.lines, header+1, header+2)
		}
		s.record = parseRecord(s, tree)
	case len(s.lines) > 1:
	case head.is("import"):
		if in, end := s.importAt(i); in.Path != "" && end == s.to {
			s.kind, s.name, s.path = importing, in.Name, in.Path
		}
	case head.named("type") && second.kind == name:
		s.kind, s.name = typeDef, second.text
	case isDocstring(s.span):
		s.kind = docstring
	case head.kind == name:
		s.name = head.text
		if equals := s.find("="); equals == i+1 || equals > 0 && second.is(":") {
			s.kind = valueKind(span{s.tokens, equals + 1, s.to})
		}
	}
}

var inertWords = setOf("[ ] { } ) , : = . ? or and not if else for in True False None Undefined")

// valueKind says whether an assignment of value can be left out.
func valueKind(value span) statementKind {
	if value.at(value.from).is("lambda") {
		// Anything after the body would call it or compute with it.
		for i := value.from + 1; i < value.to; i = value.next(i) {
			if t := value.at(i); t.is("(") || t.is("if") || t.is("or") || t.is("and") {
				return effect
			}
		}
		if value.at(value.to - 1).is("}") {
			return definition
		}
		return effect
	}
	if value.from == value.to || value.find("=") >= 0 {
		return effect
	}
	kind := definition
	for i := value.from; i < value.to; i++ {
		t, before := value.at(i), value.at(i-1)
		applied := before.operand() && !t.first || before.is("?")
		switch {
		case t.is("-") && !applied && value.at(i+1).kind == number:
		case t.is("("):
			after := value.at(i + 2)
			plainOption := applied && before.named("option") && (after.is(")") || after.is(",") && value.at(i+3).named("default") && value.next(i+5) == t.pair)
			if applied && !plainOption && !before.named("get") {
				return effect
			}
		case applied && t.is("{"), applied && t.is("[") && (value.at(i+1).kind != text || t.pair != i+2):
			return effect
		case (t.kind == symbol || t.kind == keyword) && !inertWords[t.text]:
			return effect
		case t.kind == name && !value.isKey(i), t.is("for"), applied && t.is("["):
			kind = reading
		}
	}
	return kind
}

// isKey reports whether a name is the key of an entry, or a keyword argument.
func (s span) isKey(i int) bool {
	before, after := s.at(i-1), s.at(i+1)
	return (after.is("=") || after.is(":")) && (before.is("{") || before.is(",") || s.at(i).first)
}
