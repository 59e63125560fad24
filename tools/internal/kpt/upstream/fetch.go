// Package upstream gets kpt packages from git and updates them, in memory.
//
// A [Fetcher] reads each folder of each ref once. [Fetcher.Get] and
// [Prepare] return a new [Tree] and write nothing; [Tree.Edits] hands the
// difference to output.Apply, so that a change happens completely or not at all.
// What they record, in the Kptfile (record.go) and on resources (stamp.go), is
// what kpt records, so either tool can take over from the other.
package upstream

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/git"
	"github.com/weft/weft/internal/lazy"
)

// A Fetcher fetches packages, and remembers them. Goroutines can share one.
type Fetcher struct {
	client fetch.Client

	mu        sync.Mutex
	sources   map[string]git.Source  // By repository, with the credentials first given for it.
	commits   map[kptfile.Git]string // By repository and ref.
	snapshots map[request]func() (*Snapshot, error)
}

type request struct {
	at     kptfile.Git
	commit string
}

// NewFetcher returns a Fetcher that asks each repository where a ref is now.
func NewFetcher() *Fetcher {
	return &Fetcher{
		client:  fetch.Client{Policy: fetch.Refresh},
		sources: map[string]git.Source{}, commits: map[kptfile.Git]string{}, snapshots: map[request]func() (*Snapshot, error){},
	}
}

// A Snapshot is a package as a commit has it, stamped, and with a Kptfile even
// if the commit has none. It is shared, and must not be changed.
type Snapshot struct {
	Tree
	// Upstream is what was asked for, without credentials and with a ref.
	Upstream kptfile.Git
	// Ref is the ref that matched, which for v1 may be the tag DIR/v1.
	Ref    string
	Commit string
	// Links are the symbolic links, which are left out as kpt leaves them out.
	Links []string
	// Written holds the files without stamps, whose lines are those that their author sees.
	Written kptfile.Files

	broken error // Why some files could not be stamped.
}

// Shown stands for the root of a repository in the places of errors.
const Shown = "upstream"

var commitPattern = lazy.Regexp(`^(?i:[0-9a-f]{40}|[0-9a-f]{64})$`)

// Fetch returns a package at its ref, or at commit if that is not empty. An
// empty ref is the default branch. A file that does not parse is an error,
// except at a given commit, which may be what an update is meant to leave behind.
func (f *Fetcher) Fetch(ctx context.Context, at kptfile.Git, commit string) (*Snapshot, error) {
	source, err := sourceOf(at.Repo)
	if err != nil {
		return nil, fmt.Errorf("cannot fetch the upstream: %w", err)
	}
	at.Repo = withoutCredentials(at.Repo)
	f.mu.Lock()
	if first, ok := f.sources[at.Repo]; ok {
		source = first
	}
	f.sources[at.Repo] = source
	key := request{at, commit}
	if f.snapshots[key] == nil {
		f.snapshots[key] = sync.OnceValues(func() (*Snapshot, error) {
			s, err := f.load(ctx, source, at, commit)
			if !errors.Is(err, git.ErrNoRepository) || strings.HasSuffix(source.Repository, ".git") {
				return s, err
			}
			// A Kptfile records no ".git", without which some servers do not know the repository.
			source.Repository += ".git"
			if s, err := f.load(ctx, source, at, commit); !errors.Is(err, git.ErrNoRepository) {
				return s, err
			}
			return nil, err
		})
	}
	load := f.snapshots[key]
	f.mu.Unlock()

	s, err := load()
	if err != nil {
		return nil, fmt.Errorf("cannot fetch %s: %w", Describe(at), err)
	}
	if commit == "" && s.broken != nil {
		return nil, fmt.Errorf("%w\nthese files are those of %s", s.broken, Describe(s.Upstream))
	}
	return s, nil
}

func (f *Fetcher) load(ctx context.Context, source git.Source, at kptfile.Git, commit string) (*Snapshot, error) {
	source.Path = inner(at)
	var (
		s        = &Snapshot{Upstream: at, Ref: at.Ref}
		checkout git.Checkout
		err      error
	)
	switch {
	case commit != "":
		checkout, err = git.Fetch(ctx, f.client, source, commit)
	case at.Ref == "":
		s.Ref, checkout, err = f.defaultBranch(ctx, source)
		s.Upstream.Ref = s.Ref
	default:
		s.Ref, checkout, err = f.resolve(ctx, source, at.Ref)
	}
	if err != nil {
		return nil, err
	}
	s.Commit = checkout.Commit
	if err := s.read(checkout.Path); err != nil {
		return nil, err
	}
	if s.Files[kptfile.Name] == nil {
		s.Files[kptfile.Name] = []byte(emptyKptfile)
	}
	s.Written = s.Files
	s.Files, s.broken = Stamp(path.Join(Shown, source.Path), s.Files)
	return s, nil
}

// resolve prefers, for the folder a/b and the ref v1, the tags a/b/v1 and a/v1.
func (f *Fetcher) resolve(ctx context.Context, source git.Source, ref string) (string, git.Checkout, error) {
	for dir := path.Clean(source.Path); dir != "." && !commitPattern().MatchString(ref); dir = path.Dir(dir) {
		if !tagPrefix().MatchString(dir) {
			continue
		}
		tag := dir + "/" + ref
		if checkout, err := f.checkout(ctx, source, "refs/tags/"+tag); !errors.Is(err, fetch.ErrNotFound) && !errors.Is(err, fetch.ErrOffline) {
			return tag, checkout, err
		}
	}
	checkout, err := f.checkout(ctx, source, ref)
	return ref, checkout, err
}

// tagPrefix matches the folders whose path git allows in the name of a tag.
var tagPrefix = lazy.Regexp(`^(/?[^/.\x00-\x20\x7f~^:?*\[\\]+(\.[^/.\x00-\x20\x7f~^:?*\[\\]+)*)+$`)

// defaultBranch finds a name for HEAD, as kpt cannot update from "HEAD".
func (f *Fetcher) defaultBranch(ctx context.Context, source git.Source) (string, git.Checkout, error) {
	name, err := git.DefaultBranch(ctx, f.client, source)
	if errors.Is(err, fetch.ErrNotFound) && !errors.Is(err, git.ErrNoRepository) {
		err = fmt.Errorf("%w; name a branch, a tag or a commit with @REF", err)
	}
	if err != nil {
		return "", git.Checkout{}, err
	}
	checkout, err := f.checkout(ctx, source, "refs/heads/"+name)
	return name, checkout, err
}

// checkout gives all folders of one ref the same commit.
func (f *Fetcher) checkout(ctx context.Context, source git.Source, ref string) (git.Checkout, error) {
	source.Ref = ref
	key := kptfile.Git{Repo: source.Repository, Ref: ref}
	f.mu.Lock()
	pin := f.commits[key]
	f.mu.Unlock()
	checkout, err := git.Fetch(ctx, f.client, source, pin)
	if err == nil {
		f.mu.Lock()
		f.commits[key] = checkout.Commit
		f.mu.Unlock()
	}
	return checkout, err
}

func (s *Snapshot) read(dir string) (err error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return errors.New("it is a file, and a package is a folder")
	}
	s.Executable = map[string]bool{}
	s.Files, s.Links, err = kptfile.Walk(dir, func(name string, mode fs.FileMode) bool {
		s.Executable[name] = mode&0o100 != 0
		return true
	})
	return err
}
