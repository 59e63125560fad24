package crossplane

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/internal/document"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
)

// fromStruct converts an object, with its keys sorted. Nil gives an empty map.
func fromStruct(s *structpb.Struct) *document.Node {
	return document.ObjectOf(s.GetFields(), fromProto)
}

// fromProto converts a value. Protobuf has only doubles, so whole numbers become ints.
func fromProto(v *structpb.Value) *document.Node {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_BoolValue:
		return document.NewBool(kind.BoolValue)
	case *structpb.Value_StringValue:
		return document.NewString(kind.StringValue)
	case *structpb.Value_NumberValue:
		if n := kind.NumberValue; n == math.Trunc(n) && n >= -(1<<63) && n < 1<<63 {
			return document.NewInt(int64(n))
		}
		return document.NewFloat(kind.NumberValue)
	case *structpb.Value_StructValue:
		return fromStruct(kind.StructValue)
	case *structpb.Value_ListValue:
		return document.ArrayOf(kind.ListValue.GetValues(), fromProto)
	default:
		return document.NewNull()
	}
}

// encoded returns secret data in base64.
func encoded(data map[string][]byte) *document.Node {
	return document.ObjectOf(data, func(b []byte) *document.Node { return document.NewString(base64.StdEncoding.EncodeToString(b)) })
}

// capabilities returns the names of what the calling Crossplane supports.
func capabilities(req *fnv1.RunFunctionRequest) *document.Node {
	return document.ArrayOf(req.GetMeta().GetCapabilities(), func(c fnv1.Capability) *document.Node { return document.NewString(c.String()) })
}

// A numberError is a number that would not reach Crossplane as it was written.
type numberError struct{ path, number string }

func (e *numberError) Error() string {
	return fmt.Sprintf("%s: Crossplane's protocol cannot carry the number %s; write it as a string", strings.TrimPrefix(e.path, "."), e.number)
}

// toStruct converts an object. The error names the field of a number that a double cannot hold.
func toStruct(m *document.Node) (*structpb.Struct, error) {
	v, err := convertValue(m)
	if err != nil {
		return nil, err
	}
	return v.GetStructValue(), nil
}

func convertValue(v *document.Node) (*structpb.Value, *numberError) {
	switch v.Type() {
	case document.Bool:
		return structpb.NewBoolValue(v.Bool()), nil
	case document.String:
		return structpb.NewStringValue(v.Text()), nil
	case document.Number:
		n, _ := v.Float()
		if i, isInt := v.Int(); isInt {
			if n = float64(i); n >= 1<<63 || int64(n) != i {
				return nil, &numberError{number: v.String()}
			}
		}
		return structpb.NewNumberValue(n), nil
	case document.Array:
		list := make([]*structpb.Value, len(v.Items()))
		for i, item := range v.Items() {
			var err *numberError
			if list[i], err = convertValue(item); err != nil {
				err.path = fmt.Sprintf("[%d]%s", i, err.path)
				return nil, err
			}
		}
		return structpb.NewListValue(&structpb.ListValue{Values: list}), nil
	case document.Object:
		fields := make(map[string]*structpb.Value, len(v.Fields()))
		for _, field := range v.Fields() {
			var err *numberError
			if fields[field.Key()], err = convertValue(field); err != nil {
				err.path = "." + field.Key() + err.path
				return nil, err
			}
		}
		return structpb.NewStructValue(&structpb.Struct{Fields: fields}), nil
	default:
		return structpb.NewNullValue(), nil
	}
}

// valueAt returns the value below keys, or nil.
func valueAt(s *structpb.Struct, keys ...string) *structpb.Value {
	var v *structpb.Value
	for _, key := range keys {
		v = s.GetFields()[key]
		s = v.GetStructValue()
	}
	return v
}

// stringAt returns the string below keys, or "".
func stringAt(s *structpb.Struct, keys ...string) string { return valueAt(s, keys...).GetStringValue() }

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }
