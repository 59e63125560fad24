package example

import (
	"slices"
	"sync"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"

	celmodel "k8s.io/apiserver/pkg/cel"

	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/schemas"
)

// Hints aim values at some rules. With none, a value is as small and plain as its schema allows.
type Hints struct {
	// Names are fields that are worth setting, and Texts and Numbers are worth trying, with their neighbours.
	Names, Texts []string
	Numbers      []float64
	// Patterns are those that a text may have to match.
	Patterns []string
	// Varied asks for any value, even with no other hint.
	Varied bool
}

// HintsOf returns the names and constants in rules.
func HintsOf(rules ...schemas.Rule) Hints {
	h := Hints{Varied: true}
	for _, rule := range rules {
		if tree := ParseRule(rule); tree != nil {
			ast.PreOrderVisit(tree, ast.NewExprVisitor(h.add))
		}
	}
	return h
}

func (h Hints) and(other Hints) Hints {
	return Hints{slices.Concat(h.Names, other.Names), slices.Concat(h.Texts, other.Texts), slices.Concat(h.Numbers, other.Numbers), slices.Concat(h.Patterns, other.Patterns), h.Varied || other.Varied}
}

func (h *Hints) add(e ast.Expr) {
	switch e.Kind() {
	case ast.IdentKind:
		h.Names = append(h.Names, e.AsIdent())
	case ast.SelectKind:
		name, _ := celmodel.Unescape(e.AsSelect().FieldName()) // Then the rule does not compile.
		h.Names = append(h.Names, name)
	case ast.CallKind:
		if args := e.AsCall().Args(); e.AsCall().FunctionName() == "matches" && len(args) > 0 {
			if pattern, ok := args[len(args)-1].AsLiteral().(types.String); ok {
				h.Patterns = append(h.Patterns, string(pattern))
			}
		}
	case ast.LiteralKind:
		switch value := e.AsLiteral().(type) {
		case types.String:
			h.Texts = append(h.Texts, string(value))
		case types.Int:
			h.Numbers = append(h.Numbers, float64(value))
		case types.Double:
			h.Numbers = append(h.Numbers, float64(value))
		}
	default:
	}
}

var ruleParser = sync.OnceValue(func() *parser.Parser {
	p, _ := parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(true)) // The options are valid.
	return p
})

var parsedRules lazy.Map[string, ast.Expr]

// ParseRule returns nil for a rule that is malformed. It leaves macros as the calls that they are written as.
func ParseRule(rule schemas.Rule) ast.Expr {
	return parsedRules.Get(rule.Rule, func() ast.Expr {
		tree, errs := ruleParser().Parse(common.NewTextSource(rule.Rule))
		if len(errs.GetErrors()) > 0 {
			return nil
		}
		return tree.Expr()
	})
}
