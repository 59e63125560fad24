package manifest

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/engine"
)

func hasText(object engine.Map, key string) bool {
	text, _ := object.Get(key).(engine.String)
	return text != ""
}

func isNull(v engine.Value) bool {
	_, null := v.(engine.Null)
	return null
}

func isManifest(v engine.Value) bool {
	object, _ := v.(engine.Map)
	return hasText(object, "apiVersion") && hasText(object, "kind")
}

// getsOwnName reports whether each copy of a manifest makes another object.
func getsOwnName(manifest engine.Map) bool {
	metadata, _ := manifest.Get("metadata").(engine.Map)
	return hasText(metadata, "generateName") && !hasText(metadata, "name")
}

// isIncomplete reports whether v is a manifest but for its apiVersion or its
// kind. Asking for metadata spares a reference such as {kind, name}.
func isIncomplete(v engine.Value) bool {
	object, _ := v.(engine.Map)
	return object.Get("metadata") != nil && hasText(object, "apiVersion") != hasText(object, "kind")
}

// holdsManifest reports whether v is or contains a manifest, even an incomplete one.
func holdsManifest(v engine.Value) bool {
	switch v := v.(type) {
	case engine.List:
		return slices.ContainsFunc(v, holdsManifest)
	case engine.Map:
		return isManifest(v) || isIncomplete(v) || slices.ContainsFunc(v, func(e engine.Entry) bool { return holdsManifest(e.Value) })
	default:
		return false
	}
}

// fault says why v is not a manifest.
func fault(v engine.Value) string {
	switch v := v.(type) {
	case engine.Map:
		switch {
		case hasText(v, "apiVersion"):
			return "it has no kind"
		case hasText(v, "kind"):
			return "it has no apiVersion"
		case len(v) > 0:
			return fmt.Sprintf("it has no apiVersion and no kind (its first key is %q)", v[0].Key)
		default:
			return "it is an empty object"
		}
	case engine.List:
		return "it is a list of other values"
	case engine.String:
		return "it is a string"
	case engine.Bool:
		return "it is a boolean"
	default:
		return "it is a number"
	}
}
