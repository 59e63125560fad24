package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/schemas"
)

// Formats of our own, which no schema can name. Those of names take an empty
// text, which is the same to the server as none.
const (
	NameFormat       = "DNS subdomain (up to 253 of a-z, 0-9, '-' and '.')"
	NamePrefixFormat = "prefix of a DNS subdomain (a-z, 0-9, '-' and '.')"
	QuantityFormat   = "quantity, such as 500m or 1Gi"
	NamespaceFormat  = "DNS label (up to 63 of a-z, 0-9 and '-')"
)

var (
	nameSyntax      = schemas.Property{Name: "name", Schema: &schemas.Schema{Format: NameFormat}}
	prefixSyntax    = schemas.Property{Name: "generateName", Schema: &schemas.Schema{Format: NamePrefixFormat}}
	namespaceSyntax = schemas.Property{Name: "namespace", Schema: &schemas.Schema{Format: NamespaceFormat}}
	// The server does not know an embedded resource's kind, so it asks only for a path segment.
	embeddedPrefixSyntax = schemas.Property{Name: "generateName", Schema: &schemas.Schema{Pattern: `^[^/%]*$`}}
	embeddedNameSyntax   = schemas.Property{Name: "name", Schema: &schemas.Schema{
		Pattern: `^([^/%.][^/%]*|\.[^/%.][^/%]*|\.\.[^/%]+)?$`,
	}}

	embeddedAPIVersion = &schemas.Schema{
		Type: schemas.String, MinLength: new(int64(1)), Pattern: `^[^/]*(/[^/]*)?$`,
		Description: "The group and version of the embedded resource.",
	}
	embeddedKind = &schemas.Schema{
		Type: schemas.String, MaxLength: new(int64(63)), Pattern: `^[A-Za-z]([-A-Za-z0-9]*[A-Za-z0-9])?$`,
		Description: "The kind of the embedded resource.",
	}
)

// resourceFields returns apiVersion, kind and metadata, which the server gives
// every kind and embedded resource. What the schema says of them narrows them.
func (b *unitBuilder) resourceFields(o *Object) []*Field {
	metadata := b.impliedField(o, "metadata", &schemas.Schema{
		Ref: schemas.ObjectMeta(), Description: "The name, labels and other standard metadata of the object.",
	})
	names := &schemas.Schema{Properties: []schemas.Property{embeddedPrefixSyntax, embeddedNameSyntax, namespaceSyntax}}
	metadata.Type.Narrowing = append(metadata.Type.Narrowing, names)

	if o.Embedded {
		metadata.Required = o.Schema.Requires("metadata") && metadata.Type.Default == nil
		apiVersion, kind := b.impliedField(o, "apiVersion", embeddedAPIVersion), b.impliedField(o, "kind", embeddedKind)
		apiVersion.Required, kind.Required = apiVersion.Type.Default == nil, kind.Type.Default == nil
		return []*Field{apiVersion, kind, metadata}
	}

	// A kind's name stays optional: a composition function leaves it to Crossplane.
	// Each built-in kind has its own syntax for names, which its schema does not give.
	switch {
	case !o.Unit.builtin:
		names.Properties = []schemas.Property{prefixSyntax, nameSyntax}
	case slices.ContainsFunc(b.augments.KindValues(o.Unit.Kind), isShippedForName):
		names.Properties = names.Properties[:1]
	default:
		names.Properties = names.Properties[:2]
	}
	if o.Unit.Kind.Namespaced {
		names.Properties = append(names.Properties, namespaceSyntax)
	}
	constant := func(name, value string) *Field {
		return &Field{Owner: o, Name: name, Const: value, Implied: true, Type: b.typeOf(&schemas.Schema{Type: schemas.String}, name, false)}
	}
	return []*Field{constant("apiVersion", o.Unit.Kind.APIVersion()), constant("kind", o.Unit.Kind.Name), metadata}
}

func (b *unitBuilder) impliedField(o *Object, name string, implied *schemas.Schema) *Field {
	f := &Field{Owner: o, Name: name, Doc: implied.Description, Implied: true, Type: b.typeOf(implied, FieldPath(o.Path, name), false)}
	f.Type.Pos = o.Schema.Pos
	if declared := o.Schema.Property(name); declared != nil && declared.Ref == nil {
		f.Doc = cmp.Or(declared.Description, f.Doc)
		f.Type.Pos, f.Type.Default = declared.Pos, declared.Default
		f.Type.Narrowing = []*schemas.Schema{declared}
	}
	return f
}

// narrowReplicas adds what the server demands of the fields of a scale subresource.
func narrowReplicas(root *Object, scale *schemas.Scale) {
	for _, path := range []string{scale.SpecReplicasPath, scale.StatusReplicasPath} {
		names := strings.Split(strings.TrimPrefix(path, "."), ".")
		narrowing := &schemas.Schema{Type: schemas.Integer, Nullable: true, Minimum: new(0.0), Maximum: new(float64(math.MaxInt32))}
		for _, name := range slices.Backward(names[1:]) {
			narrowing = &schemas.Schema{Properties: []schemas.Property{{Name: name, Schema: narrowing}}}
		}
		if top := root.Field(names[0]); top != nil {
			top.Type.Narrowing = append(top.Type.Narrowing, narrowing)
		}
	}
}

// bundled returns our own ObjectMeta, or a definition that it uses, in place of
// a source's copy, so that a package has one.
func bundled(def *schemas.Definition) *schemas.Definition {
	meta := schemas.ObjectMeta()
	if def.Name == meta.Name {
		return meta
	}
	for _, p := range meta.Schema.Properties {
		if items := p.Schema.Items; items != nil && items.Ref != nil && items.Ref.Name == def.Name {
			return items.Ref
		}
	}
	return def
}
