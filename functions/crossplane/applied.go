package crossplane

import (
	"cmp"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// composedManager begins the name under which Crossplane applies composed resources.
const composedManager = "apiextensions.crossplane.io/composed"

// lastApplied returns an object that changes nothing if Crossplane applies it to the observed one.
// It has the fields that Crossplane owns there, or else all that a step could have set.
func lastApplied(observed *structpb.Struct) *structpb.Struct {
	observed = proto.CloneOf(observed)
	fields := cmp.Or(ownedFields(observed), observed)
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

// ownedFields returns nil if the object does not say what Crossplane owns.
func ownedFields(object *structpb.Struct) *structpb.Struct {
	for _, v := range valueAt(object, "metadata", "managedFields").GetListValue().GetValues() {
		entry := v.GetStructValue()
		if strings.HasPrefix(stringAt(entry, "manager"), composedManager) && stringAt(entry, "apiVersion") == stringAt(object, "apiVersion") {
			return extract(structpb.NewStructValue(object), valueAt(entry, "fieldsV1").GetStructValue()).GetStructValue()
		}
	}
	return nil
}

// extract returns the part of a value that a set of managed fields names, with each list whole.
// Without a schema, structured-merge-diff would empty an atomic map, such as a Service's selector.
func extract(v *structpb.Value, set *structpb.Struct) *structpb.Value {
	if v.GetStructValue() == nil || len(set.GetFields()) == 0 {
		return v
	}
	fields := map[string]*structpb.Value{}
	for key, field := range v.GetStructValue().GetFields() {
		if part := valueAt(set, "f:"+key); part != nil {
			fields[key] = extract(field, part.GetStructValue())
		}
	}
	return structpb.NewStructValue(&structpb.Struct{Fields: fields})
}
