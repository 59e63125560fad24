package watch

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
)

// An overlay has unsaved texts by their [disk.Real] paths, as an editor may know a folder by another name.
type overlay map[string]string

func overlayOf(given document.Overlay) overlay {
	o := overlay{}
	for path, text := range given {
		o[disk.Real(path)] = text
	}
	return o
}

// An unsaved is what an overlay adds to the disk's answer. A folder is one that only the overlay has.
type unsaved struct {
	file, folder bool
	content      string
}

func (o overlay) answer(q question, onDisk bool) (u unsaved) {
	if len(o) == 0 || onDisk && !q.content {
		return u
	}
	asked := disk.Real(q.path)
	if u.content, u.file = o[asked]; u.file {
		return u
	}
	var names []string
	for path := range o {
		if name, within := strings.CutPrefix(path, asked+string(filepath.Separator)); within {
			if u.folder = !onDisk; name == filepath.Base(path) {
				names = append(names, name)
			}
		}
	}
	u.content = listing(names)
	return u
}

// listing joins the names of KCL files.
func listing(names []string) string {
	slices.Sort(names)
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".k") || name[0] == '_' }), "/")
}
