// Package draft checks Compositions and Operations as they are typed.
//
// [Checker.Check] runs one with each XR and test that its project has for it, as weft xr render and weft test would,
// and compiles the steps that none of those has run. It writes nothing, calls no function
// in another process, and runs programs only on the workspace that it is given.
package draft

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/tools/internal/composition/cases"
	"github.com/weft/weft/tools/internal/composition/compose"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/suite"
	"github.com/weft/weft/tools/internal/workspace"
)

// Checked is what came of a file.
type Checked struct {
	// Findings leave out what a file's own check says: its syntax, and the schema of a Composition.
	Findings diag.List
	// Runs are those that composed something, examples first.
	Runs []Run
}

// A Run is one reconcile of an example, or one test.
type Run struct {
	// File has the example or the test, and Name is that of the XR or of the test.
	File, Name string
	*compose.Outcome
}

// Files returns the absolute paths of the files and programs of a project that seem to have Compositions or Operations.
func Files(w *workspace.Workspace) ([]string, error) {
	files, err := cases.Pipelines(w.Project, w.Options().Overlay)
	for i, file := range files {
		files[i] = absolute(file)
	}
	return files, err
}

// A Checker serves one project, and runs the program of an XRD, a Composition or a test again only if it has changed.
// The zero value is ready, and goroutines can share one.
type Checker struct {
	// Strict is as for [compose.Options].
	Strict bool

	memory compose.Memory
}

// Check checks the Compositions and Operations of a YAML file or a program. Source is told of each file and
// folder that the outcome depends on besides the workspace's schemas, and may be nil. It fails only if ctx ends.
func (k *Checker) Check(ctx context.Context, w *workspace.Workspace, file string, source func(path string)) (Checked, error) {
	if source == nil {
		source = func(string) {}
	}
	c := &pass{r: compose.Over(w, &k.memory, source), project: w.Project, source: source}
	c.r.Strict, file = k.Strict, absolute(file)
	docs, _ := c.r.Documents(ctx, file) // The file's own check reports why not.
	pipelines := slices.DeleteFunc(slices.Clone(docs), func(doc *document.Document) bool { return !compose.HasSteps(doc) })
	if len(pipelines) == 0 {
		return Checked{}, ctx.Err()
	}
	all := slices.Concat(c.examples(ctx, compose.Source{File: file, Docs: pipelines}), c.tests(ctx))
	for _, doc := range pipelines {
		own := slices.DeleteFunc(slices.Clone(all), func(one *cases.Case) bool { return !slices.Contains(one.Pipeline.Docs, doc) })
		c.check(ctx, compose.Source{File: file, Docs: []*document.Document{doc}}, own)
	}
	c.Findings = c.Findings.Sorted()
	return c.Checked, ctx.Err()
}

// A pass is one check.
type pass struct {
	Checked
	r       *compose.Renderer
	project *project.Project
	source  func(path string)
}

// examples returns none if an XRD cannot be read, as its XRs would lack their defaults.
func (c *pass) examples(ctx context.Context, own compose.Source) []*cases.Case {
	_, folder := cases.Folders(c.project)
	if c.source(folder); !disk.IsDir(folder) {
		return nil
	}
	files, _ := cases.XRDs(c.project) // What cannot be listed has no XRD to offer.
	definitions := []compose.Source{own}
	for _, file := range files {
		s, err := c.r.Source(ctx, absolute(file))
		if err != nil {
			return nil
		}
		s.Docs = slices.DeleteFunc(slices.Clone(s.Docs), compose.HasSteps)
		definitions = append(definitions, s)
	}
	found, _ := cases.Examples(ctx, c.r, c.project, definitions) // An example's own check reports its faults.
	for _, one := range found {
		one.Name = objects.Named(one.XR.Root).Name
	}
	return found
}

