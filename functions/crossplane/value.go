package crossplane

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/weft/weft/internal/engine"
)

// fromStruct converts an object, with its keys sorted. Nil gives an empty map.
func fromStruct(s *structpb.Struct) engine.Map { return mapOf(s.GetFields(), fromProto) }

// fromProto converts a value. Protobuf has only doubles, so whole numbers become ints.
func fromProto(v *structpb.Value) engine.Value {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_BoolValue:
		return engine.Bool(kind.BoolValue)
	case *structpb.Value_StringValue:
		return engine.String(kind.StringValue)
	case *structpb.Value_NumberValue:
		if n := kind.NumberValue; n == math.Trunc(n) && n >= -(1<<63) && n < 1<<63 {
			return engine.Int(n)
		}
		return engine.Float(kind.NumberValue)
	case *structpb.Value_StructValue:
		return fromStruct(kind.StructValue)
	case *structpb.Value_ListValue:
		list := make(engine.List, len(kind.ListValue.GetValues()))
		for i, item := range kind.ListValue.GetValues() {
			list[i] = fromProto(item)
		}
		return list
	default:
		return engine.Null{}
	}
}

// mapOf converts each value of m, and sorts the keys.
func mapOf[T any](m map[string]T, convert func(T) engine.Value) engine.Map {
	out := make(engine.Map, 0, len(m))
	for key, v := range m {
		out = append(out, engine.Entry{Key: key, Value: convert(v)})
	}
	slices.SortFunc(out, func(a, b engine.Entry) int { return strings.Compare(a.Key, b.Key) })
	return out
}

// encoded returns secret data in base64.
func encoded(data map[string][]byte) engine.Map {
	return mapOf(data, func(b []byte) engine.Value { return engine.String(base64.StdEncoding.EncodeToString(b)) })
}

// capabilities returns the names of what the calling Crossplane supports.
func capabilities(req *fnv1.RunFunctionRequest) engine.List {
	names := engine.List{}
	for _, c := range req.GetMeta().GetCapabilities() {
		names = append(names, engine.String(c.String()))
	}
	return names
}

// A numberError is a number that would not reach Crossplane as it was written.
type numberError struct{ path, number string }

func (e *numberError) Error() string {
	return fmt.Sprintf("%s: Crossplane's protocol cannot carry the number %s; write it as a string", strings.TrimPrefix(e.path, "."), e.number)
}

// toStruct converts an object. The error names the field of a number that a double cannot hold.
func toStruct(m engine.Map) (*structpb.Struct, error) {
	v, err := convertValue(m)
	if err != nil {
		return nil, err
	}
	return v.GetStructValue(), nil
}

func convertValue(v engine.Value) (*structpb.Value, *numberError) {
	switch v := v.(type) {
	case engine.Bool:
		return structpb.NewBoolValue(bool(v)), nil
	case engine.String:
		return structpb.NewStringValue(string(v)), nil
	case engine.Int:
		if n := float64(v); n >= 1<<63 || engine.Int(n) != v {
			return nil, &numberError{number: fmt.Sprint(v)}
		}
		return structpb.NewNumberValue(float64(v)), nil
	case engine.Float:
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return nil, &numberError{number: fmt.Sprint(v)}
		}
		return structpb.NewNumberValue(float64(v)), nil
	case engine.List:
		list := make([]*structpb.Value, len(v))
		for i, item := range v {
			var err *numberError
			if list[i], err = convertValue(item); err != nil {
				err.path = fmt.Sprintf("[%d]%s", i, err.path)
				return nil, err
			}
		}
		return structpb.NewListValue(&structpb.ListValue{Values: list}), nil
	case engine.Map:
		fields := make(map[string]*structpb.Value, len(v))
		for _, e := range v {
			var err *numberError
			if fields[e.Key], err = convertValue(e.Value); err != nil {
				err.path = "." + e.Key + err.path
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
