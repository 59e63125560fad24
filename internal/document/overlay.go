package document

import "path/filepath"

// An Overlay has the text of files that are not saved, by their clean absolute paths.
// Such a file need not exist, but its folder must.
type Overlay map[string]string

// Unsaved returns the text that stands in for a file, if there is any.
func (o Overlay) Unsaved(name string) (text string, ok bool) {
	if len(o) == 0 {
		return "", false
	}
	name, _ = filepath.Abs(name) // Without a current folder, no relative name is one of these.
	text, ok = o[name]
	return text, ok
}
