package helm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/schemas/builtin"
)

// Options are what a project offers to [Function].
type Options struct {
	// Root is where local charts and value files are found.
	Root string
	// KubeVersion returns the version of Kubernetes that the objects are judged by.
	KubeVersion func(context.Context) (builtin.Version, error)
	// Load gets a chart.
	Load func(context.Context, fetch.Client, Ref) (*Chart, error)
}

// Function returns helm.template, which serves the calls of knit's library, of
// kclipper's and of Weft's own. It loads each chart once. The file of each object's position is its template.
//
// It warns of a call for another version of Kubernetes, of a template whose output is not repeatable and of a value that
// a schema cannot check, and notes the hooks that it leaves out.
func Function(opts Options) engine.Function {
	concealWarnings()
	return (&renderer{opts: opts, charts: map[Ref]*Chart{}}).template
}

type renderer struct {
	opts Options

	mu     sync.Mutex
	charts map[Ref]*Chart
}

func (r *renderer) load(ctx context.Context, client fetch.Client, ref Ref) (*Chart, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.charts[ref] == nil {
		chart, err := r.opts.Load(ctx, client, ref)
		if err != nil {
			return nil, err
		}
		r.charts[ref] = chart
	}
	return r.charts[ref], nil
}

func (r *renderer) template(ctx context.Context, call engine.Call) (*document.Node, error) {
	req, err := readCall(call)
	if err != nil {
		return nil, err
	}
	if err := req.complete(r.opts); err != nil {
		return nil, err
	}
	version, err := r.opts.KubeVersion(ctx)
	if err != nil {
		return nil, err
	}
	chart, err := r.load(ctx, req.client, Ref{Repository: req.Repository, Name: req.Name, Version: req.Version})
	if err != nil {
		return nil, err
	}
	for _, file := range req.ValueFiles {
		call.Reads(disk.Under(r.opts.Root, file))
	}
	for _, file := range chart.files {
		call.Reads(file)
	}
	req.ReleaseName = cmp.Or(req.ReleaseName, chart.Ref.Name)
	req.KubeVersion = cmp.Or(req.KubeVersion, version.Text)
	if own, err := builtin.ParseVersion(req.KubeVersion); err == nil && own.Minor != version.Minor {
		call.Tell(diag.Warning, fmt.Sprintf("%s is rendered for Kubernetes %s, as its kubeVersion says, but judged for %s; leave that out, and set k8s in weft.yaml",
			chart.Ref.Name, own.Minor, version.Minor))
	}
	objects, err := render(ctx, call, chart, req)
	if err != nil {
		return nil, fmt.Errorf("cannot render %s %s: %w", chart.Ref.Name, chart.Ref.Version, secretsIn(chart.Loaded, req.Values).Error(err))
	}
	if req.sorted {
		slices.SortStableFunc(objects, byIdentity)
	}
	slices.SortStableFunc(objects, byNeed)
	return document.ArrayOf(objects, func(o object) *document.Node { return o.Root.Canonical() }), nil
}

func render(ctx context.Context, call engine.Call, chart *Chart, req request) ([]object, error) {
	if chart.CheckGiven != nil {
		if err := chart.CheckGiven(req.Values); err != nil {
			return nil, err
		}
	}
	enabled, files, err := req.execute(ctx, chart.Loaded, nil, func(enabled *chartv2.Chart, merged map[string]any) error {
		if req.SkipSchemaValidation {
			return nil
		}
		return chart.checkValues(ctx, enabled, merged, func(message string) { call.Tell(diag.Warning, message) })
	})
	if err != nil {
		return nil, err
	}
	objects, err := req.objects(enabled, files)
	if err != nil {
		return nil, err
	}
	if keep := req.KeepDeleteHooks; keep == nil || !*keep {
		var left []string
		if objects, left = withoutDeleteHooks(objects); keep == nil && len(left) > 0 {
			call.Tell(diag.Info, fmt.Sprintf("%s: left out hooks for deletion or rollback, which as plain YAML would run at install: %s; set keepDeleteHooks to choose",
				chart.Ref.Name, strings.Join(left, ", ")))
		}
	}
	if call.Warn == nil || !chart.mayBeUnstable() {
		return objects, nil
	}
	for _, name := range req.unstable(ctx, chart.Loaded, files) {
		if !slices.ContainsFunc(objects, func(o object) bool { return o.source == name }) {
			continue
		}
		advice := "it is a test, which skipTests leaves out"
		if slices.ContainsFunc(objects, func(o object) bool { return o.source == name && !slices.Contains(o.events, releasev1.HookTest) }) {
			advice = "set the values that it makes up"
		}
		call.Tell(diag.Warning, name+" gives different output each time, as it uses randomness or the clock; "+advice)
	}
	return objects, nil
}
