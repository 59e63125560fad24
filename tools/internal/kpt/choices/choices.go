// Package choices decides the conflicts of a merge as the user has said: by flags
// that name them, or by editing a field after its conflict was listed.
//
// A run that lists conflicts changes no file of the package, so what it listed is
// kept in the cache, as hashes. A value that is concealed is not kept at all.
package choices

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/weft/weft/internal/fetch/cache"
	"github.com/weft/weft/tools/internal/kpt/merge"
)

// patience is how long after a conflict was first listed an edit still counts as its answer.
const patience = 7 * 24 * time.Hour

// Choices hold the places for which each side was named.
type Choices struct{ Upstream, Local []string }

var openCache = sync.OnceValues(func() (*cache.Cache, error) { return cache.Open("") })

// Choose is for [merge.Options]. Of the places that name a conflict the narrowest counts, and then an edit by hand.
func (ch Choices) Choose(c merge.Conflict) merge.Side {
	side, named := ch.named(c)
	if !named && MergedByHand(c) {
		return merge.Local
	}
	return side
}

// named returns the side that has a place for a conflict that is narrower than all of the other side's, and whether any has one.
func (ch Choices) named(c merge.Conflict) (merge.Side, bool) {
	upstream, local := reaches(ch.Upstream, c), reaches(ch.Local, c)
	wins := func(ours, theirs []reach) bool {
		return slices.ContainsFunc(ours, func(a reach) bool {
			return !slices.ContainsFunc(theirs, func(b reach) bool { return !a.narrower(b) })
		})
	}
	switch {
	case wins(upstream, local):
		return merge.Upstream, true
	case wins(local, upstream):
		return merge.Local, true
	}
	return merge.None, len(upstream) > 0
}

// Check refuses a place that names none of the conflicts, as a slip would leave
// its conflict to the other side, and places that give a conflict to both sides.
func (ch Choices) Check(conflicts []merge.Conflict) error {
	var errs []error
	for _, place := range slices.Concat(ch.Upstream, ch.Local) {
		if !slices.ContainsFunc(conflicts, func(c merge.Conflict) bool { return len(reaches([]string{place}, c)) > 0 }) {
			errs = append(errs, fmt.Errorf("no conflict is at %q, so nothing was changed", place))
		}
	}
	for _, c := range conflicts {
		if side, named := ch.named(c); named && side == merge.None {
			errs = append(errs, fmt.Errorf("both --keep-local and --take-upstream name %s:%d: %s, so nothing was changed; name it exactly in one", c.File, c.Line, c.Field))
		}
	}
	return errors.Join(errs...)
}

// MergedByHand reports whether the local value has changed since this conflict was listed.
func MergedByHand(c merge.Conflict) bool {
	local, ok := listed(c)
	return ok && local != digest.FromString(c.Local.Text).Encoded()
}

// listed returns the hash of the local value with which a conflict was first listed.
func listed(c merge.Conflict) (string, bool) {
	store, err := openCache()
	if err != nil {
		return "", false
	}
	record, _ := store.Recall(nameOf(c))
	when, local, _ := strings.Cut(record, " ")
	at, err := time.Parse(time.RFC3339, when)
	return local, err == nil && time.Since(at) < patience
}

// Remember notes the undecided conflicts. Without a cache, only flags can decide them.
func Remember(ctx context.Context, conflicts []merge.Conflict) {
	for _, c := range merge.Undecided(conflicts) {
		if _, known := listed(c); !known && !c.Concealed() {
			record(ctx, c, time.Now().UTC().Format(time.RFC3339)+" "+digest.FromString(c.Local.Text).Encoded())
		}
	}
}

// Forget drops the notes of conflicts whose merge has been written.
func Forget(ctx context.Context, conflicts []merge.Conflict) {
	for _, c := range conflicts {
		if _, known := listed(c); known {
			record(ctx, c, "")
		}
	}
}

func record(ctx context.Context, c merge.Conflict, value string) {
	if store, err := openCache(); err == nil {
		_ = store.Remember(ctx, nameOf(c), value) // The conflict is then listed again.
	}
}

func nameOf(c merge.Conflict) cache.Name {
	file, _ := filepath.Abs(c.File) // It fails only without a current folder.
	return cache.Name{Key: fmt.Sprintf("conflict %q", []string{file, c.Resource, c.Path(), c.Origin.Text, c.Upstream.Text})}
}
