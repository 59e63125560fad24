// Package outline draws the packages, resources and other files of a folder as a tree, as kpt pkg tree does.
package outline

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xlab/treeprint"

	"github.com/weft/weft/functions/kptfile"
)

// A resource is a line of the tree. They are sorted by its fields in turn.
type resource struct{ file, namespace, name, kind string }

// Of returns the outline of a folder. Only a folder with resources is a
// branch; other files hang from the nearest one, unless they are hidden by a dot.
func Of(folder string) (string, error) {
	tree, err := kptfile.ReadFolder(folder, true)
	if err == nil {
		folder, err = filepath.Abs(folder)
	}
	if err != nil {
		return "", err
	}
	var (
		resources = map[string][]resource{".": nil}
		others    []string
	)
	for _, file := range tree.Files.Names() {
		found := resourcesIn(tree, file)
		if dir := path.Dir(file); len(found) > 0 {
			resources[dir] = append(resources[dir], found...)
		} else if !strings.Contains("/"+file, "/.") {
			others = append(others, file)
		}
	}
	nearest := func(name string) string {
		for {
			name = path.Dir(name)
			if _, ok := resources[name]; ok {
				return name
			}
		}
	}
	label := func(dir, name string) string {
		if tree.Files[path.Join(dir, kptfile.Name)] != nil {
			return fmt.Sprintf("Package %q", name)
		}
		return name
	}
	plain := map[string][]string{}
	for _, file := range others {
		dir := nearest(file)
		plain[dir] = append(plain[dir], strings.TrimPrefix(file, dir+"/"))
	}
	branches := map[string]treeprint.Tree{".": treeprint.NewWithRoot(label(".", filepath.Base(folder)))}
	below := slices.DeleteFunc(slices.Sorted(maps.Keys(resources)), func(dir string) bool { return dir == "." })
	for _, dir := range append([]string{"."}, below...) {
		if dir != "." {
			branches[dir] = branches[nearest(dir)].AddBranch(label(dir, path.Base(dir)))
		}
		slices.SortStableFunc(resources[dir], func(a, b resource) int {
			return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name), cmp.Compare(a.kind, b.kind))
		})
		for _, r := range resources[dir] {
			branches[dir].AddMetaNode(r.file, strings.TrimSpace(r.kind+" "+strings.TrimPrefix(r.namespace+"/"+r.name, "/")))
		}
		for _, file := range slices.Sorted(slices.Values(plain[dir])) {
			branches[dir].AddNode(file)
		}
	}
	return branches["."].String(), nil
}

func resourcesIn(tree *kptfile.Tree, file string) (found []resource) {
	if tree.Streams[file] == nil {
		return nil
	}
	for _, item := range tree.Streams[file].Items() {
		if item.GetKind() != "" {
			found = append(found, resource{path.Base(file), item.GetNamespace(), item.GetName(), item.GetKind()})
		}
	}
	return found
}
