package publish

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/tools/internal/composition/compose"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

const (
	metaFile  = "crossplane.yaml"
	metaKind  = "Configuration"
	metaGroup = "meta.pkg.crossplane.io/"
	xrdKind   = "CompositeResourceDefinition"
)

// admitted has the apiVersions of each kind that Crossplane takes from a Configuration.
var admitted = map[string][]string{
	metaKind:                          {metaGroup + "v1", metaGroup + "v1alpha1"},
	xrdKind:                           {"apiextensions.crossplane.io/v1", "apiextensions.crossplane.io/v2"},
	"Composition":                     {"apiextensions.crossplane.io/v1"},
	"ManagedResourceActivationPolicy": {"apiextensions.crossplane.io/v1alpha1"},
	"Operation":                       {"ops.crossplane.io/v1alpha1"},
	"CronOperation":                   {"ops.crossplane.io/v1alpha1"},
	"WatchOperation":                  {"ops.crossplane.io/v1alpha1"},
}

// packageYAML returns the package's name, and the stream of its metadata and objects.
func (j *job) packageYAML(ctx context.Context, programs *workspace.Programs, functions []function) (string, []byte, error) {
	docs, err := j.documents(ctx, programs)
	if err != nil {
		return "", nil, err
	}
	if j.project != nil {
		docs = j.projectDocuments(docs, functions)
	}
	var (
		problems diag.List
		meta     *document.Document
		members  []any
		judged   []*document.Document
	)
	seen, examples := map[string]diag.Position{}, definedKinds(docs)
	for _, doc := range docs {
		name := objects.Named(doc.Root).Name
		key := doc.Kind + " " + name
		if doc.Kind == metaKind {
			key = "a " + metaKind
		}
		first, repeated := seen[key]
		switch {
		case strings.HasPrefix(doc.APIVersion, project.UpboundGroup) || compose.NameOf(doc) != "" && admitted[doc.Kind] == nil:
			continue // A test, or what one observes.
		case examples[schemas.Group(doc.APIVersion)+"/"+doc.Kind]:
			j.Warnings.Addf(doc.Pos("kind"), "", "left out, as this %s is an example of the package's own API", doc.Kind)
			continue
		case doc.Kind == "" || doc.APIVersion == "":
			problems.Addf(doc.Pos(""), "", "has no apiVersion or no kind; leave the file out with --exclude")
		case !slices.Contains(admitted[doc.Kind], doc.APIVersion):
			problems.Addf(doc.Pos("kind"), "kind", "Crossplane refuses a Configuration that holds a %s of %s; move it to examples/, or leave the file out with --exclude", doc.Kind, doc.APIVersion)
		case repeated:
			problems.Addf(doc.Pos("metadata.name"), "", "%s is also at %s", key, first)
		case doc.Kind == metaKind:
			meta, judged = doc, append(judged, doc)
			checkMeta(doc, &problems)
		default:
			checkSteps(doc, &problems)
			problems = append(problems, compose.Misnamed(doc)...)
			members, judged = append(members, renamed(doc, functions).Value()), append(judged, doc)
		}
		seen[key] = doc.Pos("metadata.name")
	}
	found, err := j.judge(ctx, programs, judged)
	if err != nil {
		return "", nil, err
	}
	j.Warnings = append(j.Warnings, found.Warnings()...)
	problems = append(problems, found.Errors()...)
	j.Warnings = programs.Place(ctx, j.Warnings)
	if len(problems) > 0 {
		return "", nil, programs.Place(ctx, problems.Sorted())
	}
	// A Configuration may do nothing but depend on others.
	if len(members) == 0 && meta == nil {
		return "", nil, fmt.Errorf("%s has no XRD, Composition or %s", j.dir, metaFile)
	}
	name, head, err := j.meta(meta)
	if err != nil {
		return "", nil, err
	}
	var stream []byte
	for _, object := range append([]any{head}, members...) {
		text, err := yaml.Marshal(object)
		if err != nil {
			return "", nil, err
		}
		stream = append(append(stream, "---\n"...), text...)
	}
	return name, stream, nil
}

// judge returns what a cluster with Crossplane would say of a package's objects.
func (j *job) judge(ctx context.Context, programs *workspace.Programs, docs []*document.Document) (diag.List, error) {
	w, err := programs.Workspace(j.dir)
	if err != nil {
		return nil, err
	}
	known, _, err := w.Schemas(ctx) // It warns of generated packages, which are not published.
	if err != nil {
		return nil, err
	}
	return w.Checker(known, check.Options{}).Findings(ctx, docs...), ctx.Err()
}

// definedKinds returns GROUP/KIND for the composites and the claims of the XRDs.
func definedKinds(docs []*document.Document) map[string]bool {
	kinds := map[string]bool{}
	for _, doc := range docs {
		spec := doc.Root.Get("spec")
		for _, names := range []string{"names", "claimNames"} {
			if kind := spec.Get(names).Get("kind").Text(); doc.Kind == xrdKind && kind != "" {
				kinds[spec.Get("group").Text()+"/"+kind] = true
			}
		}
	}
	return kinds
}

// meta returns the package's name and its metadata object, which is made up if doc is nil.
func (j *job) meta(doc *document.Document) (string, any, error) {
	object := document.From(map[string]any{"apiVersion": metaGroup + "v1", "kind": metaKind})
	name := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(path.Base(cmp.Or(j.dest.ref.Repository, filepath.ToSlash(disk.Real(j.dir))))))
	if doc != nil {
		object, name = doc.Root, objects.Named(doc.Root).Name
	} else {
		j.Warnings.Addf(diag.Position{File: j.dir}, "", "with no %s, the package does not install the functions and providers that it needs", metaFile)
	}
	if name = cmp.Or(j.Name, name); len(validation.IsDNS1123Subdomain(name)) > 0 {
		return "", nil, diag.Usagef("%q is not a valid name for a Configuration; give --name, in lower case", name)
	}
	return name, object.With(document.NewString(name), "metadata", "name").Value(), nil
}

func checkMeta(doc *document.Document, problems *diag.List) {
	spec := doc.Root.Get("spec")
	if version := spec.Get("crossplane").Get("version"); version != nil {
		if _, err := semver.NewConstraint(version.Text()); err != nil {
			problems.Addf(version.Pos(), version.Path(), "must be a range of versions, such as \">=v2.0.0\"")
		}
	}
	for _, dep := range spec.Get("dependsOn").Children() {
		has := func(key string) bool { return dep.Get(key).Text() != "" }
		named := has("apiVersion") && has("kind") && has("package") || has("provider") || has("function") || has("configuration")
		// Validation reports a version that is missing.
		if !named || dep.Get("version") != nil && !has("version") {
			problems.Addf(dep.Pos(), dep.Path(), "needs apiVersion, kind, package and version")
		}
	}
}

// pipelineOf returns the steps of a Composition, or of any kind of Operation.
func pipelineOf(doc *document.Document) *document.Node {
	return cmp.Or(doc.Root.Get("spec", "operationTemplate", "spec", "pipeline"), doc.Root.Get("spec", "pipeline"))
}

// checkSteps refuses a step whose program is a file of the author's.
func checkSteps(doc *document.Document, problems *diag.List) {
	for _, step := range pipelineOf(doc).Items() {
		input := step.Get("input")
		field := map[string]string{"KCLInput": "source", "Pkl": "uri"}[input.Get("kind").Text()]
		source := input.Get("spec").Get(field)
		if text := source.Text(); strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../") {
			problems.Addf(source.Pos(), source.Path(), "a function in a cluster cannot read %s; publish the step and name its address", text)
		}
	}
}
