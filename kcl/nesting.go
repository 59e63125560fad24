package kcl

import (
	"fmt"
)

// maxNesting is a little below the 128 levels at which the runtime's JSON parser
// gives up. It then takes an option for a string, and panics at a result.
const maxNesting = 120

// parserGaveUp is in the runtime's report of that panic.
const parserGaveUp = `Error("recursion limit exceeded"`

func tooDeep(what string) error {
	return fmt.Errorf("%s nests deeper than the %d levels that KCL can hold", what, maxNesting)
}
