package cases

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/tools/internal/render/project"
)

// A File is a file or a package that has tests.
type File struct {
	Path string
	// Units is set if they are the unit tests of a language.
	Units *engines.Language
	// Skip says why they cannot run, if they cannot.
	Skip string

	// root is where the paths in them begin.
	root string
	// mayBeHelper means that it is a program which may only be there to be imported.
	mayBeHelper bool
}

const testsFolder = "tests"

var (
	namesTest     = lazy.Regexp(`\b(Composition|Operation|E2E)Test\b|meta\.dev\.upbound\.io/v1alpha1`)
	namesRunnable = lazy.Regexp(`\b(Composition|Operation)Test\b`)
)

// Find returns the tests at some paths, in the order of their names. Unit tests and YAML may be anywhere.
// A program that yields tests is run only if it is named, or lies below a folder for tests.
func Find(paths ...string) (files []File, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, disk.Cause(err))
		}
		if !info.IsDir() {
			files = append(files, named(path))
			continue
		}
		err = walk(filepath.Clean(path), func(dir string, names []string) { files = append(files, inFolder(dir, names)...) })
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(files), nil
}

// walk visits a folder and those below it, with the names of their files. It passes over what is hidden, linked, generated or vendored.
func walk(dir string, visit func(dir string, names []string)) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", dir, disk.Cause(err))
	}
	var names []string
	for _, e := range entries {
		switch path := filepath.Join(dir, e.Name()); {
		case strings.HasPrefix(e.Name(), "."):
		case !e.IsDir():
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				names = append(names, e.Name())
			}
		case e.Name() != "vendor" && e.Name() != "node_modules" && !disk.Exists(path, output.RecordName) && !disk.Exists(path, "Chart.yaml"):
			if err := walk(path, visit); err != nil {
				return err
			}
		}
	}
	visit(dir, names)
	return nil
}

// place returns where the paths in the tests of a folder begin, and whether that folder is for tests.
func place(dir string) (root string, isForTests bool) {
	absolute, _ := filepath.Abs(dir) // Then reading fails too.
	here, _ := filepath.Abs(".")
	p, err := project.Find(dir)
	isProject := err == nil && (p.Declared || p.Crossplane != nil)
	if isProject && p.Crossplane != nil && disk.Contains(p.Crossplane.Tests, absolute) {
		return p.Root, true
	}
	top := here
	if isProject {
		top = p.Root
	} else if !disk.Contains(here, absolute) {
		top = filepath.Dir(filepath.Dir(absolute))
	}
	for at := absolute; disk.Contains(top, at) && at != filepath.Dir(at); at = filepath.Dir(at) {
		if filepath.Base(at) == testsFolder && isProject {
			return p.Root, at != p.Root
		} else if filepath.Base(at) == testsFolder {
			return filepath.Dir(at), true
		}
	}
	if isProject {
		return p.Root, false
	}
	return here, false
}

func named(file string) File {
	f := File{Path: filepath.Clean(file)}
	if lang := engines.LanguageOf(file); lang != nil && lang.IsTest(file) {
		f.Units = lang
	} else {
		f.root, _ = place(filepath.Dir(file))
	}
	return f
}

func isData(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name))
}

func textOf(dir string, names ...string) (text []byte) {
	for _, name := range names {
		data, _ := document.ReadFile(filepath.Join(dir, name)) // One that cannot be read names nothing.
		text = append(append(text, document.Text(data)...), '\n')
	}
	return text
}

func inFolder(dir string, names []string) (files []File) {
	var data []string
	programs := map[*engines.Language][]string{}
	for _, name := range names {
		switch path, lang := filepath.Join(dir, name), engines.LanguageOf(name); {
		case lang == engines.KCL && lang.IsTest(path):
			files = append(files, File{Path: dir, Units: lang})
		case lang != nil && lang.IsTest(path):
			files = append(files, File{Path: path, Units: lang})
		case lang != nil:
			programs[lang] = append(programs[lang], name)
		case isData(name) && name != "upbound.yaml" && namesTest().Match(textOf(dir, name)):
			data = append(data, name)
		}
	}
	isForeign := func(name string) bool {
		return slices.Contains([]string{".py", ".go", ".gotmpl", ".tmpl"}, filepath.Ext(name))
	}
	if len(data) == 0 && len(programs) == 0 && !slices.ContainsFunc(names, isForeign) {
		return files
	}
	root, isForTests := place(dir)
	add := func(f File, text []byte) {
		// Such a test often needs credentials even to be read.
		if f.root = root; bytes.Contains(text, []byte("E2ETest")) && !namesRunnable().Match(text) {
			f.Skip = NeedsCluster
		}
		files = append(files, f)
	}
	for _, name := range data {
		add(File{Path: filepath.Join(dir, name)}, nil)
	}
	if !isForTests {
		return files
	}
	for _, lang := range engines.Languages {
		switch all := programs[lang]; {
		case len(all) == 0:
		case lang == engines.KCL && slices.Contains(names, lang.Manifest) && (slices.Contains(all, lang.Entry) || namesTest().Match(textOf(dir, all...))):
			add(File{Path: dir, mayBeHelper: !slices.Contains(all, lang.Entry)}, textOf(dir, all...))
		default:
			for _, name := range all {
				if text := textOf(dir, name); name == lang.Entry || namesTest().Match(text) {
					add(File{Path: filepath.Join(dir, name), mayBeHelper: name != lang.Entry}, text)
				}
			}
		}
	}
	if foreign := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isForeign(name) }); namesTest().Match(textOf(dir, foreign...)) {
		add(File{Path: dir, Skip: "is not written in YAML, KCL or Pkl"}, textOf(dir, foreign...))
	}
	return files
}
