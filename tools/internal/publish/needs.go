package publish

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/gobwas/glob"

	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/kcl"
	"github.com/weft/weft/pkl"
	"github.com/weft/weft/schemas/archive"
)

// A needsFunc returns the paths that a file of a package imports, and those that it reads as data or only seems to use.
// They need not exist.
type needsFunc func(fsys fs.FS, f file) (imports, reads []string)

var (
	kclRead        = lazy.Regexp(`(?m)^[^#\n]*?\bfile\.(?:read|glob)\(\s*(?:file\.modpath\(\)\s*\+\s*)?["'](?:\$\{file\.modpath\(\)\})?([^"'\n]+)["']`)
	kclDeclaration = lazy.Regexp(`(?m)^(?:(?:schema|mixin|protocol|rule|type) +(\w+)|(\w+) *[=:])`)
	// kclUse has a group for a name that is neither a field nor a key, outside comments and constant strings.
	kclUse = lazy.Regexp(`(?m)^[ \t]+\w+\??:|#.*|"[^"$\n]*"|'[^'$\n]*'|\.\w+|\w+ *=[^=\w]|(\w+)`)
)

// besides returns the files that describe a generated package, beside its manifest.
func besides(dir string) []string {
	return []string{path.Join(dir, "index.json"), path.Join(dir, archive.FileName)}
}

// kclNeeds follows KCL's imports.
type kclNeeds struct {
	// packages has the folders that a name may stand for: the package itself, and its path dependencies.
	packages map[string][]string
	// declared has, for each folder, the files that declare a name, and listed the imports that have been answered.
	declared map[string]map[string][]string
	listed   map[string]bool
}

func newKCLNeeds() *kclNeeds {
	return &kclNeeds{map[string][]string{}, map[string]map[string][]string{}, map[string]bool{}}
}

func (n *kclNeeds) addPackage(name, dir string) {
	name = strings.ReplaceAll(name, "-", "_")
	n.packages[name] = append(n.packages[name], dir)
}

// module returns the files that a path may stand for, the first time that it is asked.
func (n *kclNeeds) module(fsys fs.FS, name string) []string {
	if n.listed[name] {
		return nil
	}
	n.listed[name] = true
	files, _ := fs.Glob(fsys, path.Join(name, "*.k")) // A name that is no glob has no files.
	return append(slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.k") }), name+".k")
}

func (n *kclNeeds) of(fsys fs.FS, f file) (imports, reads []string) {
	dir, text := path.Dir(f.path), string(f.data)
	if path.Base(f.path) == kclManifest {
		var mod struct{ Profile struct{ Entries []string } }
		_ = toml.Unmarshal(f.data, &mod) // A manifest that matters has been read before.
		for _, entry := range mod.Profile.Entries {
			bases := []string{dir}
			if variable, rest, ok := strings.Cut(entry, "KCL_MOD}"); ok {
				if entry = rest; variable != "${" {
					bases = n.packages[strings.ReplaceAll(strings.Trim(variable, "${:"), "-", "_")]
				}
			}
			for _, base := range bases {
				imports = slices.Concat(imports, matching(fsys, path.Join(base, entry)), n.module(fsys, path.Join(base, entry)))
			}
		}
		return append(imports, besides(dir)...), nil
	}
	if path.Ext(f.path) != ".k" {
		return nil, nil
	}
	roots := []string{"."}
	for at := dir; at != "."; at = path.Dir(at) {
		if _, err := fs.Stat(fsys, path.Join(at, kclManifest)); err == nil {
			roots = append(roots, at)
		}
	}
	for _, dotted := range kcl.Imports(text) {
		rest := strings.TrimLeft(dotted, ".")
		name, bases := strings.ReplaceAll(rest, ".", "/"), roots
		if dots := len(dotted) - len(rest); dots > 0 {
			bases = []string{path.Join(dir, strings.Repeat("../", dots-1))}
		} else {
			first, inner, _ := strings.Cut(name, "/")
			for _, base := range n.packages[first] {
				imports = append(imports, n.module(fsys, path.Join(base, inner))...)
			}
		}
		for _, base := range bases {
			imports = append(imports, n.module(fsys, path.Join(base, name))...)
		}
	}
	for _, found := range kclRead().FindAllStringSubmatch(text, -1) {
		for _, base := range append(roots, dir) {
			reads = append(reads, matching(fsys, path.Join(base, found[1]))...)
		}
	}
	return imports, append(reads, n.neighbours(fsys, f)...)
}

// neighbours returns the files of f's folder whose names it uses, for which KCL needs no import.
func (n *kclNeeds) neighbours(fsys fs.FS, f file) (files []string) {
	dir := path.Dir(f.path)
	if n.declared[dir] == nil {
		n.declared[dir] = map[string][]string{}
		all, _ := fs.Glob(fsys, path.Join(dir, "*.k")) // As in module.
		for _, name := range all {
			data, _ := fs.ReadFile(fsys, name) // What cannot be read declares nothing.
			for _, found := range kclDeclaration().FindAllSubmatch(data, -1) {
				declared := string(found[1]) + string(found[2])
				n.declared[dir][declared] = append(n.declared[dir][declared], name)
			}
		}
	}
	seen := map[string]bool{}
	for _, found := range kclUse().FindAllSubmatch(f.data, -1) {
		if name := string(found[1]); !seen[name] && !slices.Contains(n.declared[dir][name], f.path) {
			seen[name], files = true, append(files, n.declared[dir][name]...)
		}
	}
	return files
}

// pklNeeds follows the imports and reads of Pkl that stay in the package.
func pklNeeds(fsys fs.FS, f file) (imports, reads []string) {
	if !isPkl(f) {
		return nil, nil
	}
	resolve := func(refs []string) (names []string) {
		for _, ref := range refs {
			rest, upward := strings.CutPrefix(ref, "...")
			if rest == "" {
				rest = path.Base(f.path)
			}
			for dir := path.Dir(f.path); !strings.Contains(ref, ":"); dir = path.Dir(dir) {
				if names = append(names, matching(fsys, path.Join(dir, rest))...); !upward || dir == "." {
					break
				}
			}
		}
		return names
	}
	imports, reads = pkl.References(string(f.data))
	return append(resolve(imports), besides(".")...), resolve(reads)
}

// matching returns a path, and the files that it matches if it is a glob.
func matching(fsys fs.FS, pattern string) []string {
	names, wild := []string{pattern}, strings.IndexAny(pattern, "*?[{")
	if g, err := glob.Compile(pattern, '/'); wild >= 0 && err == nil {
		_ = fs.WalkDir(fsys, path.Dir(pattern[:wild]+"x"), func(name string, _ fs.DirEntry, _ error) error { // What cannot be read matches nothing.
			if g.Match(name) {
				names = append(names, name)
			}
			return nil
		})
	}
	return names
}
