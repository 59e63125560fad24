package rendered

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/output"
)

// IsEmpty reports whether a program's manifests and the files that it asks for give a cluster no object.
func IsEmpty(manifests []engine.Value, files []output.File) bool {
	return !slices.ContainsFunc(manifests, holdsObject) && !slices.ContainsFunc(files, func(f output.File) bool {
		docs, _ := document.Read(f.Path, f.Data) // A file of another format has none.
		return slices.ContainsFunc(docs, func(d *document.Document) bool { return d.APIVersion != "" && d.Kind != "" })
	})
}

// holdsObject is false for a List of nothing.
func holdsObject(manifest engine.Value) bool {
	fields, _ := manifest.(engine.Map)
	kind, _ := fields.Get("kind").(engine.String)
	// A list has no name, unlike a resource whose kind happens to end in List.
	if items, isList := fields.Get(engine.Items).(engine.List); kind == "List" || isList && strings.HasSuffix(string(kind), "List") && identify(manifest).name == "" {
		return slices.ContainsFunc(items, holdsObject)
	}
	return fields != nil
}
