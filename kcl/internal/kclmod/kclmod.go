// Package kclmod reads kcl.mod and its lock file, and finds the packages that they
// name: on disk, in the kcl command's cache, or by fetching them.
package kclmod

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/kcl/internal/watch"
)

// FileName is the name of a package's manifest.
const FileName = "kcl.mod"

const lockName = "kcl.mod.lock"

// A Manifest is the content of a kcl.mod.
type Manifest struct {
	Package      struct{ Name, Version string }
	Dependencies map[string]source
	Profile      Profile
}

// A Profile holds a package's default settings.
type Profile struct {
	Entries, Selectors, Overrides, Arguments []string

	DisableNone bool `toml:"disable_none"`
	SortKeys    bool `toml:"sort_keys"`
}

// A source is the table that says where a dependency comes from, or an entry of
// the lock file. A bare version is short for a table with only that key.
type source map[string]string

// UnmarshalTOML implements [toml.Unmarshaler].
func (s *source) UnmarshalTOML(value any) error {
	switch value := value.(type) {
	case string:
		*s = source{"version": value}
	case map[string]any:
		*s = source{}
		for key, v := range value {
			text, ok := v.(string)
			if !ok {
				return fmt.Errorf("%s must be a string", key)
			}
			(*s)[key] = text
		}
	default:
		return errors.New(`a dependency must be a version or a table such as { path = "../models" }`)
	}
	return nil
}

// FindRoot returns the nearest folder with a kcl.mod, from dir upwards, or else dir.
// It does not leave a download.
func FindRoot(files *watch.Set, dir string) string {
	tree := watch.FetchedTree(dir)
	for at := dir; ; at = filepath.Dir(at) {
		if files.IsFile(filepath.Join(at, FileName)) {
			return at
		}
		if at == tree || at == filepath.Dir(at) {
			return dir
		}
	}
}

// read returns an empty manifest if there is no such file.
func (r *Resolver) read(path string) (*Manifest, error) {
	var manifest Manifest
	if !r.Files.IsFile(path) {
		return &manifest, nil
	}
	if _, err := r.Jail.Check(path); err != nil {
		return nil, err
	}
	text, err := r.Files.Read(path)
	if err != nil {
		return nil, err
	}
	return &manifest, decode(path, text, &manifest)
}

func decode[T any](name, text string, into *T) error {
	_, err := toml.Decode(text, into)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		pos := diag.Position{File: name, Line: syntax.Position.Line, Column: syntax.Position.Col}
		return diag.List{{Pos: pos, Field: syntax.LastKey, Message: syntax.Message}}
	} else if err != nil {
		return diag.List{{Pos: diag.Position{File: name}, Message: err.Error()}}
	}
	return nil
}

func importName(key string) string { return strings.ReplaceAll(key, "-", "_") }
