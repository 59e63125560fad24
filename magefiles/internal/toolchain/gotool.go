package toolchain

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/weft/weft/internal/testenv"
)

// ensureBuilt builds a Go tool, once for each state of its module and each Go
// release: a linter cannot read code that is newer than its own compiler.
func (p Program) ensureBuilt(ctx context.Context, log io.Writer) (string, error) {
	dir := filepath.FromSlash(p.Module)
	if !filepath.IsAbs(dir) {
		root, err := testenv.FindRoot()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(root, dir)
	}
	mod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		return "", fmt.Errorf("cannot read the pin of %s: %w", p.Name, err)
	}
	return p.cached(fmt.Append(mod, p.LinkFlags, runtime.Version(), runtime.GOOS, runtime.GOARCH), func(path string) error {
		fmt.Fprintf(log, "Building %s, which may take a few minutes\n", p.Name)
		cmd := exec.CommandContext(ctx, "go", "build", "-ldflags="+p.LinkFlags, "-o", path, "tool")
		cmd.Dir = dir
		cmd.Env = append(cmd.Environ(), "GOWORK=off", "CGO_ENABLED=0", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
		if p.NewerGo {
			cmd.Env = append(cmd.Env, "GOTOOLCHAIN=auto")
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("go build: %w\n%s", err, out)
		}
		return nil
	})
}
