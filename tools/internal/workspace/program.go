package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/project"
)

// FindProgram returns the program that a file or a folder names, which is main.k or main.pkl
// if the path is empty. One that is not there is also tried from the project's root, as knit does.
func FindProgram(path string, opts Options) (string, error) {
	file := programAt(opts.path(cmp.Or(path, ".")))
	if root, err := project.FindRoot(opts.path(".")); file == "" && err == nil && !filepath.IsAbs(path) {
		file = programAt(project.Shown(filepath.Join(root, path)))
	}
	switch {
	case file == "" && (path == "" || disk.IsDir(opts.path(path))):
		return "", fmt.Errorf("there is no main.k or main.pkl in %s; name a program, or start one with weft init", cmp.Or(path, "this folder"))
	case !disk.IsDir(file) && engines.LanguageOf(cmp.Or(file, path)) == nil:
		return "", fmt.Errorf("%s is not a .k or .pkl file", cmp.Or(file, path))
	default:
		return cmp.Or(file, path), nil
	}
}

// programAt returns no file if nothing is at the path, or a folder without a program.
func programAt(path string) string {
	switch info, err := os.Stat(path); {
	case err != nil:
		return ""
	case info.IsDir():
		return entryOf(path)
	default:
		return path
	}
}

// entryOf returns a folder's program. The KCL engine chooses among a folder's files itself.
func entryOf(dir string) string {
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
		return filepath.Join(dir, pkl.Entry)
	case has(kcl.Entry) && !has("kcl.yaml") && !project.HasEntries(dir):
		return filepath.Join(dir, kcl.Entry)
	case has(kcl.Extension()) || has("kcl.yaml") || project.HasEntries(dir):
		return dir
	default:
		return ""
	}
}

func isProgram(file string) bool { return engines.LanguageOf(file) != nil }

// DeclaredRoot returns the root of the project that the options' folder is in, if that has a project file, and else that folder.
func DeclaredRoot(opts Options) string {
	if root, err := project.FindRoot(opts.path(".")); err == nil && project.IsDeclared(root) {
		return project.Shown(root)
	}
	return "."
}

// ProjectFolder returns the root of the project that the options' folder is in, if a file declares one, and else that folder.
// It fails if a project lies below, whose programs would not run.
func ProjectFolder(ctx context.Context, opts Options) (string, error) {
	if root := DeclaredRoot(opts); disk.Exists(opts.path(root), project.ConfigName) || root != "." {
		return root, nil
	}
	inputs, _ := source.Inputs(ctx, []string{opts.path(".")}, source.Options{}) // Whoever reads them reports why not.
	for _, in := range inputs {
		if filepath.Base(in.File()) == project.ConfigName {
			return "", diag.Usagef("this folder is no project, but %s is; name that as PATH, or . for the plain YAML here", filepath.Dir(in.File()))
		}
	}
	return ".", nil
}
