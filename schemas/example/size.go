package example

import (
	"cmp"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/validate"
)

// MaxSize is the most items, entries or characters that a value is given.
const MaxSize = 1 << 16

// affordable returns how many values of a schema to make for a list or a map that should have some number.
// That is none if no object could hold them all, since the sizes of nested values multiply.
func affordable(count int64, each *schemas.Schema) int {
	if count = min(count, MaxSize); count > 0 && float64(count)*leastBytes(each, maxSizedDepth) > validate.MaxRequestBytes {
		return 0
	}
	return int(count)
}

// maxSizedDepth ends the walk of a schema that requires itself.
const maxSizedDepth = 16

// leastBytes returns a length that the JSON of each value of a schema reaches.
func leastBytes(s *schemas.Schema, depth int) float64 {
	s = cmp.Or(s, anything).Resolved()
	size := 1 + float64(*cmp.Or(s.MinLength, new(int64)))
	if depth--; depth < 0 {
		return size
	}
	if s.MinItems != nil && *s.MinItems > 0 {
		size += float64(*s.MinItems) * leastBytes(s.Items, depth)
	}
	if s.MinProperties != nil && *s.MinProperties > int64(len(s.Properties)) {
		size += float64(*s.MinProperties-int64(len(s.Properties))) * leastBytes(s.AdditionalProperties, depth)
	}
	for _, name := range s.Required {
		if size <= validate.MaxRequestBytes {
			size += float64(len(name)) + leastBytes(s.Property(name), depth)
		}
	}
	return size
}
