package compose

import (
	"encoding/json"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/weft/weft/schemas"
)

// applyDefaults changes an object as the API server would before storing it.
func applyDefaults(o *Object, s *schemas.Schema) error {
	shape, err := shapeOf(s)
	if err != nil {
		return err
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(o.Object, shape)
	defaulting.Default(o.Object, shape)
	return nil
}

// shapeOf returns as much of a schema as defaulting reads. It follows no
// reference, since an XRD cannot have one.
func shapeOf(s *schemas.Schema) (shape *structural.Structural, err error) {
	shape = &structural.Structural{Generic: structural.Generic{Nullable: s.Nullable}, Properties: make(map[string]structural.Structural)}
	if s.Default != nil {
		data, err := json.Marshal(s.Default)
		if err != nil {
			return nil, err
		}
		if err := kjson.Unmarshal(data, &shape.Default.Object); err != nil {
			return nil, err
		}
	}
	for _, p := range s.Properties {
		field, err := shapeOf(p.Schema)
		if err != nil {
			return nil, err
		}
		shape.Properties[p.Name] = *field
	}
	if s.Items != nil {
		if shape.Items, err = shapeOf(s.Items); err != nil {
			return nil, err
		}
	}
	if s.AdditionalProperties != nil {
		shape.AdditionalProperties = &structural.StructuralOrBool{Bool: true}
		shape.AdditionalProperties.Structural, err = shapeOf(s.AdditionalProperties)
	}
	return shape, err
}
