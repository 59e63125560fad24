package link

import "strings"

// An Import is an import statement.
type Import struct {
	// Path is dotted, and begins with dots if it is relative. Name is what the file calls it.
	Path, Name string
	// Start and End are the offsets of the path as written.
	Start, End int
	// Line counts from 1.
	Line    int
	Aliased bool
}

// IsSystem reports whether an import is of the runtime's own modules or of a plugin.
func IsSystem(path string) bool { return pure[path] != nil || strings.HasPrefix(path, "kcl_plugin.") }

// Imports returns the imports of a file, in order. It takes any text, so it
// also serves programs that do not compile.
func Imports(src string) (all []Import) {
	tokens, _ := lex(src[:importsEnd(src)])
	file, line, counted := span{tokens, 0, len(tokens)}, 1, 0
	for i, t := range tokens {
		if in, _ := file.importAt(i); in.Path != "" {
			line, counted = line+strings.Count(src[counted:t.start], "\n"), t.start
			in.Line = line
			all = append(all, in)
		}
	}
	return all
}

// importsEnd returns the end of the last line with the word import. In a large generated file that is near the top.
func importsEnd(src string) int {
	const word = "import"
	end := strings.LastIndex(src, word)
	for end >= 0 && end+len(word) < len(src) && isWord(src[end+len(word)]) {
		end = strings.LastIndex(src[:end], word)
	}
	if end < 0 {
		return 0
	}
	for end < len(src) && (src[end] != '\n' || strings.HasSuffix(strings.TrimSuffix(src[:end], "\r"), `\`)) {
		end++
	}
	return end
}

// importAt reads the import that begins at i, if there is one, and returns the index after it.
func (s span) importAt(i int) (in Import, end int) {
	if !s.at(i).is("import") {
		return Import{}, i
	}
	in.Start = s.at(i + 1).start
	// After a dot a keyword is a name, as in aws.lambda.v1.
	for i++; !s.at(i).first && (s.at(i).is(".") || s.at(i).kind == name && (in.Path == "" || in.Name == ".") || s.at(i).kind == keyword && in.Name == "."); i++ {
		in.Name, in.End = s.at(i).text, s.at(i).end
		in.Path += in.Name
	}
	if in.Name == "." {
		return Import{}, i
	}
	if in.Aliased = s.at(i).is("as") && s.at(i+1).kind == name; in.Aliased {
		in.Name, i = s.at(i+1).text, i+2
	}
	return in, i
}

// Reaches returns the offset at which a source may get at a member of the module that it knows by a name, or -1.
func Reaches(src, module, member string) int {
	tokens, _ := lex(src)
	file := span{tokens, 0, len(tokens)}
	for i, t := range tokens {
		isOther := file.at(i+1).is(".") && file.at(i+2).kind == name && file.at(i+2).text != member
		isDeclared := file.at(i-1).is("import") || file.at(i-1).is("as") || file.at(i+1).is("=")
		if file.isRoot(i) && t.text == module && !isOther && !isDeclared {
			return t.start
		}
	}
	return -1
}
