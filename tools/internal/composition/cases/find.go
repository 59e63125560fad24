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
	// mustYield means that it would be of no use without a test.
	mustYield bool
	// namesOnlyE2E excuses a program that fails, as such a test often needs credentials even to be read.
	namesOnlyE2E bool
}

const testsFolder = "tests"

var (
	namesTest     = lazy.Regexp(`\b(Composition|Operation|E2E)Test\b|meta\.dev\.upbound\.io/v1alpha1`)
	namesRunnable = lazy.Regexp(`\b(Composition|Operation)Test\b`)
	hasLambda     = lazy.Regexp(`(?m)^test_\w*[^=\n]*=\s*lambda\b`)
	// reference finds an import, the name of a program, or a path dependency.
	reference = lazy.Regexp(`(?m)^\s*import\s+\S+|[\w.-]+\.(?:k|pkl)\b|\bpath\s*=\s*"[^"]*"`)
	separator = lazy.Regexp(`[\s./"]+`)
)

// Find returns the tests at some paths, in the order of their names. Unit tests and YAML may be anywhere.
// A program that yields tests is run only if it is named, or lies below a folder for tests.
func Find(paths ...string) (files []File, err error) {
	f := &finder{}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, disk.Cause(err))
		}
		if !info.IsDir() {
			files = append(files, named(path))
			continue
		}
		err = output.Walk(filepath.Clean(path), func(dir string, names []string) { files = append(files, f.inFolder(dir, names)...) })
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(files), nil
}

// place returns where the paths in the tests of a folder begin, and the folder for tests that it is in, if any.
func place(dir string) (root, tests string) {
	absolute, _ := filepath.Abs(dir) // Then reading fails too.
	root, _ = filepath.Abs(".")
	top := root
	p, err := project.Find(dir)
	isProject := err == nil && project.IsDeclared(p.Root)
	switch {
	case isProject && p.Crossplane != nil && disk.Contains(p.Crossplane.Tests, absolute):
		return p.Root, p.Crossplane.Tests
	case isProject:
		root, top = p.Root, p.Root
	case !disk.Contains(top, absolute):
		top = filepath.Dir(filepath.Dir(absolute))
	}
	for at := absolute; disk.Contains(top, at) && at != filepath.Dir(at); at = filepath.Dir(at) {
		switch {
		case filepath.Base(at) != testsFolder:
		case !isProject:
			return filepath.Dir(at), at
		case at != root:
			return root, at
		}
	}
	return root, ""
}

func named(file string) File {
	f := File{Path: filepath.Clean(file)}
	if hasUnits(file) {
		f.Units = engines.LanguageOf(file)
	} else {
		f.root, _ = place(filepath.Dir(file))
		f.mustYield = true
	}
	return f
}

func hasUnits(file string) bool {
	lang := engines.LanguageOf(file)
	return lang != nil && lang.IsTest(file) && (lang != engines.KCL || hasLambda().Match(textOf("", file)))
}

func isData(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name))
}

// textOf returns the text of some files, without their lines of comment.
func textOf(dir string, names ...string) (text []byte) {
	for _, name := range names {
		data, _ := document.ReadFile(filepath.Join(dir, name)) // One that cannot be read names nothing.
		text = append(append(text, document.Text(data)...), '\n')
	}
	return withoutComments(text)
}

func withoutComments(text []byte) []byte {
	kept := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		if start := bytes.TrimSpace(line); !bytes.HasPrefix(start, []byte("#")) && !bytes.HasPrefix(start, []byte("//")) {
			kept = append(kept, line...)
		}
	}
	return kept
}

// hasTest spares most manifests the expression, which is slow on a large CRD.
func hasTest(text []byte) bool {
	return (bytes.Contains(text, []byte("Test")) || bytes.Contains(text, []byte(project.UpboundGroup))) && namesTest().Match(text)
}

// A finder knows, for each folder of tests, the words in what its files import or name.
type finder struct {
	used lazy.Map[string, map[string]bool]
}

// isUsed reports whether the tests seem to import or name a file or a folder.
func (f *finder) isUsed(tests, path string) bool {
	used := f.used.Get(tests, func() map[string]bool {
		words := map[string]bool{}
		_ = output.Walk(tests, func(dir string, names []string) { // The walk that finds tests reports an error.
			names = slices.DeleteFunc(names, func(name string) bool {
				return !isData(name) && engines.LanguageOf(name) == nil && name != engines.KCL.Manifest
			})
			for _, found := range reference().FindAll(textOf(dir, names...), -1) {
				for _, word := range separator().Split(string(found), -1) {
					words[word] = true
				}
			}
		})
		return words
	})
	name, folder := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), filepath.Base(filepath.Dir(path))
	return name != "main" && used[name] || filepath.Ext(path) == engines.KCL.Extension() && folder != testsFolder && used[folder]
}

func (f *finder) inFolder(dir string, names []string) (files []File) {
	var data, programs, foreign []string
	for _, name := range names {
		switch path, lang := filepath.Join(dir, name), engines.LanguageOf(name); {
		case lang == engines.KCL && hasUnits(path):
			files = append(files, File{Path: dir, Units: lang})
		case hasUnits(path):
			files = append(files, File{Path: path, Units: lang})
		case lang != nil:
			programs = append(programs, name)
		case isData(name) && name != project.UpboundName && hasTest(textOf(dir, name)):
			data = append(data, name)
		case slices.Contains([]string{".py", ".go", ".gotmpl", ".tmpl"}, filepath.Ext(name)):
			foreign = append(foreign, name)
		}
	}
	if len(data)+len(programs)+len(foreign) == 0 {
		return files
	}
	root, tests := place(dir)
	// The KCL files of a folder are one package to its unit tests.
	servesUnits := slices.ContainsFunc(files, func(f File) bool { return f.Units == engines.KCL })
	for _, name := range data {
		files = append(files, File{Path: filepath.Join(dir, name), root: root})
	}
	add := func(path string, isKCL bool, text []byte) {
		isHelper := isKCL && servesUnits || tests != "" && f.isUsed(tests, path)
		if !isHelper || hasTest(text) {
			files = append(files, File{Path: path, root: root, mustYield: !isHelper, namesOnlyE2E: bytes.Contains(text, []byte("E2ETest")) && !namesRunnable().Match(text)})
		}
	}
	var whole []string
	for _, name := range programs {
		switch path, lang := filepath.Join(dir, name), engines.LanguageOf(name); {
		case lang == engines.KCL && tests != "" && slices.Contains(names, lang.Manifest) && !lang.IsTest(path):
			whole = append(whole, name)
		case tests != "" || lang.IsTest(path):
			add(path, lang == engines.KCL, textOf(dir, name))
		}
	}
	if len(whole) > 0 {
		add(dir, true, textOf(dir, whole...))
	}
	if tests != "" && hasTest(textOf(dir, foreign...)) {
		files = append(files, File{Path: dir, Skip: "is not written in YAML, KCL or Pkl"})
	}
	return files
}
