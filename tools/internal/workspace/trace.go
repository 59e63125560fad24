package workspace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/tools/internal/render/kustomize"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/render/standin"
)

// Place moves the findings about a rendering's values to the lines that set them. It asks the
// engine, so the workspace must be open. Other findings stay as they are.
func (r *Rendering) Place(ctx context.Context, found diag.List) diag.List {
	if r.read != nil {
		return r.read.place(found)
	}
	found = r.computed.Place(found, func(values []document.Found) []document.Trail {
		leads := make([][]lead, len(values))
		for i, v := range values {
			leads[i] = r.leadsOf(v)
		}
		return r.follow(ctx, leads)
	})
	if len(found) == 0 || r.output == nil {
		return found
	}
	return found.Hidden(r.valueSecrets())
}

// findValueSecrets returns those among the values of charts. A chart may put one into any field, where nothing else shows it to be one.
func (r *Rendering) findValueSecrets() *conceal.Set {
	secrets := &conceal.Set{}
	for _, call := range r.output.Calls {
		if call.Function == helmTemplate {
			secrets.AddValue(call.Arguments().Value())
		}
	}
	return secrets
}

// A lead is a spot that may have set a value.
type lead struct {
	engine.Spot

	// template is set for the call of a chart, and given has the one spot of its arguments with the value, if there is one.
	template string
	given    []engine.Spot
}

// leadsOf returns the spots that a value has passed, from the program's result back through the calls of the host.
func (r *Rendering) leadsOf(v document.Found) []lead {
	inside, object := v.Node.Route(), v.Document.Root
	leads := []lead{{Spot: engine.Spot{Route: standin.Reach(document.NewArray(r.output.Documents...), slices.Concat(v.Document.Route, inside))}}}
	// last is the call that is to blame if no earlier spot is.
	var last []lead
	for _, call := range slices.Backward(r.output.Calls) {
		whole := r.restored(call)
		made, _ := forerunner(whole.answer, object, inside)
		if made == nil {
			continue
		}
		here := lead{Spot: engine.Spot{Call: call}, template: made.Pos().File, given: sameText(call, v.Node)}
		// An object that has reached the result as the chart made it needs no search there.
		if here.template != "" && len(leads) == 1 && last == nil && document.Equal(made, object) {
			return []lead{here}
		} else if here.template != "" {
			return append(leads, here)
		}
		// Kustomize passes on what it is given.
		given, route := forerunner(whole.arguments, made, inside)
		if last = []lead{here}; given == nil {
			if len(here.given) == 0 {
				here.given = patchOf(call, v.Node)
			}
			for _, spot := range here.given {
				leads = append(leads, lead{Spot: spot})
			}
			break
		}
		object, leads = given, append(leads, lead{Spot: engine.Spot{Call: call, Route: standin.Reach(call.Arguments(), slices.Concat(route, inside))}})
	}
	return append(leads, last...)
}

// A wholeCall has the values of a call without stand-ins.
type wholeCall struct{ arguments, answer *document.Node }

func (r *Rendering) restored(call *engine.Call) wholeCall {
	return r.wholeCalls.Get(call, func() (whole wholeCall) {
		whole.arguments, _ = r.standIns.Restore(call.Arguments()) // The run would have failed.
		whole.answer, _ = r.standIns.Restore(call.Answer)
		return whole
	})
}

// forerunner finds, in the lists and objects of a value, the object that became the given one and already had
// the value inside it. That is the one of its kind with the longest name that is a part of the other's.
func forerunner(in, object *document.Node, inside document.Route) (best *document.Node, route document.Route) {
	want, value, longest := objects.Named(object), object.Follow(inside), -1
	var visit func(n *document.Node, at document.Route)
	visit = func(n *document.Node, at document.Route) {
		if have := objects.Named(n); have.Kind != "" && have.APIVersion != "" && n.Get(engine.Items) == nil && !kustomize.IsBase(n) {
			own := n.Follow(inside)
			// A finding about an object or a list is seldom about all that is in it.
			fits := own != nil && (own.Type() == value.Type() && own.Type() >= document.Array || document.Equal(own, value))
			score := 2 * len(have.Name)
			if have.Namespace == want.Namespace {
				score++
			}
			if fits && have.Kind == want.Kind && strings.Contains(want.Name, have.Name) && score > longest {
				best, route, longest = n, at, score
			}
			return
		}
		for step, child := range n.Steps() {
			visit(child, append(slices.Clip(at), step))
		}
	}
	visit(in, nil)
	return best, route
}

