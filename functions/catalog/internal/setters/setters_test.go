package setters

import (
	"strings"
	"testing"

	"github.com/weft/weft/functions/catalog/internal/fncase"
)

func TestApply(t *testing.T) {
	config := fncase.ConfigMap
	const block, empty = "a: # kpt-set: ${l}\n- x\n- z\n", "a: [] # kpt-set: ${l}\n"
	fncase.Run(t, Apply, map[string]fncase.Case{
		"Recovers":    {Config: config(`tag: "2"`), Items: "a: r:5000/web:1 # kpt-set: ${image}:${tag}\n", Want: "a: r:5000/web:2 # kpt-set: ${image}:${tag}\n", Results: []string{`set field value to "r:5000/web:2"`, "give ${image} to be sure"}},
		"Separator":   {Config: config(`y: b-c`), Items: "a: a-b # kpt-set: ${x}-${y}\n", Want: "a: a-b-c # kpt-set: ${x}-${y}\n"},
		"Types":       {Config: config(`n: "2"`), Items: "a: x # kpt-set: ${n}\nb: \"x\" # kpt-set: ${n}\n", Want: "a: 2 # kpt-set: ${n}\nb: \"2\" # kpt-set: ${n}\n"},
		"FillsList":   {Config: config(`l: "[x, z]"`), Items: empty, Want: block},
		"EmptiesList": {Config: config(`l: ""`), Items: block, Want: empty},
		"NoMatch":     {Config: config(`other: x`), Items: block, Results: []string{"no matches"}},
		"NotAList":    {Config: config(`l: x`), Items: block, Err: "must be a YAML list"},
		"Null":        {Config: config(`a: ~, b: null, c: "~"`), Items: "a: x # kpt-set: ${a}${b}db${c}\n", Want: "a: db~ # kpt-set: ${a}${b}db${c}\n"},
		"NullList":    {Config: config(`l: ~`), Items: block, Want: empty},
		"OtherKind":   {Config: "{kind: Values, data: {n: z}}", Items: "a: x # kpt-set: ${n}\n", Want: "a: z # kpt-set: ${n}\n"},
		"NotAMark":    {Config: config(`n: z`), Items: "a: x # kpt-set:${n}\n"},
		"Nested":      {Config: config(`a: "${b}-${HOME}", b: "${c}", c: z`), Items: "a: x # kpt-set: ${a}\n", Want: "a: z-${HOME} # kpt-set: ${a}\n"},
		"Itself":      {Config: config(`a: "${a}"`), Items: "a: x # kpt-set: ${a}\n"},
		"TooLong":     {Config: config(`a: "` + strings.Repeat("${b}", 2000) + `", b: ` + strings.Repeat("x", 1000)), Err: "data.a: the setters that it uses are longer"},
		"Prefixed":    {Config: config(`n: c-d`), Items: "a: dev-db-p-c-d # kpt-set: db-${p}-${n}\n", Want: "a: db-p-c-d # kpt-set: db-${p}-${n}\n"},
		"KeepsName":   {Config: config(`n: c-d`), Items: "a: p-c-d # kpt-set: ${p}-${n}\n", Results: []string{"set field", "kpt's apply-setters would give another value"}},
		"KeepsKpts":   {Config: config(`n: c-d`), Items: "a: p-c-c-d # kpt-set: ${p}-${n}\n"},
		"Guesses":     {Config: config(`n: e`), Items: "a: p-c-d # kpt-set: ${p}-${n}\n", Want: "a: p-c-e # kpt-set: ${p}-${n}\n", Results: []string{"set field", "in several ways"}},
		"MayRepeat":   {Config: config(`n: 1`), Items: "metadata:\n  name: db-1-2 # kpt-set: ${p}-${n}\n", Want: "metadata:\n  name: db-1-1 # kpt-set: ${p}-${n}\n"},
		"DoesNotFit":  {Config: config(`tag: "2"`), Items: "a: web # kpt-set: ${image}:${tag}\n", Err: "${image} must be given"},
	})
}
