package link_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"kcl-lang.io/lib/go/api"
	"kcl-lang.io/lib/go/native"

	"github.com/weft/weft/kcl/internal/link"
	"github.com/weft/weft/kcl/internal/load"
)

// program writes an archive, in which app is the root and lib a package.
func program(t *testing.T, main, archive string) link.Program {
	t.Helper()
	dir := t.TempDir()
	for _, f := range txtar.Parse([]byte("-- app/kcl.mod --\n-- lib/kcl.mod --\n-- app/main.k --\n" + main + "\n" + archive)).Files {
		save(t, filepath.Join(dir, f.Name), string(f.Data))
	}
	loaded, err := load.Load(t.Context(), engine.Config{}, engine.Request{File: "app/main.k", Dir: dir, Dependencies: "lib = {path = 'lib'}"}, false)
	if err != nil {
		t.Fatal(err)
	}
	return loaded.Graph()
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func linkAt(p link.Program, level link.Level, dir string) *link.Linked {
	p.Level = level
	return link.Link(p, dir)
}

func run(l *link.Linked) (out string, failed bool) {
	result, err := native.NewNativeServiceClient().ExecProgram(&api.ExecProgramArgs{
		KFilenameList: []string{l.Entries[0].Path}, KCodeList: []string{l.Entries[0].Text},
		ExternalPkgs: []*api.ExternalPkg{{PkgName: "lib", PkgPath: l.Packages["lib"]}},
		Args:         []*api.Argument{{Name: "data", Value: `{"size": 3}`}, {Name: "bad", Value: `{"size": -3}`}},
	})
	if err != nil {
		return l.Restore(err.Error()), true
	}
	return l.Restore(result.LogMessage + result.JsonResult + result.ErrMessage), result.ErrMessage != ""
}

const library = `-- lib/box.k --
"""Boxes."""
import .util.text
import .util as tools
import .noisy
import .spare
import regex

schema Box:
    """A box."""
    id?: str
    size?: int
    $type?: str
    "max-age"?: int
    @deprecated(reason="gone", strict=True)
    old?: int
    lid?: Lid
    parts?: [Part]
    either?: Left | Right
    counted?: Counted

    check:
        size > 0 if size not in [None, Undefined], "too small" # Quoted in errors.
        text.short(id) if id
        len([k for k in counted]) > 1 if counted

schema Lid:
    color?: str
    shape?: str

schema Part:
    id: str
    weight?: int

schema Counted:
    one?: int
    two?: int

schema Left:
    id?: str
    size?: int
    side: str = "left"

schema Right:
    [...str]: any

protocol NamedProtocol:
    id: str

mixin LoudMixin for NamedProtocol:
    loud: str = "${tools.mark}${id}"

rule Long for NamedProtocol:
    len(id) > 1

schema Tagged:
    @info(a=1) id: str

schema Base:
    id: str

@deprecated(strict=False)
schema Unused:
    a: bool = regex.match("a", "b")

schema Child(Base):
    mixin [LoudMixin]

type Alias = Child
-- lib/box_test.k --
assert False
-- lib/_skipped.k --
assert False
-- lib/util/text.k --
limit = 5
short = lambda s: str -> bool {
    len(s) < limit
}
Unused = lambda { 1 }
-- lib/util/mark.k --
mark = "!"
-- lib/noisy/a.k --
_n = 1
_n += 1
if _n > 1:
    print("n is ${_n}")
else:
    assert False
-- lib/spare/a.k --
Unused = {a = [1, -2]}
-- app/sub/a.k --
import lib
import ..windows
box = lambda n: int { lib.Box {size = n + windows.W {}.w} }
Unused = 1
-- app/windows.k --
` + "schema W:\r\n\t'''Doc.'''\r\n\tw: int = 1\r\n\r\nUnused = 2\r\n"

func TestSameResult(t *testing.T) {
	// A guess is missed if data sets what the program does not name.
	const guessed, missed, fails = 1, 2, 4
	for main, want := range map[string]int{
		`a = lib.Box {id = "a", parts = [{id = "b"}], "max-age" = 1, $type = "t"}`: guessed,
		`a = [lib.Box {lid = lib.Lid {shape = "${i}"}} for i in range(2)]`:         guessed,
		`a = lib.Box {old = 1}`:                                    guessed | fails,
		`a = {b: lib.Box {}, b: option("data")}`:                   guessed,
		`a = {b: option("data"), b: lib.Box {id = "a"}}`:           guessed,
		`a = lib.Box {lid: lib.Lid {}, **option("data")}`:          guessed | missed,
		"_b = lib.Box {}\na = _b['si' + 'ze']":                     guessed,
		`a = {b: lib.Box {either = {}}, b: option("data")}`:        guessed,
		`a = lib.Box {size = 0}`:                                   guessed | fails,
		`a = lib.Box {id = "too long"}`:                            guessed | fails,
		`a = lib.Box {**option("data")}`:                           guessed | missed,
		`a = lib.Box {**option("bad")}`:                            guessed | fails,
		`a: lib.Box = option("bad")`:                               guessed | fails,
		"_d = option('bad')\na = {**_d, b: lib.Box {}}":            guessed,
		"_d = {b = option('bad')}\na = {**_d, b: lib.Box {}}":      guessed,
		`a = lib.Box {either = option("data")}`:                    guessed,
		`a = lib.Box {counted = {one = 1}}`:                        guessed,
		`a = lib.Box {} | option("data")`:                          guessed | missed,
		"_b = lib.Box {}\na = [k for k in _b]":                     guessed,
		"_b = [lib.Box {}]\na = [len(x) for x in [] + _b]":         guessed,
		"f = lambda {\n b = lib.Box {}\n '${b}'\n}\na = f()":       guessed,
		`a = lib.Lid {color = "a"} == {color = "a"}`:               guessed,
		"import runtime\na = runtime.catch(lambda { lib.Box {} })": 0,
		"schema Open(lib.Box):\n    [...str]: any\na = Open {}":    guessed,
		"a: lib.Alias = {id = 'a'}\nb = lib.Base.instances()":      guessed,
		"a = lib.Long {id = 'ab'}":                                 0,
		"import sub\na = sub.box(1)":                               guessed,
		"import .sub.a as s\na = s.box(-1)":                        guessed | fails,
	} {
		t.Run(main, func(t *testing.T) {
			p, dir := program(t, "import lib\n"+main, library), t.TempDir()
			whole, failed := run(linkAt(p, link.Whole, dir))
			if failed != (want&fails != 0) {
				t.Errorf("unlinked, it gives %s", whole)
			}
			safe := linkAt(p, link.Safe, dir)
			got, _ := run(safe)
			if diff := cmp.Diff(whole, got); diff != "" {
				t.Errorf("Safe (-want +got):\n%s", diff)
			}
			if text := mirrorText(t, dir); strings.Contains(text, "Unused") || strings.Contains(text, "A box") {
				t.Errorf("too much is kept:\n%s", text)
			}
			lean := linkAt(p, link.Lean, dir)
			if lean.Speculative != (want&guessed != 0) {
				t.Errorf("Speculative is %t", lean.Speculative)
			}
			got, failed = run(lean)
			if failed != (want&(missed|fails) != 0) {
				t.Errorf("Lean gives %s", got)
			}
			if diff := cmp.Diff(whole, got); diff != "" && !failed {
				t.Errorf("Lean (-want +got):\n%s", diff)
			}
		})
	}
}

func mirrorText(t *testing.T, dir string) string {
	t.Helper()
	var all []byte
	err := filepath.WalkDir(dir, func(path string, d os.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		all = append(all, data...)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return string(all)
}
