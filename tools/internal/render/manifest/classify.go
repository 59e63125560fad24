package manifest

import (
	"fmt"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/validate"
)

func hasText(v *document.Node, keys ...string) bool { return v.Get(keys...).Text() != "" }

func isManifest(v *document.Node) bool { return hasText(v, "apiVersion") && hasText(v, "kind") }

// getsOwnName reports whether each copy of a manifest makes another object.
func getsOwnName(manifest *document.Node) bool {
	return hasText(manifest, "metadata", "generateName") && !hasText(manifest, "metadata", "name")
}

// isIncomplete reports whether v is a manifest but for its apiVersion or its kind, or for
// the case of those keys. Asking for metadata spares a reference such as {kind, name}.
func isIncomplete(v *document.Node) bool {
	isMiscased := v.Get("apiVersion") == nil && v.Get("kind") == nil && validate.IsManifest(v)
	return v.Get("metadata") != nil && (isMiscased || hasText(v, "apiVersion") != hasText(v, "kind"))
}

// holdsManifest reports whether v is or contains a manifest, even an incomplete one.
func holdsManifest(v *document.Node) bool {
	return v.Any(func(n *document.Node) bool { return isManifest(n) || isIncomplete(n) })
}

// fault says why v is not a manifest.
func fault(v *document.Node) string {
	switch {
	case v.Type() == document.Array:
		return "it is a list of other values"
	case v.Type() != document.Object:
		return "it is " + v.Type().String()
	case hasText(v, "apiVersion"):
		return "it has no kind"
	case hasText(v, "kind"):
		return "it has no apiVersion"
	case len(v.Fields()) > 0:
		return fmt.Sprintf("it has no apiVersion and no kind (its first key is %q)", v.Fields()[0].Key())
	default:
		return "it is an empty object"
	}
}
