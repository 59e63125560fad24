package helm

import (
	"maps"
	"slices"
	"strings"
	"text/template/parse"
)

// A usage says what the templates do with a value. A nil one is a value that
// does not come from .Values, or that the scan has lost track of.
type usage struct {
	keys map[string]*usage
	// whole means that the value goes where the scan cannot follow, so any key may matter.
	whole bool
	// structured means that the templates allow for a list or a map here.
	structured bool
	// loose means that they do more with it than to print it as data, so a map or a text may do for a list.
	loose bool
	// templated, at the root, means that they take values for templates.
	templated bool
	// foreign means that the value is for Helm or for another chart.
	foreign bool
}

func (u *usage) at(path ...string) *usage {
	for _, key := range path {
		if u == nil {
			break
		}
		if u.keys == nil {
			u.keys = map[string]*usage{}
		}
		if u.keys[key] == nil {
			u.keys[key] = &usage{}
		}
		u = u.keys[key]
	}
	return u
}

func (u *usage) escape(structured bool) {
	if u != nil {
		u.whole, u.structured = true, u.structured || structured
	}
}

func (u *usage) loosen() {
	if u.escape(true); u != nil {
		u.loose = true
	}
}

// pass notes that the value is given to a function.
func (u *usage) pass(function string) {
	if u.escape(structural().MatchString(function)); u != nil && !strings.HasPrefix(strings.ToLower(strings.TrimPrefix(function, "must")), "to") {
		u.loose = true
	}
}

var (
	valuesPath = lazily(`\.Values((?:\.\w+)+)`)
	// testing matches the functions that look at no key of their arguments.
	testing = lazily(`^(and|or|not|empty|eq|ne)$`)
	// structural matches the functions whose argument need not be a scalar.
	structural = lazily(`^(toYaml|toYamlPretty|mustToYaml|toJson|toPrettyJson|toRawJson|toToml|kindIs|kindOf|typeIs|typeOf|dict|include)$`)
)

func scan(chart Chart) *usage {
	root := &usage{}
	for _, key := range append([]string{"global", "tags"}, chart.Subcharts...) {
		if key != "tags" || len(chart.Subcharts) > 0 {
			root.at(key).whole, root.at(key).foreign = true, true
		}
	}
	for _, path := range chart.Conditions {
		root.at(strings.Split(strings.TrimSpace(path), ".")...)
	}
	// A default can be a template too.
	scanText(root, chart.Values.Data)
	for _, file := range chart.Templates {
		trees, tree := map[string]*parse.Tree{}, parse.New(file.Name)
		tree.Mode = parse.SkipFuncCheck
		if _, err := tree.Parse(string(file.Data), "", "", trees); err != nil {
			scanText(root, file.Data)
			continue
		}
		for _, tree := range trees {
			scope{root: root, variables: map[string]*usage{}}.list(tree.Root)
		}
	}
	return root
}

func scanText(root *usage, text []byte) {
	for _, m := range valuesPath().FindAllSubmatch(text, -1) {
		root.at(strings.Split(string(m[1][1:]), ".")...).escape(false)
	}
}

// A scope follows values through the dot and the variables of a template.
type scope struct {
	root, dot *usage
	variables map[string]*usage
}

func (s scope) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		inner := s
		switch n := node.(type) {
		case *parse.ActionNode:
			if value := s.pipe(n.Pipe, false); len(n.Pipe.Decl) == 0 {
				value.escape(false)
			}
		case *parse.TemplateNode:
			s.pipe(n.Pipe, false).loosen()
		case *parse.IfNode:
			inner.variables = maps.Clone(s.variables)
			inner.pipe(n.Pipe, len(n.Pipe.Decl) == 0)
			inner.list(n.List)
			inner.list(n.ElseList)
		case *parse.WithNode:
			inner.variables = maps.Clone(s.variables)
			value := inner.pipe(n.Pipe, false)
			inner.list(n.ElseList)
			inner.dot = value
			inner.list(n.List)
		case *parse.RangeNode:
			inner.variables = maps.Clone(s.variables)
			inner.pipe(n.Pipe, false).loosen()
			inner.list(n.ElseList)
			for _, v := range n.Pipe.Decl {
				delete(inner.variables, v.Ident[0])
			}
			inner.dot = nil
			inner.list(n.List)
		}
	}
}

// pipe returns the value of a pipeline. Tested means that only its truth matters.
func (s scope) pipe(pipe *parse.PipeNode, tested bool) (value *usage) {
	if pipe == nil {
		return nil
	}
	for _, command := range pipe.Cmds {
		value = s.command(command.Args, value, tested && len(pipe.Cmds) == 1)
	}
	for _, v := range pipe.Decl {
		if pipe.IsAssign {
			// Which of the two it holds depends on the branches taken.
			s.variables[v.Ident[0]].escape(false)
			value.escape(false)
		}
		s.variables[v.Ident[0]] = value
	}
	return value
}

func (s scope) command(args []parse.Node, piped *usage, tested bool) *usage {
	function, isCall := args[0].(*parse.IdentifierNode)
	if !isCall {
		if len(args) == 1 {
			return s.operand(args[0], tested)
		}
		function = &parse.IdentifierNode{} // A method, such as .Files.Get.
	}
	name, args := function.Ident, args[1:]
	if (name == "index" || name == "get" || name == "hasKey") && len(args) > 1 {
		value := s.operand(args[0], false)
		for _, arg := range args[1:] {
			if key, isText := arg.(*parse.StringNode); isText {
				value = s.follow(value, []string{key.Text})
			} else {
				s.operand(arg, false)
				value.escape(true)
				value = nil
			}
		}
		return value
	}
	s.root.templated = s.root.templated || name == "tpl"
	tested = tested && testing().MatchString(name)
	for i, arg := range args {
		value := s.operand(arg, tested)
		// A new context that keeps the name Values is read like the old one.
		renamed := value == s.root && i > 0 && args[i-1].String() == `"Values"`
		if !tested && !renamed {
			value.pass(name)
		}
	}
	piped.pass(name)
	return nil
}

func (s scope) operand(node parse.Node, tested bool) *usage {
	switch n := node.(type) {
	case *parse.DotNode:
		return s.dot
	case *parse.FieldNode:
		return s.follow(s.dot, n.Ident)
	case *parse.VariableNode:
		return s.follow(s.variables[n.Ident[0]], n.Ident[1:])
	case *parse.ChainNode:
		return s.follow(s.operand(n.Node, false), n.Field)
	case *parse.PipeNode:
		return s.pipe(n, tested)
	default:
		return nil
	}
}

// follow takes any field called Values for the chart's, since helpers get their
// context under many names.
func (s scope) follow(from *usage, path []string) *usage {
	if i := slices.Index(path, "Values"); from == nil && i >= 0 {
		from, path = s.root, path[i+1:]
	}
	if from == s.root && slices.Equal(path, []string{"AsMap"}) {
		return from
	}
	return from.at(path...)
}
