package workspace

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/schemas/validate"
	"github.com/weft/weft/tools/internal/render/kustomize"
)

// Checker returns a checker with the workspace's variables, silences and charts.
func (w *Workspace) Checker(known *registry.Registry, opts check.Options) *check.Checker {
	opts.Memos, opts.Variables, opts.Silences = w.memos, w.opts.Variables, w.Project.Config.Ignore
	opts.Install, opts.Remedy = w.install, "to check a kind, give its CRD to weft add schemas, or to --schema"
	if opts.Options != (validate.Options{}) {
		return check.New(known, opts)
	}
	return w.kept.checker(known).With(opts)
}

// Existing returns what the cluster has already. It reads that once.
func (w *Workspace) Existing(ctx context.Context, known *registry.Registry) (check.Existing, error) {
	if w.opts.Confined && slices.ContainsFunc(w.opts.Existing, isCluster) {
		_ = confine.Note(ctx, confine.Cluster())
	}
	w.existingOnce.Do(func() {
		paths := slices.DeleteFunc(slices.Clone(w.opts.Existing), isCluster)
		if w.existing = w.manifests(ctx, paths, known, w.existingInputs.add); w.existing.files == 0 && len(w.existing.problems) == 0 {
			w.existing.problems = noFiles(paths)
		}
	})
	return check.Existing{Objects: w.existing.Set, Clusters: w.opts.clusters(), Ask: w.kept.ask}, w.existing.problems.Errors().Silenced(w.Project.Config.Ignore).Err()
}

// schemasOf returns the schemas that a rendering is judged by: the workspace's, and those that its program imports.
func (w *Workspace) schemasOf(ctx context.Context, r *Rendering) (*registry.Registry, error) {
	known, warnings, err := w.TrustedSchemas(ctx)
	if r.add(warnings.Silenced(w.Project.Config.Ignore)); err != nil || r.engine == nil {
		return known, err
	}
	archives, err := r.engine.Bundled(ctx, r.request, archive.FileName)
	if err != nil {
		return nil, fmt.Errorf("cannot find the schemas that %s imports (--no-validate does without them): %w", r.request.File, err)
	}
	for _, a := range archives {
		r.inputs.add(a.Place)
	}
	return w.kept.bundled(known, archives)
}

// check judges a rendering's objects, of which those that are also in old are updates. The findings are not placed yet.
func (w *Workspace) check(ctx context.Context, r *Rendering, known *registry.Registry, old objects.Set, opts check.Options) (verdicts []diag.Verdict, summary diag.Summary, err error) {
	opts.Distinct = true
	if opts.Existing, err = w.Existing(ctx, known); err != nil {
		return nil, summary, err
	}
	if r.read != nil && r.read.mayBeApart {
		if opts.Distinct = false; len(r.read.built) > 1 {
			opts.Apart = r.read.built
		}
	}
	summary, err = w.Checker(known, opts).Run(ctx, r.set(), old, func(v diag.Verdict) { verdicts = append(verdicts, v) })
	return verdicts, summary, err
}

func (r *Rendering) set() objects.Set { return objects.Of(r.Objects...).And(manifestFiles(r.Files)...) }

// placeAll moves the findings of verdicts to the lines that they are about, and returns them all.
func (w *Workspace) placeAll(ctx context.Context, r *Rendering, verdicts []diag.Verdict) (found diag.List) {
	for _, v := range verdicts {
		found = append(found, v.Findings...)
	}
	found = w.existing.place(r.Place(ctx, found))
	rest := found
	for i, v := range verdicts {
		verdicts[i].Findings, rest = rest[:len(v.Findings)], rest[len(v.Findings):]
	}
	return found
}

// verdicts returns all findings of a rendering, each with its object if it has one.
func (r *Rendering) verdicts() []diag.Verdict {
	own := len(r.Findings)
	for _, v := range r.judged {
		own -= len(v.Findings)
	}
	return append([]diag.Verdict{{Findings: r.Findings[:own]}}, r.judged...)
}

// manifestFiles returns the YAML among a program's files, but for the patches of a kustomization there.
func manifestFiles(files []output.File) (inputs []source.Input) {
	isPatch := map[string]bool{}
	for _, f := range files {
		if kustomize.IsFile(f.Path, func() ([]byte, error) { return f.Data, nil }) {
			for _, patch := range kustomize.Patches(f.Data) {
				isPatch[path.Join(path.Dir(f.Path), patch)] = true
			}
		}
	}
	for _, f := range files {
		if ext := path.Ext(f.Path); (ext == ".yaml" || ext == ".yml") && !isPatch[path.Clean(f.Path)] {
			inputs = append(inputs, source.Bytes(f.Path, f.Data))
		}
	}
	return inputs
}
