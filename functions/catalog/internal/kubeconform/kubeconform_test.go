package kubeconform

import (
	"context"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog/internal/fncase"
	"github.com/weft/weft/schemas/registry"
)

func TestRun(t *testing.T) {
	f := Function{Registry: func(ctx context.Context, _ []*yaml.RNode) (*registry.Registry, error) {
		r, _, err := registry.Open(ctx, registry.Options{})
		return r, err
	}}
	const (
		meta    = "metadata:\n  name: a\n  annotations:\n    config.kubernetes.io/path: a.yaml\n"
		known   = "apiVersion: v1\nkind: ConfigMap\n" + meta
		unknown = "apiVersion: example.com/v1\nkind: Widget\n" + meta
	)
	config, none := fncase.ConfigMap, []string{}
	fncase.Run(t, f.Run, map[string]fncase.Case{
		"Valid":     {Items: known, Results: none},
		"WrongType": {Items: known + "immutable: 3\n", Results: []string{"a.yaml: error: ConfigMap a: immutable: "}},
		"Lenient":   {Items: known + "extra: 3\n", Results: []string{"warning: ConfigMap a: extra: unknown field"}},
		"Strict":    {Config: config(`strict: "true"`), Items: known + "extra: 3\n", Results: []string{"error: ConfigMap a: extra: unknown field"}},
		"NoSchema":  {Items: unknown, Results: []string{"error: Widget a"}},
		"Ignored":   {Config: config(`ignore_missing_schemas: "true"`), Items: unknown, Results: none},
		"Skipped":   {Config: config(`skip_kinds: "Pod, Widget"`), Items: unknown, Results: none},
		"Local":     {Items: unknown + "    config.kubernetes.io/local-config: \"true\"\n---\napiVersion: kpt.dev/v1\nkind: Kptfile\n", Results: none},
		"Location":  {Config: config(`schema_location: schemas`), Results: []string{"warning: schema_location is not read"}},
		"Version": {
			Config: config(`kubernetes_version: 1.29.1`), Items: "apiVersion: networking.k8s.io/v1\nkind: ServiceCIDR\n" + meta,
			Results: []string{"warning: Kubernetes 1.29 is older than any", "Kubernetes 1.29 does not serve ServiceCIDR"},
		},
		"AnyVersion": {Config: config(`kubernetes_version: master`), Items: known, Results: none},
		"BadVersion": {Config: config(`kubernetes_version: new`), Err: `kubernetes_version: "new" is not a version`},
		"BadFlag":    {Config: config(`strict: very`), Err: "true or false"},
	})
}
