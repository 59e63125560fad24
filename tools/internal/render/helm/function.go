package helm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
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
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/memo"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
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
	// Kinds, if set, returns those that the cluster has beside the built-in ones.
	Kinds func() []archive.ID
	// Limits bound each render of a chart's templates.
	Limits engine.Limits
	// Memos may be nil.
	Memos *memo.Store
	// Overlay stands in for value files.
	Overlay document.Overlay
	// Admit, if set, is asked about each value file.
	Admit func(path string) error
}

// Function returns helm.template, which serves the calls of knit's library, of
// kclipper's and of Weft's own. The file of each object's position is its template.
//
// It warns of a call for another version of Kubernetes, of a template whose output is not repeatable and of a value that
// a schema cannot check, and notes the hooks that it leaves out.
func Function(opts Options) engine.Function {
	concealWarnings()
	return renderer{opts}.template
}

type renderer struct{ opts Options }

// Once returns a function that loads each chart once.
func Once(load func(context.Context, fetch.Client, Ref) (*Chart, error)) func(context.Context, fetch.Client, Ref) (*Chart, error) {
	type slot struct {
		sync.Mutex
		chart *Chart
	}
	var slots lazy.Map[Ref, *slot]
	return func(ctx context.Context, client fetch.Client, ref Ref) (_ *Chart, err error) {
		s := slots.Get(ref, func() *slot { return new(slot) })
		s.Lock()
		defer s.Unlock()
		if s.chart == nil {
			s.chart, err = load(ctx, client, ref)
		}
		return s.chart, err
	}
}

func (r renderer) template(ctx context.Context, call engine.Call) (*document.Node, error) {
	req, err := readCall(call)
	if err != nil {
		return nil, err
	}
	for _, file := range req.ValueFiles {
		call.Reads(disk.Under(r.opts.Root, file))
	}
	if err := req.complete(r.opts); err != nil {
		return nil, err
	}
	version, err := r.opts.KubeVersion(ctx)
	if err != nil {
		return nil, err
	}
	chart, err := r.opts.Load(ctx, req.client, Ref{Repository: req.Repository, Name: req.Name, Version: req.Version})
	if err != nil {
		// If it is a local one, these are where it may be mended.
		for _, name := range []string{"Chart.yaml", "values.yaml", "charts"} {
			repository := disk.Under(r.opts.Root, strings.TrimPrefix(req.Repository, "file://"))
			call.Reads(filepath.Join(repository, name))
			call.Reads(filepath.Join(repository, req.Name, name))
		}
		call.NoteVolatile()
		return nil, err
	}
	for _, file := range chart.Files {
		call.Reads(file)
	}
	req.limits = r.opts.Limits
	req.ReleaseName = cmp.Or(req.ReleaseName, chart.Ref.Name)
	req.KubeVersion = cmp.Or(req.KubeVersion, version.Text)
	own, err := builtin.ParseVersion(req.KubeVersion)
	if err != nil {
		own = version
	}
	// Argo CD's list is that of the cluster itself.
	if os.Getenv("KUBE_API_VERSIONS") == "" {
		req.Capabilities.APIVersions = append(req.Capabilities.APIVersions, r.apiVersions(own)...)
	}
	if own.Minor != version.Minor {
		call.Tell(diag.Warning, fmt.Sprintf("%s is rendered for Kubernetes %s, as its kubeVersion says, but checked for %s; leave that out, and set k8s in weft.yaml",
			chart.Ref.Name, own.Minor, version.Minor))
	}
	return r.answer(ctx, call, chart, req)
}

