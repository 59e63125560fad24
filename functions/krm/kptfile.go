package krm

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/objects"
)

// GuardKptfile returns a function that puts the root package's Kptfile, as it now is
// among items, back into an output that lacks it. Without one a folder is no package.
func GuardKptfile(items []*yaml.RNode) func(output []*yaml.RNode) []*yaml.RNode {
	var (
		root    *yaml.RNode
		rootDir string
	)
	for _, item := range items {
		if dir, ok := packageOf(item); ok && (root == nil || len(dir) < len(rootDir)) {
			root, rootDir = item.Copy(), dir
		}
	}
	isRoot := func(item *yaml.RNode) bool {
		dir, ok := packageOf(item)
		return ok && (dir == rootDir || dir == "")
	}
	return func(output []*yaml.RNode) []*yaml.RNode {
		if root == nil || slices.ContainsFunc(output, isRoot) {
			return output
		}
		return slices.Insert(output, 0, root)
	}
}

// packageOf returns the folder of the package that item is the Kptfile of. An orchestrator may not name it.
func packageOf(item *yaml.RNode) (dir string, ok bool) {
	const name = "Kptfile"
	if item.GetKind() != name {
		return "", false
	}
	file := FileOf(item)
	return yamllayout.Annotation(item.YNode(), bookkeeping.Package), file != nil && file.Path == name
}

// UpstreamKey is the annotation in which kpt notes, as GROUP|KIND|NAMESPACE|NAME, what a resource was fetched as.
const UpstreamKey = "internal.kpt.dev/upstream-identifier"

// UpstreamID returns what that says, if a resource has it.
func UpstreamID(n *yaml.Node) (id objects.ID, ok bool) {
	if parts := strings.Split(yamllayout.Annotation(n, UpstreamKey), "|"); len(parts) == 4 {
		return objects.ID{Group: parts[0], Kind: parts[1], Namespace: parts[2], Name: parts[3]}, true
	}
	return id, false
}
