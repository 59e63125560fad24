package k8stypes

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/weft/weft/e2e/internal/stock"
	"github.com/weft/weft/e2e/internal/typed"
	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/builtin"
)

func TestMain(m *testing.M) {
	stock.ServeKCL()
	weft.Main(m)
}

// mustRun returns what weft prints, and ends the test unless it succeeds.
func mustRun(t *testing.T, dir string, args ...string) []byte {
	t.Helper()
	result, err := weft.Run(t.Context(), dir, args...)
	if err != nil || result.Code != 0 {
		t.Fatalf("weft %v: %v\n%s\n%s", args, err, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// project returns a folder that holds the built-in kinds as the package k8s.
func project(t *testing.T, language string) string {
	t.Helper()
	return projectFor(t, language, builtin.Default)
}

func projectFor(t *testing.T, language, minor string) string {
	t.Helper()
	if language == "pkl" {
		t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	}
	dir := t.TempDir()
	mustRun(t, dir, "import", "k8s:"+minor, "--strict", "--lang", language, "-o", "k8s")
	return dir
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestPackagesCompileAndAreFormatted(t *testing.T) {
	for language, open := range map[string]func(t *testing.T, dir string) (typed.Package, error){
		"kcl": func(t *testing.T, dir string) (typed.Package, error) {
			t.Helper()
			kcl := &stock.KCL{Dir: t.TempDir()}
			t.Cleanup(func() { _ = kcl.Close() })
			return typed.OpenKCL(dir, kcl)
		},
		"pkl": func(t *testing.T, dir string) (typed.Package, error) {
			t.Helper()
			return typed.OpenPkl(dir, stock.Pkl{Exec: testenv.Program(t, "pkl"), Dir: t.TempDir()})
		},
	} {
		for _, minor := range []string{builtin.Default, builtin.Newest} {
			t.Run(language+"/"+minor, func(t *testing.T) {
				p, err := open(t, filepath.Join(projectFor(t, language, minor), "k8s"))
				if err != nil {
					t.Fatal(err)
				}
				if err := p.Compile(t.Context()); err != nil {
					t.Error(err)
				}
				if err := p.CheckFormat(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
	}
}
