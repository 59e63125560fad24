package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

// A fault is a failure at a field of a kustomization.
type fault struct {
	// pos is empty for a kustomization of the program's own, which is then given.
	pos   diag.Position
	given *document.Node
	field string
	cause error
	code  diag.Code
	fix   diag.Fix
}

func (f *fault) Unwrap() error { return f.cause }
func (f *fault) Error() string {
	return diag.Diagnostic{Pos: f.pos, Field: f.field, Message: f.cause.Error()}.Error()
}

// atArgument ties a fault of the program's own kustomization to its field, so that the engine can say where that was set.
func (p *plan) atArgument(err error) error {
	f, ok := errors.AsType[*fault](err)
	if !ok || f.pos != (diag.Position{}) {
		return err
	}
	return &engine.ArgumentError{Route: p.routeTo(f.given, f.field), Err: err}
}

// routeTo returns the way through the call's arguments to a field of one of the program's kustomizations, or to the text of a patch.
func (p *plan) routeTo(given *document.Node, field string) document.Route {
	var find func(n *document.Node, at document.Route) document.Route
	find = func(n *document.Node, at document.Route) document.Route {
		if n == given {
			return at
		}
		for step, child := range n.Steps() {
			if route := find(child, append(slices.Clip(at), step)); route != nil {
				return route
			}
		}
		return nil
	}
	n, _ := document.Rooted(given).Locate(field)
	return slices.Concat(find(p.call.Arguments(), nil), cmp.Or(n.Get("patch"), n).Route())
}

// blame places an error at a field, unless it has a place in a file already.
func (l *layer) blame(field string, err error) error {
	if inner := (*fault)(nil); errors.As(err, &inner) && inner.pos.Line > 0 {
		return err
	}
	return &fault{field: field, cause: err, pos: l.pos(field), given: l.given}
}

func (l *layer) pos(field string) diag.Position {
	if l.source == nil {
		return diag.Position{}
	}
	return l.source.Pos(field)
}

// read fills a layer from its file. kustomize judges it, but seldom says where the mistake is.
func (l *layer) read(name string, data []byte) error {
	docs, problems := document.Read(name, data)
	if len(docs) > 0 {
		l.source = docs[0]
	}
	err := l.Unmarshal(data)
	if err == nil {
		err = l.CheckEmpty()
	} else if len(problems) == 0 && l.source != nil {
		problems = document.Decode(l.source.Root, new(types.Kustomization), document.AnyCase)
	}
	switch {
	case err == nil:
		return nil
	case len(problems) > 0:
		return faultOf(problems.Sorted()[0])
	}
	return fmt.Errorf("%s: %w", name, err)
}

func faultOf(d diag.Diagnostic) *fault {
	return &fault{pos: d.Pos, field: d.Field, cause: errors.New(d.Message), code: d.Code, fix: d.Fix}
}

// blameSyntax replaces an error that has no place with the first file that is not YAML, if there is one.
func (p *plan) blameSyntax(err error) error {
	i := slices.IndexFunc(p.unreadable, func(d diag.Diagnostic) bool { return d.Code == diag.Syntax })
	if _, isPlaced := errors.AsType[*fault](err); isPlaced || i < 0 || !slices.ContainsFunc(p.used, func(path string) bool { return p.show(path) == p.unreadable[i].Pos.File }) {
		return err
	}
	return faultOf(p.unreadable[i])
}

// unfit returns what keeps kustomize from taking some documents for resources or patches. Of that, it says only which file it was reading.
func unfit(docs []*document.Document) (found diag.List) {
	for _, doc := range docs {
		holder, key := doc.Root, "kind"
		if doc.Kind != "" {
			holder, key = cmp.Or(doc.Root.Get("metadata"), doc.Root), "name"
		}
		if doc.Root.Type() != document.Object || holder.Get(key).Text() != "" || strings.HasSuffix(doc.Kind, "List") {
			continue
		}
		problem := doc.Root.ProblemAt(strings.Replace(key, "name", "metadata.name", 1), diag.Required, "is required")
		for _, field := range holder.Fields() {
			if near := field.Unknown([]string{key, "metadata"}); near.Fix.New != "" {
				problem = near
			}
		}
		found = append(found, problem)
	}
	return found
}
