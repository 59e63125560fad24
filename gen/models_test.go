package gen_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/kcl"
)

const oddCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: odds.sql.m.acme-corp.io}
spec:
  group: sql.m.acme-corp.io
  names: {kind: DBOdd, plural: odds}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                my-url: &object {type: object, properties: {a: {type: string}}}
                filled: {<<: *object, default: {a: b}}
                rules: {type: array, default: [{a: b}], items: *object}
                rows: {type: array, items: {type: array, items: *object}}
                byId: {type: object, additionalProperties: *object}
                lists: {type: object, additionalProperties: {type: array, items: *object}}
                modes: {type: array, items: {type: string, enum: [a]}}
                quiet: {type: boolean, default: false}
`

// These are the declarations that kcl-openapi v0.10.3 writes, and the folder that Crossplane's CLI moves them to.
func TestModelNames(t *testing.T) {
	files := map[string]string{}
	for _, f := range generate(t, kcl.Generate, []byte(oddCRD), gen.Options{Models: true}).Files {
		files[f.Path] = strings.ReplaceAll(string(f.Data), "SQLmAcmeCorpIoV1DBOdd", "~")
	}
	for path, lines := range map[string][]string{
		"io/corp/acme/sqlm/v1/dbodd.k": {
			`"my-url"?: ~SpecMyURL`, `filled?: ~SpecFilled`, `rules?: [~SpecRulesItems0] = [{"a": "b"}]`, `rows?: [[~SpecRowsItems0]]`,
			`byId?: {str:~SpecByIDAnon}`, `lists?: {str:[~SpecListsItems0]}`, `modes?: [str]`, `quiet?: bool = False`,
		},
		"io/corp/acme/lm/q/s/v1/aliases_gen.k": {"type DBOdd = sqlmv1.DBOdd"},
	} {
		for _, line := range lines {
			if !strings.Contains(files[path], line+"\n") {
				t.Errorf("%s lacks %s:\n%s", path, line, files[path])
			}
		}
	}
}
