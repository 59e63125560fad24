package archive

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Patch returns what turns one archive into another when it is given to [Open]: a zip file of
// the entries that are new or changed, and of an empty one for each that is gone.
func Patch(from, to []byte) ([]byte, error) {
	old, errOld := Open(from)
	now, errNow := Open(to)
	if err := errors.Join(errOld, errNow); err != nil {
		return nil, err
	}
	all := maps.Clone(old.entries)
	maps.Copy(all, now.entries)
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		var err error
		was, _ := old.read(name) // One that cannot be read is replaced.
		if now.entries[name] == nil {
			_, err = w.CreateHeader(&zip.FileHeader{Name: name})
		} else if is, errIs := now.read(name); errIs != nil || !bytes.Equal(was, is) {
			err = errors.Join(errIs, w.Copy(now.entries[name]))
		}
		if err != nil {
			return nil, fmt.Errorf("cannot archive %s: %w", name, err)
		}
	}
	err := w.Close()
	return buf.Bytes(), err
}
