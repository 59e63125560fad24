package upstream

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/output"
)

// A Tree is the files of a package and its subpackages.
type Tree struct {
	Files kptfile.Files
	// Executable marks the files that can be run. It may be nil.
	Executable map[string]bool
}

func newTree() Tree { return Tree{kptfile.Files{}, map[string]bool{}} }

// Read reads a package from the disk, after undoing a write that was killed there.
func Read(dir string) (Tree, error) {
	files, err := kptfile.ReadDir(dir, true)
	if err != nil {
		return Tree{}, err
	}
	t := Tree{files, map[string]bool{}}
	for name := range files {
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil {
			return Tree{}, err
		}
		t.Executable[name] = info.Mode()&0o100 != 0
	}
	return t, nil
}

// Edits returns what turns t into after, for [output.Apply]. Those that only change a mode come last.
func (t Tree) Edits(after Tree) []output.Edit {
	edits := t.Files.Edits(after.Files)
	for _, name := range after.Files.Names() {
		if data := after.Files[name]; t.Files[name] != nil && bytes.Equal(t.Files[name], data) && t.Executable[name] != after.Executable[name] {
			edits = append(edits, output.Edit{Path: name, Old: data, New: data})
		}
	}
	for i, e := range edits {
		if e.New != nil && t.Executable[e.Path] != after.Executable[e.Path] {
			edits[i].Mode = modeOf(after.Executable[e.Path])
		}
	}
	return edits
}

func modeOf(executable bool) fs.FileMode {
	if executable {
		return 0o755
	}
	return 0o644
}

// Diff returns edits as a unified diff without secrets, with paths for patch -p1.
// The package's other files, which may be nil, tell what else is secret.
func Diff(edits []output.Edit, files kptfile.Files) []byte {
	var changes []conceal.Change
	for i, e := range edits {
		changes = append(changes, conceal.Change{Name: e.Path, From: "a/" + e.Path, To: "b/" + e.Path, Old: e.Old, New: e.New})
		if e.Old == nil {
			changes[i].From = "/dev/null"
		} else if e.New == nil {
			changes[i].To = "/dev/null"
		}
	}
	for name, data := range files {
		changes = append(changes, conceal.Change{Name: name, Old: data, New: data})
	}
	var out bytes.Buffer
	for i, text := range conceal.Diff(changes)[:len(edits)] {
		e, from, to := edits[i], changes[i].From, changes[i].To
		_, hunks, _ := bytes.Cut(text, []byte("\n"))
		switch {
		case len(hunks) == 0:
			fmt.Fprintf(&out, "Files %s and %s differ only in mode or existence\n", from, to)
		case bytes.IndexByte(e.Old, 0) >= 0 || bytes.IndexByte(e.New, 0) >= 0:
			fmt.Fprintf(&out, "Binary files %s and %s differ\n", from, to)
		default:
			out.Write(hunks)
		}
	}
	return out.Bytes()
}

func (t Tree) clone() Tree {
	out := newTree()
	maps.Copy(out.Files, t.Files)
	maps.Copy(out.Executable, t.Executable)
	return out
}

// sub returns what lies in a folder.
func (t Tree) sub(dir string) Tree {
	out := newTree()
	for name, data := range t.Files {
		if rest, ok := strings.CutPrefix(name, dir+"/"); ok {
			out.Files[rest], out.Executable[rest] = data, t.Executable[name]
		}
	}
	return out
}

// graft replaces what lies in a folder.
func (t Tree) graft(dir string, sub Tree) {
	maps.DeleteFunc(t.Files, func(name string, _ []byte) bool { return strings.HasPrefix(name, dir+"/") })
	for name, data := range sub.Files {
		t.Files[dir+"/"+name], t.Executable[dir+"/"+name] = data, sub.Executable[name]
	}
}

// kptfileIn returns the Kptfile of a folder, or nil if there is none that parses.
func (t Tree) kptfileIn(dir string) *kptfile.Kptfile {
	name := path.Join(dir, kptfile.Name)
	k, err := kptfile.Parse(name, t.Files[name])
	if err != nil {
		return nil
	}
	return k
}

// nested returns the outermost subpackages that have an upstream of their own.
func (t Tree) nested() []string {
	var dirs []string
	for name := range t.Files {
		if dir := path.Dir(name); dir != "." && path.Base(name) == kptfile.Name && hasUpstream(t.kptfileIn(dir)) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		return slices.ContainsFunc(dirs, func(outer string) bool { return strings.HasPrefix(dir, outer+"/") })
	})
}

func hasUpstream(k *kptfile.Kptfile) bool {
	return k != nil && k.Upstream != nil && k.Upstream.Git.Repo != ""
}
