package pipeline

import (
	"context"
	"path"

	"github.com/weft/weft/internal/diag"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
)

const (
	contextImage   = "builtins/gen-pkg-context"
	localConfigKey = "config.kubernetes.io/local-config"
)

// PackageContext is the function builtins/gen-pkg-context. It replaces every
// package context by one that holds only the name of its Kptfile.
type PackageContext struct{}

// Run implements krm.Function.
func (PackageContext) Run(_ context.Context, list *krm.List) error {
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
		setChild(object(object(made.YNode(), "metadata"), "annotations"), localConfigKey, text("true"))
		setChild(object(made.YNode(), "data"), "name", text(item.GetName()))
		if err := (place{beside.dir, file, -1}).mark(made); err != nil {
			return err
		}
		items = append(items, made)
		list.Results = append(list.Results, diag.Result{Message: "generated package context", Severity: diag.Info, File: &diag.ResultFile{Path: file}})
	}
	list.Items = items
	return nil
}
