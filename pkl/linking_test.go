package pkl_test

import (
	"errors"
	"testing"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

func TestLinkingErrorsHavePlaces(t *testing.T) {
	const project = "amends \"pkl:Project\"\n"
	e := configured(t, engine.Config{Sandbox: &engine.Sandbox{}})
	for name, c := range map[string]struct {
		text  string
		files files
		place string
		code  diag.Code
	}{
		"Inline":     {text: document.BOM + "a = 1", place: "prog.pkl", code: diag.CompileError},
		"Entry":      {files: files{"main.pkl": "\xff"}, place: "main.pkl", code: diag.CompileError},
		"Imported":   {files: files{"main.pkl": `amends "lib.pkl"`, "lib.pkl": document.BOM}, place: "lib.pkl", code: diag.CompileError},
		"Missing":    {files: files{"main.pkl": "\na = import(\"gone.pkl\")"}, place: "main.pkl:2:5", code: diag.ProgramFailed},
		"Undeclared": {text: `a = import("@gone/a.pkl")`, place: "prog.pkl:1:5", code: diag.ProgramFailed},
		"Reader": {
			files: files{"main.pkl": "", "PklProject": project + `evaluatorSettings { externalModuleReaders { ["x"] { executable = "none" } } }`},
			place: "PklProject", code: diag.InvalidValue,
		},
		"Dependency": {
			files: files{"main.pkl": "", "PklProject": project + `dependencies { ["p"] { uri = "package://example.invalid/../p@1.0.0" } }`},
			place: "PklProject", code: diag.InvalidValue,
		},
		"Lock": {
			files: files{
				"main.pkl": `amends "@p/a.pkl"`, "PklProject.deps.json": "[",
				"PklProject": project + `dependencies { ["p"] { uri = "package://example.invalid/p@1.0.0" } }`,
			},
			place: "PklProject.deps.json", code: diag.InvalidInput,
		},
	} {
		t.Run(name, func(t *testing.T) {
			req := engine.Request{Dir: put(t, t.TempDir(), c.files), Text: c.text}
			if req.Fetch.Offline = true; c.text == "" {
				req.File = "."
			}
			_, err := e.Run(t.Context(), req)
			failure, ok := errors.AsType[*engine.ProgramError](err)
			if !ok || failure.Diagnostics[0].Pos.String() != c.place || failure.Diagnostics[0].Code != c.code {
				t.Errorf("got %#v, want %s at %s", err, c.code, c.place)
			}
		})
	}
}

func TestProjectTimeout(t *testing.T) {
	dir, e := put(t, t.TempDir(), files{
		"PklProject": "amends \"pkl:Project\"\nevaluatorSettings { timeout = 1.s }",
		"main.pkl":   "a = IntSeq(0, 9223372036854775806).fold(0, (n, i) -> n.xor(i))",
	}), newEngine(t)
	expect(t, e, engine.Request{File: dir}, "! the program ran past the time limit of 1s that its PklProject sets")
	expect(t, e, engine.Request{Text: "a = 1"}, `{"a":1}`)
}
