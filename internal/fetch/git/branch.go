package git

import (
	"context"
	"strings"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/cache"
)

// DefaultBranch returns the name of the branch that the repository's HEAD stands
// for, such as "main". The source's path and ref play no part. The answer is
// cached as the commit of a ref is. If HEAD is detached or has no commit, the
// error is [fetch.ErrNotFound].
func DefaultBranch(ctx context.Context, c fetch.Client, s Source) (string, error) {
	store, err := c.Cache()
	if err != nil {
		return "", err
	}
	r := &remote{client: c, store: store, source: s, credential: credentialFor(c, s)}
	defer r.Close()
	name := cache.Name{Key: "git-head " + s.Repository, Secret: r.credential.Secret()}
	return c.Resolve(ctx, store, name, isBranch, func() (string, error) { return r.defaultBranch(ctx) })
}

// isBranch holds the server's word to the rules for a ref that a user writes.
func isBranch(name string) bool { return name != "" && Source{Ref: name}.check() == nil }

func (r *remote) defaultBranch(ctx context.Context) (string, error) {
	if err := r.prepare(ctx, ""); err != nil {
		return "", err
	}
	listing, err := r.ask(ctx, "ls-remote", "--symref", "--", r.source.Repository, "HEAD")
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(listing) {
		// The pattern also matches names such as refs/remotes/origin/HEAD.
		target, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if branch, ok := strings.CutPrefix(target, "ref: refs/heads/"); ok && name == "HEAD" && isBranch(branch) {
			return branch, nil
		}
	}
	return "", fetch.Errorf(fetch.ErrNotFound, "the repository has no default branch; name a branch or a tag")
}
