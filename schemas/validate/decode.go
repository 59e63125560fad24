package validate

import (
	"maps"
	"slices"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/explain"
)

// decode does to an object what the server does as it reads a request. What is
// unknown or malformed is reported and dropped, so that the rest can be judged.
func (j *judgement) decode(object map[string]any) *metav1.ObjectMeta {
	opts := objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true}
	meta, _, unknown, err := objectmeta.GetObjectMetaWithOptions(object, opts)
	if err != nil {
		j.malformedMetadata(j.root)
		opts.DropMalformedFields = true
		// This fails only if metadata is not an object, which is reported.
		meta, _, unknown, _ = objectmeta.GetObjectMetaWithOptions(object, opts)
	}
	if meta == nil {
		meta = new(metav1.ObjectMeta)
	}

	if len(pruning.PruneWithOptions(object, j.shape, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})) > 0 {
		j.pruned(j.root, object, j.shape, nil)
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object, j.shape)

	coerce := objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true}
	failure, embedded := objectmeta.CoerceWithOptions(nil, object, j.shape, false, coerce)
	unknown = append(unknown, embedded...)
	if failure != nil {
		before := len(j.errors)
		if j.malformedResources(j.root, j.shape); len(j.errors) == before {
			j.malformed(j.root.ProblemAt(failure.Field, diag.WrongType, "is malformed"))
		}
		coerce.DropInvalidFields = true
		_, embedded = objectmeta.CoerceWithOptions(nil, object, j.shape, false, coerce)
		unknown = append(unknown, embedded...)
	}
	for _, path := range unknown {
		j.unknownMetadata(path)
	}
	return meta
}

// decodeStored reads an object as the server reads one from storage.
func (k *kind) decodeStored(object map[string]any) *metav1.ObjectMeta {
	meta, _, err := objectmeta.GetObjectMeta(object, true)
	if meta == nil || err != nil {
		meta = new(metav1.ObjectMeta)
	}
	object["apiVersion"] = k.model.APIVersion()
	pruning.Prune(object, k.shape, true)
	defaulting.PruneNonNullableNullsWithoutDefaults(object, k.shape)
	_ = objectmeta.Coerce(nil, object, k.shape, false, true) // It drops what it would refuse.
	return meta
}

// childShape returns the schema of a field or an item of a value with schema s.
func childShape(s *structural.Structural, child *document.Node) *structural.Structural {
	switch {
	case s == nil:
		return nil
	case child.Parent().Type() == document.Array:
		return s.Items
	}
	if property, ok := s.Properties[child.Key()]; ok {
		return &property
	}
	if s.AdditionalProperties != nil {
		return s.AdditionalProperties.Structural
	}
	return nil
}

// pruned reports the keys below n that value has lost. The server's own paths
// would not do, as they cannot tell the key "a.b" from b inside a.
func (j *judgement) pruned(n *document.Node, value any, s, outer *structural.Structural) {
	for i, child := range n.Children() {
		switch value := value.(type) {
		case []any:
			j.pruned(child, value[i], childShape(s, child), outer)
		case map[string]any:
			if kept, ok := value[child.Key()]; ok {
				j.pruned(child, kept, childShape(s, child), s)
			} else {
				j.errors = append(j.errors, unknownField(child, s, outer))
			}
		}
	}
}

// unknownField guesses what a field was meant to be: a misspelling of one
// in s, or one that is indented too much or too little.
func unknownField(n *document.Node, s, outer *structural.Structural) diag.Diagnostic {
	hinted := func(hint string) diag.Diagnostic { return n.Problem(diag.UnknownField, "unknown field%s", hint) }
	if n.KeyConverted() {
		return hinted("; YAML reads the key this way unless it is quoted")
	}
	if s == nil {
		return hinted("")
	}
	declared := slices.Sorted(maps.Keys(s.Properties))
	candidates := declared
	if n.Parent().Parent() == nil || s.XEmbeddedResource {
		candidates = append([]string{"apiVersion", "kind", "metadata"}, declared...)
		if schemas.ObjectMeta().Schema.Property(n.Key()) != nil {
			return hinted("; it belongs in metadata")
		}
	}
	if p := n.Unknown(candidates); p.Fix.New != "" {
		return p
	}
	if outer != nil {
		if _, ok := outer.Properties[n.Key()]; ok {
			return hinted("; a field of this name belongs one level up")
		}
	}
	for _, name := range declared {
		if _, ok := s.Properties[name].Properties[n.Key()]; ok && name != "status" {
			return hinted("; a field of this name belongs in " + name)
		}
	}
	return hinted("")
}

func (j *judgement) unknownMetadata(path string) {
	n, _ := j.root.Locate(path)
	s := schemas.ObjectMeta().Schema
	if owner := n.Parent(); owner != nil && owner.Parent() != nil && owner.Parent().Type() == document.Array {
		if list := s.Property(owner.Parent().Key()); list != nil && list.Items != nil {
			s = list.Items.Resolved()
		}
	}
	j.errors = append(j.errors, n.Unknown(s.PropertyNames()))
}

// malformedResources reports what cannot be decoded in the embedded resources below n.
func (j *judgement) malformedResources(n *document.Node, s *structural.Structural) {
	if s == nil {
		return
	}
	if s.XEmbeddedResource {
		j.malformedMetadata(n)
		for _, key := range []string{"apiVersion", "kind"} {
			if field := n.Get(key); field != nil && field.Type() != document.String {
				j.malformed(field.Mismatch("a string"))
			}
		}
	}
	for _, child := range n.Children() {
		j.malformedResources(child, childShape(s, child))
	}
}

func (j *judgement) malformedMetadata(resource *document.Node) {
	if metadata := resource.Get("metadata"); metadata != nil {
		j.malformed(explain.Undecodable(metadata, func(value any) error {
			_, _, err := objectmeta.GetObjectMeta(map[string]any{"metadata": value}, false)
			return err
		})...)
	}
}

// malformed records problems with values that are then dropped, so that their
// absence is not reported as well.
func (j *judgement) malformed(problems ...diag.Diagnostic) {
	j.errors = append(j.errors, problems...)
	j.misshapen = true
	if j.dropped == nil {
		j.dropped = map[string]bool{}
	}
	for _, p := range problems {
		j.dropped[p.Field] = true
	}
}

// isDropped reports whether a field is one that was dropped, or lies inside one.
func (j *judgement) isDropped(path string) bool {
	for end, c := range path {
		if (c == '.' || c == '[') && j.dropped[path[:end]] {
			return true
		}
	}
	return j.dropped[path]
}
