package compose

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/document"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/cel/openapi/resolver"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// OpenAPI holds the schemas of OpenAPI v3 documents, a map for each. The zero value is empty.
type OpenAPI []map[string]*spec.Schema

// ReadOpenAPI reads the JSON files at any depth of a folder.
func ReadOpenAPI(dir string) (OpenAPI, error) {
	var all OpenAPI
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || filepath.Ext(path) != ".json" {
			return err
		}
		docs, err := readFile(path)
		for _, doc := range docs {
			var schemas map[string]*spec.Schema
			if err := document.Decode(doc.Root.Get("components", "schemas"), &schemas, document.Strict).Err(); err != nil {
				return err
			}
			maps.DeleteFunc(schemas, func(_ string, s *spec.Schema) bool { return s == nil })
			if len(schemas) == 0 {
				return problem(doc, "components.schemas", "is required in an OpenAPI v3 document")
			}
			all = append(all, schemas)
		}
		return err
	})
	return all, err
}

// find returns a kind's schema with its references written out, or an empty answer.
func (o OpenAPI) find(s *fnv1.SchemaSelector) (*fnv1.Schema, error) {
	want := schema.FromAPIVersionAndKind(s.GetApiVersion(), s.GetKind())
	for _, schemas := range o {
		for _, name := range slices.Sorted(maps.Keys(schemas)) {
			var kinds []schema.GroupVersionKind
			if err := schemas[name].Extensions.GetObject("x-kubernetes-group-version-kind", &kinds); err != nil {
				return nil, fmt.Errorf("cannot read the kinds of %s: %w", name, err)
			}
			if slices.Contains(kinds, want) {
				return resolve(schemas, name)
			}
		}
	}
	return &fnv1.Schema{}, nil
}

func resolve(schemas map[string]*spec.Schema, name string) (*fnv1.Schema, error) {
	const prefix = "#/components/schemas/"
	whole, err := resolver.PopulateRefs(func(ref string) (*spec.Schema, bool) {
		s, ok := schemas[strings.TrimPrefix(ref, prefix)]
		return s, ok
	}, prefix+name)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(whole)
	if err != nil {
		return nil, err
	}
	found := &fnv1.Schema{OpenapiV3: &structpb.Struct{}}
	return found, found.GetOpenapiV3().UnmarshalJSON(data)
}
