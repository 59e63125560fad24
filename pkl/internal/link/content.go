package link

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/lazy"
)

// maxFile bounds a module or a resource.
const maxFile = 256 << 20

// content returns what is at a place. If nothing is, the error is [fs.ErrNotExist].
func (r *resolver) content(ctx context.Context, p place) ([]byte, error) {
	var data []byte
	var err error
	switch {
	case p.remote():
		r.volatile = r.volatile || r.fetch.Policy == fetch.Refresh
		data, err = r.download(ctx, p.url(), "")
	case p.scheme == "file":
		var actual string
		if actual, err = r.admit(p.file()); err == nil {
			data, err = readFile(r.holder(actual), filepath.Base(actual))
		}
	default:
		var trees []fs.FS
		if trees, err = r.trees(ctx, p); err != nil {
			return nil, err
		}
		err = fs.ErrNotExist
		for _, tree := range trees {
			if data, err = readFile(tree, p.path[1:]); !errors.Is(err, fs.ErrNotExist) {
				break
			}
		}
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fetch.ErrNotFound) {
		return nil, fetch.Errorf(fs.ErrNotExist, "cannot find `%s`", p)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read `%s`: %w", p, err)
	}
	return data, nil
}

// trees returns the folders and archives behind a package or the module path.
func (r *resolver) trees(ctx context.Context, p place) ([]fs.FS, error) {
	if p.scheme == "package" {
		pkg, err := r.open(ctx, p.root)
		if err != nil {
			r.volatile = true // The next try may succeed, whatever the cause.
			return nil, err
		}
		return []fs.FS{pkg.files}, nil
	}
	r.volatile = true
	var trees []fs.FS
	for _, name := range r.settings.ModulePath {
		actual, err := r.admit(r.project.join(name))
		if err != nil {
			return nil, fmt.Errorf("cannot use %s on the module path: %w", name, err)
		}
		tree := fs.FS(confined{r, actual})
		if data, err := readFile(os.DirFS(filepath.Dir(actual)), filepath.Base(actual)); err == nil {
			if tree, err = unzip(data); err != nil {
				return nil, fmt.Errorf("cannot use %s on the module path: %w", name, err)
			}
		}
		trees = append(trees, tree)
	}
	return trees, nil
}

func (r *resolver) isUnsaved(name string) bool {
	if len(r.unsaved) == 0 {
		return false
	}
	_, ok := r.unsaved[disk.Real(name)]
	return ok
}

// holder returns a tree that has the file at a real path, saved or not, under its base name.
func (r *resolver) holder(actual string) fs.FS {
	if text, ok := r.unsaved[actual]; ok {
		return fstest.MapFS{filepath.Base(actual): {Data: []byte(text)}}
	}
	return os.DirFS(filepath.Dir(actual))
}

// confined is a folder, with its unsaved files, in which each name must be admitted.
type confined struct {
	r   *resolver
	dir string
}

func (c confined) Open(name string) (fs.File, error) {
	actual, err := c.r.admit(filepath.Join(c.dir, filepath.FromSlash(name)))
	if err != nil {
		return nil, err
	}
	return c.r.holder(actual).Open(filepath.Base(actual))
}

