package cli

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/tools/internal/render/project"
)

// checkFiles refuses a Pkl program's output.files if one would replace a source,
// whatever it is called, or would leave its folder through a link.
func (r *rendering) checkFiles(files []output.File, sources []string) error {
	if len(files) == 0 {
		return nil
	}
	sources = append(sources, filepath.Join(r.project.Root, project.ConfigName), filepath.Join(r.project.Root, project.LockName))
	var own []os.FileInfo
	for _, name := range sources {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			own = append(own, info)
		}
	}
	var faults []error
	for _, f := range files {
		name := filepath.Join(r.flags.dir, filepath.FromSlash(f.Path))
		info, err := os.Stat(name)
		switch {
		case err == nil && slices.ContainsFunc(own, func(source os.FileInfo) bool { return os.SameFile(source, info) }):
			faults = append(faults, fmt.Errorf("%s: %q in output.files would replace one of the program's own sources", r.file, f.Path))
		case r.flags.dir == "" && !staysHere(name):
			faults = append(faults, fmt.Errorf("%s: %q in output.files leads out of the current folder through a link", r.file, f.Path))
		}
	}
	return errors.Join(faults...)
}

// staysHere reports whether as much of a relative path as exists is in the current folder.
func staysHere(name string) bool {
	here, err := filepath.Abs(".")
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	for ; err == nil && name != "."; name = filepath.Dir(name) {
		if actual, err := filepath.EvalSymlinks(filepath.Join(here, name)); err == nil {
			rel, err := filepath.Rel(here, actual)
			return err == nil && filepath.IsLocal(rel)
		}
	}
	return err == nil
}

// nameFiles says which files the program has written.
func (r *rendering) nameFiles(files []output.File) {
	for _, f := range files {
		r.cmd.PrintErrf("Wrote %s\n", filepath.Join(r.flags.dir, filepath.FromSlash(f.Path)))
	}
}

// notIn returns the manifests that no file of the program's holds, as a folder must have each only once.
func notIn(files []output.File, manifests []engine.Value) []engine.Value {
	if len(files) == 0 {
		return manifests
	}
	held := map[string]bool{}
	for _, f := range files {
		if !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(f.Path)) {
			continue
		}
		docs, _ := engine.ParseYAML(string(f.Data)) // What cannot be read holds no manifest.
		for _, doc := range docs {
			held[content(doc)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(manifests), func(m engine.Value) bool { return held[content(m)] })
}

// content is the same for two renderings of an object, of which one may omit nulls or sort keys.
func content(v engine.Value) string {
	var parts []string
	switch v := v.(type) {
	case engine.Map:
		for _, e := range v {
			if _, isNull := e.Value.(engine.Null); !isNull {
				parts = append(parts, strconv.Quote(e.Key)+content(e.Value))
			}
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	case engine.List:
		for _, item := range v {
			parts = append(parts, content(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	default:
		return string(engine.AppendJSON(nil, v))
	}
}
