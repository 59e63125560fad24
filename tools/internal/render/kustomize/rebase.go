package kustomize

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
)

// pathFields are where a kustomization can name a file or a folder, but for its resources.
var pathFields = []string{
	"components", "crds", "configurations", "generators", "transformers", "validators", "patchesStrategicMerge", "replacements.path", "openapi.path",
	"configMapGenerator.files", "configMapGenerator.envs", "configMapGenerator.env", "secretGenerator.files", "secretGenerator.envs", "secretGenerator.env",
}

// entryOf returns the field of a kustomization that a value is in, without indexes, and its text. A generator's file may have a key before that.
func entryOf(n *document.Node) (field, key, name string) {
	var keys []string
	for _, step := range n.Route() {
		if step.Index < 0 {
			keys = append(keys, step.Key)
		}
	}
	field = strings.Join(keys, ".")
	if before, after, isKeyed := strings.Cut(n.Text(), "="); isKeyed && strings.HasSuffix(field, ".files") {
		return field, before + "=", after
	}
	return field, "", n.Text()
}

// Names are the real paths of the files and folders that a kustomization names itself.
type Names struct {
	Patches, Others []string
	IsComponent     bool
}

// NamesOf reads none of them. A kustomization's faults are for a build to report.
func NamesOf(file string, data []byte) (names Names) {
	docs, _ := document.Read(file, data)
	for _, doc := range docs {
		names.IsComponent = doc.Kind == types.ComponentKind
		doc.Root.Any(func(n *document.Node) bool {
			switch field, _, name := entryOf(n); {
			case name == "":
			case field == "patches.path" || field == "patchesJson6902.path" || field == "patchesStrategicMerge":
				names.Patches = append(names.Patches, disk.Real(disk.Under(filepath.Dir(file), name)))
			case field == "resources" || field == "bases" || slices.Contains(pathFields, field):
				names.Others = append(names.Others, disk.Real(disk.Under(filepath.Dir(file), name)))
			}
			return false
		})
	}
	return names
}

// Rebase returns a kustomization that builds as a program would give it to [Function]: with paths from a project's root, and
// with the text of each patch. It leaves out the resources that are local, and returns their paths.
func Rebase(file, root string) (k *document.Node, resources []string, err error) {
	data, err := document.ReadFile(file)
	if err != nil {
		return nil, nil, err
	}
	docs, problems := document.Read(file, data)
	if len(docs) == 0 {
		return document.NewObject(), nil, problems.Err()
	}
	dir := filepath.Dir(file)
	k = docs[0].Root.Edited(func(n *document.Node) *document.Node {
		field, key, name := entryOf(n)
		path := disk.Under(dir, name)
		switch {
		case n.Type() == document.Null, field == "apiVersion", field == "kind":
			return nil
		case name == "" || !disk.Exists(path):
		case field == "resources" || field == "bases":
			resources = append(resources, path)
			return nil
		case field == "patches.path" || field == "patchesJson6902.path":
			text, _ := document.ReadFile(path) // The build has read it.
			return document.NewString(string(document.Normalize(text))).As("patch")
		case slices.Contains(pathFields, field):
			relative, _ := filepath.Rel(disk.Real(root), filepath.Join(disk.Real(filepath.Dir(path)), filepath.Base(path))) // Both are absolute.
			if !filepath.IsLocal(relative) && field != "components" {
				err = fmt.Errorf("%s uses %s, which is outside the project, where a program's kustomization cannot read", file, name)
			}
			return document.NewString(key + filepath.ToSlash(relative))
		}
		return n
	})
	for _, key := range []string{"resources", "bases"} {
		if len(k.Get(key).Items()) == 0 {
			k = k.With(nil, key)
		}
	}
	return k, resources, err
}
