package layout

import (
	"slices"
	"strings"

	"github.com/go-openapi/swag/mangling"

	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/schemas"
)

// metaDir is where the models of CRDs have ObjectMeta. Those of built-in kinds have it under io too.
var metaDir = []string{"k8s", "apimachinery", "pkg", "apis", "meta", "v1"}

// AsModels returns the naming of the models of a Crossplane project. With wholePaths, a nested
// object is named by its group, version, kind and path, as a language needs in which a folder's types share their names.
func (n Naming) AsModels(wholePaths bool) Naming {
	n.models = &models{wholePaths: wholePaths, NameMangler: mangling.NewNameMangler(), taken: map[string]bool{}}
	return n
}

// Crossplane's CLI has KCL's importer make the names, and that uses this library.
type models struct {
	mangling.NameMangler
	wholePaths bool
	taken      map[string]bool // The folder/name of each nested object.
}

// kindDir returns the words of a kind's group in reverse, and then its version. A label of one letter joins the one before it.
func (m *models) kindDir(kind *schemas.Kind) (dir []string) {
	for word := range strings.FieldsFuncSeq(kind.Group, func(r rune) bool { return !isAlphanumeric(r) }) {
		if len(word) == 1 && word[0] > '9' && len(dir) > 0 {
			dir[len(dir)-1] += word
		} else {
			dir = append(dir, Identifier(word))
		}
	}
	slices.Reverse(dir)
	return append(dir, Identifier(kind.Version))
}

var usualVersion = lazy.Regexp(`^v[1-9][0-9]*((alpha|beta)[1-9][0-9]*)?$`)

// importerDir returns the folder that the importer gives a kind, which stumbles over some groups: it has lm/q/s for sql.m.
func (m *models) importerDir(kind *schemas.Kind) []string {
	words := strings.Split(m.ToFileName(m.ToGoName(m.ToGoName(wholeName(kind)))), "_")
	at := slices.IndexFunc(words, usualVersion().MatchString)
	if at < 1 {
		return nil
	}
	slices.Reverse(words[:at])
	for i, word := range words {
		words[i] = Identifier(word)
	}
	return words[:at+1]
}

func wholeName(kind *schemas.Kind) string { return kind.Group + "." + kind.Version + "." + kind.Name }

// builtinDir returns the folder of one of Kubernetes' own, given where the official packages have it.
func (m *models) builtinDir(dir []string) []string {
	if slices.Equal(dir, metaDir[1:]) {
		return metaDir
	}
	return append([]string{"io", "k8s"}, dir...)
}

// finish names a unit's objects, and leaves it only the demands of a model.
func (m *models) finish(unit *Unit, naming Naming) {
	isCustom := unit.Kind != nil && !unit.builtin
	if m.wholePaths && isCustom {
		m.nameByPath(unit.Root, wholeName(unit.Kind), naming)
		unit.OtherDir = m.importerDir(unit.Kind)
	} else {
		nameObjects(unit, naming)
	}
	if slices.Equal(unit.Dir, metaDir) {
		unit.OtherDir = append([]string{"io"}, metaDir...)
	} else if slices.Equal(unit.Dir, unit.OtherDir) {
		unit.OtherDir = nil
	}
	for _, o := range unit.Objects() {
		o.Schema, o.Values = shapeOnly(o.Schema), nil
		for _, f := range o.Fields {
			f.Required = false
			loosen(f.Type, isCustom)
		}
	}
}

var elementWords = map[Shape]string{List: " items0", Map: " Anon"}

func (m *models) nameByPath(o *Object, prefix string, naming Naming) {
	folder := strings.Join(o.Unit.Dir, "/") + "/"
	for _, f := range o.Fields {
		t, name := f.Type, prefix+m.ToGoName(f.Name)
		for ; t.Elem != nil; t = t.Elem {
			name = prefix + " " + f.Name + elementWords[t.Shape]
		}
		if t.Object == nil || t.Object.IsRoot() {
			continue
		}
		name = m.ToGoName(name)
		t.Name = numbered(naming.Unit(Identifier(name)), func(name string) bool { return !m.taken[folder+name] })
		t.Object.Name, m.taken[folder+t.Name] = t.Name, true
		o.Unit.Nested = append(o.Unit.Nested, t.Object)
		m.nameByPath(t.Object, name, naming)
	}
}

// loosen keeps what the models of Crossplane's CLI check too: the enum of a field, and with bounds the limits of a single
// value. Programs make partial objects of them, and fixtures that no server would take.
func loosen(field *Type, bounds bool) {
	for t := field; t != nil; t = t.Elem {
		was, s := t.Schema, shapeOnly(t.Schema)
		if bounds && t.Shape != Struct {
			s.Minimum, s.Maximum, s.ExclusiveMinimum, s.ExclusiveMaximum = was.Minimum, was.Maximum, was.ExclusiveMinimum, was.ExclusiveMaximum
			s.MinLength, s.MaxLength, s.MaxItems, s.Pattern = was.MinLength, was.MaxLength, was.MaxItems, was.Pattern
			if t == field && t.Elem == nil {
				s.Enum = was.Enum
			}
		}
		t.Schema, t.Narrowing, t.Values = s, nil, nil
	}
}

func shapeOnly(s *schemas.Schema) *schemas.Schema {
	return &schemas.Schema{
		Pos: s.Pos, Type: s.Type, Description: s.Description, Nullable: s.Nullable, Default: s.Default, Extensions: s.Extensions,
		Properties: s.Properties, Items: s.Items, AdditionalProperties: s.AdditionalProperties,
		IntOrString: s.IntOrString, PreserveUnknownFields: s.PreserveUnknownFields, EmbeddedResource: s.EmbeddedResource,
	}
}
