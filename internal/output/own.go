package output

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/disk"
)

// Walk visits a folder and those below it, with the names of their files. It passes over what is hidden, linked, generated or vendored.
func Walk(dir string, visit func(dir string, names []string)) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return cannot("read", dir, err)
	}
	var names []string
	for _, e := range entries {
		switch path := filepath.Join(dir, e.Name()); {
		case strings.HasPrefix(e.Name(), "."):
		case !e.IsDir():
			if disk.IsFile(path) {
				names = append(names, e.Name())
			}
		case e.Name() != "vendor" && e.Name() != "node_modules" && !disk.Exists(path, RecordName) && !disk.Exists(path, "Chart.yaml"):
			if err := Walk(path, visit); err != nil {
				return err
			}
		}
	}
	visit(dir, names)
	return nil
}

// Wrote reports whether the record of some folder above a file lists it. A damaged record stands for all below it.
func Wrote(file string) bool {
	file = disk.Real(file)
	for dir := filepath.Dir(file); ; dir = filepath.Dir(dir) {
		if disk.Exists(dir, RecordName) && lists(dir, disk.RealName(dir, file)) {
			return true
		}
		if dir == filepath.Dir(dir) {
			return false
		}
	}
}

func lists(dir, name string) bool {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return true
	}
	defer root.Close()
	owned, err := readRecord(root)
	return err != nil || owned[name]
}
