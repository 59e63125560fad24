// Package git fetches the files of one commit with the git command.
//
// A ref is looked up with ls-remote. Unless its commit is cached, that is fetched
// into a scratch repository, without history where the server allows, and passed
// through git archive to package unpack. Nothing is checked out, so no hook or
// filter runs, and the files are the committed bytes on every machine.
// Submodules and Git LFS objects are not fetched.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/cache"
)

// A Checkout is a commit's files in the cache. They must not be changed.
type Checkout struct {
	// Root holds the whole repository.
	Root string
	// Path is the folder or the file within Root that the source names.
	Path string
	// Commit is the full name of the commit, and pins the content.
	Commit string
}

// A cached commit is a folder with these two entries.
const (
	filesDir     = "files"
	badLinksFile = "bad-links.json"
)

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdefABCDEF") == "" }

func isCommit(text string) bool { return (len(text) == 40 || len(text) == 64) && isHex(text) }

func isShortCommit(text string) bool { return len(text) >= 4 && len(text) < 64 && isHex(text) }

func treeKey(commit string) string { return "commit " + commit }

// Fetch returns the files of a source. A pin, if not empty, is the full commit
// to take wherever the ref has moved since. Errors do not name the source.
func Fetch(ctx context.Context, c fetch.Client, s Source, pin string) (Checkout, error) {
	if err := s.check(); err != nil {
		return Checkout{}, err
	}
	commit := strings.ToLower(pin)
	switch {
	case pin != "" && !isCommit(pin):
		return Checkout{}, fmt.Errorf("the pin %q is not a full commit", pin)
	case isCommit(s.Ref) && pin != "" && !strings.EqualFold(s.Ref, pin):
		return Checkout{}, fetch.Errorf(fetch.ErrMismatch, "the source names commit %s, but is pinned to %s", s.Ref, pin)
	case isCommit(s.Ref):
		commit = strings.ToLower(s.Ref)
	}
	store, err := c.Cache()
	if err != nil {
		return Checkout{}, err
	}
	r := &remote{client: c, store: store, source: s, credential: credentialFor(c, s)}
	defer r.Close()
	if commit == "" {
		name := cache.Name{Key: "git " + s.Repository + " " + s.Ref, Secret: r.credential.Secret()}
		cached := func(commit string) bool {
			_, ok := store.FindTree(treeKey(commit))
			return ok
		}
		if commit, err = c.Resolve(ctx, store, name, cached, func() (string, error) { return r.resolve(ctx) }); err != nil {
			return Checkout{}, err
		}
	}
	dir, err := r.tree(ctx, commit, commit)
	if pin != "" && errors.Is(err, errNoCommit) {
		return Checkout{}, fetch.Errorf(fetch.ErrMismatch, "the repository no longer has the pinned commit %s", pin)
	} else if err != nil {
		return Checkout{}, err
	}
	return locate(dir, commit, cmp.Or(s.Path, "."))
}
