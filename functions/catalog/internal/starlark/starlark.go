// Package starlark is the function starlark. A script changes ctx.resource_list,
// which holds plain values (value.go); [krm.View] then lays those over the nodes,
// which keeps comments and order. Scripts can load only the modules of
// modules.go, none of which reaches files, the network or the environment.
//
// The interpreter counts no memory and cannot interrupt a built-in, and Go ends a
// process that runs out. So scripts run in workers (host.go, worker.go), which are
// this binary started again, under the limits of the other languages.
package starlark

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/yamllayout"
)

// Function is starlark.
type Function struct {
	// Limits bound the time and the memory of a script.
	Limits engine.Limits
	// steps limits its work. Zero means a billion.
	steps uint64
}

// Run is a [krm.Function].
func (f Function) Run(ctx context.Context, list *krm.List) error {
	source, err := sourceOf(list.Config)
	if err != nil {
		return err
	}
	if err = f.run(ctx, source, list); err == nil {
		return nil
	}
	if fault := diag.Of(err)[0]; fault.Pos.File == scriptName {
		if at, ok := list.ConfigFile.Place(source, "source", fault.Pos); ok {
			return diag.List{{Code: diag.ProgramFailed, Pos: at, Message: fault.Message}}
		}
	}
	return fmt.Errorf("%s: %w", yamllayout.Named(list.Config.YNode()), err)
}

func sourceOf(config *yaml.RNode) (string, error) {
	if config == nil || config.GetKind() != "StarlarkRun" && config.GetKind() != "ConfigMap" {
		return "", errors.New("the functionConfig must be a StarlarkRun or a ConfigMap")
	}
	path := []string{"source"}
	if config.GetKind() == "ConfigMap" {
		path = []string{"data", "source"}
	}
	source := yamllayout.Text(config.YNode(), path...)
	if strings.TrimSpace(source) == "" {
		return "", fmt.Errorf("%s: %s must hold a script", yamllayout.Named(config.YNode()), strings.Join(path, "."))
	}
	return source, nil
}

func (f Function) run(ctx context.Context, source string, list *krm.List) error {
	view := krm.NewView(list)
	out, err := f.call(ctx, source, document.NewObject(
		document.NewString("config.kubernetes.io/v1").As("apiVersion"),
		document.NewString("ResourceList").As("kind"),
		document.NewArray(view.Items...).As("items"),
		view.Config.As("functionConfig"),
		document.NewArray().As("results"),
	), list.Log)
	if err != nil {
		return err
	}
	if out.Get("items") == nil {
		return errors.New("the script removed items from ctx.resource_list")
	}
	return view.Apply(out)
}
