package architecture

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/testenv"
)

const (
	cliFolder = "tools/internal/cli"
	// Each worker serves one program at a time, in a process of its own.
	kclWorker = "kcl/internal/child"
	pklWorker = "pkl/internal/driver"
)

// cliMayUse lists all that the command line may use of the packages that reach files, programs and servers.
// It may ask whether an argument is a path, and reads, walks, writes and starts nothing.
var cliMayUse = map[string]string{
	"os":                        "Args Stdin Stdout Stderr File Interrupt Getenv LookupEnv Setenv Getuid Getgid Stat Lstat",
	"path/filepath":             "Base Dir FromSlash Join",
	"os/exec":                   "",
	"io/fs":                     "",
	"net/http":                  "",
	module + "/internal/output": "Summary",
}

// misplacedWork finds work in the command line, and the command line or the current folder in what works.
func misplacedWork(fsys fs.FS) (wrong []string, err error) {
	err = fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		top, _, _ := strings.Cut(name, "/")
		switch {
		case err != nil || name == ".":
			return err
		case d.IsDir() && (d.Name() == "testdata" || !slices.Contains(product, top)):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(fsys, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		inCLI := file.Name.Name != "main" && strings.HasPrefix(name, cliFolder+"/")
		for _, u := range usesIn(file) {
			allowed, limited := cliMayUse[u.from]
			if inCLI && limited && !slices.Contains(strings.Fields(allowed), u.name) ||
				!inCLI && file.Name.Name != "main" && u.from == "github.com/spf13/cobra" ||
				u.name == "Chdir" && path.Dir(name) != kclWorker && path.Dir(name) != pklWorker {
				wrong = append(wrong, fmt.Sprintf("%s may not use %s.%s", name, path.Base(u.from), u.name))
			}
		}
		return nil
	})
	return wrong, err
}

// A use is a name that a file takes from a package.
type use struct{ from, name string }

func usesIn(file *ast.File) (uses []use) {
	imports := map[string]string{}
	for _, spec := range file.Imports {
		from := strings.Trim(spec.Path.Value, `"`)
		if spec.Name != nil {
			imports[spec.Name.Name] = from
		} else {
			imports[path.Base(from)] = from
		}
	}
	for n := range ast.Preorder(file) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if id, ok := selector.X.(*ast.Ident); ok && imports[id.Name] != "" {
				uses = append(uses, use{imports[id.Name], selector.Sel.Name})
			}
		}
	}
	return uses
}

func TestCLIHoldsOnlyFlagsAndPrinting(t *testing.T) {
	wrong, err := misplacedWork(os.DirFS(testenv.Root(t)))
	if err != nil {
		t.Fatal(err)
	}
	for _, problem := range wrong {
		t.Error(problem)
	}
}

func TestMisplacedWorkIsFound(t *testing.T) {
	using := func(pkg, from, name string) *fstest.MapFile {
		return &fstest.MapFile{Data: fmt.Appendf(nil, "package %s\nimport x %q\nvar _ = x.%s", pkg, from, name)}
	}
	got, err := misplacedWork(fstest.MapFS{
		cliFolder + "/env.go":          using("cli", "os", "Getenv"),
		cliFolder + "/flags.go":        using("cli", "github.com/spf13/cobra", "Command"),
		cliFolder + "/start.go":        using("cli", "os/exec", "Command"),
		cliFolder + "/walk.go":         using("cli", "path/filepath", "WalkDir"),
		cliFolder + "/write.go":        using("cli", "os", "WriteFile"),
		cliFolder + "/write_test.go":   using("cli", "os", "WriteFile"),
		cliFolder + "/cmddocs/main.go": using("main", "os", "WriteFile"),
		kclWorker + "/child.go":        using("child", "os", "Chdir"),
		"e2e/bench/run.go":             using("bench", "os", "Chdir"),
		"functions/krm/flags.go":       using("krm", "github.com/spf13/cobra", "Command"),
		"pkl/run.go":                   using("pkl", "os", "Chdir"),
	})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"functions/krm/flags.go may not use cobra.Command",
		"pkl/run.go may not use os.Chdir",
		cliFolder + "/start.go may not use exec.Command",
		cliFolder + "/walk.go may not use filepath.WalkDir",
		cliFolder + "/write.go may not use os.WriteFile",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
