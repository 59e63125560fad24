package load

import (
	"context"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/weft/weft/internal/diag"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"

	"go.yaml.in/yaml/v3"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/kclmod"
	"github.com/weft/weft/kcl/internal/watch"
)

const settingsName = "kcl.yaml"

// A layer is one source of settings, which add to those of earlier layers.
type layer struct {
	Files         []string `yaml:"files"`
	File          []string `yaml:"file"`
	Overrides     []string `yaml:"overrides"`
	PathSelectors []string `yaml:"path_selector"`

	PackageMaps map[string]string `yaml:"package_maps"`

	SortKeys         bool `yaml:"sort_keys"`
	ShowHidden       bool `yaml:"show_hidden"`
	DisableNone      bool `yaml:"disable_none"`
	StrictRangeCheck bool `yaml:"strict_range_check"`
}

func (l *loader) apply(next layer) {
	s := &l.Settings
	s.Overrides, s.PathSelectors = append(s.Overrides, next.Overrides...), append(s.PathSelectors, next.PathSelectors...)
	s.SortKeys, s.ShowHidden = s.SortKeys || next.SortKeys, s.ShowHidden || next.ShowHidden
	s.DisableNone, s.StrictRangeCheck = s.DisableNone || next.DisableNone, s.StrictRangeCheck || next.StrictRangeCheck
}

// configure merges the settings, and returns the entries. Those of settings files
// add up, and replace the profile's.
func (l *loader) configure(ctx context.Context, target string, profile kclmod.Profile, asked engine.KCLSettings) ([]entry, error) {
	l.Arguments = slices.Clone(profile.Arguments)
	l.apply(layer{Overrides: profile.Overrides, PathSelectors: profile.Selectors, SortKeys: profile.SortKeys, DisableNone: profile.DisableNone})
	folder := l.Seen.IsDir(target)
	var fromProfile, fromFiles []listed
	if target == l.Root {
		for _, text := range profile.Entries {
			more, err := l.profileEntry(ctx, listed{text, filepath.Join(l.Root, kclmod.FileName)})
			if err != nil {
				return nil, err
			}
			fromProfile = append(fromProfile, more...)
		}
	}
	for _, path := range l.settingsFiles(target, asked.Files) {
		more, err := l.readSettings(path)
		if err != nil {
			return nil, err
		}
		fromFiles = append(fromFiles, more...)
	}
	l.apply(layer{
		Overrides: asked.Overrides, PathSelectors: asked.PathSelectors, SortKeys: asked.SortKeys,
		ShowHidden: asked.ShowHidden, DisableNone: asked.DisableNone, StrictRangeCheck: asked.StrictRangeCheck,
	})
	switch {
	case folder && len(fromFiles) > 0:
		return l.expand(ctx, fromFiles...)
	case len(fromProfile) > 0:
		return l.expand(ctx, fromProfile...)
	default:
		return []entry{{path: target}}, nil
	}
}

// profileEntry returns an entry of the profile, or those that it lists if it is a settings file.
func (l *loader) profileEntry(ctx context.Context, item listed) ([]listed, error) {
	if extension := filepath.Ext(item.text); extension != ".yaml" && extension != ".yml" {
		return []listed{item}, nil
	}
	file, err := l.locate(ctx, item)
	if err != nil {
		return nil, err
	}
	return l.readSettings(absolute(file.base, file.path))
}

// settingsFiles returns the files that are asked for, or else the usual one, unless the profile has named it.
func (l *loader) settingsFiles(target string, asked []string) []string {
	var paths []string
	for _, name := range asked {
		path := absolute(l.workDir, name)
		if _, err := l.Jail.Check(path); (err != nil || !l.Seen.IsFile(path)) && l.Seen.IsFile(absolute(l.Root, name)) {
			path = absolute(l.Root, name)
		}
		paths = append(paths, path)
	}
	usual, folder := filepath.Join(l.workDir, settingsName), l.Seen.IsDir(target)
	if folder {
		usual = filepath.Join(target, settingsName)
	}
	if len(asked) == 0 && l.Seen.IsFile(usual) && !slices.Contains(l.applied, usual) {
		// Nobody asked for the one in the working directory, so it is no error if that is out of reach.
		if _, err := l.Jail.Check(usual); err == nil || folder {
			return []string{usual}
		}
	}
	return paths
}

// readSettings applies a settings file, and returns the entries that it lists.
func (l *loader) readSettings(path string) ([]listed, error) {
	text, err := l.read(path)
	if err != nil {
		return nil, err
	}
	file, err := parseSettings(path, text)
	if err != nil {
		return nil, err
	}
	l.apply(file.Configs)
	l.applied = append(l.applied, path)
	for _, option := range file.Options {
		l.Arguments = append(l.Arguments, option.Key+"="+optionText(option.Value))
	}
	dir := filepath.Dir(path)
	for _, name := range slices.Sorted(maps.Keys(file.Configs.PackageMaps)) {
		// The kcl command starts at the working directory, which is mostly the file's.
		base, local := l.workDir, file.Configs.PackageMaps[name]
		manifest := filepath.Join(absolute(base, local), kclmod.FileName)
		if watch.FetchedTree(dir) != "" || !l.Seen.IsFile(manifest) {
			base = dir
		}
		l.resolver.Map(name, local, path, base)
	}
	var entries []listed
	for _, text := range slices.Concat(file.Configs.File, file.Configs.Files) {
		entries = append(entries, listed{text, path})
	}
	return entries, nil
}

// A settingsFile is the content of a kcl.yaml.
type settingsFile struct {
	Configs layer `yaml:"kcl_cli_configs"`
	Options []struct {
		Key   string         `weft:"required" yaml:"key"`
		Value *document.Node `yaml:"value"`
	} `yaml:"kcl_options"`
}

// parseSettings takes a bare yes for a string, as kcl-go does.
func parseSettings(path, text string) (file settingsFile, err error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil {
		// The one reader gives the parser's error its line.
		if _, problems := document.Read(path, []byte(text)); len(problems) > 0 {
			return file, problems
		}
		return file, diag.Diagnostic{Code: diag.Syntax, Pos: diag.Position{File: path}, Message: err.Error()}
	}
	if err := document.NewExpander(path, len(text)).Expand(&doc); err != nil || len(doc.Content) == 0 {
		return file, err
	}
	return file, document.Decode(yamllayout.Written(path, doc.Content[0]), &file, document.AnyScalar|document.UnknownFields).Err()
}

// optionText writes a value as kcl-go does. The runtime reads that as JSON if it can,
// so the string "3" is a number. Null stays null, where kcl-go gives the string "<nil>".
func optionText(value *document.Node) string {
	switch plain := value.Value().(type) {
	case string:
		return plain
	case float64:
		return FloatText(plain)
	}
	// Go's JSON turns 1.0 into 1.
	return document.NewArray(value).Rebuild(func(_ *document.Node, children []*document.Node) []*document.Node {
		for i, c := range children {
			if c.Type() == document.Number {
				children[i] = document.From(c.Value()).As(c.Key())
			}
		}
		return children
	}).Items()[0].String()
}

// FloatText returns a number as KCL prints a float.
func FloatText(f float64) string {
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if f == math.Trunc(f) {
		text += ".0"
	}
	return text
}
