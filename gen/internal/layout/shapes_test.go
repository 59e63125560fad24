package layout

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/schemas"
)

func TestOnlyTypedKnowsEveryKeyword(t *testing.T) {
	passedOver := strings.Fields("Type Description Nullable Default Items Properties AdditionalProperties")
	for field := range reflect.TypeFor[schemas.Schema]().Fields() {
		var s schemas.Schema
		switch v := reflect.ValueOf(&s).Elem().FieldByIndex(field.Index); v.Kind() {
		case reflect.Bool:
			v.SetBool(true)
		case reflect.String:
			v.SetString("a")
		case reflect.Interface:
			v.Set(reflect.ValueOf("a"))
		case reflect.Pointer:
			v.Set(reflect.New(field.Type.Elem()))
		case reflect.Slice:
			v.Set(reflect.MakeSlice(field.Type, 1, 1))
		case reflect.Map:
			v.Set(reflect.MakeMap(field.Type))
		default:
			if field.Name == "Pos" {
				continue
			}
			t.Fatalf("cannot set %s", field.Name)
		}
		if got, want := OnlyTyped(&s), slices.Contains(passedOver, field.Name); got != want {
			t.Errorf("with %s set: got %t, want %t", field.Name, got, want)
		}
	}
}
