// Package project keeps a folder's generated packages in step with what it imports.
//
// weft.yaml (config.go) says what the user wants, and weft.lock (lock.go) what that
// stood for when it was fetched. [Project.Plan] works out every file in memory, and
// only [Plan.Apply] writes, so a failure leaves the project as it was. Weft's own libraries
// are found by the imports of programs (libraries.go).
package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
)

// The files of a project.
const (
	ConfigName = "weft.yaml"
	LockName   = "weft.lock"
)

// A Project is a folder with its configuration and its pins.
type Project struct {
	// Root is absolute.
	Root   string
	Config *Config
	Lock   *Lock
	// Declared is false for a folder that has no weft.yaml yet.
	Declared bool
	// Crossplane is nil unless the root has a crossplane-project.yaml or an upbound.yaml.
	Crossplane *Crossplane

	configPath string
	overlay    document.Overlay
	// asRead holds the bytes of the configuration and the lock, by path.
	asRead map[string][]byte
}

// Find returns the project that dir is in.
func Find(dir string) (*Project, error) { return FindUnsaved(dir, nil) }

// FindUnsaved is [Find] with unsaved text in the place of weft.yaml and of the sources of schemas.
func FindUnsaved(dir string, overlay document.Overlay) (*Project, error) {
	root, err := FindRoot(dir)
	if err != nil {
		return nil, err
	}
	return open(root, filepath.Join(root, ConfigName), overlay)
}

// Declared returns the project of a file that stands for weft.yaml, or without one that of the current folder. The file must exist,
// unless it is a Crossplane project.
func Declared(file string) (*Project, error) {
	if file != "" {
		if _, err := os.Stat(file); err != nil {
			return nil, err
		}
		return open(".", file, nil)
	}
	p, err := Find(".")
	if err == nil && !p.Declared && p.Crossplane == nil {
		return nil, fmt.Errorf("there is no %s here or above; weft init makes one", ConfigName)
	}
	return p, err
}

// IsDeclared reports whether a folder has a weft.yaml, or the project file of Crossplane or Upbound.
func IsDeclared(dir string) bool { return disk.Exists(dir, ConfigName) || projectFile(dir) != "" }

// FindRoot returns the nearest folder with a weft.yaml, a kcl.mod or a PklProject,
// or the file of a Crossplane project, or else dir. A package's manifest gives way
// to one of the others further up, within one git repository.
func FindRoot(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", fmt.Errorf("cannot locate %s: %w", dir, err)
	}
	root := ""
	for at := absolute; ; at = filepath.Dir(at) {
		if IsDeclared(at) {
			return at, nil
		}
		if root == "" && (disk.Exists(at, engines.KCL.Manifest) || disk.Exists(at, engines.Pkl.Manifest)) {
			root = at
		}
		if disk.Exists(at, ".git") || at == filepath.Dir(at) {
			return cmp.Or(root, absolute), nil
		}
	}
}

// open reads the project at root whose configuration is in a file, which need not
// exist. The lock lies beside that file.
func open(root, configPath string, overlay document.Overlay) (*Project, error) {
	read := disk.ReadRegular
	if !filepath.IsAbs(root) { // The user has named the file, so it may be a pipe.
		read = os.ReadFile
	}
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, fmt.Errorf("cannot locate %s: %w", root, err)
	}
	p := &Project{Root: root, configPath: configPath, overlay: overlay}
	data, err := read(configPath)
	p.asRead = map[string][]byte{configPath: data}
	if text, ok := overlay.Unsaved(configPath); ok {
		data, err = []byte(text), nil
	}
	if p.Declared = err == nil; errors.Is(err, fs.ErrNotExist) {
		language := engines.KCL
		if !disk.Exists(root, engines.KCL.Manifest) && !disk.Exists(root, engines.KCL.Entry) && (disk.Exists(root, engines.Pkl.Manifest) || disk.Exists(root, engines.Pkl.Entry)) {
			language = engines.Pkl
		}
		data = newConfig(language)
	} else if err != nil {
		return nil, err
	}
	if p.Config, err = parseConfig(Shown(configPath), data); err != nil {
		return nil, err
	}
	if p.Crossplane, err = readCrossplane(root, overlay); err != nil {
		return nil, err
	}
	if p.Lock, p.asRead[p.lockPath()], err = readLock(p.lockPath()); err != nil {
		return nil, err
	}
	return p, nil
}

// ConfigFile returns the path of weft.yaml, or of the file of a Crossplane project that has none.
func (p *Project) ConfigFile() string {
	if p.Crossplane != nil && !p.Declared {
		return p.path(filepath.Base(p.Crossplane.File))
	}
	return p.configPath
}

func (p *Project) lockPath() string { return filepath.Join(filepath.Dir(p.configPath), LockName) }

// path returns the place of a path that is written in the project's files.
func (p *Project) path(name string) string { return disk.Under(p.Root, name) }

// relative returns how the project's files write a path that the user typed.
func (p *Project) relative(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err == nil {
		path, err = filepath.Rel(p.Root, absolute)
	}
	return filepath.ToSlash(path), err
}

// Shown returns a path as messages name it: from the current folder, if that is short.
func Shown(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, path); err == nil && strings.Count(relative, "..") <= 2 {
			return relative
		}
	}
	return path
}
