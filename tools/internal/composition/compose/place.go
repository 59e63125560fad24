package compose

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// place names the resource of each finding, which is the first step of its document's route, and moves
// it to the line that set its field. That is in the last of the steps that gave the most of the field's path,
// but for one that only passed the value on.
func (out *Outcome) place(ctx context.Context, computed *document.Computed, found diag.List) diag.List {
	found = found.Map(func(d *diag.Diagnostic) {
		switch v := computed.Find(d.Pos); {
		case v.Node == nil:
		case v.Document.Route[0].Key == "":
			d.Object.Kind = "the XR"
		default:
			d.Object.Kind = out.secrets.Hide(fmt.Sprintf("composed resource %q", v.Document.Route[0].Key))
		}
	})
	return computed.Place(found, func(values []document.Found) []document.Trail {
		asked, routes := map[*crossplane.Step][]int{}, map[*crossplane.Step][]document.Route{}
		for i, v := range values {
			var (
				setter *crossplane.Step
				best   document.Route
				most   int
			)
			for _, step := range out.steps {
				route, depth := step.Find(v.Document.Route[0].Key, slices.Concat(v.Document.Route[1:], v.Node.Route()))
				if depth > most || depth == most && (setter == nil || !document.Equal(step.Gave(route), setter.Gave(best))) {
					setter, best, most = step, route, depth
				}
			}
			if setter != nil {
				asked[setter], routes[setter] = append(asked[setter], i), append(routes[setter], best)
			}
		}
		trails := make([]document.Trail, len(values))
		for step := range asked {
			for j, pos := range step.Locate(ctx, routes[step]...) {
				trails[asked[step][j]].Pos = pos
			}
		}
		return trails
	}).Hidden(out.secrets)
}

// refuse places a [misfit] of a desired resource.
func (out *Outcome) refuse(ctx context.Context, name string, fields map[string]any, err error) diag.List {
	var computed document.Computed
	value := document.From(fields).With(nil, "kind") // A List would be taken apart.
	return out.place(ctx, &computed, within(computed.Add(value, document.Route{}.Field(name))[0], err))
}

// blame is [Outcome.refuse] for a resource that is composed, or for the XR if the name is empty.
func (out *Outcome) blame(ctx context.Context, name string, err error) diag.List {
	return out.refuse(ctx, name, cmp.Or(out.Composed[name], out.XR).Object, err)
}
