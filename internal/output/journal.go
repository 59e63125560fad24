package output

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
)

const journalVersion = 1

// A journal says what a Write is about to do. While it exists, the folder may
// hold a mixture of old and new files.
type journal struct {
	Version int `json:"version"`
	// Files[i] had its previous content, if any, moved to backupName(i).
	Files []journalEntry `json:"files"`
	// Folders are those being created, outermost first.
	Folders []string `json:"folders"`
}

// A journalEntry describes a file's new content. Sum is empty for a removal.
type journalEntry struct {
	Path string `json:"path"`
	Size int64  `json:"size,omitempty"`
	Sum  string `json:"sha256,omitempty"`
}

// rollBack undoes an unfinished Write, if there is one, and clears the staging
// folder. It may itself be interrupted and run again. Days may have passed
// since the Write, so it goes by what it finds, and keeps whatever has been put
// in the folder meanwhile.
func rollBack(root *os.Root) error {
	j, err := readJournal(root)
	if err != nil {
		return err
	}
	for i, e := range j.Files {
		if err := uninstall(root, e, stagedName(i)); err != nil {
			return err
		}
	}
	for _, dir := range slices.Backward(j.Folders) {
		if at, info, _ := inspect(root, dir); at == dir && info != nil && info.IsDir() {
			_ = root.Remove(dir) // It stays if it is not empty.
		}
	}
	for i, e := range j.Files {
		if err := restore(root, backupName(i), e.Path); err != nil {
			return err
		}
	}
	if info, err := lstat(root, stagingName); info == nil {
		return err
	}
	// The journal goes first, as it is only true of a complete staging folder.
	if err := root.Remove(journalName); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return failure(root, "remove", journalName, err)
	}
	return failure(root, "remove", stagingName, root.RemoveAll(stagingName))
}

// readJournal returns an empty journal if there is none.
func readJournal(root *os.Root) (journal, error) {
	var j journal
	data, err := readList(root, journalName)
	if errors.Is(err, fs.ErrNotExist) {
		return j, nil
	}
	if err != nil {
		return j, err
	}
	err = json.Unmarshal(data, &j)
	if j.Version > journalVersion {
		return j, fmt.Errorf("%s was left by a newer Weft; run that again, or upgrade", display(root, stagingName))
	}
	for _, e := range j.Files {
		if e.Path != RecordName {
			err = cmp.Or(err, checkPath(e.Path))
		}
	}
	for _, dir := range j.Folders {
		err = cmp.Or(err, checkPath(dir))
	}
	if err != nil {
		return j, fmt.Errorf("%s is damaged (%w); delete it and run again", display(root, stagingName), err)
	}
	return j, nil
}

// uninstall moves e's file back to where it was staged, if it came from there
// and has not been changed since.
func uninstall(root *os.Root, e journalEntry, staged string) error {
	if info, err := lstat(root, staged); e.Sum == "" || info != nil || err != nil {
		return err
	}
	at, info, err := inspect(root, e.Path)
	if at != e.Path || info == nil || !info.Mode().IsRegular() || info.Size() != e.Size {
		return err
	}
	data, err := readUpTo(root, e.Path, e.Size)
	if err != nil || sum(data) != e.Sum {
		return err
	}
	return failure(root, "remove", e.Path, root.Rename(e.Path, staged))
}

// restore moves a backup to its place, unless something has taken that.
func restore(root *os.Root, backup, name string) error {
	if info, err := lstat(root, backup); info == nil || !info.Mode().IsRegular() {
		return err
	}
	if _, info, err := inspect(root, name); info != nil || err != nil {
		return err
	}
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return failure(root, "restore", name, err)
	}
	return failure(root, "restore", name, root.Rename(backup, name))
}
