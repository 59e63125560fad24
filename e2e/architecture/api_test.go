package architecture

import (
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/packages"

	"github.com/weft/weft/internal/testenv"
)

// A surface is what a program in another module can use: the exported names of the
// importable packages, and the members of every type of ours that those lead to.
type surface struct {
	module string
	lines  []string
	seen   map[*types.TypeName]bool
}

func surfaceOf(t *testing.T, dir, module string) []string {
	t.Helper()
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: dir, Context: t.Context(), Env: append(os.Environ(), "GOWORK=off")}
	all, err := packages.Load(config, "./...")
	if err != nil || packages.PrintErrors(all) > 0 {
		t.Fatalf("cannot load the packages: %v", err)
	}
	s := surface{module: module, seen: map[*types.TypeName]bool{}}
	for _, p := range all {
		if p.Name == "main" || strings.Contains(p.PkgPath+"/", "/internal/") {
			continue
		}
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				s.object(object)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(s.lines)))
}

func (s *surface) place(p *types.Package) string { return strings.TrimPrefix(p.Path(), s.module+"/") }

func (s *surface) add(name, what string, t types.Type) {
	s.lines = append(s.lines, fmt.Sprintf("%s: %s %s", name, what, types.TypeString(t, (*types.Package).Name)))
	s.reach(t)
}

func (s *surface) object(o types.Object) {
	name := s.place(o.Pkg()) + "." + o.Name()
	switch o := o.(type) {
	case *types.TypeName:
		if o.IsAlias() {
			s.add(name, "alias", types.Unalias(o.Type()))
		}
		s.reach(o.Type())
	case *types.Const:
		s.add(name, "const", o.Type())
	case *types.Var:
		s.add(name, "var", o.Type())
	default:
		s.add(name, "is", o.Type())
	}
}

func (s *surface) reach(t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		for argument := range t.TypeArgs().Types() {
			s.reach(argument)
		}
		if o := t.Origin().Obj(); o.Pkg() != nil && strings.HasPrefix(o.Pkg().Path(), s.module+"/") && !s.seen[o] {
			s.seen[o] = true
			s.members(s.place(o.Pkg())+"."+o.Name(), t.Origin())
		}
	case *types.Map:
		s.reach(t.Key())
		s.reach(t.Elem())
	case interface{ Elem() types.Type }:
		s.reach(t.Elem())
	case *types.Signature:
		for _, v := range slices.Concat(slices.Collect(t.Params().Variables()), slices.Collect(t.Results().Variables())) {
			s.reach(v.Type())
		}
	}
}

func (s *surface) members(name string, t *types.Named) {
	methods := slices.Collect(t.Methods())
	switch under := t.Underlying().(type) {
	case *types.Struct:
		s.lines = append(s.lines, name+": struct")
		for field := range under.Fields() {
			if field.Exported() || field.Embedded() {
				s.add(name+"."+field.Name(), "field", field.Type())
			}
		}
	case *types.Interface:
		s.lines, methods = append(s.lines, name+": interface"), slices.Collect(under.Methods())
	default:
		s.add(name, "type", under)
	}
	for _, m := range methods {
		if m.Exported() {
			s.add(name+"."+m.Name(), "method", m.Type())
		}
	}
}

// TestAPI makes every change to what is promised show in a review.
func TestAPI(t *testing.T) {
	const file = "api.txt"
	got := surfaceOf(t, testenv.Root(t), module)
	if testenv.Update() {
		if err := os.WriteFile(file, []byte(strings.Join(got, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Split(strings.TrimSpace(string(want)), "\n"), got); diff != "" {
		t.Errorf("A line that goes breaks programs, and a new one is a promise; UPDATE=1 records it (-%s +got):\n%s", file, diff)
	}
}

func TestSurfaceFollowsInternalTypes(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":          {Data: []byte("module m\ngo 1.26\n")},
		"lib/lib.go":      {Data: []byte("package lib\nimport \"m/internal/x\"\nfunc Open() map[string][]*x.T { return nil }\nfunc shut() {}")},
		"internal/x/x.go": {Data: []byte("package x\ntype T struct{ A, b int }\nfunc (T) M() {}\ntype Unreached int")},
		"tool/main.go":    {Data: []byte("package main\nfunc Run() {}\nfunc main() {}")},
	}); err != nil {
		t.Fatal(err)
	}
	want := []string{"internal/x.T.A: field int", "internal/x.T.M: method func()", "internal/x.T: struct", "lib.Open: is func() map[string][]*x.T"}
	if diff := cmp.Diff(want, surfaceOf(t, dir, "m")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
