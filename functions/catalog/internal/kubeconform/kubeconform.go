// Package kubeconform is the function kubeconform. It takes that function's
// config, and judges with [check] and the registry in place of JSON schemas
// from the network.
package kubeconform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog/internal/scalars"
	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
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
	version               string
}

// Run is a [krm.Function].
func (f Function) Run(ctx context.Context, list *krm.List) error {
	c, err := read(list)
	if err != nil {
		return err
	}
	kinds, err := f.Registry(ctx, list.Items)
	if err != nil {
		return err
	}
	// The original's word for no version in particular is master.
	if c.version != "" && c.version != "master" {
		var warnings diag.List
		if kinds, warnings, err = kinds.For(c.version); err != nil {
			return fmt.Errorf("kubernetes_version: %w", err)
		}
		for _, d := range warnings.AsWarnings() {
			list.Results = append(list.Results, d.Result(nil))
		}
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
		for _, doc := range computed.Add(withoutBookkeeping(value), nil) {
			doc.Duplicates, problems = problems, nil
			docs, items[doc.Root.Pos()] = append(docs, doc), item
		}
	}
	_, err = check.New(kinds, check.Options{EachMissing: true}).Run(ctx, objects.Of(docs...), objects.Set{}, func(v diag.Verdict) {
		for _, d := range v.Findings {
			switch {
			case d.Code == diag.NoSchema && c.ignoreMissing:
				continue
			case d.Code == diag.NoSchema:
				d.Severity = diag.Error
				d.Message += "; add its definition, or set skip_kinds or ignore_missing_schemas"
			case d.Code == diag.UnknownField && !c.strict:
				d.Severity = diag.Warning
			}
			for i, related := range d.Related {
				if at := computed.Find(related.Pos); at.Document != nil {
					d.Related[i] = diag.Related{Message: related.Message + " " + objects.Named(at.Document.Root).String()}
				}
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

func withoutBookkeeping(item *document.Node) *document.Node {
	all := item.Get("metadata", "annotations").Fields()
	switch own := slices.DeleteFunc(slices.Clone(all), func(n *document.Node) bool { return krm.Tracks(n.Key()) }); len(own) {
	case len(all):
		return item
	case 0:
		return item.With(nil, "metadata", "annotations")
	default:
		return item.With(document.NewObject(own...), "metadata", "annotations")
	}
}

// read also warns of the keys that have no effect.
func read(list *krm.List) (config, error) {
	data, err := scalars.Data[struct {
		Strict        string `yaml:"strict"`
		IgnoreMissing string `yaml:"ignore_missing_schemas"`
		Skip          string `yaml:"skip_kinds"`
		Version       string `yaml:"kubernetes_version"`
		Location      string `yaml:"schema_location"`
		Locations     string `yaml:"additional_schema_locations"`
	}](list.Config)
	strict, strictErr := flag("strict", data.Strict)
	ignoreMissing, missingErr := flag("ignore_missing_schemas", data.IgnoreMissing)
	c := config{strict: strict, ignoreMissing: ignoreMissing, version: data.Version}
	for kind := range strings.SplitSeq(data.Skip, ",") {
		c.skip = append(c.skip, strings.TrimSpace(kind))
	}
	for _, unread := range [][2]string{{"schema_location", data.Location}, {"additional_schema_locations", data.Locations}} {
		if key, value := unread[0], unread[1]; value != "" {
			list.Results = append(list.Results, diag.Result{
				Severity: diag.Warning,
				Message:  key + " is not read: schemas come from the built-in kinds, the definitions among the resources and --schema",
			})
		}
	}
	return c, errors.Join(err, strictErr, missingErr)
}

func flag(key, value string) (bool, error) {
	on, err := strconv.ParseBool(cmp.Or(value, "false"))
	if err != nil {
		return false, fmt.Errorf("%s must be true or false, not %q", key, value)
	}
	return on, nil
}

// skips leaves out the kinds that the user names, and what never reaches a cluster.
func (c config) skips(item *yaml.RNode) bool {
	kind, apiVersion := item.GetKind(), item.GetApiVersion()
	local, isSet := item.GetAnnotations()[bookkeeping.LocalConfig]
	return isSet && local != "false" ||
		kind == "Kptfile" && strings.HasPrefix(apiVersion, "kpt.dev/") ||
		strings.HasPrefix(apiVersion, "kustomize.config.k8s.io/") ||
		kind != "" && slices.Contains(c.skip, kind) || slices.Contains(c.skip, apiVersion+"/"+kind)
}
