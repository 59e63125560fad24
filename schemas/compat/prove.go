package compat

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/example"
)

// maxShrunk is the size of an example's JSON past which it is not made smaller. It is then large on purpose.
const maxShrunk = 4 << 10

// A prover seeks examples for the changes of one kind. Its now is nil for a kind that is gone.
type prover struct {
	old, now      *schemas.Kind
	before, after *example.Maker
}

// settle gives a suspect its code and any example, and reports whether it is to be told.
func (p *prover) settle(ctx context.Context, s *suspect) bool {
	if s.Code != "" {
		return true
	}
	if !p.old.IsBuiltin() {
		s.Example = p.example(ctx, s)
	}
	switch isStatus := len(s.blamed) > 0 && s.blamed[0].Key == "status" && p.now.StatusSubresource; {
	case s.Example == nil:
		s.Code = diag.SchemaUnproven
		return !s.needsProof
	case isStatus:
		s.Code, s.Example, s.Message = diag.SchemaChanged, nil, s.Message+", which matters to what writes or reads the status"
	default:
		s.Code = diag.SchemaNarrowed
	}
	return true
}

func (p *prover) example(ctx context.Context, s *suspect) *document.Node {
	if p.before == nil {
		p.before = example.New(p.old, 1)
	}
	host := p.before.Object(ctx, s.route)
	if host == nil || p.now == nil {
		return host
	}
	if p.after == nil {
		p.after = example.New(p.now, 1)
	}
	isRefused := func(object *document.Node) bool { return slices.ContainsFunc(p.after.Faults(ctx, object), s.explains) }
	tried := map[string]bool{}
	for value := range s.values(p.before) {
		if len(s.route) == 0 { // The object's own fields stay.
			value = value.With(host.Get("apiVersion"), "apiVersion").With(host.Get("kind"), "kind").With(host.Get("metadata"), "metadata")
		}
		if text := value.String(); tried[text] || ctx.Err() != nil || !isRefused(host.Put(s.route, value)) {
			tried[text] = true
			continue
		}
		object := p.before.With(ctx, host, s.route, value)
		if object == nil || !isRefused(object) {
			continue
		}
		if len(object.String()) <= maxShrunk {
			object = example.Shrink(object, func(smaller *document.Node) bool {
				return isRefused(smaller) && len(p.before.Faults(ctx, smaller)) == 0
			})
		}
		first := []*document.Node{object.Get("apiVersion"), object.Get("kind"), object.Get("metadata")}
		return document.NewObject(append(first, slices.DeleteFunc(slices.Clone(object.Fields()), func(n *document.Node) bool { return slices.Contains(first, n) })...)...)
	}
	return nil
}

// explains reports whether a fault is due to this change, and not to another of the same kind.
func (s *suspect) explains(fault diag.Diagnostic) bool {
	rest, isInside := strings.CutPrefix(fault.Field, s.blamed.String())
	if isInside = isInside && (rest == "" || len(s.blamed) == 0 || rest[0] == '.' || rest[0] == '['); !isInside || fault.Code == "" {
		return false
	}
	if s.rule == nil {
		return fault.Code != diag.RuleFailed && (rest == "" || s.reachesInside)
	}
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	return fault.Code == diag.RuleFailed &&
		(s.rule.MessageExpression != "" || s.rule.Reason == "FieldValueDuplicate" || strings.Contains(words(cmp.Or(fault.Full, fault.Message)), words(cmp.Or(s.rule.Message, s.rule.Rule))))
}
