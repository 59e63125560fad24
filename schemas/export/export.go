// Package export writes kinds and their marks as one OpenAPI 2.0 document, for
// programs that know nothing of augments, such as kustomize and KRM functions.
//
// Every mark becomes an extension on its field, whichever layer gave it
// (marks.go). A mark belongs to a place and not to a type, and kyaml drops what
// stands beside a $ref, so shared definitions are written out where they are
// used. Only one that contains itself, or is used very often, is referred to.
package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
)

// Options adjust [OpenAPI].
type Options struct {
	// Prefix begins the name of each definition, so that a reader can add the
	// document to another without replacing any of that one's.
	Prefix string
	// Objects are resources as decoded JSON. No schema lists the fields of a
	// free-form value or the keys of a map, so marks on those are written as far
	// as these objects have them.
	Objects []map[string]any
}

// An object is part of the document.
type object = map[string]any

const gvkExtension = "x-kubernetes-group-version-kind"

// OpenAPI returns the document as JSON. Equal arguments give equal bytes.
func OpenAPI(kinds []*schemas.Kind, marks *augment.Set, opts Options) ([]byte, error) {
	w := writer{opts: opts, marks: marks, shipped: augment.New(nil, nil), definitions: object{}}
	paths := object{}
	for _, kind := range kinds {
		var samples []any
		for _, o := range opts.Objects {
			if o["apiVersion"] == kind.APIVersion() && o["kind"] == kind.Name {
				samples = append(samples, o)
			}
		}
		w.open, w.copies = map[*schemas.Definition]bool{}, map[*schemas.Definition]int{}
		top := place{field: marks.Root(kind), shipped: w.shipped.Root(kind), samples: samples}
		root := w.field(top, kind.Schema)
		if metadata := top.property("metadata"); metadata.field != nil {
			properties, _ := root["properties"].(object)
			all := object{"metadata": w.field(metadata, nil)}
			maps.Copy(all, properties)
			root["properties"] = all
		}
		gvk := object{"group": kind.Group, "version": kind.Version, "kind": kind.Name}
		root[gvkExtension] = []object{gvk}
		root["x-kubernetes-infer"] = false // What inference found is now stated.
		name := opts.Prefix + cmp.Or(kind.Group, "core") + "." + kind.Version + "." + kind.Name
		w.definitions[name] = root
		paths[objectPath(kind)] = pathItem(kind, gvk, name)
	}
	if w.err != nil {
		return nil, fmt.Errorf("cannot write a schema as OpenAPI: %w", w.err)
	}
	return json.Marshal(object{
		"swagger":     "2.0",
		"info":        object{"title": "Kinds and their augments", "version": "v1alpha1"},
		"paths":       paths,
		"definitions": w.definitions,
	})
}

// objectPath returns where a server has one object, which tells a reader the scope.
func objectPath(kind *schemas.Kind) string {
	path := "/apis/" + kind.APIVersion()
	if kind.Group == "" {
		path = "/api/" + kind.Version
	}
	if kind.Namespaced {
		path += "/namespaces/{namespace}"
	}
	return path + "/" + cmp.Or(kind.Plural, strings.ToLower(kind.Name)+"s") + "/{name}"
}

func pathItem(kind *schemas.Kind, gvk object, definition string) object {
	parameters := []object{{"name": "name", "in": "path", "required": true, "type": "string"}}
	if kind.Namespaced {
		parameters = append(parameters, object{"name": "namespace", "in": "path", "required": true, "type": "string"})
	}
	return object{"parameters": parameters, "get": object{
		gvkExtension:          gvk,
		"x-kubernetes-action": "get",
		"responses":           object{"200": object{"description": "OK", "schema": object{"$ref": pointer(definition)}}},
	}}
}

func pointer(definition string) string {
	return "#/definitions/" + strings.NewReplacer("~", "~0", "/", "~1", "%", "%25").Replace(definition)
}
