package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/disk"
)

// Top returns the top of the working tree that a folder is in.
func Top(ctx context.Context, dir string) (string, error) {
	top, err := local(ctx, dir, "rev-parse", "--show-toplevel")
	if errors.Is(err, ErrNoRepository) {
		return "", errors.New("this folder is in no git repository")
	}
	return filepath.FromSlash(strings.TrimRight(top, "\r\n")), err
}

// Copy writes into a folder the files that a checkout of a ref would give the working tree at top, with those of the
// submodules that are there. It goes through an index of its own, so it changes nothing in the repository.
func Copy(ctx context.Context, top, ref, into string) error {
	if err := checkFilters(ctx, top); err != nil {
		return err
	}
	commit, err := local(ctx, top, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return fmt.Errorf("the repository has no commit %q; in a shallow clone, fetch it first", ref)
	}
	// This also marks the top of the copy.
	own := filepath.Join(into, ".git")
	if err := os.MkdirAll(own, 0o700); err != nil {
		return err
	}
	indexed := func(args ...string) (string, error) {
		settings := []string{"-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.hooksPath=" + own}
		return localWith(ctx, top, []string{"GIT_INDEX_FILE=" + filepath.Join(own, "index")}, append(settings, args...)...)
	}
	if _, err := indexed("read-tree", "--no-recurse-submodules", strings.TrimSpace(commit)); err != nil {
		return err
	}
	if _, err := indexed("checkout-index", "--all", "--prefix="+filepath.ToSlash(into)+"/"); err != nil || !disk.Exists(into, ".gitmodules") {
		return err
	}
	listed, err := indexed("ls-files", "--stage", "-z")
	for entry := range strings.SplitSeq(listed, "\x00") {
		if fields, name, _ := strings.Cut(entry, "\t"); err == nil && strings.HasPrefix(fields, "160000 ") && disk.Exists(top, name, ".git") {
			if err = Copy(ctx, filepath.Join(top, name), strings.Fields(fields)[1], filepath.Join(into, name)); err != nil {
				return fmt.Errorf("submodule %s: %w", name, err)
			}
		}
	}
	return err
}

// checkFilters refuses a confined checkout if the repository's own settings name a command for it to run.
func checkFilters(ctx context.Context, top string) error {
	if !confine.Is(ctx) {
		return nil
	}
	listed, _ := local(ctx, top, "config", "--show-scope", "--name-only", "--get-regexp", `^filter\.`) // It fails if there are none.
	for line := range strings.Lines(listed) {
		if scope, _, _ := strings.Cut(line, "\t"); scope == "local" || scope == "worktree" {
			return confine.Note(ctx, confine.Refuse("to run the repository's git filters", "the folder is not trusted to run its git filters"))
		}
	}
	return nil
}

// local runs git in a folder of the user's.
func local(ctx context.Context, dir string, args ...string) (string, error) {
	return localWith(ctx, dir, nil, args...)
}

func localWith(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	if confine.Is(ctx) { // LFS and a partial clone would fetch.
		env = append(env, "GIT_LFS_SKIP_SMUDGE=1", "GIT_ALLOW_PROTOCOL=")
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, slices.Concat(slices.DeleteFunc(os.Environ(), foreign().MatchString), env, []string{"LC_ALL=C"})
	out, err := cmd.Output()
	switch {
	case err == nil:
		return string(out), nil
	case strings.Contains(stderr.String(), "not a git repository"):
		return "", ErrNoRepository
	default:
		return "", fmt.Errorf("git: %w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
}
