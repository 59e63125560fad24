package rendered

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/output"
)

// Stale is how a folder differs from the files that it should have.
type Stale struct {
	// Old and New are the manifests of the folder and of the files.
	Old, New []*document.Document
	// Rest is a unified diff, without secrets, of the files whose change is not one of manifests.
	Rest []byte
}

// Compare returns nil if dir is up to date.
func Compare(dir string, files []output.File) (*Stale, error) {
	changes, err := output.Diff(dir, files)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	// Files that stay are compared too, as a changed one may repeat their secrets.
	byPath := map[string]conceal.Change{}
	for _, f := range files {
		byPath[f.Path] = conceal.Change{Name: f.Path, Old: f.Data, New: f.Data}
	}
	for _, c := range changes {
		if c.Path == output.RecordName {
			continue
		}
		name := filepath.Join(dir, filepath.FromSlash(c.Path))
		change := conceal.Change{Name: c.Path, From: name, To: name, New: byPath[c.Path].New}
		if c.Action == output.Create {
			change.From = "/dev/null"
		} else if change.Old, err = os.ReadFile(name); err != nil {
			return nil, err
		}
		if c.Action == output.Remove {
			change.To = "/dev/null"
		}
		byPath[c.Path] = change
	}
	var stale Stale
	sorted := slices.SortedFunc(maps.Values(byPath), func(a, b conceal.Change) int { return strings.Compare(a.Name, b.Name) })
	needsText := make([]bool, len(sorted))
	for i, c := range sorted {
		name := filepath.Join(dir, filepath.FromSlash(c.Name))
		before, isOldWhole := manifestsIn(name, c.Old)
		after, isNewWhole := manifestsIn(name, c.New)
		if isOldWhole && isNewWhole {
			stale.Old, stale.New = append(stale.Old, before...), append(stale.New, after...)
		}
		// The same manifests may be spelt in another way.
		needsText[i] = c.From != "" && (!isOldWhole || !isNewWhole || slices.EqualFunc(before, after, func(a, b *document.Document) bool { return document.Equal(a.Root, b.Root) }))
	}
	if slices.Contains(needsText, true) {
		for i, text := range conceal.Diff(sorted) {
			if needsText[i] {
				stale.Rest = append(stale.Rest, text...)
			}
		}
	}
	return &stale, nil
}

// manifestsIn also reports whether a file has nothing else.
func manifestsIn(name string, data []byte) ([]*document.Document, bool) {
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) {
		return nil, false
	}
	docs, problems := document.Read(name, data)
	return docs, len(problems) == 0 && !slices.ContainsFunc(docs, func(d *document.Document) bool { return d.APIVersion == "" || d.Kind == "" })
}
