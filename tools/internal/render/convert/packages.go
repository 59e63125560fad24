package convert

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/gen"
	genkcl "github.com/weft/weft/gen/kcl"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/validate"
	"github.com/weft/weft/tools/internal/render/project"
)

// searchDepth is how far below the current folder packages are looked for.
const searchDepth = 5

// A typePackage is a generated package. Its schemas are read when first needed.
type typePackage struct {
	k8s     string // The project's version of Kubernetes.
	dir     string
	types   map[[2]string]*gen.Type
	schemas *archive.Archive
	checker *check.Checker
}

// findPackages returns those that were asked for and the project's, or else those below
// the current folder. Only one that was asked for must be usable.
func findPackages(opts Options) (packages []*typePackage, warnings diag.List, err error) {
	for _, dir := range opts.Packages {
		p, err := openPackage(dir, opts)
		if err != nil {
			return nil, nil, fmt.Errorf("cannot use the package %s: %w", dir, err)
		}
		packages = append(packages, p)
	}
	dirs := slices.DeleteFunc(opts.Workspace.Project.PackageDirs(), func(dir string) bool { return !isPackage(dir) })
	if len(dirs)+len(packages) == 0 {
		dirs = search(".", searchDepth)
	}
	for _, dir := range dirs {
		if p, err := openPackage(dir, opts); err == nil {
			packages = append(packages, p)
		} else if !errors.Is(err, errLanguage) {
			warnings.Addf(diag.Position{File: project.Shown(dir)}, "", "its types are not used: %v", err)
		}
	}
	return packages, warnings, nil
}

func isPackage(dir string) bool {
	return disk.Leads(dir, gen.IndexFile) && disk.Leads(dir, archive.FileName)
}

func search(dir string, depth int) (found []string) {
	if isPackage(dir) {
		return []string{dir}
	}
	entries, _ := os.ReadDir(dir) // A folder that cannot be read offers no types.
	for _, e := range entries {
		if depth > 0 && e.IsDir() && !strings.HasPrefix(e.Name(), ".") && e.Name() != "node_modules" {
			found = append(found, search(filepath.Join(dir, e.Name()), depth-1)...)
		}
	}
	return found
}

var errLanguage = errors.New("it is in another language")

func openPackage(dir string, opts Options) (*typePackage, error) {
	data, err := os.ReadFile(filepath.Join(dir, gen.IndexFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("it has no %s; make a package with weft import", gen.IndexFile)
	} else if err != nil {
		return nil, err
	}
	index, err := gen.ParseIndex(data)
	if err != nil {
		return nil, err
	}
	if index.Language != opts.Language.Name {
		return nil, fmt.Errorf("%w: %s, not %s", errLanguage, index.Language, opts.Language.Name)
	}
	prefix, err := importPrefix(dir, opts)
	if err != nil {
		return nil, err
	}
	p := &typePackage{k8s: opts.Workspace.Project.Config.K8s, dir: dir, types: map[[2]string]*gen.Type{}}
	for _, entry := range index.Types {
		p.types[[2]string{entry.APIVersion, entry.Kind}] = &gen.Type{IndexEntry: entry, Package: prefix}
	}
	return p, nil
}

// importPrefix returns how the program reaches a package. KCL starts from the root of
// the program's module if the package is in it.
func importPrefix(dir string, opts Options) (string, error) {
	dir, errDir := filepath.Abs(dir)
	from, errFrom := filepath.Abs(opts.Dir)
	relative, err := filepath.Rel(from, dir)
	if err = errors.Join(errDir, errFrom, err); err != nil || opts.Language == engines.Pkl {
		return filepath.ToSlash(relative), err
	}
	root, dots := from, "."
	for !disk.Leads(root, engines.KCL.Manifest) && root != filepath.Dir(root) {
		root = filepath.Dir(root)
	}
	if inside, err := filepath.Rel(root, dir); err == nil && filepath.IsLocal(inside) && disk.Leads(root, engines.KCL.Manifest) {
		if root == opts.Workspace.Project.Root && dir == opts.Workspace.Project.K8sDir() {
			return "k8s.", nil
		}
		relative, dots = inside, ""
	}
	steps := slices.DeleteFunc(strings.Split(filepath.ToSlash(relative), "/"), func(s string) bool { return s == "." })
	if slices.Contains(steps, "..") {
		return "", errors.New("KCL cannot import from outside the program's module; run weft init in a folder that holds both")
	}
	path, ok := genkcl.ImportPath(steps)
	if !ok {
		return "", fmt.Errorf("KCL cannot import %s: name folders with letters, digits and _, and not after a keyword", filepath.ToSlash(relative))
	}
	return dots + path, nil
}

func (p *typePackage) typeOf(doc *document.Document) *gen.Type {
	return p.types[[2]string{doc.APIVersion, doc.Kind}]
}

// admit returns a document's type, or else the reasons why the type would refuse it.
func (p *typePackage) admit(ctx context.Context, doc *document.Document) (*gen.Type, diag.List, error) {
	t := p.typeOf(doc)
	if err := p.load(ctx, t); err != nil {
		return nil, nil, fmt.Errorf("cannot read the schemas of %s: %w", project.Shown(p.dir), err)
	}
	problems := slices.DeleteFunc(refusalsOf(ctx, p.checker, doc), func(problem diag.Diagnostic) bool {
		// The program has no repeated key, and the types leave the name optional.
		return problem.Code == diag.DuplicateKey || problem.Field == "metadata.name" && doc.Root.Get("metadata").Get("name") == nil
	})
	if len(problems) > 0 {
		return nil, problems, nil
	}
	return t, nil, nil
}

func (p *typePackage) load(ctx context.Context, t *gen.Type) (err error) {
	if p.schemas == nil {
		file := filepath.Join(p.dir, archive.FileName)
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		known, _, err := registry.Open(ctx, registry.Options{Sources: []string{file}, ProjectMinor: p.k8s})
		if err != nil {
			return err
		}
		if p.schemas, err = archive.Open(data); err != nil {
			return err
		}
		p.checker = check.New(known, check.Options{Options: validate.Options{JudgeStatus: true}})
	}
	if t.Source == nil {
		if t.Source, err = p.schemas.Kind(t.APIVersion, t.Kind); err == nil && t.Source == nil {
			return fmt.Errorf("%s lacks %s; generate the package again", archive.FileName, t.Kind)
		}
	}
	return err
}

// refusalsOf returns the errors in an object itself.
func refusalsOf(ctx context.Context, checker *check.Checker, doc *document.Document) diag.List {
	return checker.Findings(ctx, doc).Errors().Filter(func(d diag.Diagnostic) bool { return d.Object.Kind != "" }).Map(func(d *diag.Diagnostic) { d.Object = diag.Object{} })
}