// tests returns those that can be loaded, and notes why the others cannot. Only a declared project is searched beyond its folder for tests.
func (c *pass) tests(ctx context.Context) (loaded []*cases.Case) {
	folder, _ := cases.Folders(c.project)
	if c.source(folder); project.IsDeclared(c.project.Root) {
		folder = c.project.Root
	}
	files, _ := cases.Find(folder) // The folder need not exist.
	files = slices.DeleteFunc(files, func(f cases.File) bool { return f.Units != nil || f.Skip != "" })
	read, faults := make([][]*cases.Case, len(files)), make([]diag.List, len(files))
	workspace.InTurns(len(files), func(int, int) {}, func(i int) {
		all, err := cases.Read(ctx, c.r, files[i])
		faults[i] = diag.Of(err)
		for _, one := range slices.DeleteFunc(all, func(one *cases.Case) bool { return one.Skip != "" }) {
			if err := one.Load(ctx, c.r); err != nil {
				faults[i] = append(faults[i], diag.Of(err)...)
			} else {
				read[i] = append(read[i], one)
			}
		}
		faults[i] = faults[i].Map(func(d *diag.Diagnostic) { d.Pos.File = cmp.Or(d.Pos.File, files[i].Path) })
	})
	c.Findings = append(c.Findings, c.r.Place(ctx, slices.Concat(faults...))...)
	return slices.Concat(read...)
}

func (c *pass) check(ctx context.Context, pipeline compose.Source, all []*cases.Case) {
	if !compose.IsWellFormed(pipeline) {
		return
	}
	outcomes, errs := make([]*compose.Outcome, len(all)), make([]error, len(all))
	workspace.InTurns(len(all), func(int, int) {}, func(i int) { outcomes[i], errs[i] = c.try(ctx, pipeline, all[i]) })
	isCovered := false
	for i, one := range all {
		out, why := outcomes[i], diag.Related{Message: "for " + one.Name + " in", Pos: diag.Position{File: absolute(one.File)}}
		c.add(ctx, pipeline, slices.Concat(out.Warnings, diag.Of(errs[i])).Map(func(d *diag.Diagnostic) { d.Related = append(d.Related, why) }))
		if out.XR != nil {
			c.Runs, isCovered = append(c.Runs, Run{why.Pos.File, one.Name, out}), isCovered || !out.Partial
		}
	}
	if !isCovered {
		c.add(ctx, pipeline, c.r.Compile(ctx, pipeline))
	}
}

// try returns an outcome that is never nil. Assertions count only once all steps have run.
func (c *pass) try(ctx context.Context, pipeline compose.Source, one *cases.Case) (out *compose.Outcome, err error) {
	var composer *compose.Composer
	if one.XR == nil {
		out, err = c.r.Operate(ctx, pipeline, one.Watched, one.Surroundings, one.Unchecked)
	} else if composer, err = c.r.Composer(ctx, pipeline, one.XRD); err != nil { // A fault of the schemas is reported with them.
		return &compose.Outcome{}, nil //nolint:nilerr // As above.
	} else {
		composer.Unchecked, composer.Literal = one.Unchecked, one.Unchecked
		out, err = composer.Reconcile(ctx, one.XR, one.Surroundings)
	}
	if err != nil || out.Partial {
		return out, err
	}
	return out, suite.Unmet(ctx, composer, one, out).Err()
}

// add gives each finding a place, and leaves out what another XR has shown.
func (c *pass) add(ctx context.Context, pipeline compose.Source, found diag.List) {
	found = found.Map(func(d *diag.Diagnostic) {
		if d.Pos.File == "" {
			d.Pos = cmp.Or(pipeline.Docs[0].Pos("spec.pipeline"), diag.Position{File: pipeline.File})
		}
	})
	for _, d := range c.r.Place(ctx, found) {
		if !c.Findings.Has(d) {
			c.Findings = append(c.Findings, d)
		}
	}
}

func absolute(path string) string {
	path, _ = filepath.Abs(path) // Without a current folder, nothing can be read.
	return path
}
