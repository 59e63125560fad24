package disk

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"
)

// Hint returns the end of a message about a path that leads nowhere, if to change one name in it would mend it.
// The path leaves out ext, which may be empty. Only the real folders that mayList accepts are looked into.
func Hint(path, ext string, mayList func(dir string) bool) string {
	list := func(dir string) (names []string) {
		if dir = Real(dir); mayList(dir) {
			entries, _ := os.ReadDir(dir) // There is then no hint.
			for _, entry := range entries {
				names = append(names, strings.TrimSuffix(entry.Name(), ext))
			}
		}
		return names
	}
	dir, rest := filepath.Dir(path), []string{filepath.Base(path)}
	for ; !IsDir(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		rest = slices.Insert(rest, 0, filepath.Base(dir))
	}
	typed := rest[0]
	fitting := slices.DeleteFunc(list(dir), func(name string) bool {
		at := filepath.Join(dir, name)
		for _, next := range rest[1:] {
			if !slices.Contains(list(at), next) {
				return true
			}
			at = filepath.Join(at, next)
		}
		return false
	})
	meant := suggest.Meant(typed, fitting)
	// The folder of a group has its whole name if another group shares the first label.
	if i := slices.IndexFunc(fitting, func(name string) bool { return strings.HasPrefix(name, typed+"_") }); i >= 0 && meant == "" && len(rest) > 1 {
		meant = fitting[i]
	}
	if meant == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q in place of %q?", meant, typed)
}

// Within returns a test for [Hint] that accepts a folder and all below it.
func Within(root string) func(dir string) bool {
	return func(dir string) bool { return Contains(Real(root), dir) }
}
