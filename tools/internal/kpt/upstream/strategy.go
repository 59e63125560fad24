package upstream

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/tools/internal/kpt/merge"
)

// A Strategy says what an update does with local edits.
type Strategy string

// The strategies, under kpt's names.
const (
	// ResourceMerge merges field by field.
	ResourceMerge Strategy = "resource-merge"
	// FastForward refuses a package with local edits.
	FastForward Strategy = "fast-forward"
	// ForceDeleteReplace discards local edits and files.
	ForceDeleteReplace Strategy = "force-delete-replace"
	// CopyMerge overwrites files with the upstream's, and keeps those that are only local.
	CopyMerge Strategy = "copy-merge"
)

// Check refuses an unknown strategy. The empty one stands for the default.
func (s Strategy) Check() error {
	if slices.Contains([]Strategy{"", ResourceMerge, FastForward, ForceDeleteReplace, CopyMerge}, s) {
		return nil
	}
	return fmt.Errorf("%q is not %s, %s, %s or %s", s, ResourceMerge, FastForward, ForceDeleteReplace, CopyMerge)
}

// versions are the three sides of an update.
type versions struct{ origin, upstream, local Tree }

func (u *updater) combine(ctx context.Context, dir string, strategy Strategy, v versions) (Tree, error) {
	switch strategy {
	case ForceDeleteReplace, CopyMerge:
		return u.overwrite(ctx, dir, strategy, v)
	case FastForward:
		edited := v.edited()
		if mutate := u.pipelines[dir]; len(edited) > 0 && mutate != nil {
			if rendered, err := mutate(ctx, v.origin.Files); err == nil {
				sinceRender := versions{origin: Tree{Files: rendered}, local: v.local}.edited()
				edited = slices.DeleteFunc(edited, func(name string) bool { return !slices.Contains(sinceRender, name) })
			}
		}
		if len(edited) > 0 {
			return Tree{}, fmt.Errorf("the strategy %s allows no local edits, but these files have some: %s; use --strategy %s",
				FastForward, strings.Join(edited, ", "), ResourceMerge)
		}
	}
	merged, err := merge.Rendered(ctx, v.origin.Files, v.upstream.Files, v.local.Files, u.pipelines[dir], u.merging(dir))
	if err != nil {
		return Tree{}, err
	}
	u.report(dir, merged.Conflicts...)
	u.result.Followed, u.result.Untold = u.result.Followed || merged.Followed, cmp.Or(u.result.Untold, merged.Untold)
	out := Tree{Files: merged.Files}.clone()
	for name := range out.Files {
		out.Executable[name] = v.local.Executable[name]
		if v.local.Files[name] == nil || v.upstream.Files[name] != nil && v.upstream.Executable[name] != v.origin.Executable[name] {
			out.Executable[name] = v.upstream.Executable[name]
		}
	}
	return out, nil
}

// overwrite takes the upstream's files. The Kptfile is still merged, since it
// holds the inventory, without which the cluster's objects would be orphaned.
func (u *updater) overwrite(ctx context.Context, dir string, strategy Strategy, v versions) (Tree, error) {
	out := v.upstream.clone()
	if strategy == CopyMerge {
		for name, data := range v.local.Files {
			if v.origin.Files[name] == nil && out.Files[name] == nil {
				out.Files[name], out.Executable[name] = data, v.local.Executable[name]
			}
		}
	}
	for _, sub := range v.local.nested() {
		// What a subpackage fetched by itself is for its own strategy to change.
		own, declared := v.local.sub(sub), v.upstream.sub(sub)
		if v.origin.kptfileIn(sub) == nil && len(declared.Files) == 0 || len(declared.Files) == 1 && hasUpstream(declared.kptfileIn(".")) {
			maps.Copy(own.Files, declared.Files)
			out.graft(sub, own)
		}
	}
	only := func(t Tree) kptfile.Files { return kptfile.Files{kptfile.Name: t.Files[kptfile.Name]} }
	opts := u.merging(dir)
	opts.OnConflict = cmp.Or(opts.OnConflict, merge.Upstream)
	files, conflicts, err := merge.Package(ctx, only(v.origin), only(v.upstream), only(v.local), opts)
	u.report(dir, conflicts...)
	out.Files[kptfile.Name] = files[kptfile.Name]
	return out, err
}

// edited lists the files whose values differ from the origin's, but for those
// of subpackages with their own upstream.
func (v versions) edited() []string {
	all, nested := maps.Clone(v.origin.Files), v.local.nested()
	maps.Copy(all, v.local.Files)
	return slices.DeleteFunc(all.Names(), func(name string) bool {
		return slices.ContainsFunc(nested, func(sub string) bool { return strings.HasPrefix(name, sub+"/") }) ||
			sameValues(name, v.origin.Files[name], v.local.Files[name])
	})
}

// sameValues ignores layout, which kpt changes as it fetches, and what tools note in a Kptfile.
func sameValues(name string, a, b []byte) bool {
	if a == nil || b == nil {
		return false
	}
	if bytes.Equal(a, b) || !kptfile.IsResourceFile(name) {
		return bytes.Equal(a, b)
	}
	var values [2][]*document.Node
	for i, data := range [][]byte{a, b} {
		stream, err := krm.ReadStream(data)
		if err != nil {
			return false
		}
		for _, item := range stream.Items() {
			value := yamllayout.Value(item.YNode())
			if path.Base(name) == kptfile.Name {
				value = yamllayout.Written(name, item.YNode()).With(nil, "status").With(nil, "inventory")
			}
			values[i] = append(values[i], value)
		}
	}
	return slices.EqualFunc(values[0], values[1], document.Equal)
}
