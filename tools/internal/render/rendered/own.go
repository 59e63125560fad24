package rendered

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"

	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/internal/output"
)

// CheckOwn refuses a Pkl program's output.files in dir if one would replace a source, whatever it
// is called. If the folder is shared with other files, it also refuses one that would leave it through a link.
func CheckOwn(program string, files []output.File, sources []string, dir string, isShared bool) error {
	if len(files) == 0 {
		return nil
	}
	var own []os.FileInfo
	for _, name := range sources {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			own = append(own, info)
		}
	}
	var faults diag.List
	for _, f := range files {
		name := filepath.Join(dir, filepath.FromSlash(f.Path))
		info, err := os.Stat(name)
		switch {
		case err == nil && slices.ContainsFunc(own, func(source os.FileInfo) bool { return os.SameFile(source, info) }):
			faults.Addf(diag.Position{File: program}, "", "%q in output.files would replace one of the program's own sources", f.Path)
		case isShared && !disk.Contains(disk.Real(dir), disk.Real(name)):
			faults.Addf(diag.Position{File: program}, "", "%q in output.files leads out of the current folder through a link", f.Path)
		}
	}
	return faults.Err()
}

// HoldsObject reports whether any of a program's files gives a cluster an object.
func HoldsObject(files []output.File) bool {
	return slices.ContainsFunc(files, func(f output.File) bool {
		docs, _ := document.Read(f.Path, f.Data) // A file of another format has none.
		return slices.ContainsFunc(docs, func(d *document.Document) bool { return d.APIVersion != "" && d.Kind != "" })
	})
}

// NotIn returns the manifests that no file of the program's holds, as a folder must have each only once.
func NotIn(files []output.File, manifests []*document.Node) []*document.Node {
	if len(files) == 0 {
		return manifests
	}
	held := map[string]bool{}
	for _, f := range files {
		if !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(f.Path)) {
			continue
		}
		docs, _ := document.Parse(f.Path, f.Data) // What cannot be read holds no manifest.
		for _, doc := range docs {
			held[content(doc)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(manifests), func(m *document.Node) bool { return held[content(m)] })
}

// content is the same for two renderings of an object, of which one may omit nulls or sort keys.
func content(v *document.Node) string {
	return v.Canonical().Rebuild(func(parent *document.Node, children []*document.Node) []*document.Node {
		return slices.DeleteFunc(children, func(c *document.Node) bool { return parent.Type() == document.Object && c.Type() == document.Null })
	}).String()
}
