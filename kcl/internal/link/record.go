package link

import "strings"

// A record is a closed schema of attributes and checks, with no parent, mixin,
// parameter, decorator of its own or computed default.
type record struct {
	header, checkHeader span
	attributes          []attribute
	checks              []check
}

type attribute struct {
	span
	name string
	// decorators only warn of it or refuse it when it is set.
	decorators []span
	// droppable means optional, public and without a default.
	droppable bool
	// collection means a list or a map, and basic that its type names no schema.
	collection, basic bool
}

type check struct {
	span
	// guards are paths, such as metadata.name, each of which must be set for the check to run.
	guards [][]string
}

var basicTypes = setOf("str int float bool any")

// parseRecord returns nil for any other kind of schema.
func parseRecord(s *statement, tree *syntaxTree) *record {
	r := &record{header: s.lines[0]}
	if !s.at(s.from).named("schema") || r.header.to != s.from+3 || strings.HasSuffix(s.name, "Mixin") || strings.HasSuffix(s.name, "Protocol") {
		return nil
	}
	var decorators []span
	for _, line := range s.lines[1:] {
		head := line.at(line.from)
		switch {
		case r.checkHeader.to > 0:
			if len(tree.indent(line)) <= len(tree.indent(r.checkHeader)) {
				return nil
			}
			r.checks = append(r.checks, check{withoutMessage(line), guardsOf(line)})
		case head.is("@") && line.at(line.from+1).named("deprecated") && line.next(line.from+2) == line.to && line.literal(line.from+2):
			decorators = append(decorators, line)
		case line.opensChecks():
			r.checkHeader = line
		case head.kind != name && head.kind != text, !line.declares(), tree.indent(line) != tree.indent(s.lines[1]):
			return nil
		default:
			equals := line.find("=")
			if equals >= 0 && (equals != line.to-2 || line.at(equals+1).kind == name) {
				return nil
			}
			start := line.find(":") + 1
			a := attribute{span: line, name: head.text, basic: true, collection: line.at(start).opens()}
			a.decorators, decorators = decorators, nil
			a.droppable = line.at(line.from+1).is("?") && equals < 0 && !strings.HasPrefix(a.name, "_")
			for i := start; i < line.to; i++ {
				t := line.at(i)
				if t.is("{") && line.at(i-1).operand() { // It is a union with an instance, not a type.
					return nil
				}
				a.basic = a.basic && (t.kind != name || basicTypes[t.text])
			}
			r.attributes = append(r.attributes, a)
		}
	}
	if len(r.attributes) == 0 || decorators != nil {
		return nil
	}
	return r
}

// literal reports whether the arguments from i on name nothing.
func (s span) literal(i int) bool {
	for ; i < s.to; i++ {
		if s.at(i).kind == name && !s.at(i+1).is("=") {
			return false
		}
	}
	return true
}

// testsAbsence reports whether "in [None, Undefined]" is at i.
func (s span) testsAbsence(i int) bool { return s.reads(i, "in", "[", "None", ",", "Undefined", "]") }

// withoutMessage drops a check's message, if that is plain text. Nobody reads the
// failure of a guess.
func withoutMessage(line span) span {
	if last := line.at(line.to - 1); (last.kind == text || last.kind == escaped) && line.at(line.to-2).is(",") {
		line.to -= 2
	}
	return line
}

// guardsOf finds the paths that open "TEST if x and x.y not in [None, Undefined] and ...".
// Such terms cannot fail, and what follows is not evaluated unless all are true.
func guardsOf(line span) (guards [][]string) {
	i := line.find("if")
	condition := span{line.tokens, i + 1, line.to}
	if i < 0 || condition.find("or") >= 0 || condition.find("else") >= 0 || condition.find("if") >= 0 {
		return nil
	}
	for line.at(i+1).kind == name {
		path := []string{line.at(i + 1).text}
		if i += 2; line.at(i).is(".") && line.at(i+1).kind == name && len(guards) == 1 && guards[0][0] == path[0] {
			path, i = append(path, line.at(i+1).text), i+2
		}
		if line.at(i).is("not") && line.testsAbsence(i+1) {
			i += 7
		}
		if i != line.to && !line.at(i).is(",") && !line.at(i).is("and") {
			break
		}
		if guards = append(guards, path); len(guards) == 2 || !line.at(i).is("and") {
			break
		}
	}
	return guards
}
