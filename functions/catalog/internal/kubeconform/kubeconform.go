// Package kubeconform is the function kubeconform. It takes that function's
// config, and judges with [check] and the registry in place of JSON schemas
// from the network.
package kubeconform

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog/internal/scalars"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/registry"
)

// Function is kubeconform.
type Function struct {
	// Registry returns the known kinds, with those that the items define.
	Registry func(ctx context.Context, items []*yaml.RNode) (*registry.Registry, error)
}

type config struct {
	strict, ignoreMissing bool
	skip                  []string
}

// Run implements [krm.Function].
func (f Function) Run(ctx context.Context, list *krm.List) error {
	c, err := read(list)
	if err != nil {
		return err
	}
	kinds, err := f.Registry(ctx, list.Items)
	if err != nil {
		return err
	}
	var (
		computed document.Computed
		docs     []*document.Document
		items    = map[diag.Position]*yaml.RNode{}
	)
	for _, item := range list.Items {
		if c.skips(item) {
			continue
		}
		value, problems := yamllayout.Sent(item.YNode())
		for _, doc := range computed.Add(value, nil) {
			doc.Duplicates, problems = problems, nil
			docs, items[doc.Root.Pos()] = append(docs, doc), item
		}
	}
	_, err = check.New(kinds, check.Options{Strict: true, EachMissing: true}).Run(ctx, objects.Of(docs...), objects.Set{}, func(v diag.Verdict) {
		for _, d := range v.Findings {
			switch {
			case d.Code == diag.NoSchema && c.ignoreMissing:
				continue
			case d.Code == diag.NoSchema:
				d.Message += "; add its definition, or set skip_kinds or ignore_missing_schemas"
			case d.Code == diag.UnknownField && !c.strict:
				d.Severity = diag.Warning
			}
			var file *diag.ResultFile
			if v.Status != "" {
				file = krm.FileOf(items[v.Pos])
			}
			list.Results = append(list.Results, d.Result(file))
		}
	})
	return err
}

// read also warns of the keys that have no effect.
func read(list *krm.List) (config, error) {
	var c config
	data, err := scalars.Data(list.Config, "strict", "ignore_missing_schemas", "skip_kinds", "schema_location", "additional_schema_locations")
	if err != nil {
		return c, err
	}
	if c.strict, err = flag(data, "strict"); err != nil {
		return c, err
	}
	if c.ignoreMissing, err = flag(data, "ignore_missing_schemas"); err != nil {
		return c, err
	}
	for kind := range strings.SplitSeq(data["skip_kinds"], ",") {
		c.skip = append(c.skip, strings.TrimSpace(kind))
	}
	for _, key := range []string{"schema_location", "additional_schema_locations"} {
		if data[key] != "" {
			list.Results = append(list.Results, diag.Result{
				Severity: diag.Warning,
				Message:  key + " is not read: schemas come from the built-in kinds, the definitions among the resources and --schema",
			})
		}
	}
	return c, nil
}

func flag(data map[string]string, key string) (bool, error) {
	on, err := strconv.ParseBool(cmp.Or(data[key], "false"))
	if err != nil {
		return false, fmt.Errorf("%s must be true or false, not %q", key, data[key])
	}
	return on, nil
}

// skips leaves out the kinds that the user names, and what never reaches a cluster.
func (c config) skips(item *yaml.RNode) bool {
	kind, apiVersion := item.GetKind(), item.GetApiVersion()
	local, isSet := item.GetAnnotations()["config.kubernetes.io/local-config"]
	return isSet && local != "false" ||
		kind == "Kptfile" && strings.HasPrefix(apiVersion, "kpt.dev/") ||
		strings.HasPrefix(apiVersion, "kustomize.config.k8s.io/") ||
		kind != "" && slices.Contains(c.skip, kind) || slices.Contains(c.skip, apiVersion+"/"+kind)
}
