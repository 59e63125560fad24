package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/disk"
)

const ignoreFile = ".gitignore"

// Unignored returns the files that git tracks or would add in the folder at an absolute path, with
// slashes. The folder need not be in a repository. If rules above it ignore the whole, as they do a
// build's output, only its own count. Ok is unset if there is no git, and no rule that would need it.
func Unignored(ctx context.Context, dir string) (names []string, ok bool, err error) {
	top, ruled := dir, false
	for at := dir; ; at = filepath.Dir(at) {
		if disk.Exists(at, ignoreFile) {
			top, ruled = at, true
		}
		if ruled = ruled || disk.Exists(at, ".git"); at == filepath.Dir(at) {
			break
		}
	}
	if _, err := exec.LookPath("git"); err != nil {
		if ruled || hasRules(dir) {
			return nil, false, errors.New("the git command is not on PATH; install it")
		}
		return nil, false, nil
	}
	if names, err = listFiles(ctx, dir); errors.Is(err, ErrNoRepository) {
		names, err = listOutside(ctx, dir, top)
	}
	if err == nil && !slices.ContainsFunc(names, func(name string) bool { return name[0] != '.' }) {
		names, err = listOutside(ctx, dir, dir)
	}
	return names, err == nil, err
}

func hasRules(dir string) (found bool) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error { // What cannot be read is not packed.
		if found = err == nil && entry.Name() == ignoreFile; found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// listOutside lists dir as if a repository had just been made in top.
func listOutside(ctx context.Context, dir, top string) ([]string, error) {
	scratch, err := os.MkdirTemp("", "weft-git-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // It holds nothing of the user's.
	if _, err := local(ctx, scratch, "init", "--quiet", "--bare", "--template="); err != nil {
		return nil, err
	}
	return listFiles(ctx, dir, "--git-dir="+scratch, "--work-tree="+top)
}

func listFiles(ctx context.Context, dir string, options ...string) ([]string, error) {
	// The repository's settings must start no program, and names must be spelt as on the disk.
	listed, err := local(ctx, dir, append(options, "-c", "core.fsmonitor=false", "-c", "core.precomposeUnicode=false",
		"ls-files", "-z", "--cached", "--others", "--exclude-standard")...)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, name := range strings.FieldsFunc(listed, func(r rune) bool { return r == 0 }) {
		// A submodule, or another repository, is one entry.
		name = strings.TrimSuffix(name, "/")
		inner := filepath.Join(dir, filepath.FromSlash(name))
		if info, err := os.Lstat(inner); err != nil || !info.IsDir() {
			names = append(names, name)
			continue
		}
		var below []string
		if name != "." && disk.Exists(inner, ".git") {
			if below, _, err = Unignored(ctx, inner); err != nil {
				return nil, err
			}
		}
		for _, file := range below {
			names = append(names, name+"/"+file)
		}
	}
	return names, nil
}
