package engines_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/testenv"
)

const (
	openAPIKCL = `import crossplane.openapi
import regex
import other

schema Base:
    name: str
LIMIT = 6
type Tier = "small" | "large"
schema A(Base):
    BODY

result = openapi.of("A")
`
	otherKCL = "schema Port:\n    \"\"\"A port.\"\"\"\n    number: int = 80\n"

	openAPIPkl = `import "@crossplane.contrib.xrd/openapi.pkl"
import "other.pkl"

local open class Base { name: String }
local const limit = 6
local typealias Tier = "small"|"large"
local class A extends Base {
  BODY
}
result = openapi.of(A)
`
	otherPkl = "/// A port.\nclass Port { number: Int = 80 }\ntypealias Short = String(length <= 9)\n"
)

// TestOpenAPI holds the libraries of both languages to one schema for the same meaning.
func TestOpenAPI(t *testing.T) {
	t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	all := engines.New(engines.Options{Config: engine.Config{Sandbox: &engine.Sandbox{}, Limits: engine.Limits{Workers: 1}}})
	t.Cleanup(func() { _ = all.Close() })
	const port = "type: object, description: A port., properties: {number: {type: integer, default: 80}}"
	// Want has the properties beside name, or after "! " a part of the error.
	for name, tc := range map[string]struct{ kcl, pkl, want, required string }{
		"Types": {
			kcl: "a: bool\nb?: float\n$type?: [str]\n\"x-y\"?: {str:int}\nc?: any\nd?: {str:}\ne?: int | str\nf?: [other.Port]",
			pkl: "a: Boolean\nb: Number?; type: Listing<String>?\n`x-y`: Mapping<String, Int>? // a(b\nc: Any?\nd: Dynamic?\ne: (Int|String)?\nf: List<other.Port>?",
			want: "a: {type: boolean}, b: {type: number}, type: {type: array, items: {type: string}}, x-y: {type: object, additionalProperties: {type: integer}}," +
				"c: {x-kubernetes-preserve-unknown-fields: true}, d: {type: object, x-kubernetes-preserve-unknown-fields: true}, e: {x-kubernetes-int-or-string: true}, f: {type: array, items: {" + port + "}}",
			required: ", a",
		},
		"Defaults": {
			kcl: "a: Tier | \"huge\" = \"small\"\nb: int = LIMIT\nc: [float] = [-1.5]\nd: other.Port = other.Port {number = 1}\ne?: bool = False\nf?: str = None\ng: {str:str} = {\"a.b\" = \"c\"}",
			pkl: "a: *\"small\"|\"large\"|\"huge\"\nb: Int =\n limit\nc: Listing<Float> = new { -1.5 }\nd: other.Port = new { number = 1 }\ne: Boolean? = false\nf: String? = null\ng: Mapping<String, String> = new { [\"a.b\"] = \"c\" }",
			want: "a: {type: string, enum: [small, large, huge], default: small}, b: {type: integer, default: 6}, c: {type: array, items: {type: number}, default: [-1.5]}, d: {" + port + ", default: {number: 1}}," +
				"e: {type: boolean, default: false}, f: {type: string}, g: {type: object, additionalProperties: {type: string}, default: {a.b: c}}",
		},
		"Docs": {
			kcl:  "\"\"\"\nAttributes\n----------\na : str, optional\n    One: \"1\".\n    Two.\n\"\"\"\na?: str\n# Own.\n@info(title=\"T\")\nb?: other.Port",
			pkl:  "/// One: \"1\".\n/// Two.\na: String?\n/// Own.\n@openapi.Keywords { value { [\"title\"] = \"T\" } }\nb: other.Port?",
			want: `a: {type: string, description: "One: \"1\".\nTwo."}, b: {title: T, ` + strings.Replace(port, "A port.", "Own.", 1) + "}",
		},
		"Bounds": {
			kcl: "a?: int\nb?: float\nc?: [str]\nd?: {str:str}\ne?: int\ncheck:\n    -1 <= a <= LIMIT if a != None\n    b > 0 if b\n" +
				"    0 < len(c) and isunique(c) and all s in c { len(s) < 10 and regex.match(s, r\"^a\\d$\") } if c not in [None, Undefined]\n    len(d) == 2 if d\n    e in [1, 2] if e",
			pkl: "a: Int(isBetween(-1, 6))?\nb: Number(this > 0)?\nc: Listing<other.Short(matches(Regex(#\"a\\d\"#)))>(\n!isEmpty && isDistinct\n)?\nd: Mapping<String, String>(this.length == 2)?\ne: Int(List(1, 2).contains(this))?",
			want: `a: {type: integer, minimum: -1, maximum: 6}, b: {type: number, minimum: 0, exclusiveMinimum: true}, e: {type: integer, enum: [1, 2]},` +
				`c: {type: array, minItems: 1, x-kubernetes-list-type: set, items: {type: string, maxLength: 9, pattern: '^a\d$'}},` +
				`d: {type: object, additionalProperties: {type: string}, minProperties: 2, maxProperties: 2}`,
		},
		"TrailingCommas": {pkl: "a: String(matches(\nRegex(\n\"a,\",\n),\n), length.isBetween(1, 2,),)?", want: `a: {type: string, pattern: '^a,$', minLength: 1, maxLength: 2}`},
		"Alternatives":   {pkl: `a: String(matches(Regex("a|\\d")))?`, want: `a: {type: string, pattern: '^(?:a|\d)$'}`},
		"Unions": {
			pkl:      `a: Tier; b: "x"|"y"?; c: Listing<*"x"|"y">`,
			want:     `a: {type: string, enum: [small, large]}, b: {type: string, enum: [x, "y"]}, c: {type: array, items: {type: string, enum: [x, "y"]}}`,
			required: ", a, c",
		},
		"StricterBound":   {pkl: "a: UInt8(this >= 1, this <= 300)?", want: "a: {type: integer, minimum: 1, maximum: 255}"},
		"OtherCheck":      {kcl: "a: int\ncheck:\n    a % 2 == 0", pkl: "a: Int\n\nb: Int(isEven)", want: "! OpenAPI has no keyword"},
		"HalfACheck":      {kcl: "a: int\ncheck:\n    a > 1 or a < 0", pkl: "a: Int(this > 1 || this < 0)", want: "! OpenAPI has no keyword"},
		"TwoFields":       {kcl: "a: int\nLIMIT: int\ncheck:\n    a < LIMIT", pkl: "a: Int\nb: Int(this < a)", want: "! OpenAPI has no keyword"},
		"OtherGuard":      {kcl: "a: int\nb: bool\ncheck:\n    a > 1 if b", want: "! main.k:13:9: OpenAPI has no keyword"},
		"Message":         {kcl: "a: int\ncheck:\n    a > 1, \"small\"", want: "! cannot hold the message"},
		"Line":            {pkl: "\na: Duration", want: "! main.pkl:9: a: an XRD has no type for Duration"},
		"ComputedDefault": {kcl: "a: str = name", pkl: `b: String = "b"; a: String = "x\(b)"`, want: "! default of a"},
		"Recursive":       {kcl: "a?: A", pkl: "a: A?", want: "! holds itself"},
		"Union":           {kcl: "a: bool | str", pkl: "a: Boolean|String", want: "! a union in an XRD"},
		"Keys":            {kcl: "a: {Tier:str}", pkl: "a: Mapping<Tier, String>", want: "! the keys of a map"},
		"Untyped":         {kcl: "a = 1", pkl: "a = 1", want: "! with a type"},
		"Deprecated":      {kcl: "@deprecated\na?: int", pkl: "@Deprecated\na: Int", want: "! the only "},
		"Redeclared":      {kcl: "name: str = \"a\"", pkl: `name: String = "a"`, want: "! is declared "},
	} {
		for lang, files := range map[*engines.Language][3]string{
			engines.KCL: {openAPIKCL, otherKCL, strings.ReplaceAll(tc.kcl, "\n", "\n    ")},
			engines.Pkl: {openAPIPkl, otherPkl, tc.pkl},
		} {
			if files[2] == "" {
				continue
			}
			t.Run(name+"/"+lang.Name, func(t *testing.T) {
				dir := t.TempDir()
				// As a Windows editor saves it.
				program := strings.ReplaceAll(strings.Replace(files[0], "BODY", files[2], 1), "\n", "\r\n")
				for file, text := range map[string]string{lang.Entry: program, "other" + lang.Extension(): files[1]} {
					if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600); err != nil {
						t.Fatal(err)
					}
				}
				out, err := all.For(lang).Run(t.Context(), engine.Request{File: lang.Entry, Dir: dir})
				if part, fails := strings.CutPrefix(tc.want, "! "); fails || err != nil {
					if !fails || err == nil || !strings.Contains(err.Error(), part) {
						t.Fatalf("got the error %v, want %s", err, tc.want)
					}
					return
				}
				want, err := document.Parse("", []byte("{type: object, required: [name"+tc.required+"], properties: {name: {type: string}, "+tc.want+"}}"))
				if err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(want[0].Value(), out.Documents[0].Get("result").Value()); diff != "" {
					t.Errorf("-want +got:\n%s", diff)
				}
			})
		}
	}
}
