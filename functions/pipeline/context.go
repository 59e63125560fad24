package pipeline

import (
	"context"
	"path"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"
)

const contextImage = "builtins/gen-pkg-context"

// PackageContext is the function builtins/gen-pkg-context. It replaces every
// package context by one that holds only the name of its Kptfile.
func PackageContext(_ context.Context, list *krm.List) error {
	var items []*yaml.RNode
	for _, item := range list.Items {
		if item.GetKind() == "ConfigMap" && item.GetName() == kptfile.ContextName {
			continue
		}
		if items = append(items, item); item.GetKind() != kptfile.Name {
			continue
		}
		made, beside := yaml.NewRNode(resource("v1", "ConfigMap", kptfile.ContextName)), placeOf(item)
		file := path.Join(path.Dir(beside.path), kptfile.ContextFile)
		yamllayout.Put(made.YNode(), "true", "metadata", "annotations", bookkeeping.LocalConfig)
		yamllayout.Put(made.YNode(), item.GetName(), "data", "name")
		place{beside.dir, file, -1}.mark(made)
		items = append(items, made)
		list.Results = append(list.Results, diag.Result{Message: "generated package context", Severity: diag.Info, File: &diag.ResultFile{Path: file}})
	}
	list.Items = items
	return nil
}
