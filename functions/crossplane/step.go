package crossplane

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

// A Step lets a caller in this process learn what a reply cannot carry: where the program set what it composed.
type Step struct {
	// In is the file that holds the input, so that the errors of an inline program name its lines.
	In engines.Enclosure
	// Dir is the engines' folder, as places are to name it.
	Dir string
	// Failure is set to what a fatal result says in words, if the program itself has failed.
	Failure diag.List
	// Err is why the function has refused the step, still with its secrets.
	Err error
	// Field is set, as to spec.source, if the step failed because its program could not be had from there.
	Field string

	output   *engine.Output
	relocate func(diag.List) diag.List
	// routes lead to what the program said of each composed resource, and under "" of the XR.
	routes map[string][]document.Route
}

type stepKey struct{}

// WithStep returns the context for one call of a [Function] without a cache, which fills the step in.
func WithStep(ctx context.Context, s *Step) context.Context {
	s.routes = map[string][]document.Route{}
	return context.WithValue(ctx, stepKey{}, s)
}

// stepOf returns a step without routes if no caller wants one.
func stepOf(ctx context.Context) *Step {
	s, _ := ctx.Value(stepKey{}).(*Step)
	return cmp.Or(s, &Step{})
}

func (s *Step) note(resource string, route document.Route) {
	if s.routes != nil {
		s.routes[resource] = append(s.routes[resource], route)
	}
}

// Find returns the route to as much of a field of a resource as the program gave, and how many steps of the field that is.
// Depth is less than zero if the program said nothing of the resource, which is "" for the XR.
func (s *Step) Find(resource string, field document.Route) (route document.Route, depth int) {
	depth = -1
	for _, start := range s.routes[resource] {
		n, object := len(field), document.NewArray(s.output.Documents...).Follow(start)
		for n >= 0 && object.Follow(field[:n]) == nil {
			n--
		}
		if n >= max(depth, 0) {
			route, depth = slices.Concat(start, field[:n]), n
		}
	}
	return route, depth
}

// Gave returns the value at a route from [Step.Find].
func (s *Step) Gave(route document.Route) *document.Node {
	return document.NewArray(s.output.Documents...).Follow(route)
}

// Locate returns the line that set the value at each route.
func (s *Step) Locate(ctx context.Context, routes ...document.Route) []diag.Position {
	spots := make([]engine.Spot, len(routes))
	for i, route := range routes {
		spots[i].Route = route
	}
	places := make([]diag.Position, len(routes))
	for i, origin := range s.output.Locate(ctx, spots) {
		places[i] = s.shown(s.relocate(diag.List{{Pos: origin.Pos}}))[0].Pos
	}
	return places
}

// shown names the files of a program from outside the engines' folder.
func (s *Step) shown(found diag.List) diag.List {
	return found.Moved(func(pos *diag.Position) {
		if pos.File != s.In.File && filepath.IsLocal(pos.File) && !strings.Contains(pos.File, "://") {
			pos.File = filepath.Join(s.Dir, pos.File)
		}
	})
}
