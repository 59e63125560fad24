package krm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/yamllayout"
)

// Programs returns the functions that run a KCL or a Pkl program: those of the
// kinds KCLRun, PklRun and ConfigMap.
func Programs(e *engines.Engines) Table {
	f := func(ctx context.Context, list *List) error {
		err := runProgram(ctx, e, list)
		if err == nil {
			return nil
		}
		// What has its place in the config's file needs no name, and stays data.
		if failed, ok := errors.AsType[*engine.ProgramError](err); ok && mentions(failed.Diagnostics, list.enclosure().File) {
			return failed.Diagnostics
		}
		return fmt.Errorf("%s: %w", yamllayout.Named(list.Config.YNode()), err)
	}
	return Table{"KCLRun": f, "PklRun": f, "ConfigMap": f}
}

func mentions(found diag.List, file string) bool {
	return file != "" && slices.ContainsFunc(found, func(d diag.Diagnostic) bool {
		return d.Pos.File == file || slices.ContainsFunc(d.Related, func(r diag.Related) bool { return r.Pos.File == file })
	})
}

func runProgram(ctx context.Context, e *engines.Engines, list *List) error {
	s, err := readSpec(list.Config)
	if err != nil {
		return err
	}
	list.WarnOfConfig(s.slips)
	req, err := e.Resolve(ctx, s.program)
	if err != nil {
		return err
	}
	view := newView(list, s)
	env, explain := e.EnvironmentInputs()
	req.Arguments, req.KCL, req.Log = s.config.Arguments, s.config.KCLSettings, list.Log
	req.Warn = func(p diag.Diagnostic) {
		list.Results = append(list.Results, s.program.Relocate(diag.List{p}, s.field, list.enclosure())[0].Result(nil))
	}
	req.Inputs = []engine.Input{
		{Name: "resource_list", Fields: []engine.Input{
			engine.Const("apiVersion", document.NewString("config.kubernetes.io/v1")),
			engine.Const("kind", document.NewString("ResourceList")),
			engine.Const("items", document.NewArray(view.Items...)),
			{Name: "functionConfig", Build: func() *document.Node { return withoutCredentials(view.Config) }},
		}},
		engine.Const("items", document.NewArray(view.Items...)),
		engine.Const("params", s.params),
	}
	req.Inputs = append(req.Inputs, env...)
	var schemaErr atomic.Pointer[error]
	if list.OpenAPI != nil {
		req.Inputs = append(req.Inputs, engine.Input{Name: "openapi", Build: func() *document.Node {
			value, err := list.Schemas()
			if err != nil {
				schemaErr.Store(&err)
				return document.NewNull()
			}
			return value
		}})
	}
	out, err := e.For(s.program.Language).Run(ctx, req)
	if cause := schemaErr.Load(); cause != nil {
		return fmt.Errorf("cannot build the input openapi: %w", *cause)
	}
	if err != nil {
		return explain(s.program.RelocateError(err, s.field, list.enclosure()))
	}
	return view.Apply(out.Documents...)
}

// Schemas returns what [List.OpenAPI] gives, as a value.
func (l *List) Schemas() (*document.Node, error) {
	data, err := l.OpenAPI()
	if err != nil {
		return nil, err
	}
	docs, err := document.ParseJSON(data)
	if err != nil || len(docs) != 1 {
		return nil, errors.Join(errors.New("the schemas are not one JSON value"), err)
	}
	return docs[0], nil
}
