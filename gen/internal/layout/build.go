package layout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
)

// Build lays out kinds, the definitions that they use, and any further ones.
// Units are sorted by folder and name.
func Build(kinds []*schemas.Kind, naming Naming, augments []*augment.File, definitions ...*schemas.Definition) []*Unit {
	kinds = slices.Clone(kinds)
	slices.SortFunc(kinds, func(a, b *schemas.Kind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Version, b.Version), cmp.Compare(a.Name, b.Name))
	})
	p := &packageBuilder{naming: naming, definitions: map[*schemas.Definition]*Unit{}, builtins: map[string]*Unit{}, taken: map[string]bool{}}
	p.augments, p.borrowed = augment.New(augments, nil), borrowed(kinds, definitions)
	groups := groupFolders(slices.DeleteFunc(slices.Clone(kinds), (*schemas.Kind).IsBuiltin), naming)
	for _, kind := range kinds {
		dir, name := []string{groups[kind.Group], naming.Folder(kind.Version)}, kind.Name
		if kind.IsBuiltin() {
			dir, name = definitionPlace(kind.Schema.Ref, naming)
		} else if naming.models != nil {
			dir = naming.models.kindDir(kind)
		}
		unit := p.addUnit(dir, name, kind.Schema.Resolved())
		unit.Kind = kind
		if kind.IsBuiltin() {
			unit.builtin, p.builtins[kind.Schema.Ref.Name] = true, unit
		}
	}
	for _, def := range definitions {
		p.definitionUnit(def)
	}
	// Filling a unit appends the definitions that it is the first to use.
	for i := 0; i < len(p.units); i++ {
		b := unitBuilder{packageBuilder: p, unit: p.units[i], shapes: newShapes(), objects: map[shapeID]*Object{}, expanding: map[*schemas.Definition]bool{}}
		b.fill(b.unit.Root)
		b.addValues()
		if kind := b.unit.Kind; kind != nil && kind.Scale != nil {
			narrowReplicas(b.unit.Root, kind.Scale)
		}
		if naming.models != nil {
			naming.models.finish(b.unit, naming)
		} else {
			nameObjects(b.unit, naming)
		}
	}
	slices.SortFunc(p.units, func(a, b *Unit) int {
		return cmp.Or(slices.Compare(a.Dir, b.Dir), cmp.Compare(a.Name, b.Name))
	})
	return p.units
}

type packageBuilder struct {
	naming      Naming
	units       []*Unit
	definitions map[*schemas.Definition]*Unit
	builtins    map[string]*Unit // The units of built-in kinds, by their definitions' names.
	taken       map[string]bool  // Lower-case folder/name of each unit.
	augments    *augment.Set
	borrowed    map[string]bool
}

func (p *packageBuilder) addUnit(dir []string, name string, schema *schemas.Schema) *Unit {
	key := func(name string) string { return strings.ToLower(strings.Join(dir, "/") + "/" + name) }
	name = numbered(p.naming.Unit(pascal(name)), func(name string) bool { return !p.taken[key(name)] })
	p.taken[key(name)] = true

	unit := &Unit{Dir: dir, Name: name}
	unit.Root = &Object{Unit: unit, Name: name, Doc: schema.Description, Schema: schema}
	p.units = append(p.units, unit)
	return unit
}

func (p *packageBuilder) definitionUnit(def *schemas.Definition) *Unit {
	def = bundled(def)
	if p.definitions[def] == nil {
		dir, name := definitionPlace(def, p.naming)
		if p.builtins[def.Name] != nil {
			// Inside another object, a kind goes without its apiVersion and kind.
			name = "Embedded" + name
		}
		p.definitions[def] = p.addUnit(dir, name, def.Schema.Resolved())
		p.definitions[def].Definition, p.definitions[def].builtin = def, def.IsBuiltin()
	}
	return p.definitions[def]
}

type unitBuilder struct {
	*packageBuilder
	unit      *Unit
	shapes    *shapes
	objects   map[shapeID]*Object
	expanding map[*schemas.Definition]bool
	// own holds the objects of a chart's values, where no shape is shared.
	own map[*schemas.Schema]*Object
}

