package link

import (
	"slices"
)

// A file is a source within one program.
type file struct {
	*syntaxTree
	path, root string
	entry      bool
	nodes      []*node
	// packages has two members if the file is imported both alone and with its folder.
	packages []*pkg
}

// A pkg is what one import names, or the entries: files that share their names.
type pkg struct {
	files            []*file
	defined, imports map[string][]*node
	// effects means that importing it does something.
	effects bool
}

// A node is a statement within one program.
type node struct {
	*statement
	file *file
	// An import has a target, or names a system module, or was not found.
	target *pkg
	system string
}

// A graph is a program with all that it imports.
type graph struct {
	Program

	main  *pkg
	files []*file
}

func newGraph(p Program) *graph {
	g := &graph{Program: p, main: &pkg{}}
	for i, source := range p.Files {
		f := &file{syntaxTree: parse(source.Text), root: source.Root, path: source.Path, entry: i < len(p.Entries)}
		for _, s := range f.statements {
			f.nodes = append(f.nodes, &node{statement: s, file: f})
		}
		if g.files, g.Unsure = append(g.files, f), g.Unsure || !f.sure; f.entry {
			g.main.add(f)
		}
	}
	// A package is one file or all of a folder, so its first file and its size tell which.
	packages := map[[2]int]*pkg{}
	for i, f := range g.files {
		for _, n := range f.nodes {
			switch members := p.Files[i].Targets[n.path]; {
			case n.kind != importing || slices.Contains(p.Files[i].Absent, n.path):
			case IsSystem(n.path):
				n.system = n.path
			case len(members) == 0 || slices.Min(members) < len(p.Entries):
				g.Unsure = true
			default:
				key := [2]int{members[0], len(members)}
				if packages[key] == nil {
					packages[key] = &pkg{}
					for _, member := range members {
						packages[key].add(g.files[member])
					}
				}
				n.target = packages[key]
			}
		}
	}
	return g
}

func (p *pkg) add(f *file) {
	if p.defined == nil {
		p.defined, p.imports = map[string][]*node{}, map[string][]*node{}
	}
	p.files, f.packages = append(p.files, f), append(f.packages, p)
	for _, n := range f.nodes {
		if n.kind == importing {
			p.imports[n.name] = append(p.imports[n.name], n)
		} else if n.name != "" {
			p.defined[n.name] = append(p.defined[n.name], n)
		}
	}
}

// A reference is a name, or an import's name and a member, that ends before end.
type reference struct {
	// via are the imports, and targets the statements that it may mean.
	via, targets []*node
	// member is empty if an import is used as a value.
	member string
	end    int
}

// lookup resolves the root name at i. It ignores inner scopes, which can only add targets.
func (n *node) lookup(i int) reference {
	word, ref := n.at(i).text, reference{end: i + 1}
	for _, p := range n.file.packages {
		ref.targets = append(ref.targets, p.defined[word]...)
		imports := p.imports[word]
		if own := slices.IndexFunc(imports, func(m *node) bool { return m.file == n.file }); own >= 0 {
			imports = slices.DeleteFunc(slices.Clone(imports), func(m *node) bool { return m.file != n.file })
		}
		ref.via = append(ref.via, imports...)
	}
	if len(ref.via) > 0 && n.at(i+1).is(".") && n.at(i+2).kind == name {
		ref.member, ref.end = n.at(i+2).text, i+3
	}
	for _, m := range ref.via {
		switch {
		case m.target == nil:
		case ref.member != "":
			ref.targets = append(ref.targets, m.target.defined[ref.member]...)
			ref.targets = append(ref.targets, m.target.imports[ref.member]...)
		default:
			for _, f := range m.target.files {
				ref.targets = append(ref.targets, f.nodes...)
			}
		}
	}
	return ref
}

// isReference reports whether the name at i may mean something at the top
// level. The attribute that a line of a schema declares does not.
func (n *node) isReference(line span, i int) bool {
	declares := n.kind == typeDef && i == line.from && line.declares()
	return line.isRoot(i) && !declares && (i != n.from || !line.at(i+1).is("="))
}
