package kcl

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/engine"
)

// maxNesting is a little below the 128 levels at which the runtime's JSON parser
// gives up. It then takes an option for a string, and panics at a result.
const maxNesting = 120

// parserGaveUp is in the runtime's report of that panic.
const parserGaveUp = `Error("recursion limit exceeded"`

func tooDeep(what string) error {
	return fmt.Errorf("%s nests deeper than the %d levels that KCL can hold", what, maxNesting)
}

// nestsBeyond reports whether more than levels lists and maps enclose a value in v.
func nestsBeyond(v engine.Value, levels int) bool {
	switch v := v.(type) {
	case engine.List:
		return levels == 0 || slices.ContainsFunc(v, func(item engine.Value) bool { return nestsBeyond(item, levels-1) })
	case engine.Map:
		return levels == 0 || slices.ContainsFunc(v, func(e engine.Entry) bool { return nestsBeyond(e.Value, levels-1) })
	default:
		return false
	}
}
