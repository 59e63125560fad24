package document

import (
	"path/filepath"

	"github.com/weft/weft/internal/disk"
)

// An Overlay has the text of files that are not saved, by their clean absolute paths.
// Such a file need not exist, but its folder must.
type Overlay map[string]string

// Unsaved returns the text that stands in for a file, if there is any.
func (o Overlay) Unsaved(name string) (text string, ok bool) {
	if len(o) == 0 {
		return "", false
	}
	name, _ = filepath.Abs(name) // Without a current folder, no relative name is one of these.
	if text, ok = o[name]; ok {
		return text, true
	}
	// To follow links is slow, so it is done only where the last name fits.
	for other := range o {
		if filepath.Base(other) == filepath.Base(name) {
			text, ok = o[disk.Real(name)]
			break
		}
	}
	return text, ok
}

// ReadFile is [ReadFile], unless the overlay has the file.
func (o Overlay) ReadFile(name string) ([]byte, error) {
	if text, ok := o.Unsaved(name); ok {
		return []byte(text), nil
	}
	return ReadFile(name)
}
