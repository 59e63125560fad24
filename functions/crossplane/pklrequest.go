package crossplane

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/document"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/weft/weft/internal/engine"
)

const wholeRequest = "crossplane:request"

// pklWholeRequest returns the YAML that a program reads at [wholeRequest].
func pklWholeRequest(ctx context.Context, req *fnv1.RunFunctionRequest) ([]byte, error) {
	callOf(ctx).readWhole.Store(true)
	return document.FormatYAML((&pklWire{}).request(ctx, req))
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

func (w *pklWire) part(name string, build func() *document.Node) *document.Node {
	if !w.split {
		return build()
	}
	w.parts = append(w.parts, engine.Input{Name: name, Build: build})
	return document.NewString(name)
}

func (w *pklWire) object(m *document.Node) *document.Node {
	if !w.split {
		return m
	}
	return document.NewString(m.String())
}

func (w *pklWire) request(ctx context.Context, req *fnv1.RunFunctionRequest) *document.Node {
	extras := w.required("extra", req.GetExtraResources()) //nolint:staticcheck // Crossplane v1 sends only this field.
	out := pklFilled(
		pklFilled(
			document.NewString(req.GetMeta().GetTag()).As("tag"),
			capabilities(req).As("capabilities"),
		).As("meta"),
		extras.As("extraResources"),
		extras.As("extra_resources"),
		w.required("required", req.GetRequiredResources()).As("requiredResources"),
		w.object(inputWithoutLogin(req)).As("input"),
		ownCredentials(req).As("credentials"),
	)
	// An empty state or context is still one that a program can amend.
	if s := req.GetObserved(); s != nil {
		resources := w.part("observed", func() *document.Node { return document.ObjectOf(observedResources(ctx), w.resource) })
		out = out.With(w.state(s.GetComposite(), resources), "observed")
	}
	if s := req.GetDesired(); s != nil {
		resources := document.NewObject()
		if len(s.GetResources()) > 0 {
			resources = w.part("desired", func() *document.Node {
				if w.split {
					callOf(ctx).readDesired.Store(true)
				}
				return document.ObjectOf(s.GetResources(), w.resource)
			})
		}
		out = out.With(w.state(s.GetComposite(), resources), "desired")
	}
	if req.GetContext() != nil {
		out = out.With(w.object(fromStruct(req.GetContext())), "context")
	}
	if schemas := req.GetRequiredSchemas(); len(schemas) > 0 {
		all := document.ObjectOf(schemas, func(s *fnv1.Schema) *document.Node { return fromStruct(s.GetOpenapiV3()) })
		out = out.With(w.object(all), "requiredSchemas")
	}
	return out
}

func (w *pklWire) state(composite *fnv1.Resource, resources *document.Node) *document.Node {
	out := pklFilled(resources.As("resources"))
	if composite != nil {
		out = out.With(w.resource(composite), "composite")
	}
	return out
}

func (w *pklWire) required(name string, all map[string]*fnv1.Resources) *document.Node {
	if len(all) == 0 {
		return document.NewObject()
	}
	return w.part(name, func() *document.Node {
		return document.ObjectOf(all, func(found *fnv1.Resources) *document.Node {
			return pklFilled(document.ArrayOf(found.GetItems(), w.resource).As("items"))
		})
	})
}

func (w *pklWire) resource(r *fnv1.Resource) *document.Node {
	// function-pkl sends the first spelling, and its library reads the second.
	details := encoded(r.GetConnectionDetails())
	return w.object(pklFilled(
		fromStruct(r.GetResource()).As("resource"),
		details.As("connection_details"),
		details.As("connectionDetails"),
		document.NewInt(int64(r.GetReady())).As("ready"),
	))
}

// pklFilled returns an object of the fields that are not empty, as function-pkl sends one.
func pklFilled(fields ...*document.Node) *document.Node {
	return document.NewObject(slices.DeleteFunc(fields, func(f *document.Node) bool {
		n, _ := f.Int()
		return len(f.Children()) == 0 && f.Text() == "" && n == 0
	})...)
}
