package pkl

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/pkl/internal/link"
	"github.com/weft/weft/pkl/internal/report"
	"github.com/weft/weft/pkl/internal/server"
)

// A search for values may take locateTime, and locateFactor times as long as the program did. What it has found by then counts.
const locateTime, locateFactor = 5 * time.Second, 3

// maxSketched is the longest text by which an object is told from others.
const maxSketched = 256

// A trial is an evaluation that has ended, and can be repeated.
type trial struct {
	engine *Engine
	run    *link.Run
	call   server.Call
	took   time.Duration
}

// A question is what locate.pkl looks for: some values that have left the program, or else an error.
type question struct {
	Roots   []*node `json:"roots"`
	Message string  `json:"message"`
	Member  string  `json:"member"`

	nodes int
}

// A node is a value on the way to a spot. Its ID is more than that of its parent.
type node struct {
	ID       int     `json:"id"`
	Key      any     `json:"key"`
	Sketch   any     `json:"sketch"`
	IsSpot   bool    `json:"isSpot"`
	Children []*node `json:"children,omitempty"`
}

func (q *question) newNode(key any, value *document.Node) *node {
	q.nodes++
	return &node{ID: q.nodes, Key: key, Sketch: sketch(value)}
}

// add returns the IDs of the nodes from a root, which has value, to the end of a route.
func (q *question) add(at *node, value *document.Node, route document.Route) []int {
	path := []int{at.ID}
	for _, step := range route {
		var key any = step.Key
		if value = value.Follow(document.Route{step}); step.Index >= 0 {
			key = step.Index
		}
		i := slices.IndexFunc(at.Children, func(child *node) bool { return child.Key == key })
		if i < 0 {
			i, at.Children = len(at.Children), append(at.Children, q.newNode(key, value))
		}
		at = at.Children[i]
		path = append(path, at.ID)
	}
	at.IsSpot = true
	return path
}

// sketch returns enough of a value to tell it from others.
func sketch(n *document.Node) any {
	switch {
	case n == nil:
		return nil
	case n.Type() == document.Array:
		return []any{}
	case n.Type() != document.Object:
		return n.Value()
	}
	fields := map[string]any{}
	for _, f := range n.Fields() {
		if fields[f.Key()] = nil; f.Key() == "metadata" || f.Type() < document.Array && len(f.Text()) <= maxSketched {
			fields[f.Key()] = sketch(f)
		}
	}
	return fields
}

func (t trial) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, locateTime+locateFactor*t.took)
}

// repeat evaluates an expression in a replay, with an evaluator of its own.
func (t trial) repeat(ctx context.Context, again *link.Run, hear func(warning bool, text, uri string), q *question, expr string) error {
	text, err := json.Marshal(q)
	if err != nil {
		return err
	}
	call := t.call
	call.Key, call.Expr, call.Log = "", expr, hear
	call.Module = func(uri string) (string, error) {
		switch name, isEngines := strings.CutPrefix(uri, link.EnginePrefix); {
		case !isEngines:
			return again.Module(uri)
		case name == "question.pkl":
			return `const text = "` + base64.StdEncoding.EncodeToString(text) + `".base64Decoded`, nil
		}
		return t.call.Module(uri)
	}
	_, err = t.engine.send(ctx, again, call)
	return err
}

var errAllSeen = errors.New("every call that was asked about has been made")

// locate implements [engine.Output.Locate], with one more run for all the spots.
func (t trial) locate(ctx context.Context, documents *document.Node, spots []engine.Spot) []engine.Origin {
	ctx, cancel := t.bound(ctx)
	defer cancel()
	q := &question{}
	roots := map[*engine.Call]*node{nil: q.newNode(nil, documents)}
	q.Roots = []*node{roots[nil]}
	paths := make([][]int, len(spots))
	for i, spot := range spots {
		value := documents
		if spot.Call != nil {
			value = spot.Call.Arguments()
		}
		if roots[spot.Call] == nil {
			roots[spot.Call] = q.newNode(nil, value)
			q.Roots = append(q.Roots, roots[spot.Call])
		}
		paths[i] = q.add(roots[spot.Call], value, spot.Route)
	}

	heard, how := &trail{}, link.Replay{Marked: true}
	sites, arguments := map[*engine.Call]link.Site{}, map[int]*walk{}
	whole := t.call.Expr
	if len(roots) > 1 {
		how.Called = func(call *engine.Call) error {
			if _, seen := sites[call]; roots[call] != nil && !seen {
				sites[call], arguments[roots[call].ID] = heard.caller(), heard.fullest(roots[call].ID)
			}
			if len(sites) == len(roots)-1 && len(roots[nil].Children) == 0 {
				return errAllSeen
			}
			return nil
		}
	}
	heard.run = t.run.Replay(how)
	if len(roots[nil].Children) > 0 {
		whole = fmt.Sprintf(`if (%s.locate(%s) || %t) %s else ""`, link.Locator, t.run.Entry(), len(roots) > 1, whole)
	}
	if len(spots) > 0 {
		_ = t.repeat(ctx, heard.run, heard.hear, q, whole) // What was heard before a failure holds.
	}
	// The arguments of every call are walked for each that is asked about.
	heard.walks = slices.DeleteFunc(heard.walks, func(w *walk) bool { return w.trusted && w.start != roots[nil].ID && w != arguments[w.start] })

	origins := make([]engine.Origin, len(spots))
	for i, spot := range spots {
		at, exact := heard.nearest(paths[i])
		if site := sites[spot.Call]; spot.Call != nil && (len(spot.Route) == 0 || at.Line == 0) {
			at, exact = heard.run.Place(site, site.Member), len(spot.Route) == 0
		}
		origins[i] = engine.Origin{Pos: at.Position, Exact: exact && at.Line > 0}
	}
	return origins
}

// caller returns the user's innermost call that has not returned.
func (t *trail) caller() link.Site {
	if len(t.calls) == 0 {
		return link.Site{}
	}
	return t.calls[len(t.calls)-1]
}

// fullest returns the last of the trusted walks from a node that have found the most.
func (t *trail) fullest(start int) (best *walk) {
	for _, w := range t.walks {
		if w.trusted && w.start == start && (best == nil || len(w.nodes) >= len(best.nodes)) {
			best = w
		}
	}
	return best
}

// nearest returns the place of the last node of a path that has one, and whether the user set the path's end there.
func (t *trail) nearest(path []int) (at report.Place, exact bool) {
	for n := len(path); n > 0; n-- {
		s := t.sighting(path, path[n-1])
		if at = cmp.Or(t.run.Place(s.member, s.member.Member), t.run.Place(s.inner, s.inner.Object)); at.Line > 0 {
			return at, n == len(path) && (!s.sampled || s.inner != link.Site{})
		}
	}
	return at, false
}

// sighting returns the best that the walks have of a node on a path. An object that only looks like a part of the path must have its end.
// It is likelier if it was copied while a member on the path was evaluated, or is more of it. Of two as likely, neither counts.
func (t *trail) sighting(path []int, node int) (best sighting) {
	var most []int
	for _, w := range t.walks {
		s := w.nodes[node]
		if _, ends := w.nodes[path[len(path)-1]]; !w.trusted && !ends || cmp.Or(s.member, s.inner) == (link.Site{}) {
			continue
		}
		if w.trusted {
			return s
		}
		rank := []int{slices.Index(path, w.during), -w.start}
		if order := slices.Compare(rank, most); order > 0 {
			best, most = s, rank
		} else if order == 0 && s != best {
			best = sighting{}
		}
	}
	return best
}
