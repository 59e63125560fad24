package workspace

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/schemas/gitops"
	"github.com/weft/weft/tools/internal/render/helm"
)

// install is a [check.Installer] for the charts that the project has vendored. It fetches no other.
func (w *Workspace) install(ctx context.Context, r gitops.Release) ([]*document.Node, diag.List) {
	const versionField = "spec.chart.spec.version"
	wanted, err := semver.NewConstraint(r.Version)
	if written, rest := r.Root.Locate(versionField); err != nil && rest == "" && !gitops.HasVariable(r.Version) {
		return nil, diag.List{written.Problem(diag.InvalidValue, "must be a version, or a range such as ^1.2 (got %q)", r.Version)}.AsWarnings() // The server takes it.
	}
	held := w.Project.Vendored(r.Repository, r.Chart)
	if len(held) == 0 && w.Project.HasChart(r.Chart) {
		return nil, diag.List{r.Root.ProblemAt("spec.values", diag.NotEvaluated, "the project's chart %s is not from this release's repository; give that to weft add helm", r.Chart)}.AsWarnings()
	} else if len(held) == 0 {
		return nil, nil
	}
	// Flux takes the highest that fits.
	var (
		best    helm.Ref
		highest *semver.Version
	)
	for _, ref := range held {
		if v, err := semver.NewVersion(ref.Version); err == nil && wanted != nil && wanted.Check(v) && (highest == nil || v.GreaterThan(highest)) {
			best, highest = ref, v
		}
	}
	if highest == nil {
		return nil, diag.List{r.Root.ProblemAt(versionField, diag.NotEvaluated, "the values are for %s %s, but the project has %s; change its version in weft.yaml, and run weft generate",
			r.Chart, r.Version, held[0].Version)}.AsWarnings()
	}
	return w.template(ctx, r, best)
}

// template calls helm.template as a program would.
func (w *Workspace) template(ctx context.Context, r gitops.Release, ref helm.Ref) (made []*document.Node, found diag.List) {
	spec, text := r.Root.Get("spec"), document.NewString
	chart := document.NewObject(
		text(ref.Repository).As("repository"), text(ref.Name).As("name"), text(ref.Version).As("version"), text(r.Name).As("releaseName"), text(r.Namespace).As("namespace"),
		cmp.Or(spec.Get("values"), document.NewObject()).As("values"),
		document.NewBool(true).As("skipCRDs"), document.NewBool(!spec.Get("test", "enable").Bool()).As("skipTests"),
		document.NewBool(r.IsPartial || spec.Get("install", "disableSchemaValidation").Bool()).As("skipSchemaValidation"),
	)
	answer, err := w.functions[helmTemplate](ctx, engine.Call{
		Args: document.NewArray(chart),
		// Its notes are about plain YAML. It remembers only a call that takes them.
		Warn: func(diag.Diagnostic) {},
		Refuse: func(route document.Route, d diag.Diagnostic) {
			value := spec.Follow(route[max(0, slices.IndexFunc(route, func(s document.Step) bool { return s.Key == "values" })):])
			problem := value.Problem(d.Code, "%s", d.Message)
			problem.Fix, problem.Related = d.Fix, []diag.Related{{Message: "in its version " + ref.Version + ", which the project has"}}
			found = append(found, problem)
		},
	})
	switch {
	case err != nil && r.IsPartial:
		return nil, diag.List{r.Root.ProblemAt("spec.values", diag.NotEvaluated, "the chart %s does not render without the values that only the cluster has", ref.Name)}.AsWarnings()
	// A template may ask the cluster for its objects and its APIs.
	case errors.Is(err, helm.ErrTemplate):
		return nil, diag.List{r.Root.ProblemAt("spec.values", diag.HostFunction, "%v", err)}.AsWarnings()
	case err != nil:
		return nil, diag.List{r.Root.ProblemAt("spec.values", diag.HostFunction, "%v", err)}
	// A template among the other values may read any key.
	case r.IsPartial:
		return nil, found.AsWarnings()
	case len(spec.Get("postRenderers").Items()) > 0 || spec.Get("install", "disableOpenAPIValidation").Bool():
		return nil, found
	}
	return answer.Items(), found
}
