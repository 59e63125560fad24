package objects

import "github.com/weft/weft/internal/document"

// IsLocalConfig reports whether an object is only for the tools of a package, so that kpt and kustomize never send it to a cluster.
func IsLocalConfig(root *document.Node) bool {
	mark := root.Get("metadata", "annotations", "config.kubernetes.io/local-config")
	return mark != nil && mark.Spelling() != "false"
}
