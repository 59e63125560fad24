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
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/weft/weft/internal/fetch/cache"
	"github.com/weft/weft/tools/internal/merge"
)

// patience is how long after a conflict was first listed an edit still counts as its answer.
const patience = 7 * 24 * time.Hour

// Choices hold the places for which each side was named.
type Choices struct{ Upstream, Local []string }

var openCache = sync.OnceValues(func() (*cache.Cache, error) { return cache.Open("") })

// Choose is for [merge.Options]. Of the places that name a conflict the longest counts, and then an edit by hand.
func (ch Choices) Choose(c merge.Conflict) merge.Side {
	longest := func(places []string) (n int) {
		for _, place := range places {
			if names(place, c) {
				n = max(n, len(place))
			}
		}
		return n
	}
	switch upstream, local := longest(ch.Upstream), longest(ch.Local); {
	case upstream > local:
		return merge.Upstream
	case local > 0 || MergedByHand(c):
		return merge.Local
	}
	return merge.None
}

// Check refuses a place that names none of the conflicts, as a slip would leave its conflict to the other side.
func (ch Choices) Check(conflicts []merge.Conflict) error {
	var errs []error
	for _, place := range slices.Concat(ch.Upstream, ch.Local) {
		if !slices.ContainsFunc(conflicts, func(c merge.Conflict) bool { return names(place, c) }) {
			errs = append(errs, fmt.Errorf("no conflict is at %q, so nothing was changed", place))
		}
	}
	return errors.Join(errs...)
}

// names reports whether a place is made of parts of a conflict's first line, in their order and
// with colons between. A folder stands for its files, and a field for those within it.
func names(place string, c merge.Conflict) bool {
	var files []string
	fields := []string{c.Field}
	for dir := c.File; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		files = append(files, dir, dir+string(filepath.Separator))
	}
	for i := len(c.Field) - 1; i > 0; i-- {
		if strings.ContainsRune(".[ ", rune(c.Field[i])) {
			fields = append(fields, c.Field[:i])
		}
	}
	rest := strings.TrimPrefix(place, "."+string(filepath.Separator))
	for _, parts := range [][]string{files, {strconv.Itoa(c.Line)}, {c.Resource}, fields} {
		for _, part := range parts {
			if after, ok := strings.CutPrefix(rest+":", part+":"); ok && part != "" {
				rest = strings.TrimSpace(strings.TrimSuffix(after, ":"))
				break
			}
		}
	}
	return place != "" && rest == ""
}

// MergedByHand reports whether the local value has changed since this conflict was listed.
func MergedByHand(c merge.Conflict) bool {
	local, ok := listed(c)
	return ok && local != digest.FromString(c.Local).Encoded()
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
			record(ctx, c, time.Now().UTC().Format(time.RFC3339)+" "+digest.FromString(c.Local).Encoded())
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
	return cache.Name{Key: fmt.Sprintf("conflict %q", []string{file, c.Resource, c.Path(), c.Origin, c.Upstream})}
}
