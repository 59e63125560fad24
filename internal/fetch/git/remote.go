package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/cache"
)

var errNoCommit = fetch.Errorf(fetch.ErrNotFound, "the repository has no such commit")

// verbatim overrides the attributes by which git archive would omit or rewrite files.
const verbatim = "* -export-ignore -export-subst -text -eol -filter -ident -working-tree-encoding\n"

// A remote is one conversation with a repository.
type remote struct {
	client     fetch.Client
	store      *cache.Cache
	source     Source
	credential fetch.Credential

	scratch *cache.Scratch // The repository that git runs in, once it is needed.
	sha256  bool           // Its object format.
}

// Close removes the scratch repository.
func (r *remote) Close() error {
	if r.scratch == nil {
		return nil
	}
	defer func() { r.scratch = nil }()
	return r.scratch.Close()
}

// prepare makes a scratch repository that can hold objects named like id. Even
// ls-remote runs in one, so that the current folder's settings play no part.
func (r *remote) prepare(ctx context.Context, id string) (err error) {
	sha256 := len(id) == 64
	if r.scratch != nil && r.sha256 == sha256 {
		return nil
	}
	if err := cmp.Or(r.client.Online(ctx), r.Close()); err != nil {
		return confine.Note(ctx, err)
	}
	if r.scratch, err = r.store.Scratch(); err != nil {
		return err
	}
	args := []string{"init", "--quiet", "--bare", "--template=", "--object-format=sha1"}
	if r.sha256 = sha256; sha256 {
		args[len(args)-1] = "--object-format=sha256"
	}
	if err := r.run(ctx, io.Discard, args...); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(r.scratch.Dir, "info"), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.scratch.Dir, "info", "attributes"), []byte(verbatim), 0o600)
}

// resolve asks which commit the source's ref names, and caches its files.
func (r *remote) resolve(ctx context.Context) (string, error) {
	if err := r.prepare(ctx, ""); err != nil {
		return "", err
	}
	ref := cmp.Or(r.source.Ref, "HEAD")
	// A tag hides a branch of the same name, as it does in git.
	candidates := []string{"refs/tags/" + ref, "refs/heads/" + ref}
	args := []string{"ls-remote", "--heads", "--tags", "--", r.source.Repository}
	if ref == "HEAD" || strings.HasPrefix(ref, "refs/") {
		candidates, args = []string{ref}, []string{"ls-remote", "--", r.source.Repository, ref, ref + "^{}"}
	}
	listing, err := r.ask(ctx, args...)
	if err != nil {
		return "", err
	}
	var (
		ids   = make(map[string]string)
		names []string
		anyID string
	)
	for line := range strings.Lines(listing) {
		if id, name, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok && isCommit(id) {
			ids[name], anyID = id, id
			names = append(names, strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(name, "refs/heads/"), "refs/tags/"), "^{}"))
		}
	}
	for _, name := range candidates {
		// An annotated tag is listed twice, the second time with its commit.
		if commit := cmp.Or(ids[name+"^{}"], ids[name]); commit != "" {
			_, err := r.tree(ctx, commit, name)
			return commit, err
		}
	}
	if isShortCommit(ref) {
		if err := r.prepare(ctx, anyID); err != nil {
			return "", err
		}
		if err := r.fetchHistory(ctx); err != nil {
			return "", err
		}
		if commit := r.find(ctx, ref); commit != "" {
			_, err := r.tree(ctx, commit, commit)
			return commit, err
		}
	}
	if ref == "HEAD" {
		return "", fetch.Errorf(fetch.ErrNotFound, "the repository has no default branch; name a branch or a tag with ?ref=")
	}
	return "", fetch.Errorf(fetch.ErrNotFound, "the repository has no branch, tag or commit %q (nearest: %s)", ref, fetch.Near(ref, names))
}

// tree returns the cache's folder for a commit, which the server knows as want.
func (r *remote) tree(ctx context.Context, commit, want string) (string, error) {
	return r.store.Tree(ctx, treeKey(commit), func(dir string) error {
		if err := r.prepare(ctx, commit); err != nil {
			return err
		}
		if err := r.fetchCommit(ctx, commit, want); err != nil {
			return err
		}
		return r.export(ctx, commit, dir)
	})
}

func (r *remote) fetchCommit(ctx context.Context, commit, want string) error {
	if r.find(ctx, commit) == commit {
		return nil
	}
	_, err := r.ask(ctx, "fetch", "--progress", "--no-tags", "--depth=1", "--", r.source.Repository, want)
	if errors.Is(err, fetch.ErrUnreachable) || errors.Is(err, fetch.ErrDenied) || errors.Is(err, cache.ErrNoRoom) || r.find(ctx, commit) == commit {
		return err
	}
	// The server may not do shallow fetches or serve a commit by name, or the ref has just moved.
	if err := r.fetchHistory(ctx); err != nil {
		return err
	}
	if r.find(ctx, commit) != commit {
		return cmp.Or(context.Cause(ctx), fmt.Errorf("%w: %s", errNoCommit, commit))
	}
	return nil
}

func (r *remote) fetchHistory(ctx context.Context) error {
	args := []string{"fetch", "--progress", "--no-tags"}
	if _, err := os.Stat(filepath.Join(r.scratch.Dir, "shallow")); err == nil {
		args = append(args, "--unshallow")
	}
	_, err := r.ask(ctx, append(args, "--", r.source.Repository, "+refs/heads/*:refs/fetched/heads/*", "+refs/tags/*:refs/fetched/tags/*")...)
	return err
}

// find returns the one fetched commit whose name begins with some digits, or "".
func (r *remote) find(ctx context.Context, digits string) string {
	var out strings.Builder
	if r.run(ctx, &out, "rev-parse", "--verify", "--quiet", digits+"^{commit}") != nil {
		return ""
	}
	return strings.TrimSpace(out.String())
}

// ask runs a command that talks to the server, and returns its output.
func (r *remote) ask(ctx context.Context, args ...string) (string, error) {
	var out bytes.Buffer
	err := r.client.Options.Retry(ctx, func(ctx context.Context) error {
		out.Reset()
		return r.run(ctx, &out, args...)
	})
	return out.String(), err
}
