package project

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/await"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/source"
)

// IsRelease reports whether text is a version of a package.
var IsRelease = regexp.MustCompile(`^v?[0-9]+(\.[0-9]+)+([-+][0-9A-Za-z.+-]+)?$`).MatchString

// ImportOptions describe a package that belongs to no project.
type ImportOptions struct {
	Sources  []string
	Load     source.Options
	Language *engines.Language
	// Dir is the package's folder, after which it is called unless Name is set.
	Dir, Name string
	// K8s, if set, is the folder, the version or the URI of the package that has ObjectMeta.
	K8s string
	// Strict refuses a package that has limits.
	Strict bool
	// Progress is that of generating.
	Progress func(done, total int)
}

// Imported is what [Import] has done. After an error only Warnings may be used.
type Imported struct {
	Loaded *source.Result
	// Package has the limits of loading too, and all of them sorted.
	Package  *gen.Package
	Written  output.Summary
	Warnings diag.List
}

// Import generates a package, and writes all of it or nothing.
func Import(ctx context.Context, opts ImportOptions) (Imported, error) {
	made, err := await.Result(ctx, func() (Imported, error) { return compile(ctx, opts) })
	if err != nil {
		return Imported{}, err
	}
	limits := made.Package.Limits
	if made.Warnings = made.Loaded.Warnings.Sorted(); opts.Strict && len(limits) > 0 {
		return made, fmt.Errorf("%w\nweft: nothing was written: %s under --strict", limits, diag.Count(len(limits), "limit"))
	}
	made.Warnings = append(made.Warnings, limits...).Sorted()
	// From here an interrupt is ignored: finishing is quicker than undoing.
	made.Written, err = output.Write(opts.Dir, made.Package.Files)
	return made, err
}

func compile(ctx context.Context, opts ImportOptions) (made Imported, err error) {
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return made, fmt.Errorf("cannot locate %s: %w", opts.Dir, err)
	}
	options := gen.Options{Name: cmp.Or(opts.Name, NameFor(filepath.Base(dir))), Progress: opts.Progress}
	if options.K8s, err = k8sDependency(opts.K8s, opts.Language, dir); err != nil {
		return made, err
	}
	if made.Loaded, err = source.Load(ctx, opts.Sources, opts.Load); err != nil {
		return made, err
	}
	options.Definitions, options.Augments = made.Loaded.Definitions, made.Loaded.Augments
	if err := augment.New(options.Augments, augment.KindList(made.Loaded.Kinds)).Check().Err(); err != nil {
		return made, err
	}
	if made.Package, err = opts.Language.Generate(made.Loaded.Kinds, options); err == nil {
		made.Package.Limits = append(made.Package.Limits, made.Loaded.Limits...).Sorted()
	}
	return made, err
}

// k8sDependency reads --k8s-package for the package in dir, which is absolute.
func k8sDependency(value string, lang *engines.Language, dir string) (*gen.Dependency, error) {
	switch {
	case value == "":
		return nil, nil
	case IsRelease(value):
		return &gen.Dependency{Remote: lang.K8sRelease + strings.TrimPrefix(value, "v")}, nil
	case lang.PackageScheme != "" && strings.HasPrefix(value, lang.PackageScheme):
		return &gen.Dependency{Remote: value}, nil
	case strings.Contains(value, "://"):
		// The value is not repeated, as a URL may hold a password.
		return nil, diag.Usagef("--k8s-package must be a folder, a version or, for Pkl, a package:// URI")
	}
	if _, err := os.Stat(filepath.Join(value, lang.Manifest)); err != nil {
		return nil, fmt.Errorf("cannot use --k8s-package: %s is not a folder with a %s", value, lang.Manifest)
	}
	path, err := filepath.Abs(value)
	if err == nil {
		path, err = filepath.Rel(dir, path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use --k8s-package: %w", err)
	}
	return &gen.Dependency{Path: filepath.ToSlash(path)}, nil
}
