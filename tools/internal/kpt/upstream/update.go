package upstream

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/tools/internal/kpt/merge"
)

// maxDepth limits how deep packages with their own upstreams may nest.
const maxDepth = 16

// UpdateOptions adjust [Prepare].
type UpdateOptions struct {
	// Dir is the folder of the package.
	Dir string
	// To replaces what the Kptfile's upstream says, field by field where not empty.
	To kptfile.Git
	// Strategy, if not empty, replaces the Kptfile's.
	Strategy Strategy
	// Merge chooses among conflicts whose paths begin with Dir.
	Merge merge.Options
	// Pipeline, if not nil, tells the values that the root package's pipelines wrote from local edits.
	Pipeline merge.Pipeline
}

// A Result is a package after a get or an update.
type Result struct {
	Tree
	// Conflicts have paths that begin with the options' Dir. If one is undecided, the tree must not be written.
	Conflicts []merge.Conflict
	// Followed and Untold are as in [merge.Update].
	Followed bool
	Untold   error
	// Steps has the root package first.
	Steps []Step
}

// A Step tells of one package that was fetched.
type Step struct {
	// Path leads from the root package, whose own is ".".
	Path string
	// From is the commit of the old lock, or empty.
	From string
	To   *Snapshot
}

type updater struct {
	fetcher       *Fetcher
	opts          UpdateOptions
	onlyUnfetched bool
	// pipelines has, by a package's folder, what it and the packages around it make of its files.
	pipelines map[string]merge.Pipeline
	result    Result
}

// A Pending update is that of a folder which has not been written yet.
type Pending struct {
	Result
	Changes []output.Edit

	dir   string
	local Tree
}

// Prepare merges into a package what its upstream changed since the lock, and then
// does the same for each subpackage with an upstream of its own. It writes nothing.
func Prepare(ctx context.Context, opts UpdateOptions) (*Pending, error) {
	local, err := Read(opts.Dir)
	if err != nil {
		return nil, err
	}
	u := &updater{fetcher: NewFetcher(), opts: opts, pipelines: map[string]merge.Pipeline{".": opts.Pipeline}}
	if u.result.Tree, err = u.update(ctx, ".", local, opts.To, opts.Strategy, nil); err != nil {
		return nil, err
	}
	return &Pending{u.result, local.Edits(u.result.Tree), opts.Dir, local}, nil
}

// Diff returns the changes as a unified diff.
func (p *Pending) Diff() []byte { return Diff(p.Changes, p.local.Files) }

// Apply makes all of the changes or none.
func (p *Pending) Apply() error { return output.Apply(p.dir, p.Changes) }

func (u *updater) fetched(dir, from string, s *Snapshot) {
	u.result.Steps = append(u.result.Steps, Step{Path: dir, From: from, To: s})
}

// update updates the package in dir, which lies within those fetched from outer.
func (u *updater) update(ctx context.Context, dir string, local Tree, to kptfile.Git, strategy Strategy, outer []kptfile.Git) (Tree, error) {
	shown, local := filepath.Join(u.opts.Dir, dir), local.clone()
	var err error
	if local.Files, err = Stamp(shown, local.Files); err != nil {
		return Tree{}, err
	}
	k := local.kptfileIn(".")
	if !hasUpstream(k) {
		return Tree{}, fmt.Errorf("%s has no upstream.git, so there is nothing to update from", filepath.Join(shown, kptfile.Name))
	}
	old := recordOf(k)
	to = kptfile.Git{Repo: cmp.Or(to.Repo, old.Upstream.Repo), Directory: cmp.Or(to.Directory, old.Upstream.Directory), Ref: cmp.Or(to.Ref, old.Upstream.Ref)}
	strategy = cmp.Or(strategy, old.Strategy)
	if err := strategy.Check(); err != nil {
		return Tree{}, fmt.Errorf("%s: upstream.updateStrategy: %w", filepath.Join(shown, kptfile.Name), err)
	}
	if k.UpstreamLock != nil && old.Commit == "" {
		return Tree{}, fmt.Errorf("%s: upstreamLock names no git commit, so local edits cannot be told from the upstream's", filepath.Join(shown, kptfile.Name))
	}
	s, err := u.fetcher.Fetch(ctx, to, "")
	if err != nil {
		return Tree{}, err
	}
	if len(outer) >= maxDepth || old.Commit == "" && slices.Contains(outer, s.Upstream) {
		return Tree{}, fmt.Errorf("%s: %s contains itself, or packages nest more than %d deep", shown, Describe(to), maxDepth)
	}
	origin := Tree{Files: kptfile.Files{kptfile.Name: []byte(emptyKptfile)}}
	if old.Commit != "" {
		locked, err := u.fetcher.Fetch(ctx, old.Lock, old.Commit)
		if err != nil {
			return Tree{}, err
		}
		origin = locked.Tree
	}
	u.fetched(dir, old.Commit, s)

	v, record := versions{origin.clone(), s.clone(), local}, s.Record(old.Name, strategy)
	if old.Commit == "" && strategy == FastForward {
		strategy = ResourceMerge // There is nothing to have departed from.
	}
	merged, err := u.reconcile(ctx, dir, strategy, record, v)
	if err != nil {
		return Tree{}, fmt.Errorf("cannot update %s: %w", shown, err)
	}
	if merged.Files, err = Stamp(shown, merged.Files); err != nil {
		return Tree{}, err
	}
	return merged, u.updateNested(ctx, dir, merged, old, record, append(slices.Clip(outer), s.Upstream))
}

// reconcile returns the package that the three versions make, with the given record. It changes them.
func (u *updater) reconcile(ctx context.Context, dir string, strategy Strategy, record Record, v versions) (Tree, error) {
	// With one record on all sides, no strategy has to know of it.
	if err := cmp.Or(record.Write(v.origin.Files), record.Write(v.upstream.Files), record.Write(v.local.Files)); err != nil {
		return Tree{}, err
	}
	if err := u.handDown(ctx, dir, strategy, v); err != nil {
		return Tree{}, err
	}
	return u.combine(ctx, dir, strategy, v)
}

// merging returns the options for the package in dir.
func (u *updater) merging(dir string) merge.Options {
	opts := u.opts.Merge
	opts.Choose = func(c merge.Conflict) merge.Side { return u.opts.Merge.Decide(u.placed(dir, c)) }
	return opts
}

func (u *updater) placed(dir string, c merge.Conflict) merge.Conflict {
	c.File = filepath.Join(u.opts.Dir, dir, c.File)
	return c
}

func (u *updater) report(dir string, conflicts ...merge.Conflict) {
	for _, c := range conflicts {
		u.result.Conflicts = append(u.result.Conflicts, u.placed(dir, c))
	}
}
