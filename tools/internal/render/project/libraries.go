package project

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/kcl"
	"github.com/weft/weft/pkl"
)

// vendoredDir is the folder of a package that has its copies of Weft's libraries, each under its name.
const vendoredDir, k8sName = "vendored", "k8s"

// A consumer is a package of the project's own, with what its programs import.
type consumer struct {
	// dir is from the project's root, with slashes.
	dir      string
	language *engines.Language
}

// needs are the first names of a consumer's imports, such as crossplane.
type needs = map[string]bool

// consumers reads the project's programs. Each belongs to the nearest package of its language.
func (p *Project) consumers() map[consumer]needs {
	all := map[consumer]needs{}
	// A Crossplane project has its programs in packages, and needs none at its root.
	if p.Crossplane == nil {
		all[consumer{".", p.Config.Language}] = needs{}
	}
	_ = fs.WalkDir(os.DirFS(p.Root), ".", func(name string, entry fs.DirEntry, _ error) error { // What cannot be read cannot be run.
		switch language := engines.LanguageOf(name); {
		case entry == nil:
		case entry.IsDir() && name != "." && p.isForeign(name):
			return fs.SkipDir
		case entry.IsDir():
			for _, language := range engines.Languages {
				if disk.Exists(p.path(name), language.Manifest) {
					all[consumer{name, language}] = needs{}
				}
			}
		case language != nil:
			dir := path.Dir(name)
			for all[consumer{dir, language}] == nil && dir != "." {
				dir = path.Dir(dir)
			}
			if owner := all[consumer{dir, language}]; owner != nil {
				noteImports(owner, language, string(regularFile(p.path(name))))
			}
		}
		return nil
	})
	return all
}

// isForeign reports whether a folder is hidden, generated, vendored or another project.
func (p *Project) isForeign(dir string) bool {
	name := path.Base(dir)
	return name[0] == '.' || slices.Contains([]string{vendoredDir, "vendor", "node_modules"}, name) ||
		slices.ContainsFunc([]string{output.RecordName, ConfigName, ".git"}, func(mark string) bool { return disk.Exists(p.path(dir), mark) })
}

func noteImports(into needs, language *engines.Language, text string) {
	if language == engines.KCL {
		for _, dotted := range kcl.Imports(text) {
			name, _, _ := strings.Cut(dotted, ".")
			into[name] = true
		}
		return
	}
	imports, _ := pkl.References(text)
	for _, uri := range imports {
		if name, _, _ := strings.Cut(uri, "/"); strings.HasPrefix(name, "@") {
			into[name[1:]] = true
		}
		callsHost := strings.Contains(uri, libraryDir+"/") || uri[0] == '@' && path.Base(uri) == "generate.pkl"
		into[ReaderCommand] = into[ReaderCommand] || callsHost
	}
}

// libraries adds a copy of each of Weft's libraries that a package imports, and declares it, so that stock tools find it.
// A copy stays for as long as it is declared.
func (plan *Plan) libraries(ctx context.Context) error {
	if plan.project.Config.Language == nil {
		return nil
	}
	all := plan.project.consumers()
	var errs []error
	for _, c := range slices.SortedFunc(maps.Keys(all), func(a, b consumer) int { return strings.Compare(a.dir+a.language.Name, b.dir+b.language.Name) }) {
		if c.language == engines.KCL {
			errs = append(errs, plan.kclLibraries(ctx, c, all[c]))
		} else {
			errs = append(errs, plan.pklLibraries(ctx, c, all[c]))
		}
	}
	plan.readyPrograms()
	return errors.Join(errs...)
}

// manifest returns the path and the text of a package's manifest, as far as it is planned.
func (plan *Plan) manifest(c consumer) (file string, text []byte, err error) {
	file = plan.project.path(path.Join(c.dir, c.language.Manifest))
	if planned, ok := plan.edits[file]; ok {
		return file, planned, nil
	}
	if text, err = os.ReadFile(file); !errors.Is(err, fs.ErrNotExist) {
		return file, text, err
	}
	if c.language == engines.KCL {
		return file, modFile(NameFor(filepath.Base(plan.project.Root)), defaultVersion), nil
	}
	return file, []byte(pklProjectStarter), nil
}

