package pkl

import (
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/pkl/internal/scan"
)

// lineage yields a module's text and its parent's URI, and then the same for each local file that it amends or extends.
func lineage(file, text string) iter.Seq2[string, string] {
	const maxParents = 16
	return func(yield func(text, parent string) bool) {
		for range maxParents {
			parent := scan.Source(text).Parent
			if !yield(text, parent) || parent == "" {
				return
			}
			rest, upward := strings.CutPrefix(parent, "...")
			dir := filepath.Dir(file)
			if upward {
				dir = filepath.Dir(dir)
			}
			data, err := document.ReadFile(filepath.Join(dir, rest))
			for ; err != nil && upward && dir != filepath.Dir(dir); data, err = document.ReadFile(filepath.Join(dir, rest)) {
				dir = filepath.Dir(dir)
			}
			if err != nil {
				return
			}
			file, text = filepath.Join(dir, rest), string(data)
		}
	}
}

// HasEntry reports whether a PklProject, or a file that it amends, names a key in the mapping
// at a path of properties. The error says why that cannot be told without evaluating it.
func HasEntry(file, text, key string, path ...string) (bool, error) {
	top := ""
	for source, parent := range lineage(file, text) {
		block := scan.Find(source, path...)
		if top = parent; block.Computed {
			return false, fmt.Errorf("its %s is computed", path[block.Depth])
		}
		if block.Depth == len(path) && scan.Names(source[block.Start:block.End], key) {
			return true, nil
		}
	}
	if top != "pkl:Project" {
		return false, errors.New("it does not amend pkl:Project by way of local files")
	}
	return false, nil
}

// AddEntry returns a module with lines at the end of the object at a path of properties, which it makes if need be.
func AddEntry(text string, lines []string, path ...string) string {
	block := scan.Find(text, path...)
	indent := func(depth int) string { return strings.Repeat("  ", depth) }
	added := indent(len(path)) + strings.Join(lines, "\n"+indent(len(path))) + "\n"
	for depth, name := range slices.Backward(path) {
		if depth >= block.Depth {
			added = indent(depth) + name + " {\n" + added + indent(depth) + "}\n"
		}
	}
	before := strings.TrimRight(text[:block.End], " \t\r\n") + "\n"
	if block.Depth == 0 {
		return before + "\n" + added
	}
	return before + added + indent(block.Depth-1) + text[block.End:]
}
