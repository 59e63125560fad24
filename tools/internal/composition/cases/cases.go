// Package cases finds what a project has to try its pipelines with: its tests (find.go), which
// have the format of Upbound's (cases.go), and the XRs among its examples (examples.go).
package cases

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/tools/internal/composition/compose"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

const needsCluster = "needs a cluster"

var kinds = []string{"CompositionTest", "OperationTest", "E2ETest"}

// A Case is one run of a pipeline, and what is expected of it. Only File and Name are set until it is loaded.
type Case struct {
	// File is the file or the package that has it.
	File, Name string
	// Skip says why it cannot run, if it cannot.
	Skip string

	// XR is nil for an Operation, and Pipeline has that or the Composition.
	XR, Watched   *document.Document
	Pipeline, XRD compose.Source
	compose.Surroundings
	// Asserts are parts of the objects that must come out.
	Asserts []*document.Document
	// Unchecked judges no object.
	Unchecked bool
	// Timeout is zero unless the test has one.
	Timeout time.Duration

	doc *document.Document
	// root is where its paths begin.
	root string
}

// Read returns the cases of a file or a package that [Find] gave.
func Read(ctx context.Context, r *compose.Renderer, f File) (all []*Case, err error) {
	read := r.Documents
	if disk.IsDir(f.Path) {
		read = r.Objects
	}
	docs, err := read(ctx, f.Path)
	switch {
	case err != nil && f.namesOnlyE2E:
		return []*Case{{File: f.Path, Skip: needsCluster}}, nil
	case err != nil && !slices.ContainsFunc(diag.Of(err), func(d diag.Diagnostic) bool { return d.Code == diag.NoManifest }):
		return nil, err
	}
	var problems diag.List
	for _, doc := range opened(docs) {
		switch isOurs := strings.HasPrefix(doc.APIVersion, project.UpboundGroup); {
		case isOurs && slices.Contains(kinds, doc.Kind):
			c := &Case{File: f.Path, Name: cmp.Or(doc.Root.Get("metadata", "name").Text(), doc.Kind), doc: doc, root: f.root}
			if doc.Kind == "E2ETest" {
				c.Skip = needsCluster
			}
			all = append(all, c)
		case isOurs && doc.Kind != "Project":
			problems = append(problems, doc.Root.ProblemAt("kind", diag.UnknownKind, "must be %s", suggest.Either(kinds)))
		case slices.Contains(kinds, doc.Kind):
			problems = append(problems, doc.Root.ProblemAt("apiVersion", diag.UnknownKind, "must be %sv1alpha1", project.UpboundGroup))
		}
	}
	if len(all) == 0 && len(problems) == 0 && f.mustYield {
		problems = diag.List{{Code: diag.NoManifest, Pos: diag.Position{File: f.Path}, Message: "has no test, and no other file among the tests uses it"}}
	}
	return all, problems.Err()
}

// opened replaces a document that has only items by those.
func opened(docs []*document.Document) (all []*document.Document) {
	for _, doc := range docs {
		if doc.Kind == "" && doc.Root.Get("items") != nil {
			all = append(all, documents(doc.Root.Get("items").Items())...)
		} else {
			all = append(all, doc)
		}
	}
	return all
}

func documents(values []*document.Node) (docs []*document.Document) {
	for _, value := range values {
		docs = append(docs, document.Of(value))
	}
	return docs
}

// commonSpec is what both kinds of test have.
type commonSpec struct {
	TimeoutSeconds          int64            `json:"timeoutSeconds"`
	Validate                *bool            `json:"validate"`
	FunctionCredentialsPath string           `json:"functionCredentialsPath"`
	Context                 *document.Node   `json:"context"`
	AssertResources         []*document.Node `json:"assertResources"`
}

// Load reads what a test names. It is for those from [Read] that are not skipped.
func (c *Case) Load(ctx context.Context, r *compose.Renderer) error {
	l := &loader{ctx: ctx, r: r, Case: c}
	for _, field := range c.doc.Root.Fields() {
		if known := []string{"apiVersion", "kind", "metadata", "spec", "status"}; !slices.Contains(known, field.Key()) {
			l.problems = append(l.problems, field.Unknown(known))
		}
	}
	var common commonSpec
	if c.doc.Kind == "OperationTest" {
		common = l.operation()
	} else {
		common = l.composition()
	}
	c.Secrets, c.Loose = l.file("functionCredentialsPath").Docs, true
	// An earlier form of the kind had a list there, which was always empty.
	if len(common.Context.Children()) > 0 || common.Context.Type() < document.Array {
		l.problems = append(l.problems, document.Decode(common.Context, &c.Context, document.Strict)...)
	}
	c.Asserts, c.Unchecked = l.objects("assertResources"), common.Validate != nil && !*common.Validate
	c.Timeout = time.Duration(min(max(common.TimeoutSeconds, 0), 1<<20)) * time.Second
	return append(l.problems, c.doc.Duplicates...).Err()
}

