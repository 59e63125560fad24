package engines

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/builtin"
)

type library = func(context.Context) (string, error)

// librariesVariable names a folder that [WriteLibraries] filled. An image sets it, as
// a container starts with an empty cache and would generate k8s on every run.
const librariesVariable = "WEFT_LIBRARIES"

// WriteLibraries writes each library that Weft carries to dir/LANGUAGE/NAME.
func WriteLibraries(dir string) error {
	for _, lang := range Languages {
		for name, fill := range fillers(lang) {
			if err := fill(filepath.Join(dir, lang.Name, name)); err != nil {
				return fmt.Errorf("cannot write the library %s: %w", name, err)
			}
		}
	}
	return nil
}

// A shelf puts libraries on disk when they are first imported.
type shelf struct {
	fetch fetch.Client

	mu        sync.Mutex
	temporary []string
}

func (s *shelf) libraries(lang *Language) map[string]library {
	all := map[string]library{}
	for name, fill := range fillers(lang) {
		all[name] = s.library(lang, name, fill)
	}
	return all
}

// fillers returns, for each library, what writes it to a folder.
func fillers(lang *Language) map[string]func(dir string) error {
	all := map[string]func(string) error{"k8s": func(dir string) error { return writeK8s(dir, lang.Generate) }}
	for _, name := range lang.Libraries() {
		all[name] = func(dir string) error { return writeFiles(dir, lang.Library(name)) }
	}
	return all
}

// Libraries returns the names by which programs import the libraries that Weft carries. K8s is generated, and not among them.
func (l *Language) Libraries() []string { return slices.Sorted(maps.Keys(l.libraryFolders())) }

func (l *Language) libraryFolders() map[string]string {
	folders := map[string]string{}
	entries, _ := l.carried.ReadDir(".") // An embedded folder can always be read.
	for _, entry := range entries {
		name := entry.Name()
		if l == KCL {
			name = strings.ReplaceAll(name, "-", "_")
		}
		if entry.IsDir() {
			folders[name] = entry.Name()
		}
	}
	return folders
}

// Library returns the files of one of [Language.Libraries], and nil for another name.
func (l *Language) Library(name string) (files []gen.File) {
	folder := l.libraryFolders()[name]
	_ = fs.WalkDir(l.carried, folder, func(file string, entry fs.DirEntry, err error) error { // Only the folder can be missing.
		if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			data, _ := l.carried.ReadFile(file)
			files = append(files, gen.File{Path: strings.TrimPrefix(file, folder+"/"), Data: data})
		}
		return nil
	})
	return files
}

// library remembers only a folder outside the cache. The cache is asked each time, as it repairs its own.
func (s *shelf) library(lang *Language, name string, fill func(dir string) error) library {
	var (
		mu  sync.Mutex
		dir string
	)
	return func(ctx context.Context) (string, error) {
		mu.Lock()
		defer mu.Unlock()
		if dir != "" {
			return dir, nil
		}
		if root := os.Getenv(librariesVariable); root != "" {
			ready, err := filepath.Abs(filepath.Join(root, lang.Name, name))
			if err == nil && disk.Leads(ready) {
				return ready, nil
			}
		}
		made, err := s.cached(ctx, fmt.Sprintf("library %s %s", lang, name), fill)
		if err != nil && ctx.Err() == nil {
			if made, err = s.uncached(fill); err == nil {
				dir = made
			}
		}
		if err != nil {
			return "", fmt.Errorf("cannot unpack the library %s: %w", name, err)
		}
		return made, nil
	}
}

func (s *shelf) cached(ctx context.Context, key string, fill func(dir string) error) (string, error) {
	build, err := buildDigest()
	if err != nil {
		return "", err
	}
	store, err := s.fetch.Cache()
	if err != nil {
		return "", err
	}
	return store.Tree(ctx, key+" "+build, fill)
}

func (s *shelf) uncached(fill func(dir string) error) (string, error) {
	dir, err := os.MkdirTemp("", "weft-library-")
	if err != nil {
		return "", err
	}
	s.mu.Lock()
	s.temporary = append(s.temporary, dir)
	s.mu.Unlock()
	return dir, fill(dir)
}

func (s *shelf) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	for _, dir := range s.temporary {
		err = errors.Join(err, os.RemoveAll(dir))
	}
	return err
}

// buildDigest tells builds apart, even those of one version. The linker puts a
// hash of all its input near the start of a program, so the rest need not be read.
var buildDigest = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(self)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.CopyN(sum, file, 64<<10); err != nil {
		return "", err
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		sum.Write([]byte(info.String()))
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
})

// writeK8s writes the types of the default minor's kinds.
func writeK8s(dir string, generate gen.Generator) error {
	archive, err := builtin.OpenBare(builtin.Default)
	if err != nil {
		return err
	}
	var kinds []*schemas.Kind
	for _, id := range archive.List() {
		kind, err := archive.Kind(id.APIVersion, id.Kind)
		if err != nil {
			return err
		}
		kinds = append(kinds, kind)
	}
	pkg, err := generate(kinds, gen.Options{Name: "k8s"})
	if err != nil {
		return err
	}
	return writeFiles(dir, pkg.Files)
}

func writeFiles(dir string, all []gen.File) error {
	files := fstest.MapFS{}
	for _, file := range all {
		files[file.Path] = &fstest.MapFile{Data: file.Data}
	}
	return os.CopyFS(dir, files)
}
