package kcl

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/link"
	"github.com/weft/weft/kcl/internal/load"
)

// A search is one run of a twin whose marks say where keys were set.
type search struct {
	link.Marker

	of *run
	// docs and err are how the twin ended.
	docs []*document.Node
	err  error
	// calls has the twin's form of the program's calls, watched the objects that it has
	// shown, and entered the setters of the user's calls that are under way.
	calls   map[question][]marked
	watched []*document.Node
	entered []int
	// exact and alike identify each of the program's calls, and next is the one that is due.
	exact, alike []question
	next         int
	// awaited are the calls that are asked about, if nothing else is. The twin ends at the last.
	awaited []*engine.Call
}

// A marked is the twin's form of a value, and the nearest place that is known around it.
type marked struct {
	value *document.Node
	at    diag.Position
}

// locate implements [engine.Output.Locate] for a run that gave docs.
func (r *run) locate(ctx context.Context, docs []*document.Node, spots []engine.Spot) []engine.Origin {
	origins := make([]engine.Origin, len(spots))
	if len(spots) == 0 {
		return origins
	}
	ctx, cancel := context.WithTimeout(ctx, searchTime+3*r.took)
	defer cancel()
	whole := func(spot engine.Spot) *document.Node {
		if spot.Call != nil {
			return spot.Call.Arguments()
		}
		return document.NewArray(docs...)
	}
	// If marks make the twin fail, those of the outermost keys alone may not.
	var s *search
	for _, coarse := range []bool{false, true} {
		marker := link.Marker{Keys: map[string]bool{}}
		for _, spot := range spots {
			marker.Calls = marker.Calls || spot.Call != nil
			seek(marker.Keys, whole(spot), spot.Route, coarse)
		}
		s = r.searchWith(ctx, marker, onlyCalls(spots)...)
		if s.err == nil || !slices.ContainsFunc(spots, func(spot engine.Spot) bool { return s.call(spot.Call).value == nil }) {
			break
		}
	}
	statements := r.statements(len(docs))
	for i, spot := range spots {
		twin := marked{value: document.NewArray(s.docs...)}
		if spot.Call != nil {
			twin = s.call(spot.Call)
		} else if len(spot.Route) > 0 && whole(spot).Follow(spot.Route[:1]) != nil {
			twin.at = statements[spot.Route[0].Index]
		}
		origins[i] = s.origin(whole(spot), twin, spot.Route)
	}
	return origins
}

// onlyCalls returns the calls that some spots are in, or none if any is in the result.
func onlyCalls(spots []engine.Spot) (calls []*engine.Call) {
	for _, spot := range spots {
		if spot.Call == nil {
			return nil
		} else if !slices.Contains(calls, spot.Call) {
			calls = append(calls, spot.Call)
		}
	}
	return calls
}

// seek adds the keys on a route. It also adds all those of the last two objects, whose marks tell who wrote these.
func seek(keys map[string]bool, v *document.Node, route document.Route, coarse bool) {
	isScalar := func(n *document.Node) bool { return n.Type() < document.Array }
	for i := 0; v != nil && (!coarse || i < 2); i++ {
		for _, field := range v.Fields() {
			if i >= len(route)-1 && !coarse || i < len(route) && field.Key() == route[i].Key {
				keys[field.Key()] = keys[field.Key()] || isScalar(field) || slices.ContainsFunc(field.Items(), isScalar)
			}
		}
		if i == len(route) {
			return
		}
		v = v.Follow(route[i : i+1])
	}
}

// statements returns, for each document, the bare expression or the call of yaml_stream that gave it.
func (r *run) statements(documents int) []diag.Position {
	var places []diag.Position
	of := func(variable string) diag.Position {
		for _, o := range r.prepared.Load().outputs {
			if o.variable == variable {
				return o.pos
			}
		}
		return diag.Position{}
	}
	if r.variables == nil {
		return slices.Repeat([]diag.Position{of("")}, documents)
	}
	for _, v := range r.variables.Fields() {
		if strings.HasPrefix(v.Key(), expressionPrefix) {
			places = append(places, slices.Repeat([]diag.Position{of(v.Key())}, len(splitVariables(document.NewObject(v), false)))...)
		}
	}
	return append(make([]diag.Position, documents-len(places)), places...)
}

