package publish

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/disk"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/lazy"
)

// A package past these limits is refused.
const (
	maxBytes = 256 << 20
	maxFiles = 100_000
	maxDepth = 64
)

// A file has a path with slashes, from the root of its package.
type file struct {
	path string
	data []byte
}

// A filter chooses files beyond the rules that hold for every package.
type filter struct {
	// skip is asked about files and folders.
	skip func(name string, isDir bool) bool
	// named are the paths to take even if they are hidden or look like credentials.
	named []string
	// essential are files to take even if git ignores them, as are those that needs, if set, leads to.
	essential []string
	needs     needsFunc
}

var (
	secretNames = []string{
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "*.key", "*.p12", "*.pfx", "*.jks", "*.env", "*.tfstate", "*.tfstate.backup",
		"kubeconfig", "kubeconfig.yaml", "*.kubeconfig", "credentials", "credentials.json", "_netrc",
	}
	privateKey = lazy.Regexp(`(?m)^-----BEGIN [A-Z ]*PRIVATE KEY`)
)

// matches reports whether a glob matches a path or a folder above it.
func matches(globs []string, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		for _, glob := range globs {
			if ok, _ := path.Match(path.Clean(glob), name); ok { // checkGlobs has seen to errors.
				return true
			}
		}
	}
	return false
}

func checkGlobs(lists ...[]string) error {
	for _, glob := range slices.Concat(lists...) {
		if _, err := path.Match(glob, ""); err != nil {
			return fmt.Errorf("%q is not a valid glob", glob)
		}
	}
	return nil
}

// A reader gathers the files of one folder, through a root that no link can leave.
type reader struct {
	filter
	job   *job
	dir   string
	root  *os.Root
	dest  fs.FileInfo // Nil unless it exists.
	found []candidate
	count int // Of files and folders.
	size  int64
	// kept is what git does not ignore, or nil for all, and needed what is taken though it does.
	kept, needed pathSet
	ignored      []string
}

// A candidate is a file that is yet to be read.
type candidate struct {
	name  string
	named bool
}

// read returns the files of dir depth first, with each folder's entries sorted.
func (j *job) read(ctx context.Context, dir string, f filter) ([]file, error) {
	if err := checkGlobs(j.Exclude, j.Programs); err != nil {
		return nil, diag.UsageError(err.Error())
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	top, err := root.Stat(".")
	if err != nil {
		return nil, err
	}
	r := &reader{filter: f, job: j, dir: dir, root: root, needed: pathSet{}}
	if r.dest, _ = os.Stat(j.dest.path); os.SameFile(top, r.dest) {
		return nil, diag.UsageError("the destination is the package's own folder; name another")
	}
	if r.kept, err = unignored(ctx, dir); err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(f.essential, f.named) {
		r.needed.add(name)
	}
	files, err := r.gather(top)
	if err == nil && len(r.ignored) > 0 && r.addNeeded(files) {
		files, err = r.gather(top)
	}
	r.warnOfIgnored()
	return files, err
}

func (r *reader) gather(top fs.FileInfo) ([]file, error) {
	r.found, r.ignored, r.count, r.size = nil, nil, 0, 0
	// Nothing is read until the whole is known to be within the limits.
	if err := r.folder(".", []fs.FileInfo{top}); err != nil {
		return nil, err
	}
	return r.load()
}

func (r *reader) folder(folder string, above []fs.FileInfo) error {
	if len(above)-1 > maxDepth {
		return fmt.Errorf("%s nests deeper than the limit of %d folders", r.dir, maxDepth)
	}
	entries, err := fs.ReadDir(r.root.FS(), folder)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", r.dir, err)
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		named := slices.ContainsFunc(r.named, func(n string) bool { return n == name || strings.HasPrefix(n, name+"/") })
		if entry.Name()[0] == '.' && !named || matches(r.job.Exclude, name) {
			continue
		}
		place := filepath.Join(r.dir, filepath.FromSlash(name))
		info, err := r.root.Stat(name)
		switch {
		case r.skip(name, err == nil && info.IsDir()), err == nil && os.SameFile(info, r.dest):
			continue
		case r.ignores(name):
			r.noteIgnored(name, entry)
			continue
		case err != nil && entry.Type()&fs.ModeSymlink != 0:
			return fmt.Errorf("%s is a link that is absolute, broken or leads out of %s; copy its target in, or leave it out with --exclude", place, r.dir)
		case err != nil:
		case slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
			return fmt.Errorf("%s is a link to a folder that holds it", place)
		case r.count == maxFiles:
			return fmt.Errorf("%s holds more than the limit of %d files and folders; leave some out with --exclude", r.dir, maxFiles)
		case info.IsDir():
			r.count++
			err = r.folder(name, append(above, info))
		case info.Mode().IsRegular():
			r.count, r.size, r.found = r.count+1, r.size+info.Size(), append(r.found, candidate{name, named})
			if r.size > maxBytes {
				return fmt.Errorf("%s takes the package past the limit of %d MiB; leave files out with --exclude", place, maxBytes>>20)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) load() ([]file, error) {
	var files []file
	for _, c := range r.found {
		data, err := r.root.ReadFile(c.name)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", r.dir, err)
		}
		// Behind a link may be a file that would be left out under its own name.
		place := filepath.Join(r.dir, filepath.FromSlash(c.name))
		actual := disk.RealName(r.dir, place)
		hidden := strings.HasPrefix(actual, ".") || strings.Contains(actual, "/.")
		secret := matches(secretNames, strings.ToLower(path.Base(c.name))) || matches(secretNames, strings.ToLower(path.Base(actual)))
		// The expression is slow on a large file, and seldom needed.
		hasKey := bytes.Contains(data, []byte("PRIVATE KEY")) && privateKey().Match(data)
		if !c.named && (hidden || secret || hasKey) {
			r.job.Warnings.Addf(diag.Position{File: place}, "", "left out, as it may hold credentials")
			continue
		}
		if !c.named && conceal.Holds(c.name, data) {
			r.job.Warnings.Addf(diag.Position{File: place}, "", "holds a Secret; to keep it out of the package, have git ignore it or give --exclude")
		}
		files = append(files, file{c.name, data})
	}
	return files, nil
}