func (b *unitBuilder) fill(o *Object) {
	s := o.Schema
	o.Open = s.PreserveUnknownFields || s.AdditionalProperties != nil
	o.Embedded = s.EmbeddedResource && !o.IsKind()
	if o.IsKind() || o.Embedded {
		o.Fields = b.resourceFields(o)
	}
	implied := len(o.Fields)
	for _, p := range s.Properties {
		if slices.ContainsFunc(o.Fields[:implied], func(f *Field) bool { return f.Name == p.Name }) {
			continue
		}
		t := b.typeOf(p.Schema, FieldPath(o.Path, p.Name), false)
		o.Fields = append(o.Fields, &Field{
			Owner:    o,
			Name:     p.Name,
			Doc:      cmp.Or(p.Schema.Description, t.Schema.Description),
			Type:     t,
			Required: s.Requires(p.Name) && t.Default == nil,
		})
	}
}

// typeOf returns the type of a value. An item or a map value has no field to
// carry its description, so its object does.
func (b *unitBuilder) typeOf(site *schemas.Schema, path string, element bool) *Type {
	return b.typeAs(site, site.Resolved(), path, element)
}

// itemType returns the type of a list's items. If the list keeps unknown fields, the server
// keeps those of its items, through nested lists too, but prunes inside their declared fields.
func (b *unitBuilder) itemType(list *schemas.Schema, path string) *Type {
	site := cmp.Or(list.Items, &schemas.Schema{})
	s := site.Resolved()
	if shape := shapeOf(s); list.PreserveUnknownFields && !s.PreserveUnknownFields && !b.unit.IsValues && (shape == Struct || shape == List) {
		open := *s
		open.PreserveUnknownFields, s = true, &open
	}
	return b.typeAs(site, s, path, true)
}

// typeAs is like typeOf, with s in place of what site resolves to.
func (b *unitBuilder) typeAs(site, s *schemas.Schema, path string, element bool) *Type {
	t := &Type{
		Shape: shapeOf(s), Schema: s, Path: path, Pos: site.Pos,
		Nullable:   site.Nullable || s.Nullable,
		Deprecated: site.Deprecated || s.Deprecated,
		Default:    site.Default,
	}
	if t.Default == nil {
		t.Default = s.Default
	}
	// A model takes any object where it could say nothing of one.
	if b.naming.models != nil && t.Shape == Struct && site.Ref == nil && (len(s.Properties) == 0 || s.EmbeddedResource && s.PreserveUnknownFields) {
		t.Shape = FreeObject
	}
	// An object that differs from its definition is a type of its own.
	if site.Ref != nil && !b.unit.IsValues && (t.Shape != Struct || s == site.Resolved()) {
		if t.Shape == Struct {
			t.Object = b.definitionUnit(site.Ref).Root
			t.Name = t.Object.Name
			if kind := b.builtins[site.Ref.Name]; kind != nil {
				t.Kind = kind.Root
			}
			return t
		}
		if site.Ref.Name == schemas.QuantityName {
			t.Quantity, t.Narrowing = true, []*schemas.Schema{{Format: QuantityFormat}}
		}
		// Only an object has a name to recur by.
		if b.expanding[site.Ref] {
			t.Shape, t.Schema = Free, &schemas.Schema{}
			return t
		}
		b.expanding[site.Ref] = true
		defer delete(b.expanding, site.Ref)
	}
	switch t.Shape {
	case Union:
		t.Members = unionMembers(s)
		if b.unit.IsValues {
			// The branches are bare types, so the members say it all.
			bare := *s
			bare.AnyOf, t.Schema = nil, &bare
		}
	case List:
		t.Elem = b.itemType(s, path+"[]")
	case Map:
		t.Elem = b.typeOf(s.AdditionalProperties, path+"[*]", true)
	case Struct:
		t.Object = b.object(s, path, element)
	default:
	}
	if site.Ref != nil && !b.unit.IsValues {
		t.addValues(b.definitionValues(site.Ref)...)
	}
	return t
}

func (b *unitBuilder) object(s *schemas.Schema, path string, element bool) *Object {
	if b.unit.IsValues {
		if b.own[s] == nil {
			b.own[s] = &Object{Unit: b.unit, Path: path, Schema: s}
			b.fill(b.own[s])
		}
		return b.own[s]
	}
	id := b.shapes.of(s)
	o := b.objects[id]
	if m := b.naming.models; o == nil || m != nil && m.wholePaths && b.unit.Kind != nil {
		o = &Object{Unit: b.unit, Path: path, Schema: s}
		b.objects[id] = o
		b.fill(o)
	}
	if element && o.Doc == "" {
		o.Doc = s.Description
	}
	return o
}

// FieldPath appends a field to a path as messages show it.
func FieldPath(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}
