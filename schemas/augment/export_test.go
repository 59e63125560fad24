package augment

import (
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas"
)

// CheckShipped checks the shipped augments of one name as if they were the user's.
func (s *Set) CheckShipped(name string) diag.List {
	return s.check(slices.DeleteFunc(slices.Clone(shipped()), func(f *File) bool { return f.Name != name }))
}

// Each visits f and the declared fields below it.
func (f *Field) Each(visit func(*Field)) { f.each(map[*schemas.Definition]bool{}, visit) }

// CheckShippedValues checks the shipped rules of values as if they were the user's.
func (s *Set) CheckShippedValues() diag.List { return s.check(shippedValues()) }
