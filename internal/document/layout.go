package document

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A layout is the keys of a struct, as [Decode] reads them.
type layout struct {
	index           map[string][]int
	names, required []string
}

var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout) //nolint:errcheck // It holds no other.
	}
	l := &layout{index: map[string][]int{}}
	l.add(t, nil)
	l.names = slices.Sorted(maps.Keys(l.index))
	l.required = slices.DeleteFunc(slices.Clone(l.names), func(name string) bool { return t.FieldByIndex(l.index[name]).Tag.Get("weft") != "required" })
	layouts.Store(t, l)
	return l
}

// add takes in the fields of an embedded struct that has no name, unless an outer field has their key.
func (l *layout) add(t reflect.Type, at []int) {
	for f := range t.Fields() {
		index, isNamed := slices.Concat(at, f.Index), false
		for _, tag := range []string{"json", "yaml"} {
			name, _, _ := strings.Cut(f.Tag.Get(tag), ",")
			if other := l.index[name]; name != "" && name != "-" && (other == nil || len(other) >= len(index)) {
				l.index[name] = index
			}
			isNamed = isNamed || name != ""
		}
		if f.Anonymous && !isNamed && f.Type.Kind() == reflect.Struct {
			l.add(f.Type, index)
		}
	}
}
