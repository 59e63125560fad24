package variants

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
	inputs "github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/kpt/upstream"
)

// A Draft is a file of sets and variants in an editor. No command line says which files go with it, so those of its folder do.
type Draft struct {
	// File is absolute.
	File    string
	Env     catalog.Env
	Overlay document.Overlay
	// Reach is the folder that an upstream on the disk must be in, if the work is confined.
	Reach string
	// Reads is told of each file and folder that the findings depend on.
	Reads func(path string)
}

// Check returns what [Make] would find in those files, short of what other files or flags could mend. It expands
// every target, but renders only the first variant of each, as [pipeline.Check] does and without a site's edits.
func (d Draft) Check(ctx context.Context) diag.List {
	files := d.files()
	in, err := Read(files)
	// The sets of the other files are checked when those are opened.
	if own := diag.Of(err).Filter(func(p diag.Diagnostic) bool { return p.Pos.File == d.File }); in == nil || len(own) > 0 {
		return own
	}
	var found diag.List
	isElsewhere := func(namespace string, u upstreamRef) bool {
		if u.Node.Pos().File != d.File {
			return true
		}
		if in.repository(namespace, u.Repo) != nil || suggest.Meant(u.Repo, in.repositories()) != "" {
			return false
		}
		note := u.Node.Get("repo").Problem(diag.NotEvaluated, "not fully checked, as no file of this folder holds the Repository")
		note.Severity = diag.Info
		found = append(found, note)
		return true
	}
	in.sets = slices.DeleteFunc(in.sets, func(s *set) bool { return s.Upstream.Node == nil || s.Upstream.Node.Pos().File != d.File })
	found = in.Warnings().Filter(func(w diag.Diagnostic) bool { return w.Code == diag.NearMiss }).AsWarnings()
	in.sets = slices.DeleteFunc(in.sets, func(s *set) bool { return isElsewhere(s.meta.Namespace, s.Upstream) })
	in.variants = slices.DeleteFunc(in.variants, func(v *Variant) bool {
		return v.from.pos.File != d.File || isElsewhere(v.Metadata.Namespace, v.Spec.Upstream)
	})
	// The upstream's own faults are marked when its files are opened.
	return append(found, d.expand(ctx, in)...).Filter(func(p diag.Diagnostic) bool {
		return slices.ContainsFunc(files, func(f File) bool { return f.Name == p.Pos.File })
	}).Sorted()
}

// files returns the draft's own, and then the others of its folder.
func (d Draft) files() (files []File) {
	dir, names := filepath.Dir(d.File), []string{d.File}
	entries, _ := os.ReadDir(dir) // It has only itself then.
	for _, entry := range entries {
		if name := filepath.Join(dir, entry.Name()); name != d.File && entry.Type().IsRegular() && inputs.HoldsDocuments(name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		d.Reads(name)
		if data, err := d.Overlay.ReadFile(name); err == nil {
			files = append(files, File{name, data})
		}
	}
	return files
}

func (d Draft) expand(ctx context.Context, in *Input) diag.List {
	opts := Options{Dir: filepath.Dir(d.File), Sources: NewSources(nil)}
	opts.Sources.read = func(dir string) (tree upstream.Tree, err error) {
		if confine.Is(ctx) && !disk.Contains(disk.Real(d.Reach), disk.Real(dir)) {
			return tree, confine.Note(ctx, confine.Refuse(confine.File(dir), "%s is outside the project", dir))
		}
		tree.Files, err = pipeline.ReadSources(dir, d.Overlay, d.Reads)
		return tree, err
	}
	all, failed, err := in.Expand(ctx, opts.Sources)
	found := diag.Of(err)
	for _, o := range failed {
		problems := diag.Of(o.Err)
		if t, ok := errors.AsType[targetError](o.Err); ok {
			problems = diag.Of(t.error).Map(t.variant.relate)
		}
		found = append(found, problems...)
	}
	injected, rendered := map[string]bool{}, map[place]bool{}
	for _, v := range all {
		var names []string
		for _, i := range v.Spec.Injectors {
			names = append(names, i.Name)
		}
		key := fmt.Sprint(v.from, names)
		if !injected[key] && ctx.Err() == nil {
			found = append(found, d.try(ctx, in.builder(v, opts), !rendered[v.from])...)
		}
		injected[key], rendered[v.from] = true, true
	}
	return found
}

// try customizes the upstream for one variant, and may render that too.
func (d Draft) try(ctx context.Context, b *builder, render bool) (found diag.List) {
	if err := b.prepare(ctx); err != nil {
		return diag.Of(err).Map(b.relate)
	}
	files, unmet, err := b.customize(b.up.Files, b.up)
	if err != nil {
		return diag.Of(b.traced(b.up.Files, err))
	}
	for _, gate := range unmet {
		found = append(found, gate.slips.Coded(diag.NearMiss).Map(b.relate)...)
	}
	if render {
		checked := pipeline.CheckFiles(ctx, b.dir, files, d.Env, d.Overlay, d.Reads)
		found = append(found, checked.Findings.Map(b.tracer(files).move)...)
	}
	return found
}

// relate names in a finding the object for which a set made the variant, if there is one.
func (v *Variant) relate(d *diag.Diagnostic) {
	if v.object.File != "" {
		d.Related = append(d.Related, diag.Related{Message: "the target is at", Pos: v.object})
	}
}
