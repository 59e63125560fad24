package publish

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/pkl"
	"github.com/weft/weft/tools/internal/render/project"
)

// sourceDir is where an image has its function.
const sourceDir = "src"

const outsideAdvice = "the function's image has only its own folder and the models; link what else it needs into that folder"

// functionFiles returns a function's folder as its image has it: with the models in the place of their link, and what names them pointed there.
func (j *job) functionFiles(ctx context.Context, f project.Function) ([]file, error) {
	folder, _ := filepath.Rel(j.project.Root, f.Dir) // Both are absolute.
	folder = filepath.ToSlash(folder)
	link, models := path.Join(folder, project.ModelLink), j.project.Models(f.Language)
	info, err := os.Lstat(filepath.Join(f.Dir, project.ModelLink))
	hasOwn := err == nil && info.IsDir()
	// Read from the project's root, it can have links to what functions share.
	files, err := j.read(ctx, j.dir, filter{essential: []string{path.Join(folder, f.Language.Manifest), path.Join(folder, f.Language.Entry)}, skip: func(name string, _ bool) bool {
		return name == link && !hasOwn || !strings.HasPrefix(name+"/", folder+"/") && !strings.HasPrefix(folder, name+"/")
	}})
	if err != nil {
		return nil, err
	}
	for i := range files {
		files[i].path = strings.TrimPrefix(files[i].path, folder+"/")
	}
	own := len(files)
	if !hasOwn {
		if files, err = appendModels(files, models, f.Language); err != nil {
			return nil, err
		}
	}
	if f.Language == engines.Pkl {
		return files, pointPkl(f.Dir, models, files[:own], files)
	}
	if files, err = j.pointKCL(f.Dir, models, files); err != nil {
		return nil, err
	}
	return files, compile(ctx, j.Fetch, nil, f.Dir, files)
}

func appendModels(files []file, dir string, language *engines.Language) ([]file, error) {
	fsys := os.DirFS(dir)
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || engines.LanguageOf(name) != language && name != language.Manifest {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		// Git may have changed the line ends of models that are committed.
		files = append(files, file{path.Join(project.ModelLink, name), bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))})
		return err
	})
	return files, err
}

// pointKCL has kcl.mod take the models from the image, if it names their folder or leaves them undeclared.
func (j *job) pointKCL(dir, models string, files []file) ([]file, error) {
	at := slices.IndexFunc(files, func(f file) bool { return f.path == kclManifest })
	if at < 0 {
		at, files = len(files), append(files, file{kclManifest, []byte("[package]\nname = \"function\"\nversion = \"0.0.1\"\n")})
	}
	pos := diag.Position{File: project.Shown(filepath.Join(dir, kclManifest))}
	mod := map[string]any{}
	if err := toml.Unmarshal(document.Text(files[at].data), &mod); err != nil {
		return nil, diag.Diagnostic{Pos: pos, Message: err.Error()}
	}
	dependencies, _ := mod["dependencies"].(map[string]any)
	if dependencies == nil {
		dependencies = map[string]any{}
	}
	_, declared := dependencies[engine.Models]
	for name, source := range dependencies {
		table, _ := source.(map[string]any)
		switch local, _ := table["path"].(string); {
		case local == "":
			j.Warnings.Addf(pos, "dependencies."+name, "is not in the image, so the function fetches it when it is first imported")
		case filepath.IsLocal(local):
		case name == engine.Models && disk.Real(disk.Under(dir, local)) == disk.Real(models):
			declared = false
		default:
			return nil, diag.Diagnostic{Pos: pos, Field: "dependencies." + name, Message: outsideAdvice}
		}
	}
	if declared || disk.IsDir(filepath.Join(dir, engine.Models)) {
		return files, nil
	}
	dependencies[engine.Models], mod["dependencies"] = map[string]any{"path": "./" + project.ModelLink}, dependencies
	var err error
	files[at].data, err = toml.Marshal(mod)
	return files, err
}

// compile refuses the files of a KCL program that could not run once they are packed. Without a request it then fails, which says nothing.
func compile(ctx context.Context, client fetch.Client, libraries func(string) map[string]func(context.Context) (string, error), dir string, files []file) error {
	scratch, err := os.MkdirTemp("", "weft-function-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	for _, f := range files {
		at := filepath.Join(scratch, filepath.FromSlash(f.path))
		if err := errors.Join(os.MkdirAll(filepath.Dir(at), 0o700), os.WriteFile(at, f.data, 0o600)); err != nil {
			return err
		}
	}
	all := engines.New(engines.Options{Libraries: libraries, Config: engine.Config{Sandbox: &engine.Sandbox{}}})
	defer all.Close()
	_, err = all.For(engines.KCL).Run(ctx, engine.Request{File: ".", Dir: scratch, Fetch: client})
	if err == nil {
		return nil
	}
	return diag.Of(err).Filter(func(d diag.Diagnostic) bool { return d.Code != diag.ProgramFailed }).Moved(func(pos *diag.Position) {
		pos.File = project.Shown(filepath.Join(dir, strings.TrimPrefix(pos.File, scratch)))
	}).Err()
}

// pointPkl has the modules of a function import the models from the image, and refuses an import of what is not among all of its files.
func pointPkl(dir, models string, own, all []file) error {
	has, declared := map[string]bool{}, false
	for _, f := range all {
		has[f.path], declared = true, declared || f.path == pklManifest && bytes.Contains(f.data, []byte(strconv.Quote(engine.Models)))
	}
	var problems diag.List
	if !has[engines.Pkl.Entry] {
		problems.Addf(diag.Position{File: project.Shown(dir)}, "", "a Pkl function needs a %s", engines.Pkl.Entry)
	}
	for i, f := range own {
		if !isPkl(f) && path.Base(f.path) != pklManifest {
			continue
		}
		imports, _ := pkl.References(string(f.data))
		for _, ref := range imports {
			target, advice := path.Join(path.Dir(f.path), ref), outsideAdvice
			inModels, ofModels := strings.CutPrefix(ref, "@"+engine.Models+"/")
			if place := filepath.Join(dir, filepath.FromSlash(target)); disk.Contains(models, place) {
				inModels, ofModels = filepath.ToSlash(place[len(models)+1:]), true
			}
			switch {
			case ofModels && (ref[0] != '@' || !declared):
				target = path.Join(project.ModelLink, inModels)
				moved := strings.Repeat("../", strings.Count(f.path, "/")) + target
				own[i].data = bytes.ReplaceAll(own[i].data, []byte(`"`+ref+`"`), []byte(`"`+moved+`"`))
			case strings.ContainsAny(ref, "@:") || strings.HasPrefix(ref, "..."):
				continue
			}
			if strings.HasPrefix(target, project.ModelLink+"/") {
				advice = "the models have no such module"
			}
			if !has[target] && !strings.ContainsAny(ref, "*?[{") {
				line := 1 + bytes.Count(f.data[:max(bytes.Index(f.data, []byte(ref)), 0)], []byte("\n"))
				problems.Addf(diag.Position{File: project.Shown(filepath.Join(dir, f.path)), Line: line}, "", "cannot import %s: %s", ref, advice)
			}
		}
	}
	return problems.Err()
}
