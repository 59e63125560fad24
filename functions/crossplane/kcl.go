package crossplane

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/document"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/engine"
)

// runKCL runs the program of a KCLInput, and applies its items to the input's target.
func (f *Function) runKCL(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	in, err := readKCLInput(req.GetInput())
	if err != nil {
		return nil, stepOf(ctx).refuseInput("KCLInput", err)
	}
	program, err := in.program(f.opts)
	if err != nil {
		return nil, stepOf(ctx).refuseInput("KCLInput", err)
	}
	program.Credentials = f.stepLogin(ctx, in.Spec.Credentials, kclRegistry)
	field := "spec.source"
	if program.Source != in.Spec.Source {
		field = defaultField
	}

	env, explain := f.opts.Engines.EnvironmentInputs()
	out, err := f.run(ctx, program, field, func(r *engine.Request) {
		r.Arguments, r.KCL = in.Spec.Config.Arguments, in.Spec.Config.KCLSettings
		r.Inputs = append(kclOptions(ctx, req, program.Source), env...)
	})
	if err != nil {
		return nil, fmt.Errorf("failed to run kcl function pipelines: %w", explain(err))
	}
	items, err := itemsOf(out.Documents)
	if err != nil {
		return nil, fmt.Errorf("invalid output of the KCL program: %w", err)
	}
	reply := newKCLReply(req)
	if err := reply.apply(ctx, in, items); err != nil {
		return nil, fmt.Errorf("invalid output of the KCL program: %w", err)
	}
	return reply.rsp, nil
}

// kclOptions returns what a program can ask option() for. Nothing is converted until it does.
func kclOptions(ctx context.Context, req *fnv1.RunFunctionRequest, source string) []engine.Input {
	params := engine.Input{Name: "params", Fields: kclParams(ctx, req)}
	spec := []engine.Input{params, engine.Const("source", document.NewString(engines.Redact(source)))}
	given := valueAt(req.GetInput(), "spec").GetStructValue().GetFields()
	for _, key := range []string{"config", "dependencies", "resources", "target"} {
		if v, ok := given[key]; ok {
			spec = append(spec, lazy(key, v))
		}
	}
	noItems := engine.Const("items", document.NewArray())
	return []engine.Input{
		params,
		noItems,
		{Name: "resource_list", Fields: []engine.Input{
			engine.Const("apiVersion", document.NewString("config.kubernetes.io/v1")),
			engine.Const("kind", document.NewString("ResourceList")),
			noItems,
			{Name: "functionConfig", Fields: []engine.Input{
				engine.Const("apiVersion", document.NewString("krm.kcl.dev/v1alpha1")),
				engine.Const("kind", document.NewString("KCLRun")),
				{Name: "metadata", Build: func() *document.Node { return fromStruct(valueAt(req.GetInput(), "metadata").GetStructValue()) }},
				{Name: "spec", Fields: spec},
			}},
		}},
		{Name: "credentials", Build: func() *document.Node { return ownCredentials(req) }},
		{Name: "request", Fields: []engine.Input{
			{Name: "capabilities", Build: func() *document.Node { return capabilities(req) }},
			{Name: "connectionDetails", Build: func() *document.Node { return encoded(req.GetObserved().GetComposite().GetConnectionDetails()) }},
		}},
	}
}

func kclParams(ctx context.Context, req *fnv1.RunFunctionRequest) []engine.Input {
	oxr := req.GetObserved().GetComposite().GetResource()
	fields := []engine.Input{
		{Name: "oxr", Build: func() *document.Node { return fromStruct(oxr) }},
		{Name: "dxr", Build: func() *document.Node {
			return fromStruct(typedLike(oxr, req.GetDesired().GetComposite().GetResource()))
		}},
		{Name: "ocds", Build: func() *document.Node {
			return document.ObjectOf(observedResources(ctx), func(r *fnv1.Resource) *document.Node {
				return wrapped(r).With(encoded(r.GetConnectionDetails()), "ConnectionDetails")
			})
		}},
		{Name: "dcds", Build: func() *document.Node {
			return document.ObjectOf(req.GetDesired().GetResources(), func(r *fnv1.Resource) *document.Node {
				return wrapped(r).With(document.NewString(readyNames[r.GetReady()]), "Ready")
			})
		}},
		{Name: "ctx", Build: func() *document.Node { return fromStruct(req.GetContext()) }},
		{Name: "extraResources", Build: func() *document.Node { return document.ObjectOf(req.GetExtraResources(), wrappedList) }}, //nolint:staticcheck // Crossplane v1 sends only the old field.
		{Name: "requiredResources", Build: func() *document.Node { return document.ObjectOf(req.GetRequiredResources(), wrappedList) }},
	}
	// Only a program that asked for schemas gets this key, which function-kcl does not reserve.
	if schemas := req.GetRequiredSchemas(); len(schemas) > 0 {
		fields = append(fields, engine.Input{Name: "requiredSchemas", Build: func() *document.Node {
			return document.ObjectOf(schemas, func(s *fnv1.Schema) *document.Node { return fromStruct(s.GetOpenapiV3()) })
		}})
	}
	reserved := len(fields)
	own := valueAt(req.GetInput(), "spec", "params").GetStructValue().GetFields()
	for _, key := range sortedKeys(own) {
		if !slices.ContainsFunc(fields[:reserved], func(in engine.Input) bool { return in.Name == key }) {
			fields = append(fields, lazy(key, own[key]))
		}
	}
	return fields
}

func lazy(name string, v *structpb.Value) engine.Input {
	return engine.Input{Name: name, Build: func() *document.Node { return fromProto(v) }}
}

func wrapped(r *fnv1.Resource) *document.Node {
	return document.NewObject(fromStruct(r.GetResource()).As("Resource"))
}

func wrappedList(resources *fnv1.Resources) *document.Node {
	return document.ArrayOf(resources.GetItems(), wrapped)
}

// itemsOf finds the objects among a program's documents.
func itemsOf(docs []*document.Node) ([]item, error) {
	// route leads to the list, of which the first skipped are no items.
	var route document.Route
	skipped := 0
	if len(docs) > 0 {
		first, isMap := docs[0], docs[0].Type() == document.Object
		switch own := first.Get(engine.Items); {
		case own != nil && len(docs) == 1:
			if docs, route = own.Items(), route.Item(0).Field(engine.Items); own.Type() != document.Array {
				return nil, errors.New("items must be a list of objects")
			}
		case own != nil && first.Get("kind") == nil:
			return nil, errors.New("the program has both items and a bare expression; put all of its resources in items")
		case isMap && first.Get("kind") == nil && len(docs) > 1 && !looksLikePatch(first):
			skipped = 1 // The program's variables come before its bare expressions.
		case isMap && len(first.Fields()) == 0:
			skipped = 1
		case first.Type() == document.Array && len(docs) == 1:
			docs, route = first.Items(), route.Item(0)
		}
	}
	items := make([]item, 0, len(docs))
	for i, doc := range docs[skipped:] {
		switch doc.Type() {
		case document.Null:
		case document.Object:
			it, err := newItem(i, doc, route.Item(skipped+i))
			if err != nil {
				return nil, err
			}
			items = append(items, it)
		default:
			return nil, fmt.Errorf("items[%d] must be an object", i)
		}
	}
	return items, nil
}

// looksLikePatch reports whether an object with no kind has only an object's usual fields.
func looksLikePatch(m *document.Node) bool {
	return len(m.Fields()) > 0 && !slices.ContainsFunc(m.Fields(), func(e *document.Node) bool {
		return !slices.Contains([]string{"apiVersion", "metadata", "spec", "status", "data"}, e.Key())
	})
}
