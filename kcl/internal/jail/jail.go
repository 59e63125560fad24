// Package jail decides what a confined KCL program may read, and stands in for the
// runtime's file module, which would read and write anything.
package jail

import (
	"slices"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/disk"
)

// A Jail is a list of readable files and folders. A nil one allows everything.
type Jail struct {
	roots []string // Without symbolic links.
}

// Allow adds an absolute path, with all that is under it.
func (j *Jail) Allow(path string) {
	if j != nil {
		j.roots = append(j.roots, disk.Real(path))
	}
}

// Check returns the path to open for an absolute path, or an error if it leads
// outside. The error is the same whether or not there is such a file.
func (j *Jail) Check(path string) (string, error) {
	if j == nil {
		return path, nil
	}
	target := disk.Real(path)
	if !slices.ContainsFunc(j.roots, func(root string) bool { return disk.Contains(root, target) }) {
		return "", confine.Refuse(confine.File(path), "%s is outside the program's package and its dependencies; --allow-read allows it", path)
	}
	return target, nil
}

// Inside reports whether path is under dir, once symbolic links are followed.
func Inside(dir, path string) bool { return disk.Contains(disk.Real(dir), disk.Real(path)) }
