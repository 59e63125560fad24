package output

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/internal/disk"
)

// An Edit changes one of the user's own files.
type Edit struct {
	// Path is relative to the folder and uses slashes.
	Path string
	// Old is what the file held when it was read, or nil if there must be none.
	Old []byte
	// New is what it is to hold, or nil to remove it.
	New []byte
	// Mode gives the permissions. Zero keeps those of the old file.
	// Whatever it says, only the owner can use a file that holds a Secret.
	Mode fs.FileMode
}

// Apply makes all of the edits or none, creating dir if need be, and leaves no
// record. It refuses a file that no longer holds what was read, and any path
// through a symbolic link. If the process is killed, [Recover] or the next
// Apply puts the old files back.
func Apply(dir string, edits []Edit) error {
	var (
		written []File
		writes  []pendingWrite
	)
	for _, e := range edits {
		if e.New != nil {
			file := File{e.Path, e.New}
			written, writes = append(written, file), append(writes, pendingWrite{File: file, mode: modeFor(file, e.Mode)})
		} else if err := checkPath(e.Path); err != nil {
			return fmt.Errorf("cannot remove %q: %w", e.Path, err)
		}
	}
	if err := checkFiles(dir, written); err != nil {
		return err
	}
	if !slices.ContainsFunc(edits, func(e Edit) bool { return e.Old != nil }) {
		if created, err := createWhole(dir, writes, true); created || err != nil {
			return err
		}
	}
	return inFolder(dir, func(root *os.Root) error {
		p, err := planEdits(root, edits)
		if err != nil {
			return err
		}
		return carryOut(root, p)
	})
}

// Recover undoes an [Apply] that was killed in dir, if there was one. Call it
// before reading the files.
func Recover(dir string) error {
	if !disk.Exists(dir, stagingName) {
		return nil
	}
	return inFolder(dir, func(*os.Root) error { return nil })
}

// IsReserved reports whether a file or folder of this name is never the user's to edit.
func IsReserved(name string) bool {
	return name == RecordName || name == lockName || name == ".git" || strings.HasPrefix(name, stagingName)
}

func planEdits(root *os.Root, edits []Edit) (*plan, error) {
	p := &plan{precious: true}
	removed := map[string]bool{}
	for _, e := range edits {
		removed[e.Path] = e.New == nil
	}
	for _, e := range edits {
		at, info, err := inspect(root, e.Path)
		if err != nil {
			return nil, err
		}
		if at != e.Path && removed[at] { // A file gives way to a folder.
			info = nil
		}
		if err := checkOld(root, e, at, info); err != nil {
			return nil, failure(root, "change", e.Path, err)
		}
		switch file := (File{e.Path, e.New}); {
		case e.New == nil && info != nil:
			p.stale = append(p.stale, e.Path)
		case e.New == nil:
		case info == nil:
			p.create(file, e.Mode, at)
		default:
			p.writes = append(p.writes, pendingWrite{File: file, replaces: true, mode: modeFor(file, cmp.Or(e.Mode, info.Mode().Perm()))})
		}
	}
	return p, nil
}

// checkOld says how what was found at an edit's path differs from what it expects.
func checkOld(root *os.Root, e Edit, at string, info fs.FileInfo) error {
	switch {
	case info == nil && e.Old == nil:
		return nil
	case info == nil:
		return errors.New("it has been removed since it was read")
	case info.Mode()&fs.ModeSymlink != 0:
		return fmt.Errorf("%s is a symbolic link", at)
	case at != e.Path || e.Old == nil || !info.Mode().IsRegular():
		return fmt.Errorf("%s is in the way", at)
	}
	present, err := readUpTo(root, e.Path, int64(len(e.Old))+1)
	if err == nil && !bytes.Equal(present, e.Old) {
		return errors.New("it has changed since it was read")
	}
	return err
}

// finishStaged gives the staged files their modes and flushes them. It does many
// at once, which a file system serves with few writes of its own journal.
func finishStaged(root *os.Root, writes []pendingWrite, staged func(i int) string) error {
	var all errgroup.Group
	all.SetLimit(64)
	for i, w := range writes {
		all.Go(func() error { return finish(root, staged(i), w.mode) })
	}
	return all.Wait()
}

func finish(root *os.Root, name string, mode fs.FileMode) error {
	f, err := root.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if mode != 0 {
		err = f.Chmod(mode)
	}
	return cmp.Or(err, f.Sync(), f.Close())
}
