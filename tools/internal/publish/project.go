package publish

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch/oci"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

// defaultSource is the variable that names the program of a step without input.
const defaultSource = "FUNCTION_KCL_DEFAULT_SOURCE="

// A function is the package of an embedded function.
type function struct {
	project.Function
	folder string
	// dependency is how the Configuration names it, which need not be where the project has it.
	dependency project.Package
	// images are by platform, and parts are those with their index.
	images []image
	parts  []oci.Part
}

// functions builds the embedded functions of a project, once its models are up to date.
func (j *job) functions(ctx context.Context, programs *workspace.Programs, version string) ([]function, error) {
	if j.project == nil {
		return nil, nil
	}
	functions, err := j.listFunctions(version)
	if err != nil {
		return nil, err
	}
	if len(functions) > 0 && version == "" {
		return nil, diag.UsageError("the Configuration names its functions by their version; give --version")
	}
	var bases []image
	if len(functions) > 0 {
		if bases, err = j.baseImages(ctx); err != nil {
			return nil, err
		}
	}
	w, err := programs.Workspace(j.dir)
	if err != nil {
		return nil, err
	}
	warnings, err := w.Prepare(ctx)
	j.Warnings = append(j.Warnings, warnings...)
	for i := 0; i < len(functions) && err == nil; i++ {
		err = j.build(ctx, &functions[i], bases)
	}
	return functions, err
}

func (j *job) listFunctions(version string) (functions []function, err error) {
	embedded, err := j.project.Embedded()
	if err != nil {
		return nil, err
	}
	repository := j.project.Qualified(j.project.Repository)
	if j.dest.registry {
		repository = j.dest.ref.Host + "/" + j.dest.ref.Repository
	}
	var problems diag.List
	names := map[string]string{}
	for _, e := range embedded {
		f := function{Function: e, folder: strings.TrimPrefix(e.Repository, j.project.Repository+"_")}
		f.dependency = project.Package{APIVersion: "pkg.crossplane.io/v1", Kind: "Function", Repository: repository + "_" + f.folder, Version: version}
		pos, name := diag.Position{File: project.Shown(cmp.Or(f.Dir, j.project.File))}, project.PackageName(f.dependency.Repository)
		switch {
		case f.Language == nil:
			problems.Addf(pos, "", "Weft builds functions in KCL and Pkl, and %s is neither; build this project with its own CLI, or publish that function apart and depend on it", f.folder)
		case len(validation.IsDNS1123Subdomain(strings.ReplaceAll(f.folder, "_", "-"))) > 0:
			problems.Addf(pos, "", "the name of a function must be in lower case, with letters, digits, dashes and dots")
		case names[name] != "":
			problems.Addf(pos, "", "Crossplane would install both this and %s as %s; rename one, or shorten the repository", names[name], name)
		}
		functions, names[name] = append(functions, f), f.folder
	}
	return functions, problems.Err()
}

func (j *job) build(ctx context.Context, f *function, bases []image) error {
	files, err := j.functionFiles(ctx, f.Function)
	if err != nil {
		return err
	}
	for i := range files {
		files[i].path = sourceDir + "/" + files[i].path
	}
	meta := j.projectMeta("Function", map[string]any{"capabilities": []any{"composition", "operation"}}).
		With(document.NewString(j.project.Name+"-"+strings.ReplaceAll(f.folder, "_", "-")), "metadata", "name").
		With(document.NewString(fmt.Sprintf("The function %s of %s.", f.folder, j.project.Name)), "metadata", "annotations", annotationPrefix+"description")
	stream, err := yaml.Marshal(meta.Value())
	if err != nil {
		return err
	}
	for _, img := range bases {
		env := slices.DeleteFunc(slices.Clone(img.config.Config.Env), func(pair string) bool { return strings.HasPrefix(pair, defaultSource) })
		img.config.Config.Env = slices.Concat(env, []string{defaultSource + "/" + sourceDir})
		if img, err = img.with(files); err != nil {
			return err
		}
		if img, err = img.asPackage(stream); err != nil {
			return err
		}
		f.images = append(f.images, img)
	}
	// Whoever pushes files gives them other digests.
	if f.parts, err = indexOf(f.images); err == nil && j.dest.registry {
		f.dependency.Version = f.parts[len(f.parts)-1].Digest.String()
	}
	return err
}

