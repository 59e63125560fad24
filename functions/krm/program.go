package krm

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/weft/weft/internal/yamllayout"

	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
)

// Programs returns the functions that run a KCL or a Pkl program: those of the
// kinds KCLRun, PklRun and ConfigMap.
func Programs(e *engines.Engines) Table {
	f := programFunction{e}
	return Table{"KCLRun": f, "PklRun": f, "ConfigMap": f}
}

type programFunction struct{ engines *engines.Engines }

// Run implements [Function].
func (f programFunction) Run(ctx context.Context, list *List) error {
	if list.Config == nil {
		return errors.New("a functionConfig must say which program to run")
	}
	if err := f.run(ctx, list); err != nil {
		return fmt.Errorf("%s: %w", strings.TrimSpace(list.Config.GetKind()+" "+list.Config.GetName()), err)
	}
	return nil
}

func (f programFunction) run(ctx context.Context, list *List) error {
	s, err := readSpec(list.Config)
	if err != nil {
		return err
	}
	req, err := f.engines.Resolve(ctx, s.program)
	if err != nil {
		return err
	}
	var (
		shown  []int
		before []*document.Node
	)
	for i, item := range list.Items {
		// Programs are hidden, as they may hold credentials.
		if !isProgram(item) && s.selects(item) {
			shown, before = append(shown, i), append(before, yamllayout.Value(item.YNode()))
		}
	}
	env, explain := f.engines.EnvironmentInputs()
	req.Arguments, req.KCL, req.Log = s.config.Arguments, s.config.KCLSettings, list.Log
	req.Warn = func(p diag.Diagnostic) {
		list.Results = append(list.Results, s.program.Relocate(diag.List{p}, s.field, list.enclosure())[0].Result(nil))
	}
	req.Inputs = []engine.Input{
		{Name: "resource_list", Fields: []engine.Input{
			engine.Const("apiVersion", document.NewString("config.kubernetes.io/v1")),
			engine.Const("kind", document.NewString("ResourceList")),
			engine.Const("items", document.NewArray(before...)),
			{Name: "functionConfig", Build: func() *document.Node { return withoutCredentials(yamllayout.Written("", list.Config.YNode())) }},
		}},
		engine.Const("items", document.NewArray(before...)),
		engine.Const("params", s.params),
	}
	req.Inputs = append(req.Inputs, env...)
	var schemaErr atomic.Pointer[error]
	if list.OpenAPI != nil {
		req.Inputs = append(req.Inputs, engine.Input{Name: "openapi", Build: func() *document.Node {
			value, err := openAPIValue(list)
			if err != nil {
				schemaErr.Store(&err)
				return document.NewNull()
			}
			return value
		}})
	}
	out, err := f.engines.For(s.program.Language).Run(ctx, req)
	if cause := schemaErr.Load(); cause != nil {
		return fmt.Errorf("cannot build the input openapi: %w", *cause)
	}
	if err != nil {
		return explain(s.program.RelocateError(err, s.field, list.enclosure()))
	}
	after, reported, err := readOutput(out.Documents, before)
	if err != nil {
		return err
	}
	// Results are about the items as the program saw them, before any is renamed.
	results, err := readResults(reported, list.Items)
	if err != nil {
		return err
	}
	list.Items, list.Results = replace(list.Items, shown, before, after), append(list.Results, results...)
	return nil
}

func openAPIValue(list *List) (*document.Node, error) {
	data, err := list.OpenAPI()
	if err != nil {
		return nil, err
	}
	return parseOneJSON(data)
}
