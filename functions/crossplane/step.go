package crossplane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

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
	// Failure is set to what a fatal result says in words, if the fault is at a line of the program.
	Failure diag.List
	// Err is why the function has refused the step, still with its secrets.
	Err error
	// Field is set, as to spec.source, if the step failed because of that field of its input, or its program could not be had from there.
	Field string
	// Places has the line that a warning of the reply is about.
	Places map[*fnv1.Result]diag.Position

	output   *engine.Output
	relocate func(diag.List) diag.List
	// routes lead to what the program said of each composed resource, and under "" of the XR.
	routes map[string][]document.Route
	// orders lead to the prerequisites of those that do not have them in an annotation.
	orders map[string]document.Route
}

type stepKey struct{}

// WithStep returns the context for one call of a [Function] without a cache, which fills the step in.
func WithStep(ctx context.Context, s *Step) context.Context {
	s.routes, s.orders, s.Places = map[string][]document.Route{}, map[string]document.Route{}, map[*fnv1.Result]diag.Position{}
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

// placeOfOrder returns the line that says what a resource comes after, or none if no caller wants it.
func (s *Step) placeOfOrder(ctx context.Context, resource string) diag.Position {
	route, depth := s.Find(resource, document.Route{}.Field("metadata").Field("annotations").Field(afterAnnotation))
	if own := s.orders[resource]; own != nil {
		route = own
	} else if depth < 0 {
		return diag.Position{}
	}
	return s.Locate(ctx, route)[0]
}

// blame notes the line of a fault in what the program gave, if that is known.
func (s *Step) blame(at diag.Position, fault diag.Diagnostic) error {
	if at.Line > 0 {
		placed := fault
		placed.Code, placed.Pos = diag.ProgramFailed, at
		s.Failure = append(s.Failure, placed)
	}
	return fault
}

// An inputError is a fault in a field of a step's input.
type inputError struct{ field, text string }

func (e inputError) Error() string { return e.field + " " + e.text }

// refuseInput notes which field an error is about.
func (s *Step) refuseInput(kind string, err error) error {
	if e, ok := errors.AsType[inputError](err); ok {
		s.Field = e.field
	} else {
		s.Field = diag.Of(err)[0].Field
	}
	return fmt.Errorf("invalid %s: %w", kind, err)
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