func (c confined) ReadDir(name string) ([]fs.DirEntry, error) {
	actual, err := c.r.admit(filepath.Join(c.dir, filepath.FromSlash(name)))
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(actual)
	for file := range c.r.unsaved {
		i, saved := slices.BinarySearchFunc(entries, filepath.Base(file), func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
		if !saved && filepath.Dir(file) == actual {
			added, _ := fs.ReadDir(c.r.holder(file), ".") // It is in memory.
			entries = slices.Insert(entries, i, added...)
		}
	}
	return entries, err
}

func readFile(tree fs.FS, name string) ([]byte, error) {
	// Opening a named pipe would block where no time limit reaches.
	info, err := fs.Stat(tree, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	f, err := tree.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // It is only read.
	// An archive may lie about a size, so it is no more than a hint.
	data := bytes.NewBuffer(make([]byte, 0, min(max(info.Size(), 0), 1<<20)+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(f, maxFile+1))
	if data.Len() > maxFile {
		return nil, fmt.Errorf("it is larger than %d MiB", maxFile>>20)
	}
	return data.Bytes(), err
}

func (r *resolver) download(ctx context.Context, address, pin string) ([]byte, error) {
	route, err := r.route()
	if err != nil {
		return nil, err
	}
	client := r.fetch
	client.Options.Route = route
	file, err := client.Download(ctx, address, pin)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(file.Path)
}

func errOutside(name string) error {
	return confine.Refuse(confine.File(name), "it is outside the program's package and its dependencies; --allow-read allows it")
}

var cachedTree = lazy.Regexp(`^.*?[/\\]trees[/\\][0-9a-f]{64}\b`)

// fetchedTree returns the folder of the download cache that holds a path, or "".
func fetchedTree(name string) string { return cachedTree().FindString(name) }

// readable reports whether the sandbox admits a real path.
func (r *resolver) readable(actual string) bool {
	return r.sandbox == nil || slices.ContainsFunc(r.roots, func(root string) bool { return disk.Contains(root, actual) })
}

// mayDeclare reports whether a real folder may be a local dependency, which makes it readable.
func (r *resolver) mayDeclare(actual string) bool {
	return !r.foreign || r.readable(actual) || r.tree != "" && disk.Contains(disk.Real(r.tree), actual)
}

// admit returns the real path of a file that the program may see. The refusal
// is the same whether or not the file exists.
func (r *resolver) admit(name string) (string, error) {
	actual := disk.Real(name)
	if !r.readable(actual) && (!r.loadingProject || filepath.Base(actual) != ProjectFile || !r.mayDeclare(filepath.Dir(actual))) {
		return "", errOutside(name)
	}
	if root := r.settings.RootDir; root != "" && !disk.Contains(disk.Real(r.project.join(root)), actual) {
		return "", errors.New("it is outside the project's rootDir")
	}
	r.watch(name)
	return actual, nil
}

// allowed applies a project's allowedModules or allowedResources, if it has them.
func allowed(patterns []string, setting string, uris ...string) error {
	if patterns == nil {
		return nil
	}
	for _, pattern := range patterns {
		re, err := regexp.Compile("^(?:" + pattern + ")")
		if err != nil {
			return fmt.Errorf("cannot use the project's %s: %w", setting, err)
		}
		if slices.ContainsFunc(uris, re.MatchString) {
			return nil
		}
	}
	return fmt.Errorf("`%s` matches no entry of the project's %s", uris[0], setting)
}

// names returns the URIs by which a project's settings may know a place.
func (p place) names() []string {
	if p.scheme == "package" {
		return []string{p.String(), "project" + p.String()}
	}
	return []string{p.String()}
}

// settling is longer than the tick of any file system's clock. A file that is
// younger could change again and keep its time, so its content is compared too.
const settling = 2 * time.Second

// A stamp is the state of a file or a folder that a program depends on.
type stamp struct {
	info fs.FileInfo // Nil if there is none.
	// digest is set if the file had not settled.
	digest string
}

func (r *resolver) watch(name string) {
	if r.source != nil {
		r.source(name)
	}
	if _, ok := r.stamps[name]; ok || r.stamps == nil {
		return
	}
	var s stamp
	if s.info, _ = os.Stat(name); s.info != nil && time.Since(s.info.ModTime()) < settling {
		s.digest = digestOf(name)
	}
	r.stamps[name] = s
}

// digestOf describes a file's content or a folder's names. What cannot be read counts as empty.
func digestOf(name string) string {
	data, _ := readFile(os.DirFS(filepath.Dir(name)), filepath.Base(name))
	parts := []string{string(data)}
	if disk.IsDir(name) {
		entries, _ := os.ReadDir(name)
		for _, entry := range entries {
			parts = append(parts, entry.Name())
		}
	}
	return hash(parts...)
}

func (s stamp) holds(name string) bool {
	info, _ := os.Stat(name)
	switch {
	case info == nil || s.info == nil:
		return info == nil && s.info == nil
	case !os.SameFile(info, s.info) || info.Size() != s.info.Size() || !info.ModTime().Equal(s.info.ModTime()):
		return false
	default:
		// Once it has settled, linking again gets a stamp that is cheaper to check.
		return s.digest == "" || time.Since(info.ModTime()) < settling && digestOf(name) == s.digest
	}
}
