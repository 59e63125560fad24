// Package convert turns manifests into one typed program.
//
// It reads the documents with their comments (read.go, comments.go), finds each one's
// type through the index of a generated package (packages.go), and has the server's
// validation say whether the type will take it. gen/kcl and gen/pkl do the printing,
// and the program is run to see that it gives the manifests back (trial.go). Kustomizations become
// calls of Kustomize, one layer each (layers.go).
package convert

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/gen"
	genkcl "github.com/weft/weft/gen/kcl"
	genpkl "github.com/weft/weft/gen/pkl"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

// Options say what to convert, and for where.
type Options struct {
	// Paths are files, folders, URLs, or - for Stdin.
	Paths []string
	Stdin io.Reader
	// Dir is the folder that the program will be in, and Workspace that of the project which holds it.
	Dir       string
	Workspace *workspace.Workspace
	Language  *engines.Language
	// Packages are folders of generated packages, which come before the project's.
	Packages []string
}

// A Result is a program, and what its user should know of it.
type Result struct {
	Source   []byte
	Warnings diag.List
	// Untyped names each kind that no package has, in the order of the input.
	Untyped []string
	// Note says how to run it, if that needs saying.
	Note string
}

// ToFile is [Convert], and writes the program to a file unless that is "". It replaces one only if forced.
func ToFile(ctx context.Context, file string, force bool, opts Options) (*Result, error) {
	if _, err := os.Lstat(file); err == nil && !force {
		return nil, fmt.Errorf("%s is there already; --force replaces it", file)
	}
	result, err := Convert(ctx, opts)
	if err != nil || file == "" {
		return result, err
	}
	if (conceal.Program{Pkl: opts.Language == engines.Pkl, Sources: map[string]string{file: string(result.Source)}}).HasSecrets() {
		return result, output.ReplacePrivate(file, result.Source)
	}
	return result, output.Replace(file, result.Source)
}

// Convert returns the program that renders as the manifests. Faults in the input are a [diag.List].
func Convert(ctx context.Context, opts Options) (*Result, error) {
	in, layered, err := readInput(ctx, opts)
	if err != nil {
		return nil, err
	}
	packages, warnings, err := findPackages(opts)
	if err != nil {
		return nil, err
	}
	result := &Result{Warnings: slices.Concat(in.warnings, warnings)}
	program := gen.Program{Comments: in.comments}
	write := gen.Printer(genkcl.Print)
	if opts.Language == engines.Pkl {
		write = genpkl.Print
	}
	var refusals diag.List
	for _, doc := range in.docs {
		resource := gen.Resource{Document: doc, Footer: in.footers[doc]}
		if i := slices.IndexFunc(packages, func(p *typePackage) bool { return p.typeOf(doc) != nil }); i >= 0 {
			var problems diag.List
			if resource.Type, problems, err = packages[i].admit(ctx, doc); err != nil {
				return nil, err
			}
			refusals = append(refusals, problems...)
			if opts.Language == engines.Pkl {
				result.Warnings = append(result.Warnings, keepType(&resource, in.comments, write)...)
			}
		} else if name := doc.Kind + " (" + doc.APIVersion + ")"; !slices.Contains(result.Untyped, name) {
			result.Untyped = append(result.Untyped, name)
		}
		program.Resources = append(program.Resources, resource)
	}
	current, err := judgeByCurrent(ctx, opts.Workspace.Project, in.docs, refusals)
	if err != nil {
		return nil, err
	}
	result.Warnings = append(result.Warnings, current...)
	t := trial{Options: opts, write: write, comments: in.comments}
	if err := t.settle(ctx, program.Resources); err != nil {
		result.Warnings.Addf(diag.Position{File: project.Shown(opts.Dir)}, "", "the program was not tried, so render it before you rely on it: %v", err)
	}
	if err := cmp.Or(ctx.Err(), t.lost.Err()); err != nil {
		return nil, err
	}
	if layered != nil {
		program.Layers, program.Library, result.Note = layered.layers, layered.library(), layered.note()
	}
	source, misfits := write(program)
	if layered != nil {
		if err := layered.try(ctx, source); err != nil {
			return nil, err
		}
	}
	for _, p := range slices.Concat(refusals, misfits, t.untyped).Sorted() {
		p.Message += " (so the object is written untyped)"
		result.Warnings = append(result.Warnings, p)
	}
	var secrets conceal.Set
	for _, doc := range in.docs {
		secrets.AddValue(doc.Value())
	}
	result.Source, result.Warnings = source, result.Warnings.Hidden(&secrets)
	return result, nil
}

// readInput also returns the kustomizations, if there are any.
func readInput(ctx context.Context, opts Options) (*input, *stack, error) {
	layered, err := readStack(ctx, opts)
	if err != nil {
		return nil, nil, err
	} else if layered != nil {
		return layered.input, layered, nil
	}
	in := newInput()
	if err := in.read(ctx, opts.Paths, opts.Stdin); err != nil {
		return nil, nil, err
	} else if len(in.docs) == 0 {
		return nil, nil, fmt.Errorf("there is no manifest in %q", opts.Paths)
	}
	return in, nil, in.dropRepeats()
}

// dropRepeats keeps one of the equal documents that name an object. No program can render two that differ.
func (in *input) dropRepeats() error {
	var problems diag.List
	repeated, unnamed := map[*document.Document]bool{}, map[string]*document.Document{}
	for i, j := range objects.Repeats(in.docs) {
		earlier, doc := in.docs[i].Root, in.docs[j].Root
		name := in.docs[j].Kind + " " + objects.Named(doc).Name
		if n := changed(doc, earlier); n != nil {
			problems = append(problems, n.Problem(diag.DuplicateObject, "%s is also at %s, and differs here; convert each into a program of its own", name, earlier.Pos()))
		} else {
			in.warnings = append(in.warnings, doc.Problem(diag.DuplicateObject, "%s is also at %s, and is written once", name, earlier.Pos()))
		}
		repeated[in.docs[j]] = true
	}
	for _, doc := range in.docs {
		if objects.Named(doc.Root).Name != "" {
			continue
		}
		// Each makes an object of its own, but weft render takes equal variables for one.
		content := doc.Root.Canonical().String()
		if unnamed[content] = cmp.Or(unnamed[content], doc); unnamed[content] != doc {
			problems = append(problems, doc.Root.Problem(diag.DuplicateObject,
				"this %s has no name and equals the one at %s, so only one would be rendered; make them differ, or convert one and list it twice", doc.Kind, unnamed[content].Root.Pos()))
		}
	}
	in.docs = slices.DeleteFunc(in.docs, func(doc *document.Document) bool { return repeated[doc] })
	return problems.Err()
}
