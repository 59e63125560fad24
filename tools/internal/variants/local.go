package variants

import (
	"context"
	"slices"
	"strings"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/tools/internal/merge"
)

// overwritten returns the user's new edits that have no effect on rendered, but for those lost in conflicts.
func (b *builder) overwritten(ctx context.Context, old state, up *source, local, rendered kptfile.Files, conflicts []merge.Conflict) ([]merge.Conflict, error) {
	if same(old.rendered, local) {
		return nil, nil
	}
	missing, err := merge.Missing(ctx, old.rendered, rendered, local, b.opts.Merge)
	missing = slices.DeleteFunc(missing, func(m merge.Conflict) bool {
		return b.opts.Merge.OnConflict == merge.Upstream && slices.ContainsFunc(conflicts, func(c merge.Conflict) bool {
			return c.File == m.File && strings.HasPrefix(m.Field, c.Field)
		})
	})
	if err != nil || len(missing) == 0 {
		return nil, err
	}
	// A pipeline may also build on an edit, as when it adds a prefix. An edit is lost
	// if the value is the same without it, or if that cannot be told.
	without, err := b.withoutEdits(ctx, old, up)
	if err != nil {
		return missing, ctx.Err()
	}
	anyway, err := merge.Missing(ctx, old.rendered, without, local, b.opts.Merge)
	lost := make(map[merge.Conflict]bool, len(anyway))
	for _, c := range anyway {
		lost[c] = true
	}
	return slices.DeleteFunc(missing, func(c merge.Conflict) bool { return !lost[c] }), err
}

// withoutEdits renders the package as if the user had changed nothing since the last run.
func (b *builder) withoutEdits(ctx context.Context, old state, up *source) (kptfile.Files, error) {
	files, _, err := b.update(ctx, old, up.Files, old.rendered)
	if err == nil {
		files, _, err = b.customize(files, up)
	}
	if err != nil {
		return nil, err
	}
	files, _, err = b.render(ctx, files)
	return files, err
}

// fresh returns what the variant would make of the upstream today.
func (b *builder) fresh(up *source) kptfile.Files {
	files, _, err := b.customize(up.Files, up)
	if err != nil { // Only the user's edits make the package fit the variant.
		return up.Files
	}
	return files
}
