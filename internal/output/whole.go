package output

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// draftName is what is being made, inside its workshop.
const draftName = "new"

// workshopFor names the folder beside target in which that is made, to be renamed
// into place. The name is fixed, so the next run clears what a killed one left.
func workshopFor(target string) string {
	return filepath.Join(filepath.Dir(target), stagingName+"-"+sum([]byte(filepath.Base(target)))[:12])
}

// inWorkshop calls build with target's workshop, empty and locked, and then
// removes that. Build puts its draft in place by calling install.
func inWorkshop(target string, build func(root *os.Root, install func() error) error) error {
	dir := workshopFor(target)
	f, err := createFolder(dir)
	if err != nil {
		return cannot("write to", target, err)
	}
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		f.close()
		return fmt.Errorf("cannot use %s: the name is reserved for Weft; move this away", dir)
	}
	if len(f.created) == 0 {
		f.created = []string{dir}
	}
	defer f.abandon()
	if err := failure(f.root, "remove", draftName, f.root.RemoveAll(draftName)); err != nil {
		return err
	}
	defer func() { _ = f.root.RemoveAll(draftName) }() // The next run tries again.
	return build(f.root, func() error { return os.Rename(filepath.Join(dir, draftName), target) })
}

// createWhole makes dir with its files in one step, so that a killed run leaves no
// folder that the next would take for the user's. It does nothing if dir exists.
func createWhole(dir string, writes []pendingWrite, precious bool) (created bool, err error) {
	dir = clean(dir)
	isAbsent := func() bool { return len(absent(dir)) > 0 }
	if !isAbsent() {
		_ = os.Remove(workshopFor(dir)) // An empty one stays if a run was killed at its very end.
		return false, nil
	}
	err = inWorkshop(dir, func(root *os.Root, install func() error) error {
		if !isAbsent() {
			return fs.ErrExist
		}
		drafted := func(i int) string { return draftName + "/" + writes[i].Path }
		err, made := root.Mkdir(draftName, 0o777), draftName
		for i := 0; i < len(writes) && err == nil; i++ {
			if parent := path.Dir(drafted(i)); parent != made {
				err, made = root.MkdirAll(parent, 0o777), parent
			}
			if err == nil {
				err = create(root, drafted(i), writes[i].Data, writes[i].mode, writes[i].Path == RecordName)
			}
			if err != nil {
				return cannot("write", filepath.Join(dir, writes[i].Path), err)
			}
		}
		if err == nil && precious {
			err = finishStaged(root, writes, drafted)
		}
		if err == nil {
			err = install()
		}
		return cannot("write to", dir, err)
	})
	if err != nil && !isAbsent() { // Another run was first.
		return false, nil
	}
	return err == nil, err
}
