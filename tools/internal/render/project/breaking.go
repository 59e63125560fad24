package project

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/compat"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/helm"
)

// A Break is a change of a package that a program written for the old one could trip over.
type Break struct {
	compat.Change
	// Package is the name of the entry.
	Package string
}

// String returns it as one line.
func (b Break) String() string {
	switch {
	case b.Kind == nil:
		return b.Package + ": values: " + b.Change.String()
	case b.Code == diag.SchemaUnproven && !b.Kind.IsBuiltin():
		return b.Package + ": " + b.Change.String() + " (unproven)"
	default:
		return b.Package + ": " + b.Change.String()
	}
}

var itemIndex = lazy.Regexp(`\[\d+\]`)

// Explains reports whether a finding is about what has changed.
func (b Break) Explains(d diag.Diagnostic) bool {
	field := itemIndex().ReplaceAllString(d.Field, "[]")
	if b.Kind == nil {
		return field == "values."+b.Path
	}
	return b.Kind.Name == d.Object.Kind && b.Kind.APIVersion() == d.Object.APIVersion && (field == b.Path || b.Path == "")
}

// compare notes how the kinds of the package at a folder change.
func (plan *Plan) compare(ctx context.Context, name, folder string, kinds []*schemas.Kind) {
	plan.note(name, compat.Kinds(ctx, plan.vendoredKinds(folder), kinds))
	if folder != k8sDir {
		plan.renewals = append(plan.renewals, source.Renewal{Archive: filepath.Join(plan.project.path(folder), archive.FileName), Kinds: kinds})
	}
}

func (plan *Plan) note(name string, changes []compat.Change) {
	for _, change := range changes {
		plan.Breaking = append(plan.Breaking, Break{change, name})
	}
}

// Renewals is [Project.Renewals] for the packages as the plan has them.
func (plan *Plan) Renewals(context.Context) ([]source.Renewal, diag.List) { return plan.renewals, nil }

// LoadChart is [Project.LoadChart], but gives the plan's version of a chart to a program that asks for the vendored one.
func (plan *Plan) LoadChart(ctx context.Context, client fetch.Client, ref helm.Ref) (*helm.Chart, error) {
	for folder, chart := range plan.charts {
		if old := plan.project.Lock.Packages[folder]; old.Chart == ref.Name && old.Version == ref.Version && strings.TrimSuffix(old.Repository, "/") == strings.TrimSuffix(ref.Repository, "/") {
			return chart, nil
		}
	}
	return plan.project.LoadChart(ctx, client, ref)
}
