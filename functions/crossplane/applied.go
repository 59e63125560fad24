package crossplane

import (
	"bytes"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/weft/weft/internal/document"
)

// composedManager begins the name under which Crossplane applies composed resources.
const composedManager = "apiextensions.crossplane.io/composed"

// lastApplied returns an object that changes nothing if Crossplane applies it to the observed one.
// It has the fields that Crossplane owns there, or else all that a step could have set.
func lastApplied(observed *structpb.Struct) *structpb.Struct {
	fields := ownedFields(observed)
	if fields == nil {
		fields = proto.CloneOf(observed)
	}
	metadata := map[string]*structpb.Value{}
	for key, from := range map[string]*structpb.Struct{"name": observed, "namespace": observed, "labels": fields, "annotations": fields, "finalizers": fields} {
		if v := valueAt(from, "metadata", key); v != nil {
			metadata[key] = v
		}
	}
	out := typedLike(observed, fields)
	out.Fields["metadata"] = structpb.NewStructValue(&structpb.Struct{Fields: metadata})
	delete(out.GetFields(), "status")
	return out
}

// ownedFields returns nil if the object does not say what Crossplane owns. With no schema, a list is taken whole.
func ownedFields(object *structpb.Struct) *structpb.Struct {
	for _, v := range valueAt(object, "metadata", "managedFields").GetListValue().GetValues() {
		entry, owned := v.GetStructValue(), &fieldpath.Set{}
		if !strings.HasPrefix(stringAt(entry, "manager"), composedManager) || stringAt(entry, "apiVersion") != stringAt(object, "apiVersion") ||
			owned.FromJSON(bytes.NewReader(document.AppendJSON(nil, fromProto(valueAt(entry, "fieldsV1"))))) != nil {
			continue
		}
		if whole, err := typed.DeducedParseableType.FromUnstructured(object.AsMap()); err == nil {
			fields, _ := structpb.NewValue(whole.ExtractItems(owned.Leaves()).AsValue().Unstructured()) // It came from such a value.
			return fields.GetStructValue()
		}
	}
	return nil
}