// answer is [renderer.render], unless its result is remembered.
func (r renderer) answer(ctx context.Context, call engine.Call, chart *Chart, req request) (*document.Node, error) {
	var key memo.Key
	mayKeep, notes := r.opts.Memos != nil && call.Warn != nil, diag.List(nil)
	if mayKeep {
		key = chart.keyOf(req, call.Refuse != nil)
		if objects, notes, ok := recall(r.opts.Memos, key); ok {
			for _, d := range notes {
				call.Warn(d)
			}
			return document.NewArray(objects...), nil
		}
		outer := call
		call.Warn = func(d diag.Diagnostic) { notes = append(notes, d); outer.Warn(d) }
		if outer.Refuse != nil {
			call.Refuse = func(route document.Route, d diag.Diagnostic) { mayKeep = false; outer.Refuse(route, d) }
		}
	}
	var chance dice
	objects, err := r.render(ctx, call, chart, req, &chance)
	if err != nil {
		err = secretsIn(chart.Loaded, req.Values).Error(err)
		if d, ok := chart.inUnsavedTemplate(err, r.opts.Overlay); ok && call.Warn != nil {
			call.Warn(d)
		}
		return nil, fmt.Errorf("cannot render %s %s: %w", chart.Ref.Name, chart.Ref.Version, err)
	}
	if req.sorted {
		slices.SortStableFunc(objects, byIdentity)
	}
	slices.SortStableFunc(objects, byNeed)
	if mayKeep && !chance.isRolled() && ctx.Err() == nil && !chart.refersOutside() && secretsIn(chart.Loaded, req.Values).IsEmpty() {
		remember(r.opts.Memos, key, objects, notes)
	}
	return document.ArrayOf(objects, func(o object) *document.Node { return o.Root }), nil
}

func (r renderer) render(ctx context.Context, call engine.Call, chart *Chart, req request, chance *dice) ([]object, error) {
	enabled, files, err := req.run(ctx, chart.Loaded, chance, func(enabled *chartv2.Chart, merged map[string]any) error {
		if req.SkipSchemaValidation {
			return nil
		}
		return chart.checkValues(ctx, enabled, merged, func(message string) { call.Tell(diag.Warning, message) })
	})
	if err != nil {
		return nil, err
	}
	objects, err := req.objects(r.opts.Memos, enabled, files)
	if err != nil {
		return nil, err
	}
	if call.Refuse != nil {
		r.refuseUnused(ctx, call, chart, req, files, chance)
	}
	if keep := req.KeepDeleteHooks; keep == nil || !*keep {
		var left []string
		if objects, left = withoutDeleteHooks(objects); keep == nil && len(left) > 0 {
			call.Tell(diag.Info, fmt.Sprintf("%s: left out hooks for deletion or rollback, which as plain YAML would run at install: %s; set keepDeleteHooks to choose",
				chart.Ref.Name, strings.Join(left, ", ")))
		}
	}
	if call.Warn == nil || !chance.isRolled() {
		return objects, nil
	}
	// Two renders may agree, and yet a third differ.
	call.NoteVolatile()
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

// apiVersions returns what discovery would list on a cluster with the project's kinds.
func (r renderer) apiVersions(version builtin.Version) (names []string) {
	var ids []archive.ID
	if served, err := builtin.OpenBare(version.Nearest); err == nil {
		ids = served.List()
	}
	if r.opts.Kinds != nil {
		// A package may be of another version of Kubernetes.
		ids = append(ids, slices.DeleteFunc(slices.Clone(r.opts.Kinds()), func(id archive.ID) bool { return builtin.IsGroup(schemas.Group(id.APIVersion)) })...)
	}
	for _, id := range ids {
		names = append(names, id.APIVersion, id.APIVersion+"/"+id.Kind)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// refuseUnused refuses each key of a call's values that is there by mistake: in its value file, or else in the program.
func (r renderer) refuseUnused(ctx context.Context, call engine.Call, chart *Chart, req request, output map[string]string, chance *dice) {
	s := survey{chart: chart, values: document.From(req.Values), output: output, render: func(values *document.Node) map[string]string {
		req.Values = valuesOf(values)
		files, _ := req.execute(ctx, chart.Loaded, chance) // What fails has no output.
		return files
	}}
	for _, key := range s.unused(ctx) {
		d := diag.Diagnostic{Code: diag.UnusedValue, Field: "values." + key.route.String(), Message: "has no effect on the chart " + chart.Ref.Name}
		if key.meant != "" {
			d.Message += fmt.Sprintf("; did you mean %q?", key.meant)
			d.Fix = diag.Fix{Old: key.route[len(key.route)-1].Key, New: key.meant}
		}
		route := slices.Concat(req.valuesRoute, key.route)
		if call.Arguments().Follow(route) == nil {
			var holdsAnchor bool
			if d.Pos, holdsAnchor = req.placeInFiles(r.opts, key.route); holdsAnchor {
				continue
			}
			route = nil
		}
		call.Refuse(route, d)
	}
}
