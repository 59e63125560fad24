package link

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLex(t *testing.T) {
	for src, want := range map[string]string{
		"a = $type.b # c":           "a type b",
		`"x ${a.b} \${c} ${d["e"]}`: "unsure",
		`"x ${a['k']} \${c}" + d`:   "a d",
		`"\\${a}"`:                  "a",
		`"${a: #json}"`:             "a json",
		`r"${a}\"" b`:               "b",
		"'''a\n'b'\n${c}''' d":      "c d",
		"a \\\r\n\tb\r\n":           "a b",
		"1Mi + é":                   "é",
		"(a]":                       "unsure",
		"'a\nb'":                    "unsure",
		"a\rb":                      "unsure",
		"\xff":                      "unsure",
	} {
		tokens, sure := lex(src)
		var names []string
		for _, tok := range tokens {
			if tok.kind == name {
				names = append(names, tok.text)
			}
		}
		if !sure {
			names = []string{"unsure"}
		}
		if diff := cmp.Diff(want, strings.Join(names, " ")); diff != "" {
			t.Errorf("%q (-want +got):\n%s", src, diff)
		}
	}
}

func TestImports(t *testing.T) {
	for src, want := range map[string][]Import{
		"import a.$b\n\nimport \\\r\n ..c as d # important": {{"a.b", "b", 7, 11, 1, false}, {"..c", "d", 24, 27, 3, true}},
		"a = (\nimport b\nc":                 {{"b", "b", 13, 14, 2, false}},
		"# import a\nb = '''\nimport c\n'''": nil,
		"a = 'x\\\r\nimport b'":              nil,
		"$import a\nimport\nb\nimport c.":    nil,
	} {
		if diff := cmp.Diff(want, Imports(src)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", src, diff)
		}
	}
}

// FuzzLex checks that no text stops the analysis, that rendering moves no line and
// changes no token, and that pruning leaves whole statements.
func FuzzLex(f *testing.F) {
	f.Add("import ..a as b\n@deprecated\nschema A(b.B):\n    '''d'''\n    a?: int # c\n    check:\n        a if a\n")
	f.Add("_p = option('p')?.a or {}\r\nschema A:\r\n\ta?: A\r\nx = [A {a = \"${_p['b']}\"} \\\n for i in _p]")
	f.Fuzz(func(t *testing.T, src string) {
		files := []Source{{Root: "/", Path: "/a.k", Text: src}}
		g := newGraph(Program{Files: files, Entries: files})
		tree, imports := g.files[0], Imports(src)
		g.describe(g.cut(Whole, false))
		for _, p := range ReadOutline(src).Parts {
			if p.Start > p.End || p.End > len(src) || tree.sure && p.Parent != nil && (p.Start < p.Parent.Start || p.End > p.Parent.End) {
				t.Errorf("%+v is outside the file or its parent %+v", p, p.Parent)
			}
		}
		if !tree.sure {
			return
		}
		for _, s := range tree.statements {
			if s.kind == importing && !slices.ContainsFunc(imports, func(in Import) bool { return in.Path == s.path && in.Name == s.name }) {
				t.Errorf("Imports gives %v, without %s", imports, s.path)
			}
		}
		g.cut(Lean, false).blind()
		lines := linesOf(tree.syntaxTree)
		if diff := cmp.Diff(words(lines), words(linesOf(parse(tree.renderTight(lines, ""))))); diff != "" && !slices.ContainsFunc(tree.statements, hasTwoDocstrings) {
			t.Errorf("the tight form has other tokens:\n%s", diff)
		}
		// As a library of which all is reached, each record is pruned.
		for _, hollow := range []bool{false, true} {
			c := &cut{level: Lean, hollow: hollow, kept: map[*node]bool{}, exact: map[*node]bool{}, named: set{}, observed: set{}, iterated: set{}}
			var kept []span
			for _, n := range tree.nodes {
				c.keep(n, false)
				c.visit(n)
			}
			for _, n := range tree.nodes {
				kept = append(kept, c.lines(n)...)
			}
			if pruned := tree.renderTight(kept, `"x"`); !parse(pruned).sure {
				t.Errorf("pruning gives %q", pruned)
			}
		}
		original := strings.Split(src, "\n")
		for i, line := range strings.Split(tree.render(lines), "\n") {
			if line != "" && line != original[i] {
				t.Errorf("line %d is %q, and was %q", i+1, line, original[i])
			}
		}
	})
}

func linesOf(tree *syntaxTree) (lines []span) {
	for _, s := range tree.statements {
		lines = append(lines, s.lines...)
	}
	return lines
}

// hasTwoDocstrings reports whether parsing again would drop one more string.
func hasTwoDocstrings(s *statement) bool {
	return s.kind == typeDef && slices.ContainsFunc(s.lines, isDocstring)
}

func words(lines []span) (all []string) {
	for _, line := range lines {
		for _, t := range line.tokens[line.from:line.to] {
			all = append(all, t.text)
		}
		all = append(all, "\n")
	}
	return all
}
