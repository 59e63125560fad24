package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/gen"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/project"
)

var (
	selector = regexp.MustCompile(`^\s*[\w.*?-]+(/[\w.*?-]+)?\s*$`)
	release  = regexp.MustCompile(`^v?[0-9]+(\.[0-9]+)+([-+][0-9A-Za-z.+-]+)?$`)
)

// job checks the flags, before any source is read.
func (f importFlags) job(sources []string, stdin io.Reader) (importJob, error) {
	if f.lang == "" {
		return importJob{}, usagef("import needs --lang kcl or --lang pkl")
	}
	lang, err := languageNamed(f.lang)
	if err != nil {
		return importJob{}, err
	}
	if f.dir == "" || f.dir == "-" {
		return importJob{}, usagef("import needs -o DIR, the folder to write the package to")
	}
	if f.name != "" && !project.ValidName(f.name) {
		return importJob{}, usagef("--name must be a letter followed by letters, digits, - and _, not %q", f.name)
	}
	for _, include := range f.include {
		if !selector.MatchString(include) {
			return importJob{}, usagef("--include must be GROUP or GROUP/KIND, not %q", include)
		}
	}
	dir, err := filepath.Abs(f.dir)
	if err != nil {
		return importJob{}, fmt.Errorf("cannot locate %s: %w", f.dir, err)
	}
	options := gen.Options{Name: cmp.Or(f.name, project.NameFor(filepath.Base(dir)))}
	if f.k8s != "" {
		if options.K8s, err = k8sDependency(f.k8s, lang, dir); err != nil {
			return importJob{}, err
		}
	}
	return importJob{sources, source.Options{Stdin: stdin, Include: f.include}, lang.Generate, options}, nil
}

// k8sDependency reads --k8s-package for the package in dir, which is absolute.
func k8sDependency(value string, lang *engines.Language, dir string) (*gen.Dependency, error) {
	switch {
	case release.MatchString(value):
		return &gen.Dependency{Remote: lang.K8sRelease + strings.TrimPrefix(value, "v")}, nil
	case lang.PackageScheme != "" && strings.HasPrefix(value, lang.PackageScheme):
		return &gen.Dependency{Remote: value}, nil
	case strings.Contains(value, "://"):
		// The value is not repeated, as a URL may hold a password.
		return nil, usagef("--k8s-package must be a folder, a version or, for Pkl, a package:// URI")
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
