package upstream

import (
	"context"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/tools/internal/kpt/merge"
)

// GetOptions adjust [Fetcher.Get].
type GetOptions struct {
	// Name is that of the new package.
	Name string
	// Strategy has passed [Strategy.Check], and is recorded for updates. The default is [ResourceMerge].
	Strategy Strategy
	// ForDeployment writes package-context.yaml with the package's name.
	ForDeployment bool
}

// Get returns a new copy of a package, with those subpackages fetched that name
// an upstream and have no lock.
func (f *Fetcher) Get(ctx context.Context, at kptfile.Git, opts GetOptions) (*Result, error) {
	s, err := f.Fetch(ctx, at, "")
	if err != nil {
		return nil, err
	}
	// All that an unfetched subpackage can dispute is its Kptfile, where kpt takes the upstream's side.
	u := &updater{fetcher: f, opts: UpdateOptions{Merge: merge.Options{OnConflict: merge.Upstream}}, onlyUnfetched: true}
	tree, record := s.clone(), s.Record(opts.Name, opts.Strategy)
	if err := record.Write(tree.Files); err != nil {
		return nil, err
	}
	u.fetched(".", "", s)
	if err := u.updateNested(ctx, ".", tree, record, record, []kptfile.Git{s.Upstream}); err != nil {
		return nil, err
	}
	if opts.ForDeployment {
		if err := writeContext(ctx, tree, opts.Name); err != nil {
			return nil, err
		}
	}
	u.result.Tree = tree
	return &u.result, nil
}
