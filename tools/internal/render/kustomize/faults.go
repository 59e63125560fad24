package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/suggest"
)

// A fault is a failure at a field of a kustomization.
type fault struct {
	// pos is empty for the program's own kustomization.
	pos   diag.Position
	field string
	cause error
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
	arguments := document.Rooted(p.call.Arguments())
	n, _ := cmp.Or(arguments.Get("keywords", "kustomization"), arguments.Follow(document.Route{}.Field("args").Item(0))).Locate(f.field)
	return &engine.ArgumentError{Route: cmp.Or(n.Get("patch"), n).Route(), Err: err}
}

// blame places an error at a field, unless it has a place in a file already.
func (l *layer) blame(field string, err error) error {
	if inner := (*fault)(nil); errors.As(err, &inner) && inner.pos.Line > 0 {
		return err
	}
	return &fault{field: field, cause: err, pos: l.pos(field)}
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
		first := problems.Sorted()[0]
		return &fault{pos: first.Pos, field: first.Field, cause: errors.New(first.Message), fix: first.Fix}
	}
	return fmt.Errorf("%s: %w", name, err)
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

// warnOfTargets reports kinds that look misspelt, since kustomize passes over a patch that selects nothing.
func (p *plan) warnOfTargets() {
	kinds := []string{"ConfigMap", "Secret"} // Generators make these.
	for _, doc := range p.documents {
		kinds = append(kinds, doc.Kind)
	}
	for _, l := range p.layers {
		for i, patch := range l.Patches {
			// A kind may be a regular expression.
			if patch.Target == nil || patch.Target.Kind == "" || slices.Contains(kinds, patch.Target.Kind) || regexp.QuoteMeta(patch.Target.Kind) != patch.Target.Kind {
				continue
			}
			if meant := suggest.Meant(patch.Target.Kind, kinds); meant != "" && p.call.Warn != nil {
				field, message := fmt.Sprintf("patches[%d].target.kind", i), fmt.Sprintf("the build has no %s, so the patch does nothing%s", patch.Target.Kind, suggest.Offer(meant))
				p.call.Warn(diag.Diagnostic{Severity: diag.Warning, Code: diag.HostFunction, Pos: l.pos(field), Field: field, Message: message, Fix: diag.ValueFix(patch.Target.Kind, meant)})
			}
		}
	}
}
