package admission

import (
	"slices"
	"sync"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/parser"

	"github.com/weft/weft/internal/document"
)

// A path is a variable of CEL, and the fields that an expression selects from it.
type path []string

func (p path) begins(steps ...string) bool {
	return len(p) >= len(steps) && slices.Equal(p[:len(steps)], steps)
}

// Without macros, has(a.b) is a call like any other.
var celParser = sync.OnceValues(func() (*parser.Parser, error) {
	return parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(true))
})

// reads returns what an expression takes from its inputs, also through the variables of its policy.
func reads(expression string, variables map[string][]path) (paths []path) {
	p, err := celParser()
	if err != nil {
		return nil
	}
	tree, problems := p.Parse(common.NewTextSource(expression))
	if len(problems.GetErrors()) > 0 {
		return nil
	}
	for _, e := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.IdentKind)) {
		if read := selected(e); len(read) > 1 && read[0] == "variables" {
			paths = append(paths, variables[read[1]]...)
		} else {
			paths = append(paths, read)
		}
	}
	slices.SortFunc(paths, slices.Compare)
	return slices.CompactFunc(paths, slices.Equal)
}

// selected follows a.b, a.?b and a["b"] outwards from an identifier.
func selected(e ast.NavigableExpr) path {
	p := path{e.AsIdent()}
	for outer, ok := e.Parent(); ok; outer, ok = outer.Parent() {
		call := outer.AsCall()
		switch {
		case outer.Kind() == ast.SelectKind:
			p = append(p, outer.AsSelect().FieldName())
		case slices.Contains([]string{operators.Index, operators.OptIndex, operators.OptSelect}, call.FunctionName()) &&
			call.Args()[0].ID() == e.ID() && call.Args()[1].Kind() == ast.LiteralKind:
			key, isText := call.Args()[1].AsLiteral().Value().(string)
			if !isText {
				return p
			}
			p = append(p, key)
		default:
			return p
		}
		e = outer
	}
	return p
}

// subject returns the field of the object that holds all of it that some paths read.
func subject(paths []path) string {
	var shared path
	for i, p := range paths {
		// A path that leads to a longer one is only a guard, as in has(object.spec).
		if p[0] != "object" || i+1 < len(paths) && paths[i+1].begins(p...) {
			continue
		}
		if shared == nil {
			shared = p
		}
		for !p.begins(shared...) {
			shared = shared[:len(shared)-1]
		}
	}
	var route document.Route
	for _, key := range shared[min(1, len(shared)):] {
		route = route.Field(key)
	}
	return route.String()
}
