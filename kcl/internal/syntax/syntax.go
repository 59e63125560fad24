// Package syntax decodes the few parts of the KCL runtime's syntax tree that
// the engine reads. The runtime sends the tree as JSON. kcl-go's package ast
// decodes each node again at every level above it, which is too slow for a cold run.
package syntax

import (
	"encoding/json"
	"fmt"
	"slices"
)

// The values of [Stmt.Type] and [Typed.Type] that the engine tells apart.
const (
	Assign = "Assign"
	Call   = "Call"
	Expr   = "Expr"
	If     = "If"
	Lambda = "Lambda"
)

// A Node places a piece of syntax. Lines count from 1, and columns count
// characters from 0.
type Node[T any] struct {
	Node   T   `json:"node"`
	Line   int `json:"line"`
	Column int `json:"column"`
}

// A Block is a list of statements.
type Block []Node[Stmt]

// A Stmt is any statement. Type says which fields are in use.
type Stmt struct {
	Type string `json:"type"`
	// Guarded means that [Block.Flat] has found it under an if, so it may not be reached.
	Guarded bool `json:"-"`

	Body   Block `json:"body"`   // If
	OrElse Block `json:"orelse"` // If

	Exprs   []Node[Typed]  `json:"exprs"`   // Expr
	Targets []Node[Target] `json:"targets"` // Assign
	Value   Node[Typed]    `json:"value"`   // Assign
}

// A Typed is an expression, of which little but the sort is decoded.
type Typed struct {
	Type string `json:"type"`
	// Func is set for a call.
	Func Node[struct {
		Names []Node[string] `json:"names"`
	}] `json:"func"`
}

// Calls reports whether s is only a call of a module's function.
func (s *Stmt) Calls(function string) bool {
	if s.Type != Expr || len(s.Exprs) != 1 {
		return false
	}
	names := s.Exprs[0].Node.Func.Node.Names
	return len(names) == 2 && names[1].Node == function
}

// A Target is the left side of an assignment, less what follows its first name.
type Target struct {
	Name Node[string] `json:"name"`
}

// Assigns reports whether s gives a variable a value other than a function.
func (s *Stmt) Assigns(variable string) bool {
	return s.Type == Assign && s.Value.Node.Type != Lambda &&
		slices.ContainsFunc(s.Targets, func(t Node[Target]) bool { return t.Node.Name.Node == variable })
}

// Decode returns the statements in the tree of a file.
func Decode(tree string) (Block, error) {
	var file Stmt // A file has a body, as an if does.
	if err := json.Unmarshal([]byte(tree), &file); err != nil {
		return nil, fmt.Errorf("cannot decode the KCL syntax tree: %w", err)
	}
	return file.Body, nil
}

// Flat returns the statements in source order, with the branches of each if statement in its place.
func (b Block) Flat() (all Block) {
	for _, stmt := range b {
		if stmt.Node.Type != If {
			all = append(all, stmt)
			continue
		}
		for _, inner := range slices.Concat(stmt.Node.Body, stmt.Node.OrElse).Flat() {
			inner.Node.Guarded = true
			all = append(all, inner)
		}
	}
	return all
}
