package layout

import (
	"github.com/weft/weft/schemas"
)

// BuildValues lays out a chart's values. The unit's root only holds them, so
// every type is nested, and the first is Values. Each object has a type of its
// own, named by its whole path.
func BuildValues(values *schemas.Schema, naming Naming) *Unit {
	holder := &schemas.Schema{Type: schemas.Object, Properties: []schemas.Property{{Name: "values", Schema: values}}}
	unit := &Unit{Name: "Chart", IsValues: true}
	unit.Root = &Object{Unit: unit, Name: unit.Name, Schema: holder}
	b := unitBuilder{packageBuilder: &packageBuilder{naming: naming}, unit: unit, own: map[*schemas.Schema]*Object{}}
	b.fill(unit.Root)

	taken := fieldNames(unit.Root, map[string]*Object{}, map[*Object]bool{})
	queue := []*Object{unit.Root}
	for i := 0; i < len(queue); i++ {
		for _, f := range queue[i].Fields {
			t := f.Type.Innermost()
			if t.Object == nil {
				continue
			}
			if t.Object.Name == "" {
				name := pascal(f.Name)
				if i > 0 {
					name = queue[i].Name + name
					t.Object.Name = numbered(naming.Unit(name), func(name string) bool { return taken[name] == nil })
				} else {
					t.Object.Name = name
				}
				taken[t.Object.Name], queue = t.Object, append(queue, t.Object)
			}
			t.Name = t.Object.Name
		}
	}
	unit.Nested = queue[1:]
	return unit
}
