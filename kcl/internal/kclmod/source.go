package kclmod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/kcl/internal/jail"
	"github.com/weft/weft/kcl/internal/watch"
)

// A remote is a package that is not on disk yet.
type remote struct {
	// cacheName is the folder in which the kcl command would unpack it.
	cacheName string
	// sum is that of the lock file, if it can be checked.
	sum   string
	fetch func(context.Context) (string, error)
}

func (r *Resolver) locate(ctx context.Context, d *dependency) (string, error) {
	tree, err := r.tree(ctx, d)
	if err != nil {
		return "", err
	}
	return r.choose(tree, d)
}

// tree returns a folder that holds the package, at its root or deeper.
func (r *Resolver) tree(ctx context.Context, d *dependency) (string, error) {
	if local := d.source["path"]; local != "" {
		return r.onDisk(ctx, d, local)
	}
	locked := r.lock[importName(d.key)]
	find := r.fromRegistry
	if d.source["git"] != "" {
		find = r.fromGit
	}
	pkg, err := find(d, locked)
	if err != nil {
		return "", err
	}
	version := cmp.Or(d.source["version"], d.source["tag"], locked["version"])
	for _, name := range []string{pkg.cacheName, d.key + "_" + version} {
		if dir := r.under(filepath.Join(r.root, "vendor"), name); dir != "" {
			_, err := r.Jail.Check(dir)
			return dir, err
		}
	}
	// The kcl command tells packages apart by name alone, so its copy may be another
	// source's. A sum tells, and a bare version is taken to mean what it does to kcl.
	var doubtful string
	for _, cache := range caches() {
		switch dir := r.under(cache, pkg.cacheName); {
		case dir == "":
		case pkg.sum == "" && d.source.located():
			doubtful = cmp.Or(doubtful, dir)
		case pkg.sum == "" || sum(dir) == pkg.sum:
			return dir, nil
		}
	}
	r.Remote = true
	dir, err := pkg.fetch(ctx)
	switch offline := errors.Is(err, fetch.ErrOffline); {
	case doubtful != "" && (offline || errors.Is(err, fetch.ErrUnreachable)):
		return doubtful, nil
	case offline:
		return "", UnavailableError{fmt.Errorf("the package has not been downloaded: %w", err)}
	case err != nil:
		return "", UnavailableError{err}
	}
	return dir, nil
}

// located reports whether a declaration says where its package is.
func (s source) located() bool { return cmp.Or(s["path"], s["git"], s["oci"], s["repo"]) != "" }

// under returns the package called name in dir, or "".
func (r *Resolver) under(dir, name string) string {
	if name == "" || strings.ContainsAny(name, `/\`) || !r.Files.IsFile(filepath.Join(dir, name, FileName)) {
		return ""
	}
	return filepath.Join(dir, name)
}

// permit returns the absolute form of a path that a dependency names. A download
// may name its own files, and like an inline program only those that are readable anyway.
func (r *Resolver) permit(d *dependency, local string) (string, error) {
	local = filepath.Clean(disk.Under(d.base, local))
	if tree := watch.FetchedTree(d.base); d.local || tree != "" && jail.Inside(tree, local) {
		return local, nil
	}
	_, err := r.Jail.Check(local)
	return local, err
}

// linkAsText matches what git checks out for a link where there can be none. An archive is never such text.
var linkAsText = lazy.Regexp(`^[\pL\pN._ -]*/[\pL\pN._ /-]+$`)

func (r *Resolver) onDisk(ctx context.Context, d *dependency, local string) (string, error) {
	local, err := r.permit(d, local)
	if err != nil {
		return "", err
	}
	if !r.Files.IsFile(local) {
		return local, nil
	}
	// Reading the archive is how a change to it is noticed.
	text, err := r.Files.Read(local)
	if err != nil {
		return "", err
	}
	if target := strings.TrimSpace(text); linkAsText().MatchString(target) {
		return r.permit(d, filepath.Join(filepath.Dir(local), filepath.FromSlash(target)))
	}
	return r.Fetch.Tree(ctx, local)
}

// choose returns the package that a dependency means, among those of a monorepo.
func (r *Resolver) choose(tree string, d *dependency) (string, error) {
	name, version := cmp.Or(d.source["package"], d.key), d.source["version"]
	if !d.source.located() || d.source["package"] == "" && version == "" {
		if !r.Files.IsFile(filepath.Join(tree, FileName)) {
			if d.key == engine.Models && d.source["path"] != "" {
				return "", fmt.Errorf("%s is not a folder with a %s; in a Crossplane project, weft generate writes the models", tree, FileName)
			}
			return "", fmt.Errorf("%s is not a folder with a %s", tree, FileName)
		}
		return tree, nil
	}
	return Choose(r.Files, tree, name, version, r.lock[importName(d.key)]["version"])
}

// InCache reports whether path is among the packages that the kcl command has downloaded.
func InCache(path string) bool {
	return slices.ContainsFunc(caches(), func(dir string) bool { return jail.Inside(dir, path) })
}

// caches returns the folders where the kcl command keeps packages: that of
// v0.12.4 and later, then the earlier one.
func caches() []string {
	if dir := os.Getenv("KCL_PKG_PATH"); dir != "" {
		dir, _ = filepath.Abs(dir) // Without a working directory nothing runs.
		return []string{dir}
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	data := filepath.Join(home, ".local", "share")
	if runtime.GOOS == "darwin" {
		data = filepath.Join(home, "Library")
	}
	data = cmp.Or(os.Getenv("XDG_DATA_HOME"), data)
	return []string{filepath.Join(data, "kcl", "modules"), filepath.Join(home, ".kcl", "kpm")}
}
