// Package chartgen generates the typed package of a Helm chart. It joins the
// chart as Helm loads it to schemas/helm, which decides the types, and to a
// language's generator, which prints them.
package chartgen

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas"
	values "github.com/weft/weft/schemas/helm"
	"github.com/weft/weft/tools/internal/render/helm"
)

// A Package is the types of one chart.
type Package struct {
	Files []gen.File
	// Values describes what a program may set.
	Values   *schemas.Schema
	Warnings diag.List
}

// Generate returns the package of a chart, for a folder below the project's root, which holds knit/.
// It uses the network only through the chart's Download.
func Generate(ctx context.Context, chart *helm.Chart, lang *engines.Language, dir string) (*Package, error) {
	schema, warnings := Values(ctx, chart)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	generated, err := lang.GenerateChart(gen.Chart{
		Repository: chart.Ref.Repository, Name: chart.Ref.Name, Version: chart.Ref.Version,
		Description: chart.Loaded.Metadata.Description, Values: schema,
		Library: strings.Repeat("../", strings.Count(path.Clean(dir), "/")+1) + "knit",
	})
	if err != nil {
		return nil, fmt.Errorf("cannot generate the types of the chart %s: %w", chart.Ref.Name, err)
	}
	return &Package{Files: generated.Files, Values: schema, Warnings: append(warnings, generated.Limits...)}, nil
}

// Values returns the schema of what a program may set, and warnings.
func Values(ctx context.Context, chart *helm.Chart) (*schemas.Schema, diag.List) {
	c := helm.Sources(chart.Loaded)
	c.Referred = chart.Referred(ctx)
	return values.Load(c)
}