// available lists the libraries for which a package has room. The types of built-in kinds are made for the root alone.
func (plan *Plan) available(c consumer) []string {
	p := plan.project
	names := slices.DeleteFunc(c.language.Libraries(), func(name string) bool {
		dir := p.path(path.Join(c.dir, vendoredDir, name))
		entries, _ := os.ReadDir(dir) // Most are not there.
		return len(entries) > 0 && !disk.Exists(dir, output.RecordName) ||
			slices.ContainsFunc(p.PackageDirs(), func(other string) bool { return disk.Contains(dir, other) })
	})
	if c == (consumer{".", p.Config.Language}) {
		return append([]string{k8sName}, names...)
	}
	return names
}

// vendor adds a library to a package, and returns its files.
func (plan *Plan) vendor(ctx context.Context, c consumer, name string) ([]gen.File, error) {
	folder := path.Join(c.dir, vendoredDir, name)
	if name == k8sName {
		plan.importsK8s = true
		err := plan.k8s(ctx)
		return plan.packages[folder], err
	}
	plan.packages[folder] = c.language.Library(name)
	plan.lock.Packages[folder] = Locked{Library: c.language.Name + " " + libraryDigest(plan.packages[folder])}
	return plan.packages[folder], nil
}

func libraryDigest(files []gen.File) string {
	sum := digest.Canonical.Digester()
	for _, file := range files {
		fmt.Fprintf(sum.Hash(), "%q %d ", file.Path, len(file.Data))
		sum.Hash().Write(file.Data)
	}
	return sum.Digest().String()
}

// staleLibraries has a warning for each copy that another version of Weft wrote.
func (p *Project) staleLibraries() (warnings diag.List) {
	for _, folder := range slices.Sorted(maps.Keys(p.Lock.Packages)) {
		name, sum, _ := strings.Cut(p.Lock.Packages[folder].Library, " ")
		if language := engines.LanguageNamed(name); language != nil && sum != libraryDigest(language.Library(path.Base(folder))) {
			warnings.Addf(diag.Position{File: Shown(p.lockPath())}, "", "%s is the library of another version of Weft; run weft generate", folder)
		}
	}
	return warnings
}

// readyPrograms lays the sources that are planned so far over those on disk. A program that
// defines a kind runs before anything is written, and its package may declare a copy that is missing.
func (plan *Plan) readyPrograms() {
	if plan.opts.Programs == nil {
		return
	}
	overlay := document.Overlay{}
	for folder, files := range plan.packages {
		for _, file := range files {
			isSource := slices.ContainsFunc(engines.Languages, func(l *engines.Language) bool {
				return path.Ext(file.Path) == l.Extension() || path.Base(file.Path) == l.Manifest
			})
			if at := plan.project.path(path.Join(folder, file.Path)); isSource && !holds(at, file.Data) {
				overlay[at] = string(file.Data)
			}
		}
	}
	plan.programs = plan.opts.Programs(overlay)
}

func (plan *Plan) kclLibraries(ctx context.Context, c consumer, imported needs) error {
	dir := plan.project.path(c.dir)
	// A library gives way to an indirect dependency too.
	resolved := regularFile(filepath.Join(dir, "kcl.mod.lock"))
	for _, name := range plan.available(c) {
		file, text, err := plan.manifest(c)
		if err != nil {
			return err
		}
		edited, own, err := withDependency(Shown(file), text, name)
		if err != nil && imported[name] {
			return err
		}
		isDeclared := bytes.Equal(edited, text)
		isTaken := disk.Exists(dir, name) || disk.Exists(dir, name+".k") || bytes.Contains(resolved, []byte("[dependencies."+name+"]"))
		// All generated packages need k8s declared, so that alone does not ask for all its kinds.
		if !own || !isDeclared && isTaken || !imported[name] && (!isDeclared || name == k8sName) {
			continue
		}
		plan.edits[file] = edited
		if _, err := plan.vendor(ctx, c, name); err != nil {
			return err
		}
	}
	return nil
}
