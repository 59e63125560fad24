package helm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	helmengine "helm.sh/helm/v4/pkg/engine"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/weft/weft/internal/await"
)

// execute returns the chart less its disabled subcharts, and the text of each template.
// Check, unless it is nil, is given that chart and the merged values first.
func (r request) execute(ctx context.Context, loaded *chartv2.Chart, funcs template.FuncMap, check func(*chartv2.Chart, map[string]any) error) (*chartv2.Chart, map[string]string, error) {
	if loaded.Metadata.Type == "library" {
		return nil, nil, fmt.Errorf("%s is a library chart, which cannot be rendered", loaded.Name())
	}
	if err := chartutil.ValidateReleaseName(r.ReleaseName); err != nil {
		return nil, nil, fmt.Errorf("release name %q: %w", r.ReleaseName, err)
	}
	version, err := common.ParseKubeVersion(r.KubeVersion)
	if err != nil {
		return nil, nil, fmt.Errorf("%q is not a version of Kubernetes", r.KubeVersion)
	}
	if wanted := loaded.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, version.String()) {
		return nil, nil, fmt.Errorf("it needs Kubernetes %s, but is rendered for %s; set k8s in weft.yaml, or give --k8s", wanted, version)
	}
	caps := common.DefaultCapabilities.Copy()
	caps.KubeVersion, caps.APIVersions = *version, slices.Concat(caps.APIVersions, r.Capabilities.APIVersions)

	chart, values := clone(loaded), runtime.DeepCopyJSON(r.Values)
	if err := chartutil.ProcessDependencies(chart, values); err != nil {
		return nil, nil, err
	}
	options := common.ReleaseOptions{Name: r.ReleaseName, Namespace: r.Namespace, Revision: 1, IsInstall: true}
	scope, err := commonutil.ToRenderValuesWithSchemaValidation(chart, values, options, caps, true)
	if err == nil && check != nil {
		merged, _ := scope["Values"].(common.Values)
		err = check(chart, merged)
	}
	if err != nil {
		return nil, nil, err
	}
	files, err := await.Result(ctx, func() (map[string]string, error) {
		return helmengine.Engine{CustomTemplateFuncs: funcs}.RenderWithContext(ctx, chart, scope)
	})
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	return chart, files, cmp.Or(context.Cause(ctx), err)
}

// clone copies the parts of a chart that rendering changes.
func clone(c *chartv2.Chart) *chartv2.Chart {
	copied, metadata := *c, *c.Metadata
	copied.Metadata, copied.Values = &metadata, runtime.DeepCopyJSON(c.Values)
	metadata.Annotations, metadata.Dependencies = maps.Clone(metadata.Annotations), slices.Clone(metadata.Dependencies)
	for i, d := range metadata.Dependencies {
		dependency := *d
		metadata.Dependencies[i] = &dependency
	}
	copied.SetDependencies()
	for _, sub := range c.Dependencies() {
		copied.AddDependency(clone(sub))
	}
	return &copied
}
