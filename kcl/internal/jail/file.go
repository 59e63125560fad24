package jail

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/watch"
)

// maxPath is the length of the longest path or pattern, as on Linux.
const maxPath = 4096

// ErrReadOnly is the error of a function that would change a file.
var ErrReadOnly = errors.New("a confined program cannot change files")

// A Module is the file module as one source file sees it.
type Module struct {
	Jail *Jail
	// Env lists the variables that can be read, where * stands for all.
	Env []string
	// WorkDir is the host's, Root that of the main package, and Current the source file.
	WorkDir, Root, Current string
	Overlay                document.Overlay
}

// Call runs one of the module's functions.
func (m Module) Call(ctx context.Context, name string, call engine.Call) (*document.Node, error) {
	switch name {
	case "workdir":
		return document.NewString(m.WorkDir), nil
	case "modpath":
		return document.NewString(m.Root), nil
	case "current":
		return document.NewString(m.Current), nil
	case "write", "append", "mkdir", "delete", "cp", "mv":
		return nil, confine.Refuse(confine.Writing, "file.%s is refused: %w", name, ErrReadOnly)
	case "read", "read_env", "glob", "exists", "size", "abs":
	default:
		return nil, fmt.Errorf("the file module has no function %s", name)
	}
	if given := slices.Concat(call.Args.Items(), call.Keywords.Fields()); len(given) == 1 && given[0].Type() == document.String && len(given[0].Text()) <= maxPath {
		return m.callWith(ctx, call, name, given[0].Text())
	}
	return nil, fmt.Errorf("file.%s takes one string of at most %d bytes", name, maxPath)
}

func (m Module) callWith(ctx context.Context, call engine.Call, name, arg string) (*document.Node, error) {
	switch name {
	case "read_env":
		if !slices.Contains(m.Env, arg) && !slices.Contains(m.Env, "*") {
			return nil, confine.Refuse(confine.Variable(arg), "the program may not read the variable %s; --allow-env allows it", arg)
		}
		if value, ok := os.LookupEnv(arg); ok {
			return document.NewString(value), nil
		}
		return document.NewNull(), nil
	case "glob":
		return m.glob(ctx, arg)
	}
	path, err := m.Jail.Check(filepath.Join(m.base(arg), arg))
	if err != nil {
		return nil, err
	}
	call.Reads(path)
	if text, ok := m.Overlay.Unsaved(path); ok && name == "read" {
		return document.NewString(text), nil
	}
	info, err := os.Stat(path)
	switch {
	case name == "exists":
		return document.NewBool(err == nil), nil
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", arg, err)
	case name == "size":
		return document.NewInt(info.Size()), nil
	case name == "abs":
		return document.NewString(path), nil
	}
	text, err := watch.ReadFile(path)
	if err == nil && !utf8.ValidString(text) {
		err = fmt.Errorf("%s is not UTF-8 text", arg)
	}
	return document.NewString(text), err
}

// base returns the folder at which a path starts. That is the working directory,
// as usual, if that leads to a readable file, and otherwise the package's root.
func (m Module) base(path string) string {
	if filepath.IsAbs(path) {
		return ""
	}
	if target, err := m.Jail.Check(filepath.Join(m.WorkDir, path)); err == nil {
		if _, err := os.Stat(target); err == nil {
			return m.WorkDir
		}
	}
	return m.Root
}

func (m Module) glob(ctx context.Context, pattern string) (*document.Node, error) {
	fixed, _ := splitPattern(pattern)
	found, err := m.Jail.Glob(ctx, m.base(fixed), pattern)
	return document.ArrayOf(found, document.NewString), err
}
