package workspace

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/registry"
)

// Checker returns a checker with the workspace's variables and silences.
func (w *Workspace) Checker(known *registry.Registry, opts check.Options) *check.Checker {
	opts.CRDs, opts.Variables, opts.Silences = w.crds.check, w.opts.Variables, w.Project.Config.Ignore
	return check.New(known, opts)
}

// Existing returns what the cluster has already. It reads that once.
func (w *Workspace) Existing(ctx context.Context, known *registry.Registry) (check.Existing, error) {
	w.existingOnce.Do(func() {
		paths := slices.DeleteFunc(slices.Clone(w.opts.Existing), isCluster)
		if w.existing = w.manifests(ctx, paths, known); w.existing.files == 0 && len(w.existing.problems) == 0 {
			w.existing.problems = noFiles(paths)
		}
	})
	return check.Existing{Objects: w.existing.Set, Clusters: w.opts.clusters()}, w.existing.problems.Errors().Silenced(w.Project.Config.Ignore).Err()
}

// soundCRDs remembers, by their content, the new CRDs in which the server's code has found nothing.
// They are most of what large charts yield, programs pass them on untouched, and that verdict depends on nothing else.
type soundCRDs struct {
	digests sync.Map
	judge   func(context.Context, *document.Document, map[string]any) diag.List
}

func (s *soundCRDs) check(ctx context.Context, doc *document.Document, old map[string]any) diag.List {
	if old != nil {
		return s.judge(ctx, doc, old)
	}
	digest := sha256.Sum256(document.AppendJSON(nil, doc.Root))
	if _, isSound := s.digests.Load(digest); isSound {
		return nil
	}
	found := s.judge(ctx, doc, nil)
	if len(found) == 0 && ctx.Err() == nil {
		s.digests.Store(digest, true)
	}
	return found
}