const annotationPrefix = "meta.crossplane.io/"

// projectMeta returns the metadata object of one of a project's packages.
func (j *job) projectMeta(kind string, spec map[string]any) *document.Node {
	own := j.project.Node
	meta := document.From(map[string]any{"apiVersion": metaGroup + "v1", "kind": kind, "metadata": own.Get("metadata").Value(), "spec": spec})
	for _, n := range own.Get("spec", "additionalMetadata").Fields() {
		meta = meta.With(document.NewString(n.Spelling()), "metadata", "annotations", n.Key())
	}
	for _, key := range []string{"maintainer", "source", "license", "description", "readme"} {
		if text := own.Get("spec", key).Text(); text != "" {
			meta = meta.With(document.NewString(text), "metadata", "annotations", annotationPrefix+key)
		}
	}
	return meta
}

// projectDocuments adds a project's Configuration to its documents. As its own CLI does, it passes over what a package cannot hold.
func (j *job) projectDocuments(docs []*document.Document, functions []function) []*document.Document {
	var dependsOn []any
	depend := func(p project.Package) {
		dependsOn = append(dependsOn, map[string]any{"apiVersion": p.APIVersion, "kind": p.Kind, "package": p.Repository, "version": p.Version})
	}
	for _, d := range j.project.Dependencies {
		if d.Xpkg != nil && !d.Xpkg.APIOnly {
			p := *d.Xpkg
			p.Repository = j.project.Qualified(p.Repository)
			depend(p)
		}
	}
	for _, f := range functions {
		depend(f.dependency)
	}
	spec := map[string]any{}
	if len(dependsOn) > 0 {
		spec["dependsOn"] = dependsOn
	}
	if version := j.project.Node.Get("spec", "crossplane", "version"); version != nil {
		spec["crossplane"] = map[string]any{"version": version.Spelling()}
	} else if !j.project.IsLegacy() {
		spec["crossplane"] = map[string]any{"version": ">=v2.0.0-rc.0"}
	}
	meta := document.Of(document.Rooted(j.projectMeta(metaKind, spec)).In(j.project.File))
	return append(slices.DeleteFunc(docs, func(doc *document.Document) bool {
		foreign := admitted[doc.Kind] == nil || doc.Kind == metaKind
		if foreign && doc.Kind != "" && doc.Kind != "Project" {
			j.Warnings.Addf(doc.Pos("kind"), "", "left out, as a project's Configuration holds no %s", doc.Kind)
		}
		return foreign
	}), meta)
}

// isProjectContent reports whether a path is among a project's APIs or operations, or leads to them.
func (j *job) isProjectContent(name string) bool {
	p := j.project
	at := filepath.Join(p.Root, filepath.FromSlash(name))
	for _, dir := range []string{p.APIs, p.Operations} {
		// The APIs may be at the root, beside all else.
		other := slices.ContainsFunc(p.OtherFolders(), func(other string) bool { return other != dir && disk.Contains(dir, other) && disk.Contains(other, at) })
		if disk.Contains(at, dir) || disk.Contains(dir, at) && !other {
			return true
		}
	}
	return false
}

// renamed returns a document whose steps name the functions as Crossplane will install them, which follows their repositories.
func renamed(doc *document.Document, functions []function) *document.Node {
	root := doc.Root
	for _, step := range pipelineOf(doc).Items() {
		ref := step.Get("functionRef", "name")
		if i := slices.IndexFunc(functions, func(f function) bool { return f.Name == ref.Text() }); i >= 0 {
			root = root.Put(ref.Route()[len(doc.Root.Route()):], document.NewString(project.PackageName(functions[i].dependency.Repository)))
		}
	}
	return root
}
