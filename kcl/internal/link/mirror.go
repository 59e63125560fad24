package link

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/disk"
)

const manifest = "kcl.mod"

// mirrored returns the text of each file that the runtime will look for.
func (g *graph) mirrored(c *cut, speculative bool) map[*file]string {
	texts := map[*file]string{}
	// KCL has no type without a value, but no program can guess this one's.
	nothing := strconv.Quote(rand.Text()[:16])
	for _, n := range c.nodes {
		if n.target != nil {
			texts[n.target.files[0]] = "\n" // A package needs a file, even if nothing in it is used.
		}
	}
	for _, f := range g.files {
		var lines []span
		for _, n := range f.nodes {
			lines = append(lines, c.lines(n)...)
		}
		switch {
		case len(lines) == 0 || f.entry:
		case speculative:
			texts[f] = f.renderTight(lines, nothing)
		default:
			texts[f] = f.render(lines)
		}
	}
	// The runtime finds the packages that an entry imports from where it is.
	imported := slices.Collect(maps.Keys(texts))
	for _, entry := range g.main.files {
		if slices.ContainsFunc(imported, func(f *file) bool { return f.root == entry.root }) {
			texts[entry] = entry.src
		}
	}
	return texts
}

// mirror writes a cut to a new folder in parent, and points l at it.
func (g *graph) mirror(c *cut, l *Linked, parent string) error {
	texts, dir := g.mirrored(c, l.Speculative), filepath.Join(parent, rand.Text())
	roots := map[string]string{}
	for f, content := range texts {
		if !disk.Contains(f.root, f.path) {
			return fmt.Errorf("%s is outside its package", f.path)
		}
		if roots[f.root] == "" {
			// The dot keeps one folder's path from being the start of another's.
			roots[f.root] = filepath.Join(dir, strconv.Itoa(len(roots))+".pkg")
			if err := WriteFile(filepath.Join(roots[f.root], manifest), ""); err != nil {
				return err
			}
		}
		if err := WriteFile(filepath.Join(roots[f.root], strings.TrimPrefix(f.path, f.root)), content); err != nil {
			return err
		}
	}
	for i, f := range g.main.files {
		if _, moved := texts[f]; moved {
			l.Entries[i].Path = filepath.Join(roots[f.root], strings.TrimPrefix(f.path, f.root))
		}
	}
	for name, original := range l.Packages {
		l.Packages[name] = cmp.Or(roots[filepath.Clean(original)], original)
	}
	var pairs []string
	for original, mirror := range roots {
		// The runtime resolves symbolic links in some of the paths that it prints.
		if resolved, err := filepath.EvalSymlinks(mirror); err == nil {
			pairs = append(pairs, resolved, original)
		}
		pairs = append(pairs, mirror, original)
	}
	l.restorer = strings.NewReplacer(pairs...)
	return nil
}

// WriteFile writes a scratch file, and the folders that lead to it.
func WriteFile(path, text string) error {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.WriteFile(path, []byte(text), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot write a scratch file: %w", err)
	}
	return nil
}