// sameText returns the spot of a call's arguments that has the text of a value, if exactly one has.
func sameText(call *engine.Call, value *document.Node) []engine.Spot {
	return onlySpot(call, func(n *document.Node) bool { return n.Text() == value.Text() && n.Text() != "" })
}

// patchOf returns the spot of the patch whose text has the key of a value and any scalar, if exactly one has.
func patchOf(call *engine.Call, value *document.Node) []engine.Spot {
	return onlySpot(call, func(n *document.Node) bool {
		return n.Key() == "patch" && n.Text() != "" && strings.Contains(n.Text(), value.Key()) && strings.Contains(n.Text(), value.Spelling())
	})
}

func onlySpot(call *engine.Call, fits func(*document.Node) bool) (spots []engine.Spot) {
	var visit func(n *document.Node, at document.Route)
	visit = func(n *document.Node, at document.Route) {
		if fits(n) {
			spots = append(spots, engine.Spot{Call: call, Route: at})
		}
		for step, child := range n.Steps() {
			visit(child, append(slices.Clip(at), step))
		}
	}
	if visit(call.Arguments(), nil); len(spots) != 1 {
		return nil
	}
	return spots
}

// follow asks about each value's leads in turn, until the engine has a line that set it. A round is one question for all values.
func (r *Rendering) follow(ctx context.Context, leads [][]lead) []document.Trail {
	trails := make([]document.Trail, len(leads))
	for {
		var spots []engine.Spot
		for _, left := range leads {
			if len(left) > 0 {
				spots = append(append(spots, left[0].Spot), left[0].given...)
			}
		}
		if len(spots) == 0 {
			return trails
		}
		origins := r.output.Locate(ctx, spots)
		for i, left := range leads {
			if len(left) == 0 {
				continue
			}
			l, at, given := left[0], origins[0], origins[1:1+len(left[0].given)]
			origins, leads[i] = origins[1+len(given):], left[1:]
			if isCall := l.Call != nil && len(l.Route) == 0; at.Exact || isCall || trails[i].Pos.Line == 0 {
				trails[i].Pos = cmp.Or(at.Pos, trails[i].Pos)
			}
			if at.Exact {
				leads[i] = nil
			}
			if l.template != "" {
				trails[i].Related = []diag.Related{{Message: "rendered by the template", Pos: diag.Position{File: l.template}}}
				if len(given) > 0 && given[0].Exact {
					trails[i].Related = append(trails[i].Related, diag.Related{Message: "from the value at", Pos: given[0].Pos})
				}
			}
		}
	}
}

// A refusal is what a function has said of a value in the arguments of a call.
type refusal struct {
	diag.Diagnostic
	args, keywords *document.Node
	route          document.Route
}

// placeRefusals puts each at the line that set its value. One that has a place has it from the project's root.
func (r *Rendering) placeRefusals(ctx context.Context, refused []refusal, root string) (found diag.List) {
	var spots []engine.Spot
	for _, one := range refused {
		i := slices.IndexFunc(r.output.Calls, func(c *engine.Call) bool { return c.Args == one.args && c.Keywords == one.keywords })
		switch d := one.Diagnostic; {
		case d.Pos.File != "":
			d.Pos.File = project.Shown(disk.Under(root, d.Pos.File))
			r.add(diag.List{d})
		case i >= 0: // Any other call was of an attempt that was given up.
			found, spots = append(found, d), append(spots, engine.Spot{Call: r.output.Calls[i], Route: one.route}, engine.Spot{Call: r.output.Calls[i]})
		}
	}
	if len(found) > 0 {
		origins := r.output.Locate(ctx, spots)
		for i := range found {
			found[i].Pos = cmp.Or(origins[2*i].Pos, origins[2*i+1].Pos, diag.Position{File: r.request.File})
		}
	}
	return found
}
