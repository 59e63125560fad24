package helm

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/runtime"
)

// run is [request.execute] that also returns the chart less its disabled subcharts. While
// the worker renders, check is given that chart and the merged values. Its error comes first.
func (r request) run(ctx context.Context, loaded *chartv2.Chart, chance *dice, check func(*chartv2.Chart, map[string]any) error) (*chartv2.Chart, map[string]string, error) {
	var files map[string]string
	rolled, done := *chance, make(chan error, 1)
	go func() {
		var err error
		files, err = r.execute(ctx, loaded, &rolled)
		done <- err
	}()
	enabled := clone(loaded)
	scope, err := r.prepare(enabled)
	if err != nil {
		return nil, nil, err
	}
	merged, _ := scope["Values"].(common.Values)
	if err := check(enabled, merged); err != nil {
		return nil, nil, err
	}
	err = <-done
	*chance = rolled
	return enabled, files, err
}

// prepare takes the disabled subcharts out of a chart, and returns what its templates see.
func (r request) prepare(chart *chartv2.Chart) (common.Values, error) {
	if chart.Metadata.Type == "library" {
		return nil, fmt.Errorf("%s is a library chart, which cannot be rendered", chart.Name())
	}
	if err := chartutil.ValidateReleaseName(r.ReleaseName); err != nil {
		return nil, fmt.Errorf("release name %q: %w", r.ReleaseName, err)
	}
	version, err := common.ParseKubeVersion(r.KubeVersion)
	if err != nil {
		return nil, fmt.Errorf("%q is not a version of Kubernetes", r.KubeVersion)
	}
	if wanted := chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, version.String()) {
		return nil, fmt.Errorf("it needs Kubernetes %s, but is rendered for %s; set k8s in weft.yaml, or give --k8s", wanted, version)
	}
	caps := common.DefaultCapabilities.Copy()
	caps.KubeVersion, caps.APIVersions = *version, slices.Concat(caps.APIVersions, r.Capabilities.APIVersions)

	values := runtime.DeepCopyJSON(r.Values)
	if err := chartutil.ProcessDependencies(chart, values); err != nil {
		return nil, err
	}
	options := common.ReleaseOptions{Name: r.ReleaseName, Namespace: r.Namespace, Revision: 1, IsInstall: true}
	return commonutil.ToRenderValuesWithSchemaValidation(chart, values, options, caps, true)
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
