// Package random makes seeded schemas that no project would write, and values for
// them. Keywords are combined freely, and names and texts are those that mean
// something to KCL, to Pkl, to YAML or to the generated helpers.
//
// Start with [New] and [Source.CRD].
package random

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"path"
	"strconv"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"

	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/e2e/internal/oracle"
)

// A Source makes the same series of schemas and values for the same seed.
type Source struct{ *rand.Rand }

// New returns the source of a seed.
func New(seed uint64) Source { return Source{rand.New(rand.NewPCG(seed, 0))} }

func (s Source) oneIn(n int) bool { return s.IntN(n) == 0 }

func pick[T any](s Source, from []T) T { return from[s.IntN(len(from))] }

// A CRD is a definition of one version of a kind.
type CRD struct {
	Type     object.Type
	Schema   object.Map
	Document object.Map
}

// CRD returns a definition that the API server would install. Its plural holds id.
func (s Source) CRD(ctx context.Context, id int) CRD {
	for {
		group, version, kind := pick(s, groupLabels)+"."+pick(s, groupDomains), pick(s, versionNames), pick(s, kindNames)
		plural, schema := "things"+strconv.Itoa(id), s.root()
		document := object.Map{
			"apiVersion": "apiextensions.k8s.io/v1",
			"kind":       "CustomResourceDefinition",
			"metadata":   object.Map{"name": plural + "." + group},
			"spec": object.Map{
				"group": group,
				"scope": "Namespaced",
				"names": object.Map{"kind": kind, "plural": plural},
				"versions": object.List{object.Map{
					"name": version, "served": true, "storage": true,
					"schema": object.Map{"openAPIV3Schema": schema},
				}},
			},
		}
		if installs(ctx, document) {
			return CRD{Type: object.Type{APIVersion: group + "/" + version, Kind: kind}, Schema: schema, Document: document}
		}
	}
}

func (s Source) root() object.Map {
	root := object.Map{"type": "object", "properties": object.Map{"spec": s.Object(3)}}
	switch s.IntN(8) {
	case 0, 1:
		root = s.Object(2)
		root[preserveUnknown] = s.oneIn(4)
		s.addRule(root)
	case 2:
		deep := s.Object(1)
		for range 4 + s.IntN(12) {
			deep = object.Map{"type": "object", "properties": object.Map{s.Name(): deep}}
			deep["required"] = object.List{object.Keys(fields(deep))[0]}
		}
		fields(root)["spec"] = deep
	}
	if s.oneIn(2) {
		root["description"] = s.Prose()
	}
	dropFalse(root)
	return root
}

// dropFalse removes the switches that are off, some of which the server refuses.
func dropFalse(v object.Value) {
	switch v := v.(type) {
	case object.List:
		for _, item := range v {
			dropFalse(item)
		}
	case object.Map:
		for key, field := range v {
			if field == false && (strings.HasPrefix(key, "x-kubernetes-") || strings.HasPrefix(key, "exclusive")) {
				delete(v, key)
			}
			dropFalse(field)
		}
	}
}

// Rivals reports whether two CRDs define the same kind, in whichever versions.
func (c CRD) Rivals(other CRD) bool {
	return c.Type.Kind == other.Type.Kind && path.Dir(c.Type.APIVersion) == path.Dir(other.Type.APIVersion)
}

// Object returns an object of the kind, which may not be valid.
func (c CRD) Object(s Source) object.Map {
	m := s.fieldValues(c.Schema)
	m["apiVersion"], m["kind"], m["metadata"] = c.Type.APIVersion, c.Type.Kind, object.Map{"name": "a"}
	return m
}

// takes reports whether a value is valid for a schema. The server installs some
// defaults that are not, and then refuses objects for what they leave out.
func takes(schema object.Map, v object.Value) bool {
	dropFalse(schema)
	kind, err := oracle.ForSchema(yamlScalar(object.Map{"type": "object", "properties": object.Map{"spec": schema}}))
	return err == nil && kind.Judge(context.Background(), object.Map{"apiVersion": kind.Type.APIVersion, "kind": kind.Type.Kind, "spec": v}).Valid()
}

func installs(ctx context.Context, document object.Map) bool {
	var written extv1.CustomResourceDefinition
	if json.Unmarshal([]byte(object.JSON(document)), &written) != nil {
		return false
	}
	extv1.SetObjectDefaults_CustomResourceDefinition(&written)
	var crd apiextensions.CustomResourceDefinition
	err := extv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&written, &crd, nil)
	return err == nil && len(validation.ValidateCustomResourceDefinition(ctx, &crd)) == 0
}
