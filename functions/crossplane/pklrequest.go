package crossplane

import (
	"context"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/weft/weft/internal/engine"
)

// pklWholeRequest returns the YAML that a program reads at crossplane:request.
func pklWholeRequest(ctx context.Context, req *fnv1.RunFunctionRequest) ([]byte, error) {
	return engine.FormatYAML([]engine.Value{(&pklWire{}).request(ctx, req)})
}

// pklInputs returns the same request as an outline, and parts that are built only if read.
func pklInputs(ctx context.Context, req *fnv1.RunFunctionRequest) []engine.Input {
	w := &pklWire{split: true}
	outline := w.request(ctx, req)
	return append(w.parts, engine.Const("outline", outline))
}

// A pklWire builds the wire form of a request.
type pklWire struct {
	// split puts a name in the place of each large part, and JSON text in the place
	// of each resource, so that Pkl parses only what the program uses.
	split bool
	parts []engine.Input
}

func (w *pklWire) part(name string, build func() engine.Value) engine.Value {
	if !w.split {
		return build()
	}
	w.parts = append(w.parts, engine.Input{Name: name, Build: build})
	return engine.String(name)
}

func (w *pklWire) object(m engine.Map) engine.Value {
	if !w.split {
		return m
	}
	return engine.String(engine.AppendJSON(nil, m))
}

func (w *pklWire) request(ctx context.Context, req *fnv1.RunFunctionRequest) engine.Map {
	extras := w.required("extra", req.GetExtraResources()) //nolint:staticcheck // Crossplane v1 sends only this field.
	out := pklFilled(engine.Map{
		{Key: "meta", Value: pklFilled(engine.Map{
			{Key: "tag", Value: engine.String(req.GetMeta().GetTag())},
			{Key: "capabilities", Value: capabilities(req)},
		})},
		{Key: "extraResources", Value: extras},
		{Key: "extra_resources", Value: extras},
		{Key: "requiredResources", Value: w.required("required", req.GetRequiredResources())},
		{Key: "input", Value: w.object(inputWithoutLogin(req))},
		{Key: "credentials", Value: ownCredentials(req)},
	})
	// An empty state or context is still one that a program can amend.
	if s := req.GetObserved(); s != nil {
		resources := w.part("observed", func() engine.Value { return mapOf(observedResources(ctx), w.resource) })
		out = append(out, engine.Entry{Key: "observed", Value: w.state(s.GetComposite(), resources)})
	}
	if s := req.GetDesired(); s != nil {
		var resources engine.Value = engine.Map{}
		if len(s.GetResources()) > 0 {
			resources = w.part("desired", func() engine.Value { return mapOf(s.GetResources(), w.resource) })
		}
		out = append(out, engine.Entry{Key: "desired", Value: w.state(s.GetComposite(), resources)})
	}
	if req.GetContext() != nil {
		out = append(out, engine.Entry{Key: "context", Value: w.object(fromStruct(req.GetContext()))})
	}
	if schemas := req.GetRequiredSchemas(); len(schemas) > 0 {
		all := mapOf(schemas, func(s *fnv1.Schema) engine.Value { return fromStruct(s.GetOpenapiV3()) })
		out = append(out, engine.Entry{Key: "requiredSchemas", Value: w.object(all)})
	}
	return out
}

func (w *pklWire) state(composite *fnv1.Resource, resources engine.Value) engine.Map {
	out := pklFilled(engine.Map{{Key: "resources", Value: resources}})
	if composite != nil {
		out = append(out, engine.Entry{Key: "composite", Value: w.resource(composite)})
	}
	return out
}

func (w *pklWire) required(name string, all map[string]*fnv1.Resources) engine.Value {
	if len(all) == 0 {
		return engine.Map{}
	}
	return w.part(name, func() engine.Value {
		return mapOf(all, func(found *fnv1.Resources) engine.Value {
			var items engine.List
			for _, item := range found.GetItems() {
				items = append(items, w.resource(item))
			}
			return pklFilled(engine.Map{{Key: "items", Value: items}})
		})
	})
}

func (w *pklWire) resource(r *fnv1.Resource) engine.Value {
	// function-pkl sends the first spelling, and its library reads the second.
	details := encoded(r.GetConnectionDetails())
	return w.object(pklFilled(engine.Map{
		{Key: "resource", Value: fromStruct(r.GetResource())},
		{Key: "connection_details", Value: details},
		{Key: "connectionDetails", Value: details},
		{Key: "ready", Value: engine.Int(r.GetReady())},
	}))
}

// pklFilled drops empty fields, as function-pkl does.
func pklFilled(m engine.Map) engine.Map {
	return slices.DeleteFunc(m, func(e engine.Entry) bool {
		switch v := e.Value.(type) {
		case engine.Map:
			return len(v) == 0
		case engine.List:
			return len(v) == 0
		case engine.String:
			return v == ""
		case engine.Int:
			return v == 0
		default:
			return false
		}
	})
}