// Place puts at the test the findings that have no place, and moves those in programs to their lines.
func (c *Case) Place(ctx context.Context, r *compose.Renderer, found diag.List) diag.List {
	return r.Place(ctx, found.Map(func(d *diag.Diagnostic) {
		if d.Pos.File == "" && d.Severity.Fails() && c.doc != nil {
			d.Pos = c.doc.Root.Pos()
		}
	}))
}

// A loader gathers all that is wrong with a test.
type loader struct {
	*Case
	ctx      context.Context //nolint:containedctx // It lives for one call.
	r        *compose.Renderer
	problems diag.List
}

func (l *loader) composition() commonSpec {
	var spec struct {
		commonSpec
		XR                *document.Node   `json:"xr"`
		XRPath            string           `json:"xrPath"`
		XRD               *document.Node   `json:"xrd"`
		XRDPath           string           `json:"xrdPath"`
		Composition       *document.Node   `json:"composition"`
		CompositionPath   string           `json:"compositionPath"`
		ObservedResources []*document.Node `json:"observedResources"`
		ExtraResources    []*document.Node `json:"extraResources"`
	}
	l.problems = append(l.problems, document.Decode(l.doc.Root.Get("spec"), &spec, document.Strict)...)
	l.Pipeline, l.XRD = l.required("composition"), l.source("xrd")
	l.Observed, l.Required = l.objects("observedResources"), l.objects("extraResources")
	// The file of an example may go on with what the XR needs.
	xr := l.required("xr")
	xr.Docs = xr.Docs[:min(len(xr.Docs), 1)]
	if l.XR = l.one(xr, "XR"); l.XR != nil && l.XR.Root.Get("metadata", "name") == nil {
		l.XR = document.Of(l.XR.Root.With(document.NewString("example"), "metadata", "name"))
	}
	return spec.commonSpec
}

func (l *loader) operation() commonSpec {
	var spec struct {
		commonSpec
		Operation             *document.Node   `json:"operation"`
		OperationPath         string           `json:"operationPath"`
		WatchedResource       *document.Node   `json:"watchedResource"`
		WatchedResourcePath   string           `json:"watchedResourcePath"`
		RequiredResources     []*document.Node `json:"requiredResources"`
		RequiredResourcesPath string           `json:"requiredResourcesPath"`
	}
	l.problems = append(l.problems, document.Decode(l.doc.Root.Get("spec"), &spec, document.Strict)...)
	l.Pipeline, l.Watched = l.required("operation"), l.one(l.source("watchedResource"), "watched resource")
	l.Required = slices.Concat(l.file("requiredResourcesPath").Docs, l.objects("requiredResources"))
	return spec.commonSpec
}

// objects returns those of a list.
func (l *loader) objects(field string) []*document.Document {
	docs := documents(l.doc.Root.Get("spec", field).Items())
	for _, doc := range docs {
		if doc.APIVersion == "" || doc.Kind == "" {
			l.problems = append(l.problems, doc.Root.Problem(diag.Required, "needs an apiVersion and a kind"))
		}
	}
	return docs
}

// source returns the object in a field, or else the documents of the file in its twin.
func (l *loader) source(field string) compose.Source {
	if inline := l.doc.Root.Get("spec", field); len(inline.Fields()) > 0 {
		return compose.Source{File: l.File, Docs: []*document.Document{document.Of(inline)}}
	} else if inline.Type() != document.Null && inline.Type() != document.Object {
		l.problems = append(l.problems, inline.Mismatch("an object"))
	}
	return l.file(field + "Path")
}

func (l *loader) required(field string) compose.Source {
	s := l.source(field)
	if s.File == "" && l.doc.Root.Get("spec", field+"Path").Text() == "" {
		l.problems = append(l.problems, l.doc.Root.ProblemAt("spec", diag.Required, "needs %s or %[1]sPath", field))
	}
	return s
}

func (l *loader) file(field string) compose.Source {
	named := l.doc.Root.Get("spec", field)
	if named.Text() == "" {
		return compose.Source{}
	}
	path := disk.Under(l.root, named.Text())
	if near := disk.Under(workspace.FolderOf(l.File), named.Text()); !disk.Exists(path) && disk.Exists(near) {
		path = disk.Real(near)
	} else if !disk.Exists(path) {
		l.problems = append(l.problems, named.Problem(diag.InvalidValue, "%s does not exist; paths begin at the project's root", project.Shown(path)))
		return compose.Source{}
	}
	s, err := l.r.Source(l.ctx, project.Shown(filepath.Clean(path)))
	if l.problems = append(l.problems, diag.Of(err)...); err != nil {
		return compose.Source{}
	}
	return s
}

func (l *loader) one(s compose.Source, what string) *document.Document {
	if s.File == "" {
		return nil
	}
	doc, err := s.One(what)
	l.problems = append(l.problems, diag.Of(err)...)
	return doc
}
