package variants

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/tools/internal/kpt/merge"
)

// Options say where variants go and how they are made.
type Options struct {
	Dir      string
	Sources  *Sources
	Renderer *pipeline.Renderer
	Merge    merge.Options
	// Prune applies the deletion policy to owned folders that are no longer wanted.
	Prune bool
	// Force prunes also folders with local edits, and those of a set with a target that selects nothing.
	Force bool
	// KeepGoing tries every variant, however long those take that fail.
	KeepGoing bool
	// Progress, if not nil, is called from several goroutines.
	Progress func(done, total int)
}

// An Action is what becomes of a folder.
type Action string

// The actions. A stale folder is one that pruning would delete or orphan.
const (
	Created   Action = "created"
	Updated   Action = "updated"
	Unchanged Action = "unchanged"
	Deleted   Action = "deleted"
	Orphaned  Action = "orphaned"
	Stale     Action = "stale"
)

// An Outcome is the plan for one folder, to which the paths in it are relative.
type Outcome struct {
	Folder string
	// Err is why there is no plan.
	Err    error
	Action Action
	Edits  []output.Edit
	// Conflicts and Overwritten have paths that begin with the output folder.
	Conflicts []merge.Conflict
	// Overwritten are the site's edits that Edits would undo, as the variant or its pipeline
	// sets those values. Only the upstream's side can decide one.
	Overwritten []merge.Conflict

	// unmet are the required injection points that nothing filled, and warnings those of the pipeline.
	unmet, warnings []finding
	// private are the files that hold secrets, edited or not.
	private kptfile.Files
}

// Sound reports whether the plan may be carried out.
func (o Outcome) Sound() bool {
	return o.Err == nil && len(merge.Undecided(slices.Concat(o.Conflicts, o.Overwritten))) == 0
}

// Edits returns the edits of all outcomes, relative to the output folder.
func Edits(outcomes []Outcome) (edits []output.Edit) {
	for _, o := range outcomes {
		for _, e := range o.Edits {
			e.Path = o.Folder + "/" + e.Path
			edits = append(edits, e)
		}
	}
	return edits
}

// Secrets returns the files of all outcomes that hold secrets, relative to the output folder.
func Secrets(outcomes []Outcome) kptfile.Files {
	files := kptfile.Files{}
	for _, o := range outcomes {
		for name, data := range o.private {
			files[o.Folder+"/"+name] = data
		}
	}
	return files
}

// Write makes all of the outcomes' edits in dir or none, and removes the folders that this empties.
func Write(dir string, outcomes []Outcome) error {
	// Git checks files out for all to read, and one that is unchanged has no edit.
	for name := range Secrets(outcomes) {
		if err := output.Protect(filepath.Join(dir, filepath.FromSlash(name))); err != nil {
			return err
		}
	}
	edits := Edits(outcomes)
	if len(edits) == 0 {
		return nil
	}
	if err := output.Apply(dir, edits); err != nil {
		return err
	}
	for _, e := range edits {
		for name := path.Dir(e.Path); e.New == nil && name != "."; name = path.Dir(name) {
			folder := filepath.Join(dir, filepath.FromSlash(name))
			// A file may have taken the folder's place, and a folder that is not empty stays.
			if info, err := os.Lstat(folder); err != nil || !info.IsDir() || os.Remove(folder) != nil {
				break
			}
		}
	}
	return nil
}

// maxFailing is the time that variants may take to fail before no more are begun. A step that loops would cost each its time limit.
const maxFailing = time.Minute

var errNotTried = fmt.Errorf("not tried, as others took over %v to fail; --keep-going tries all", maxFailing)

// Make computes every folder, on all cores, and writes none. A variant or a target that fails has an outcome too.
func Make(ctx context.Context, in *Input, opts Options) ([]Outcome, error) {
	all, failed, err := in.Expand(ctx, opts.Sources)
	if err != nil {
		return nil, err
	}
	if err := output.Recover(opts.Dir); err != nil {
		return nil, err
	}
	var (
		outcomes            = make([]Outcome, len(all))
		next, done, failing atomic.Int64
		wg                  sync.WaitGroup
	)
	checker := sync.OnceValues(func() (*check.Checker, error) {
		known, err := opts.Renderer.Registry(ctx, nil)
		if err != nil {
			return nil, err
		}
		return check.New(known, check.Options{}), nil
	})
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(all) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				b, start := in.builder(all[i], opts), time.Now()
				b.checker = checker
				if !opts.KeepGoing && time.Duration(failing.Load()) > maxFailing {
					b.out.Err = errNotTried
				} else if b.out.Err = b.build(ctx); b.out.Err != nil {
					failing.Add(int64(time.Since(start)))
				}
				if outcomes[i] = b.out; opts.Progress != nil {
					opts.Progress(int(done.Add(1)), len(all))
				}
			}
		})
	}
	wg.Wait()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if len(failed) > 0 { // Their folders are not known, and would seem unwanted.
		return append(failed, outcomes...), nil
	}
	stale, err := in.stale(all, opts)
	return append(outcomes, stale...), err
}
