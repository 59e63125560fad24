package load

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/kclmod"
)

const settingsName = "kcl.yaml"

var packagePrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$\{(?:([\w-]+):)?KCL_MOD\}`) })

// A layer is one source of settings. Its entries replace those of earlier layers,
// and all else adds to them.
type layer struct {
	Files         []string `yaml:"files"`
	File          []string `yaml:"file"`
	Overrides     []string `yaml:"overrides"`
	PathSelectors []string `yaml:"path_selector"`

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

// configure merges the settings, and returns the entries, which may be folders.
func (l *loader) configure(ctx context.Context, target string, profile kclmod.Profile, asked engine.KCLSettings) ([]string, error) {
	l.Arguments = slices.Clone(profile.Arguments)
	l.apply(layer{Overrides: profile.Overrides, PathSelectors: profile.Selectors, SortKeys: profile.SortKeys, DisableNone: profile.DisableNone})
	var (
		folder        = l.Seen.IsDir(target)
		entries       []string
		settingsFiles []string
		err           error
	)
	if target == l.Root {
		if entries, err = l.expand(ctx, l.Root, profile.Entries); err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, func(path string) bool {
			isSettings := filepath.Ext(path) == ".yaml" || filepath.Ext(path) == ".yml"
			if isSettings {
				settingsFiles = append(settingsFiles, path)
			}
			return isSettings
		})
	}
	usual := filepath.Join(l.workDir, settingsName)
	if folder {
		usual = filepath.Join(target, settingsName)
	}
	if len(asked.Files) == 0 && l.Seen.IsFile(usual) && !slices.Contains(settingsFiles, usual) {
		// Nobody asked for the one in the working directory, so it is no error if that is out of reach.
		if _, err := l.Jail.Check(usual); err == nil || folder {
			settingsFiles = append(settingsFiles, usual)
		}
	}
	for _, name := range asked.Files {
		path := absolute(l.workDir, name)
		if _, err := l.Jail.Check(path); (err != nil || !l.Seen.IsFile(path)) && l.Seen.IsFile(absolute(l.Root, name)) {
			path = absolute(l.Root, name)
		}
		settingsFiles = append(settingsFiles, path)
	}
	for _, path := range settingsFiles {
		listed, err := l.readSettings(path)
		if err != nil {
			return nil, err
		}
		if folder && len(listed) > 0 {
			if entries, err = l.expand(ctx, filepath.Dir(path), listed); err != nil {
				return nil, err
			}
		}
	}
	l.apply(layer{
		Overrides: asked.Overrides, PathSelectors: asked.PathSelectors, SortKeys: asked.SortKeys,
		ShowHidden: asked.ShowHidden, DisableNone: asked.DisableNone, StrictRangeCheck: asked.StrictRangeCheck,
	})
	if len(entries) == 0 {
		entries = []string{target}
	}
	return entries, nil
}

// expand makes listed entries absolute.
func (l *loader) expand(ctx context.Context, base string, listed []string) ([]string, error) {
	var paths []string
	for _, entry := range listed {
		m := packagePrefix().FindStringSubmatch(entry)
		if m == nil {
			paths = append(paths, absolute(base, entry))
			continue
		}
		dir := l.Root
		if m[1] != "" {
			var err error
			if dir, err = l.external(ctx, strings.ReplaceAll(m[1], "-", "_")); err != nil {
				return nil, err
			}
			if dir == "" {
				return nil, fmt.Errorf("the entry %s names a package that is not a dependency", entry)
			}
		}
		paths = append(paths, filepath.Join(dir, entry[len(m[0]):]))
	}
	return paths, nil
}

// readSettings applies a settings file, and returns the entries that it lists.
func (l *loader) readSettings(path string) ([]string, error) {
	text, err := l.read(path)
	if err != nil {
		return nil, err
	}
	var file struct {
		Configs layer `yaml:"kcl_cli_configs"`
	}
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	l.apply(file.Configs)
	// Options are read a second time as values, which keep the order of keys.
	docs, err := engine.ParseYAML(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, doc := range docs {
		fields, _ := doc.(engine.Map)
		options, _ := fields.Get("kcl_options").(engine.List)
		for i, item := range options {
			option, _ := item.(engine.Map)
			key, ok := option.Get("key").(engine.String)
			if !ok {
				return nil, fmt.Errorf("%s: kcl_options[%d]: an option needs a key that is a string", path, i)
			}
			l.Arguments = append(l.Arguments, string(engine.AppendJSON([]byte(key+"="), option.Get("value"))))
		}
	}
	return append(file.Configs.Files, file.Configs.File...), nil
}
