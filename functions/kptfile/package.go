package kptfile

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	gitignore "github.com/monochromegane/go-gitignore"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

const ignoreName = ".krmignore"

// A Tree is a package with its subpackages.
type Tree struct {
	// Dir is where the package is, or is said to be.
	Dir   string
	Files Files
	Root  *Package
	// Streams holds the files of resources that are not ignored, by their paths in Files.
	Streams map[string]*krm.Stream
}

// A Package is a folder with a Kptfile.
type Package struct {
	// Path leads from the root to the package; the root's is ".".
	Path    string
	Kptfile *Kptfile
	// Names are the package's own keys of [Tree.Streams], in order.
	Names       []string
	Subpackages []*Package
}

// All returns the package and those below it, parents first.
func (p *Package) All() []*Package {
	all := []*Package{p}
	for _, sub := range p.Subpackages {
		all = append(all, sub.All()...)
	}
	return all
}

// Open parses a package. Dir names it in messages, and is not read.
func Open(dir string, files Files) (*Tree, error) {
	if files[Name] == nil {
		return nil, fmt.Errorf("%s is not a package: it has no Kptfile", dir)
	}
	var (
		t        = &Tree{Dir: dir, Files: files, Root: &Package{Path: "."}, Streams: map[string]*krm.Stream{}}
		packages = map[string]*Package{".": t.Root}
		hidden   = files.ignorer()
		problems diag.List
		find     func(dir string) *Package
	)
	find = func(dir string) *Package {
		if packages[dir] == nil {
			packages[dir] = &Package{Path: dir}
			parent := find(files.Owner(dir))
			parent.Subpackages = append(parent.Subpackages, packages[dir])
		}
		return packages[dir]
	}
	for _, name := range files.Names() {
		if !IsResourceFile(name) || hidden(name) {
			continue
		}
		p, shown := find(files.Owner(name)), filepath.Join(dir, filepath.FromSlash(name))
		stream, err := krm.ReadFile(shown, files[name])
		if err == nil && path.Base(name) == Name {
			p.Kptfile, err = decode(shown, files[name], stream)
		}
		if err != nil {
			problems = append(problems, diag.Of(err)...)
			continue
		}
		t.Streams[name], p.Names = stream, append(p.Names, name)
	}
	return t, problems.Err()
}

// CheckResource says what an item of a file lacks to be a resource.
func CheckResource(item *yaml.RNode, file string) error {
	base := path.Base(file)
	if base == "kustomization.yaml" || base == "kustomization.yml" || strings.HasPrefix(item.GetApiVersion(), "kustomize.config.k8s.io/") {
		return nil
	}
	switch {
	case item.GetApiVersion() == "" && item.GetKind() == "Kustomization":
	case item.GetApiVersion() == "":
		return errors.New("a resource needs an apiVersion")
	case item.GetKind() == "":
		return errors.New("a resource needs a kind")
	case item.GetName() == "":
		return errors.New("a resource needs a metadata.name")
	}
	return nil
}

// Owner returns the folder of the nearest package above name.
func (f Files) Owner(name string) string {
	dir := path.Dir(name)
	for dir != "." && dir != "/" && f[dir+"/"+Name] == nil {
		dir = path.Dir(dir)
	}
	return dir
}

// ignorer returns a test of whether the .krmignore of a file's own package hides it.
func (f Files) ignorer() func(name string) bool {
	matchers := map[string]gitignore.IgnoreMatcher{}
	return func(name string) bool {
		dir := f.Owner(name)
		rules := f[path.Join(dir, ignoreName)]
		if rules == nil || path.Base(name) == Name {
			return false
		}
		if matchers[dir] == nil {
			matchers[dir] = gitignore.NewGitIgnoreFromReader(filepath.FromSlash(dir), bytes.NewReader(document.Normalize(rules)))
		}
		for at := name; at != dir; at = path.Dir(at) {
			if matchers[dir].Match(filepath.FromSlash(at), at != name) {
				return true
			}
		}
		return false
	}
}
