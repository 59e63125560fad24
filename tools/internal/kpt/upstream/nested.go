package upstream

import (
	"context"
	"path"
	"strings"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/tools/internal/kpt/merge"
)

// updateNested updates in place the subpackages of a package whose record went from old to now.
func (u *updater) updateNested(ctx context.Context, dir string, t Tree, old, now Record, outer []kptfile.Git) error {
	for _, sub := range t.nested() {
		u.enter(dir, sub, t)
		r, tree := recordOf(t.kptfileIn(sub)), t.sub(sub)
		var (
			to       kptfile.Git
			strategy Strategy
			err      error
		)
		if u.onlyUnfetched && r.Commit != "" {
			err = u.updateNested(ctx, path.Join(dir, sub), tree, r, r, outer)
		} else {
			if !u.onlyUnfetched && follows(r.Upstream, old.Upstream) {
				to.Ref, strategy = now.Upstream.Ref, u.opts.Strategy
			}
			tree, err = u.update(ctx, path.Join(dir, sub), tree, to, strategy, outer)
		}
		if err != nil {
			return err
		}
		t.graft(sub, tree)
	}
	return nil
}

// enter gives a subpackage of t, the package in dir, the pipeline that renders it in its place.
func (u *updater) enter(dir, sub string, t Tree) {
	mutate := u.pipelines[dir]
	if mutate == nil {
		return
	}
	u.pipelines[path.Join(dir, sub)] = func(ctx context.Context, files kptfile.Files) (kptfile.Files, error) {
		whole := t.clone()
		whole.graft(sub, Tree{Files: files})
		rendered, err := mutate(ctx, whole.Files)
		return Tree{Files: rendered}.sub(sub).Files, err
	}
}

// follows reports whether a subpackage is part of its parent's source, and so moves with it.
func follows(sub, parent kptfile.Git) bool {
	return withoutCredentials(sub.Repo) == withoutCredentials(parent.Repo) && sub.Ref == parent.Ref &&
		(inner(parent) == "" || strings.HasPrefix(inner(sub)+"/", inner(parent)+"/"))
}

// handDown settles what a parent's upstream changed in the subpackages that have
// upstreams of their own, and gives all three versions the outcome.
//
// The parent's origin is a subpackage's origin only while both have one lock.
// Otherwise just the Kptfile is merged, and the subpackage's own update does the rest.
func (u *updater) handDown(ctx context.Context, dir string, strategy Strategy, v versions) error {
	for _, sub := range v.local.nested() {
		before, after := v.origin.kptfileIn(sub), v.upstream.kptfileIn(sub)
		if before == nil || after == nil {
			continue
		}
		u.enter(dir, sub, v.local)
		origin, upstream, record := recordOf(before), recordOf(after), recordOf(v.local.kptfileIn(sub))
		part, at := versions{v.origin.sub(sub), v.upstream.sub(sub), v.local.sub(sub)}, path.Join(dir, sub)
		carried := upstream.Commit != "" && record.Commit == origin.Commit && record.Upstream == origin.Upstream
		if hasUpstream(after) {
			record.Upstream = u.address(at, record.Name, origin.Upstream, upstream.Upstream, record.Upstream)
		}
		if record.Strategy == origin.Strategy {
			record.Strategy = upstream.Strategy
		}
		how := strategy
		if carried {
			record.Lock, record.Commit = upstream.Lock, upstream.Commit
		} else {
			how, part.origin, part.upstream = ResourceMerge, part.local.clone(), part.local.clone()
			// A carried Kptfile of another version would bring changes that the own update brings again.
			if origin.Commit == "" && upstream.Commit == "" {
				name := path.Join(sub, kptfile.Name)
				part.origin.Files[kptfile.Name], part.upstream.Files[kptfile.Name] = v.origin.Files[name], v.upstream.Files[name]
			}
		}
		settled, err := u.reconcile(ctx, at, how, record, part)
		if err != nil {
			return err
		}
		for _, side := range []Tree{v.origin, v.upstream, v.local} {
			side.graft(sub, settled)
		}
	}
	return nil
}

// address merges where the subpackage in dir comes from.
func (u *updater) address(dir, name string, origin, upstream, local kptfile.Git) kptfile.Git {
	if local == origin {
		return upstream
	}
	if upstream == origin || upstream == local {
		return local
	}
	c := merge.Conflict{
		File: kptfile.Name, Resource: "Kptfile " + name, Field: "upstream.git",
		Origin: merge.Value{Text: Describe(origin)}, Upstream: merge.Value{Text: Describe(upstream)}, Local: merge.Value{Text: Describe(local)},
	}
	c.Taken = u.merging(dir).Decide(c)
	if u.report(dir, c); c.Taken == merge.Upstream {
		return upstream
	}
	return local
}
