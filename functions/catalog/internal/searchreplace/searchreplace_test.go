package searchreplace

import (
	"strings"
	"testing"

	"github.com/weft/weft/functions/catalog/internal/fncase"
)

const item = `kind: App
metadata:
  name: web
  annotations:
    example.com/tier: "1"
    config.kubernetes.io/path: a/b/app.yaml
spec:
  replicas: one # kept
  images:
  - nginx:1
  - redis:2
`

func TestRun(t *testing.T) {
	config, with := fncase.ConfigMap, func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(item) }
	fncase.Run(t, Run, map[string]fncase.Case{
		"TypeIsInferred": {Config: config(`by-path: spec.replicas, put-value: "3"`), Items: item, Want: with("one", "3"), Results: []string{`a/b/app.yaml: info: App web: spec.replicas: Mutated field value to "3"`}},
		"DottedKey":      {Config: config(`by-path: metadata.annotations.example.com/tier, put-value: "2"`), Items: item, Want: with(`"1"`, `"2"`)},
		"Creates":        {Config: config(`by-path: spec.a.b, put-value: x, by-file-path: "**/*.yaml"`), Items: item, Want: item + "  a:\n    b: x\n"},
		"OtherFile":      {Config: config(`by-path: spec.a, put-value: x, by-file-path: "*.yaml"`), Items: item, Results: []string{"no matches"}},
		"Groups":         {Config: config(`by-value-regex: '(\w+):\d', by-path: '**.images[*]', put-value: '${1}:9'`), Items: item, Want: with("x:1", "x:9", "s:2", "s:9")},
		"Reports":        {Config: config(`by-path: '*.images[1]'`), Items: item, Results: []string{`Matched field value "redis:2"`}},
		"NullIsNone":     {Config: config(`by-value: one, put-value: ~`), Items: item, Results: []string{"Matched"}},
		"Bookkeeping":    {Config: config(`by-value-regex: yaml, put-value: x`), Items: item},
		"Comment":        {Config: config(`by-value: one, put-comment: 'kpt-set: ${n}'`), Items: item, Want: with("kept", "kpt-set: ${n}")},
		"ListComment":    {Config: config(`by-path: spec.images, put-comment: all`), Items: item, Want: with("images:", "images: # all")},
		"MissingGroup":   {Config: config(`by-value-regex: one, put-value: '${1}'`), Items: item, Err: "spec.replicas: by-value-regex has no capture group"},
		"ScalarParent":   {Config: config(`by-path: spec.replicas.a, put-value: x`), Items: item, Err: "not an object"},
		"BothMatchers":   {Config: config(`by-value: a, by-value-regex: b`), Err: "only one"},
		"UnknownKey":     {Config: config(`by-name: a`), Err: `data.by-name: unknown field`},
	})
}