// searchWith runs a twin in a folder of its own, so the plan's may be gone.
func (r *run) searchWith(ctx context.Context, marker link.Marker, awaited ...*engine.Call) *search {
	s := &search{Marker: marker, awaited: awaited, of: r, calls: map[question][]marked{}}
	for _, call := range r.answers.calls {
		exact, alike := identify(*call)
		s.exact, s.alike = append(s.exact, exact), append(s.alike, alike)
	}
	dir, err := os.MkdirTemp(r.scratch, "s")
	if err != nil {
		return s
	}
	defer os.RemoveAll(dir)
	p := r.rewritten(forMarks, dir, func(source int, file *load.File) string {
		role := link.Imported
		if r.IsLibrary(file) || r.isKnit(file) {
			role = link.Library
		} else if slices.Contains(r.Entries, file) {
			role = link.Main
		}
		return s.Mark(source, file.Text, role)
	})
	if p != nil {
		// Marks may be None, and their order counts.
		p.Settings.DisableNone, p.Settings.SortKeys = false, false
		twin := &run{plan: p, req: r.req, built: maps.Clone(r.built), search: s}
		twin.req.Arguments = append(slices.Clip(r.req.Arguments), link.SoughtOption+"="+document.ObjectOf(s.Keys, document.NewBool).String())
		s.docs, s.err = twin.documents(ctx)
	}
	return s
}

// identify returns the digest of a call without marks or private keys, and that of its outline.
func identify(call engine.Call) (exact, alike question) {
	plain := mapObjects(call.Arguments(), func(object []*document.Node) []*document.Node {
		return slices.DeleteFunc(object, func(field *document.Node) bool { return isAdded(field) || field.Type() == document.Null })
	}).Canonical()
	return exitOf(call.Function, plain), exitOf(call.Function, outline(plain))
}

var errAllSeen = errors.New("every call that was asked about has been made")

// replay answers the twin as the program was answered.
func (s *search) replay(call engine.Call) (*document.Node, error) {
	exact, alike := identify(call)
	i := slices.Index(s.exact, exact)
	if i < 0 && s.next < len(s.alike) && s.alike[s.next] == alike { // A string differs, such as the time.
		i = s.next
	}
	if i < 0 {
		return nil, errNewCall
	}
	if later := slices.Index(s.exact[s.next:], s.exact[i]); later >= 0 {
		i = s.next + later
		s.next = i + 1
	}
	s.calls[s.exact[i]] = append(s.calls[s.exact[i]], marked{call.Arguments(), s.of.position(s.caller())})
	if len(s.awaited) > 0 && !slices.ContainsFunc(s.awaited, func(call *engine.Call) bool { return s.call(call).value == nil }) {
		return nil, errAllSeen
	}
	return s.of.answers.calls[i].Answer, s.of.answers.errs[i]
}

// observe stands in for [link.Observer].
func (s *search) observe(member string, args *document.Node) {
	if member != "enter" {
		s.entered = s.entered[:max(0, len(s.entered)-1)]
		return
	}
	number, _ := args.Follow(document.Route{}.Item(0)).Int()
	if number >= 0 && int(number) < len(s.Setters) {
		s.entered, s.watched = append(s.entered, int(number)), append(s.watched, args.Items()[min(1, len(args.Items())):]...)
	}
}

// caller returns the user's innermost call that is under way.
func (s *search) caller() link.Place {
	if len(s.entered) == 0 {
		return link.Place{Source: -1}
	}
	return s.Setters[s.entered[len(s.entered)-1]].Place
}

// call returns the twin's form of a call's arguments, at the user's line. Equal calls
// go by their order, unless a mark's copy of an expression has repeated one.
func (s *search) call(call *engine.Call) marked {
	i := slices.Index(s.of.answers.calls, call)
	if i < 0 {
		return marked{}
	}
	count := func(calls []question) int {
		return len(slices.DeleteFunc(slices.Clone(calls), func(q question) bool { return q != s.exact[i] }))
	}
	switch twins, all := s.calls[s.exact[i]], count(s.exact); {
	case len(twins) == all:
		return twins[count(s.exact[:i])]
	case len(twins) < all || slices.ContainsFunc(twins, func(m marked) bool { return m.at != twins[0].at }):
		return marked{}
	case all == 1:
		return twins[len(twins)-1]
	default:
		return marked{at: twins[0].at}
	}
}
