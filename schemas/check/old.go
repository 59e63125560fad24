package check

import (
	"context"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/gitops"
	"github.com/weft/weft/schemas/objects"
)

// An oldIndex holds the objects that are being replaced, by name and then by namespace.
type oldIndex map[objects.ID]map[string][]oldObject

// An oldObject is kept as JSON, which is a fraction of the size of its tree.
type oldObject struct {
	pos  diag.Position
	name diag.Object
	json []byte
}

// nameOf returns an identity without its namespace.
func nameOf(o diag.Object) objects.ID {
	o.Namespace = ""
	return objects.IDOf(o)
}

func (p *pass) indexOld(ctx context.Context, set objects.Set, fail func(diag.List)) oldIndex {
	index, variables := oldIndex{}, p.opts.OldVariables
	if variables == nil {
		variables = p.opts.Variables
	}
	objects.Each(ctx, set, "", func(doc *document.Document) oldObject {
		doc = gitops.Apply(doc, variables).Document
		return oldObject{doc.Root.Pos(), objects.Named(doc.Root), document.AppendJSON(nil, doc.Root.Canonical())}
	}, func(o oldObject) {
		if name := nameOf(o.name); name.Kind != "" && name.Name != "" {
			if index[name] == nil {
				index[name] = make(map[string][]oldObject, 1)
			}
			index[name][o.name.Namespace] = append(index[name][o.name.Namespace], o)
		}
	}, fail)
	return index
}

// find returns a copy of the object that doc replaces, or nil, and warnings about
// a match that is not exact. A missing namespace, on either side, is one that
// the client will supply, so it matches any.
func (x oldIndex) find(doc *document.Document) (old map[string]any, warnings diag.List) {
	id := objects.Named(doc.Root)
	candidates := x[nameOf(id)]
	matches, ok := candidates[id.Namespace]
	switch {
	case ok:
	case id.Namespace != "":
		matches, ok = candidates[""]
	case len(candidates) > 1:
		warnings.Addf(doc.Pos("metadata"), "metadata.namespace", "is not set, and old objects of this name are in %d namespaces, so this one is checked as new", len(candidates))
	default:
		for _, only := range candidates {
			matches, ok = only, true
		}
	}
	if !ok {
		return nil, warnings
	}
	// Of several, as in the folders of two environments, the file's path decides. Else the last counts, as applying all would leave that.
	var match oldObject
	for _, m := range matches {
		if file := doc.Root.Pos().File; sharedEnd(m.pos.File, file) >= sharedEnd(match.pos.File, file) {
			match = m
		}
	}
	if err := utiljson.Unmarshal(match.json, &old); err != nil {
		warnings.Addf(doc.Root.Pos(), "", "cannot decode the old object at %s, so this one is checked as new: %v", match.pos, err)
		return nil, warnings
	}
	if match.name.APIVersion != id.APIVersion && !builtin.IsGroup(schemas.Group(id.APIVersion)) {
		warnings.Addf(doc.Pos("apiVersion"), "apiVersion", "the old object at %s is %s, and is compared without conversion", match.pos, match.name.APIVersion)
	}
	return old, warnings
}

// sharedEnd counts the bytes in which two paths end alike.
func sharedEnd(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
