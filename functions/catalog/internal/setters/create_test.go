package setters

import (
	"testing"

	"github.com/weft/weft/functions/catalog/internal/fncase"
)

func TestCreate(t *testing.T) {
	config := fncase.ConfigMap
	const tracked = "metadata:\n  annotations:\n    config.kubernetes.io/path: web.yaml\n"
	fncase.Run(t, Create, map[string]fncase.Case{
		"Parts":          {Config: config(`image: web, tag: 2`), Items: "a: \"web:2\"\n", Want: "a: \"web:2\" # kpt-set: ${image}:${tag}\n", Results: []string{"a: added a kpt-set comment for ${image}, ${tag}"}},
		"LongestWins":    {Config: config(`a: web, b: web-db, c: a`), Items: "k: web-db-web\n", Want: "k: web-db-web # kpt-set: ${b}-${a}\n"},
		"ListInAnyOrder": {Config: config(`l: "[z, 'x']"`), Items: "a: [x, z]\nb: [x]\n", Want: "a: # kpt-set: ${l}\n- x\n- z\nb: [x]\n"},
		"ListOfObjects":  {Config: config(`l: "[{k: 1}]"`), Items: "a:\n- k: 1\nb:\n- k: 2\n", Want: "a: # kpt-set: ${l}\n- k: 1\nb:\n- k: 2\n"},
		"EmptyList":      {Config: config(`l: "[]"`), Items: "a: []\n", Want: "a: [] # kpt-set: ${l}\n"},
		"Unfolds":        {Config: config(`n: web`), Items: "a: {b: [web], c: [x]} # kept\n", Want: "a: # kept\n  b:\n  - web # kpt-set: ${n}\n  c: [x]\n"},
		"KeepsComment":   {Config: config(`n: web`), Items: "k: x\na: web # kept\n", Want: "k: x\n# kept\na: web # kpt-set: ${n}\n"},
		"ReplacesMark":   {Config: config(`n: web`), Items: "a: web # kpt-set: ${m}\n", Want: "a: web # kpt-set: ${n}\n", Results: []string{"added a kpt-set comment", "was replaced"}},
		"NoMatch":        {Config: config(`n: web`), Items: tracked + "a: |\n  web\n  db\n", Err: "no field holds"},
		"Null":           {Config: config(`n: ~`), Err: "data.n must not be empty"},
		"NoConfig":       {Err: "at least one setter"},
	})
}
