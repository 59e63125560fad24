package cli

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/tools/internal/render/project"
)

// findProgram returns the program that a target names. A path that is not there is
// also tried from the project's root, as knit does.
func findProgram(target string) (string, *engines.Language, error) {
	if file, lang, err := programAt(cmp.Or(target, ".")); file != "" {
		return file, lang, err
	}
	if root, err := project.FindRoot("."); err == nil && !filepath.IsAbs(target) {
		if file, lang, err := programAt(project.Shown(filepath.Join(root, target))); file != "" {
			return file, lang, err
		}
	}
	if target == "" || isDir(target) {
		return "", nil, usagef("there is no main.k or main.pkl in %s; name a program, or start one with weft init", cmp.Or(target, "this folder"))
	}
	lang, err := languageOfFile(target)
	return target, lang, err
}

// programAt returns no file if nothing is at the path, or a folder without a program.
func programAt(path string) (string, *engines.Language, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", nil, err
	case info.IsDir():
		file, lang := entryOf(path)
		return file, lang, nil
	default:
		lang, err := languageOfFile(path)
		return path, lang, err
	}
}

// entryOf returns a folder's program. The KCL engine chooses among a folder's files itself.
func entryOf(dir string) (string, *engines.Language) {
	kcl, pkl := engines.KCL, engines.Pkl
	files, _ := os.ReadDir(dir)
	has := func(name string) bool {
		return slices.ContainsFunc(files, func(f os.DirEntry) bool { return f.Name() == name || path.Ext(f.Name()) == name })
	}
	prefersPkl := func() bool {
		p, err := project.Find(dir)
		return err == nil && p.Config.Language == pkl
	}
	switch {
	case has(pkl.Entry) && (!has(kcl.Entry) || prefersPkl()):
		return filepath.Join(dir, pkl.Entry), pkl
	case has(kcl.Entry) && !has("kcl.yaml") && !project.HasEntries(dir):
		return filepath.Join(dir, kcl.Entry), kcl
	case has(kcl.Extension()) || has("kcl.yaml") || project.HasEntries(dir):
		return dir, kcl
	default:
		return "", nil
	}
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
