package krm

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/suggest"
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
		before = engine.List{}
	)
	for i, item := range list.Items {
		// Programs are hidden, as they may hold credentials.
		if !isProgram(item) && s.selects(item) {
			shown, before = append(shown, i), append(before, valueOf(item.YNode()))
		}
	}
	env, explain := f.engines.EnvironmentInputs()
	req.Arguments, req.KCL, req.Log = s.arguments, s.settings, list.Log
	req.Inputs = []engine.Input{
		{Name: "resource_list", Fields: []engine.Input{
			engine.Const("apiVersion", engine.String("config.kubernetes.io/v1")),
			engine.Const("kind", engine.String("ResourceList")),
			engine.Const("items", before),
			{Name: "functionConfig", Build: func() engine.Value { return withoutCredentials(valueOf(list.Config.YNode())) }},
		}},
		engine.Const("items", before),
		engine.Const("params", s.params),
	}
	req.Inputs = append(req.Inputs, env...)
	var schemaErr atomic.Pointer[error]
	if list.OpenAPI != nil {
		req.Inputs = append(req.Inputs, engine.Input{Name: "openapi", Build: func() engine.Value {
			document, err := openAPIValue(list)
			if err != nil {
				schemaErr.Store(&err)
				return engine.Null{}
			}
			return document
		}})
	}
	docs, err := f.engines.For(s.program.Language).Run(ctx, req)
	if cause := schemaErr.Load(); cause != nil {
		return fmt.Errorf("cannot build the input openapi: %w", *cause)
	}
	if err != nil {
		return explain(s.program.Relocate(err, s.field, list.enclosure()))
	}
	after, reported, err := readOutput(docs, before)
	if err != nil {
		return err
	}
	// Results are about the items as the program saw them, before any is renamed.
	results, err := readResults(reported, list.Items)
	if err != nil {
		return err
	}
	if len(before) > 0 && isSilent(docs) {
		results = append(results, Result{Severity: Warning, Message: "the program has no output, so all of its input is deleted; " +
			"to keep it, return it as items, or set results to an empty list"})
	}
	list.Items, list.Results = replace(list.Items, shown, before, after), append(list.Results, results...)
	return nil
}

// isSilent reports whether a program has no public variable, as one of assertions alone.
func isSilent(docs []engine.Value) bool {
	if len(docs) != 1 {
		return len(docs) == 0
	}
	variables, isMap := docs[0].(engine.Map)
	return isMap && len(variables) == 0
}

// readOutput finds the items and the results among a program's documents. A
// program that has results and no items leaves the input as it is.
func readOutput(docs []engine.Value, input engine.List) (items engine.List, results engine.Value, err error) {
	if len(docs) > 0 {
		first, isMap := docs[0].(engine.Map)
		isVariables := isMap && first.Get("kind") == nil
		switch own := first.Get("items"); {
		case own != nil && len(docs) == 1:
			list, ok := own.(engine.List)
			if !ok {
				return nil, nil, fmt.Errorf("items must be a list, not %s", describe(own))
			}
			docs, results = list, first.Get("results")
		case isVariables && len(docs) > 1:
			docs, results = docs[1:], first.Get("results")
		case isVariables && first.Get("results") != nil:
			return input, first.Get("results"), nil
		case isMap && len(first) == 0:
			docs = nil
		case isVariables:
			if err := misnamedOutput(first); err != nil {
				return nil, nil, err
			}
		case len(docs) == 1:
			if list, ok := docs[0].(engine.List); ok {
				docs = list
			}
		}
	}
	for i, doc := range docs {
		switch _, isMap := doc.(engine.Map); {
		case isMap:
			items = append(items, doc)
		case !isNull(doc):
			return nil, nil, fmt.Errorf("items[%d] must be a resource, not %s", i, describe(doc))
		}
	}
	return items, results, nil
}

// misnamedOutput refuses a list that was meant to be items or results. Nobody
// looks at what a validator returns, so its findings would be lost in silence.
func misnamedOutput(variables engine.Map) error {
	for _, v := range variables {
		_, isList := v.Value.(engine.List)
		if near := suggest.Nearest(v.Key, []string{"items", "results"}); isList && near != "" {
			return fmt.Errorf("the program sets %q, but neither items nor results; did you mean %q?", v.Key, near)
		}
	}
	return nil
}

func openAPIValue(list *List) (engine.Value, error) {
	data, err := list.OpenAPI()
	if err != nil {
		return nil, err
	}
	return parseOneJSON(data)
}
