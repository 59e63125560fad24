package publish

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/disk"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/fetch/git"
)

// maxIgnoredShown is how many of the ignored files and folders a warning names.
const maxIgnoredShown = 5

// A pathSet has files, and the folders that lead to them.
type pathSet map[string]bool

func (s pathSet) add(name string) {
	for ; name != "." && name != "/" && !s[name]; name = path.Dir(name) {
		s[name] = true
	}
}

// unignored returns what git does not ignore in dir, or nil if nothing can be ignored.
func unignored(ctx context.Context, dir string) (pathSet, error) {
	names, ok, err := git.Unignored(ctx, disk.Real(dir))
	if err != nil {
		return nil, fmt.Errorf("cannot tell what git ignores in %s: %w", dir, err)
	}
	if !ok {
		return nil, nil
	}
	kept := pathSet{".": true}
	for _, name := range names {
		kept.add(name)
	}
	return kept, nil
}

// ignores reports whether git ignores a file or a folder, or what a link leads to, and the package can do without it.
func (r *reader) ignores(name string) bool {
	if r.kept == nil || r.needed[name] {
		return false
	}
	place := filepath.Join(r.dir, filepath.FromSlash(name))
	// Git knows nothing of the names behind a link to a folder.
	if own := path.Join(disk.RealName(r.dir, filepath.Dir(place)), path.Base(name)); !r.kept[own] {
		return true
	}
	target := disk.RealName(r.dir, place)
	return filepath.IsLocal(target) && !r.kept[target]
}

// addNeeded adds the ignored files that the given ones need, directly or not, and reports whether there were any.
func (r *reader) addNeeded(files []file) (added bool) {
	for queue := slices.Clone(files); len(queue) > 0 && r.needs != nil; queue = queue[1:] {
		from := queue[0]
		imports, reads := r.needs(r.root.FS(), from)
		for i, name := range slices.Concat(imports, reads) {
			if info, err := r.root.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes || !r.ignores(name) {
				continue
			}
			data, err := r.root.ReadFile(name)
			if err == nil && i >= len(imports) && (holdsSecret(name, data) || readsAsSecret(from, name)) {
				r.job.Warnings.Addf(diag.Position{File: filepath.Join(r.dir, name)}, "",
					"left out, as git ignores it and it holds a secret; the package's users must supply what %s reads", from.path)
				continue
			}
			// Packing reports a file that cannot be read.
			r.needed.add(name)
			queue, added = append(queue, file{name, data}), true
		}
	}
	return added
}

// holdsSecret reports whether a file has a Secret or a credential, or is named as if it had.
func holdsSecret(name string, data []byte) bool {
	p := conceal.Program{Given: map[string]string{name: string(data)}}
	if path.Ext(name) == ".k" {
		p = conceal.Program{Sources: p.Given}
	}
	return strings.Contains(strings.ToLower(path.Base(name)), "secret") || conceal.Holds(name, data) || p.HasSecrets()
}

// readsAsSecret reports whether a program reads a file into a Secret, or as a credential.
func readsAsSecret(program file, name string) bool {
	const content = "what the file holds"
	read := func(_, argument string) string {
		if matched, _ := path.Match(path.Base(argument), path.Base(name)); matched { // What is no glob is no such name.
			return content
		}
		return ""
	}
	secrets := conceal.Program{Pkl: isPkl(program), Sources: map[string]string{"": string(program.data)}, Read: read}.Secrets()
	return secrets.Hide(content) != content
}

// noteIgnored records what is left out, unless it is a folder or a device that git would have nothing of.
func (r *reader) noteIgnored(name string, entry fs.DirEntry) {
	if inner, _ := fs.ReadDir(r.root.FS(), name); len(inner) > 0 || entry.Type()&^fs.ModeSymlink == 0 {
		r.ignored = append(r.ignored, name)
	}
}

func (r *reader) warnOfIgnored() {
	if len(r.ignored) == 0 {
		return
	}
	names := strings.Join(r.ignored[:min(len(r.ignored), maxIgnoredShown)], ", ")
	if more := len(r.ignored) - maxIgnoredShown; more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	r.job.ignoredAny = true
	r.job.Warnings.Addf(diag.Position{File: r.dir}, "", "left out what git ignores: %s", names)
}
