package output

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
)

// A plan is the difference between a folder and the files wanted in it.
type plan struct {
	writes   []pendingWrite // The record, if it changes, is last.
	stale    []string       // Files of ours that are no longer wanted.
	emptied  []string       // Folders that hold only stale files, innermost first.
	missing  []string       // Folders to create, once for each file in them.
	exposed  []string       // Files with the right bytes, whose secrets others can read.
	precious bool           // The files are the user's, so no later run can make them again.
}

type pendingWrite struct {
	File
	replaces bool
	crlfOnly bool        // The present file differs only in its line endings.
	mode     fs.FileMode // Zero leaves the mode to the umask.
}

// create adds a new file, and its folders from the path at downwards.
func (p *plan) create(f File, mode fs.FileMode, at string) {
	p.missing = append(p.missing, slices.DeleteFunc(parents(f.Path), func(dir string) bool { return len(dir) < len(at) })...)
	p.writes = append(p.writes, pendingWrite{File: f, mode: modeFor(f, mode)})
}

func (p *plan) changes() []Change {
	var changes []Change
	for _, w := range p.writes {
		switch {
		case !w.replaces:
			changes = append(changes, Change{w.Path, Create})
		case !w.crlfOnly:
			changes = append(changes, Change{w.Path, Update})
		}
	}
	for _, name := range p.stale {
		changes = append(changes, Change{name, Remove})
	}
	return changes
}

// A planner builds a plan. It only reads.
type planner struct {
	plan
	root      *os.Root
	owned     map[string]bool
	leaving   map[string]bool          // The stale files and emptied folders.
	byFold    map[string][]fs.FileInfo // The same, by lower-case path.
	conflicts diag.List
}

func newPlan(root *os.Root, files []File) (*plan, error) {
	owned, err := readRecord(root)
	if err != nil {
		return nil, err
	}
	p := planner{root: root, owned: owned, leaving: map[string]bool{}, byFold: map[string][]fs.FileInfo{}}
	files = withRecord(files)
	if err := p.findStale(files); err != nil {
		return nil, err
	}
	if err := p.findEmptied(files); err != nil {
		return nil, err
	}
	for _, f := range files {
		if err := p.place(f); err != nil {
			return nil, err
		}
	}
	return &p.plan, p.conflicts.Err()
}

func (p *planner) findStale(files []File) error {
	unwanted := maps.Clone(p.owned)
	for _, f := range files {
		delete(unwanted, f.Path)
	}
	for _, name := range slices.Sorted(maps.Keys(unwanted)) {
		at, info, err := inspect(p.root, name)
		if err != nil {
			return err
		}
		// We write only regular files, so anything else there now is the user's.
		if at == name && info != nil && info.Mode().IsRegular() {
			p.stale = append(p.stale, name)
			p.leave(name, info)
		}
	}
	return nil
}

func (p *planner) findEmptied(files []File) error {
	candidates := map[string]bool{}
	for _, name := range p.stale {
		for _, dir := range parents(name) {
			candidates[dir] = true
		}
	}
	for _, f := range files {
		for _, dir := range parents(f.Path) {
			delete(candidates, dir)
		}
	}
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(candidates))) {
		entries, err := fs.ReadDir(p.root.FS(), dir)
		if err != nil {
			return failure(p.root, "read", dir, err)
		}
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !p.leaving[dir+"/"+e.Name()] }) {
			continue
		}
		info, err := p.root.Lstat(dir)
		if err != nil {
			return failure(p.root, "read", dir, err)
		}
		p.emptied = append(p.emptied, dir)
		p.leave(dir, info)
	}
	return nil
}

func (p *planner) leave(name string, info fs.FileInfo) {
	p.leaving[name] = true
	fold := strings.ToLower(name)
	p.byFold[fold] = append(p.byFold[fold], info)
}

// leaves reports whether what was found at name is about to be removed. Where
// the file system ignores case, that may be under another spelling.
func (p *planner) leaves(name string, info fs.FileInfo) bool {
	return p.leaving[name] ||
		slices.ContainsFunc(p.byFold[strings.ToLower(name)], func(gone fs.FileInfo) bool { return os.SameFile(gone, info) })
}

// place decides what to do about one wanted file.
func (p *planner) place(f File) error {
	for _, at := range append(parents(f.Path), f.Path) {
		info, err := lstat(p.root, at)
		if err != nil {
			return err
		}
		switch {
		case info == nil || p.leaves(at, info):
			p.create(f, 0, at)
			return nil
		case at == f.Path && info.Mode().IsRegular():
			return p.compare(f, info)
		case at == f.Path || !info.IsDir():
			p.conflict(at, info.Mode())
			return nil
		}
	}
	return nil
}

// compare decides what to do about a file that exists.
func (p *planner) compare(f File, info fs.FileInfo) error {
	// Converting line endings at most doubles a file, so more need not be read.
	present, err := readUpTo(p.root, f.Path, min(info.Size(), 2*int64(len(f.Data))+1))
	if err != nil {
		return err
	}
	if bytes.Equal(present, f.Data) {
		if mode := info.Mode().Perm(); mode&others != 0 && modeFor(f, mode) != mode {
			p.exposed = append(p.exposed, f.Path)
		}
		return nil
	}
	crlfOnly := bytes.Equal(bytes.ReplaceAll(present, []byte("\r\n"), []byte("\n")), f.Data)
	if !p.owned[f.Path] && !crlfOnly {
		p.conflict(f.Path, 0)
		return nil
	}
	p.writes = append(p.writes, pendingWrite{File: f, replaces: true, crlfOnly: crlfOnly, mode: modeFor(f, 0)})
	return nil
}

func (p *planner) conflict(name string, mode fs.FileMode) {
	what := "a file that Weft did not write"
	switch {
	case mode.IsDir():
		what = "a folder"
	case mode&fs.ModeSymlink != 0:
		what = "a symbolic link"
	}
	p.conflicts.Addf(diag.Position{File: display(p.root, name)}, "", "%s is in the way; move it, or choose another folder", what)
}
