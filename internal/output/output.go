// Package output keeps a set of generated files in a folder that may also hold
// the user's own.
//
// A record in the folder, [RecordName], lists the files that are ours. [Write]
// compares the folder with what is wanted (plan.go), stages the new files and a
// journal beside them, and then only renames (transaction.go). The journal is
// enough to undo any part of that, so a failure and a killed run are repaired
// by the same code: the first at once, the second by the next Write. A new folder,
// or a single file, needs no journal: it is made aside and renamed once (whole.go).
//
// A file that holds a Secret is only its owner's to read, from its first byte (private.go).
//
// Every access goes through an [os.Root], and symbolic links inside the folder
// are treated as the user's files: never followed, replaced or removed.
package output

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// A File is a file to write. Path is relative to the folder and uses slashes.
type File struct {
	Path string
	Data []byte
}

// A Summary counts what [Write] did. The record is not counted.
type Summary struct {
	Written   int
	Unchanged int
	Removed   int
}

// Write makes files the generated content of dir, creating dir if need be. It
// replaces what an earlier Write put there, even if edited since, and removes
// what is no longer wanted, with the folders that this empties. A file that
// already has the right bytes is not written, and is ours from then on.
//
// If anything else is in the way, the error is a diag.List that names each
// such path. After any error, dir is as it was. Writers of one folder take
// turns, within a process and between processes.
func Write(dir string, files []File) (Summary, error) {
	if err := checkFiles(dir, files); err != nil {
		return Summary{}, err
	}
	var writes []pendingWrite
	for _, file := range withRecord(files) {
		writes = append(writes, pendingWrite{File: file, mode: modeFor(file, 0)})
	}
	if created, err := createWhole(dir, writes, false); err != nil {
		return Summary{}, err
	} else if created {
		return Summary{Written: len(files)}, nil
	}
	var summary Summary
	err := inFolder(dir, func(root *os.Root) (err error) {
		summary, err = write(root, files)
		return err
	})
	return summary, err
}

// inFolder calls change with dir locked, and rid of what an interrupted run left. If that fails, the folders made for it go.
func inFolder(dir string, change func(*os.Root) error) error {
	f, err := createFolder(dir)
	if err != nil {
		return cannot("write to", dir, err)
	}
	if err = rollBack(f.root); err != nil {
		err = fmt.Errorf("cannot undo an interrupted run: %w", err)
	} else if err = change(f.root); err == nil {
		f.created = nil
	}
	f.abandon()
	return err
}

func write(root *os.Root, files []File) (Summary, error) {
	p, err := newPlan(root, files)
	if err != nil {
		return Summary{}, err
	}
	for _, name := range p.exposed {
		if err := root.Chmod(name, 0o600); err != nil {
			return Summary{}, failure(root, "protect", name, err)
		}
	}
	if err := carryOut(root, p); err != nil {
		return Summary{}, err
	}

	written := len(p.writes)
	if slices.ContainsFunc(p.writes, func(w pendingWrite) bool { return w.Path == RecordName }) {
		written--
	}
	return Summary{Written: written, Unchanged: len(files) - written, Removed: len(p.stale)}, nil
}

// carryOut does all of p or none of it.
func carryOut(root *os.Root, p *plan) error {
	for _, step := range steps(root, p) {
		if err := step(); err != nil {
			if undoErr := rollBack(root); undoErr != nil {
				return fmt.Errorf("%w; the next run will restore the previous output, as this one could not: %w", err, undoErr)
			}
			return err
		}
	}
	// The new output is whole, and the next run clears whatever is left here.
	_ = root.RemoveAll(stagingName)
	return nil
}

// An Action is what [Write] would do to a file.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Remove Action = "remove"
)

// A Change is one way in which a folder is out of date.
type Change struct {
	Path   string
	Action Action
}

// ErrInterrupted is returned by [Diff] for a folder in which a [Write] was killed.
var ErrInterrupted = errors.New("an earlier run was interrupted; generate the files again")

// Diff returns what [Write] would change, the record included, sorted by path.
// It writes nothing, and fails on whatever is in the way as Write would. A file
// that only has CRLF for LF is up to date, because git checks files out so.
func Diff(dir string, files []File) ([]Change, error) {
	if err := checkFiles(dir, files); err != nil {
		return nil, err
	}
	var changes []Change
	f, err := openFolder(dir, false)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		for _, file := range withRecord(files) {
			changes = append(changes, Change{file.Path, Create})
		}
	case err != nil:
		return nil, cannot("read", dir, err)
	default:
		defer f.close()
		if _, err := f.root.Lstat(journalName); err == nil {
			return nil, fmt.Errorf("%s: %w", dir, ErrInterrupted)
		}
		p, err := newPlan(f.root, files)
		if err != nil {
			return nil, err
		}
		changes = p.changes()
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}
