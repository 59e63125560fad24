package output

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"os"
	"slices"
	"strconv"
)

// The staging folder is inside the output so that renames stay within one file
// system. Its files have no extension, so no language's tools take them for source.
// Only the owner can enter it, since an old file keeps its mode there.
const (
	stagingName = ".weft-staging"
	journalName = stagingName + "/journal"
)

func stagedName(i int) string { return stagingName + "/new-" + strconv.Itoa(i) }
func backupName(i int) string { return stagingName + "/old-" + strconv.Itoa(i) }

// steps returns the operations that carry out p, in order. [rollBack] can undo
// any prefix of them but the whole.
func steps(root *os.Root, p *plan) []func() error {
	if len(p.writes) == 0 && len(p.stale) == 0 {
		return nil
	}
	var list []func() error
	add := func(verb, name string, op func() error) {
		list = append(list, func() error { return failure(root, verb, name, op()) })
	}

	// All that needs space comes before anything is changed.
	j := journal{Version: journalVersion, Folders: slices.Compact(slices.Sorted(slices.Values(p.missing)))}
	add("write to", ".", func() error { return root.Mkdir(stagingName, 0o700) })
	for i, w := range p.writes {
		j.Files = append(j.Files, journalEntry{Path: w.Path, Size: int64(len(w.Data)), Sum: sum(w.Data)})
		add("write", w.Path, func() error { return create(root, stagedName(i), w.Data, w.mode, w.Path == RecordName) })
	}
	if p.precious {
		add("write to", ".", func() error { return finishStaged(root, p.writes, stagedName) })
	}
	for _, name := range p.stale {
		j.Files = append(j.Files, journalEntry{Path: name})
	}
	add("write to", ".", func() error {
		data, err := json.Marshal(j)
		if err != nil {
			return err
		}
		return create(root, journalName+".new", data, 0o600, true)
	})
	add("write to", ".", func() error { return root.Rename(journalName+".new", journalName) })

	// Removals come first, since a file may give way to a folder of its name.
	for i, name := range p.stale {
		add("remove", name, func() error { return root.Rename(name, backupName(len(p.writes)+i)) })
	}
	for _, dir := range p.emptied {
		add("remove", dir, func() error { return root.Remove(dir) })
	}
	for _, dir := range j.Folders {
		add("create", dir, func() error { return root.Mkdir(dir, 0o777) })
	}
	for i, w := range p.writes {
		if w.replaces {
			add("replace", w.Path, func() error { return root.Rename(w.Path, backupName(i)) })
		}
		add("write", w.Path, func() error {
			// Rename would overwrite a file made since the plan, or one of ours
			// whose name differs only in case.
			if _, err := root.Lstat(w.Path); err == nil {
				return fs.ErrExist
			}
			return root.Rename(stagedName(i), w.Path)
		})
	}
	add("write to", ".", func() error { return root.Remove(journalName) })
	return list
}

// create writes a new file. Only the record and the journal are worth flushing:
// any other file that a power cut empties is repaired by the next Write.
func create(root *os.Root, name string, data []byte, mode fs.FileMode, flush bool) error {
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, cmp.Or(mode, 0o666)|0o200)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err == nil && flush {
		err = f.Sync()
	}
	return cmp.Or(err, f.Close())
}

func sum(data []byte) string {
	digest := sha256.Sum256(data)
	return hex.EncodeToString(digest[:])
}
