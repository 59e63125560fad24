package variants

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/tools/internal/kpt/merge"
)

// seeTarget returns a line that names the object for which a set made the variant, if there is one.
func (v *Variant) seeTarget() string {
	if v.object.File == "" {
		return ""
	}
	return "\n  the target is at " + v.object.String()
}

// maxListed is the number of local edits, or of variants, that an error lists.
const maxListed = 10

// explain traces an error of rendering. If that leads to no place in the variant's
// folder although new edits there are the cause, it lists them.
func (b *builder) explain(ctx context.Context, t *tracer, err error, steps []pipeline.Report, old state) error {
	local := t.local.files
	if err = t.trace(err, steps); t.blamesLocal || same(old.rendered, local) {
		return err
	}
	// A copy takes the conflicts and findings of this try.
	try := *b
	without, anyway := try.update(ctx, old, old)
	if anyway == nil {
		_, _, anyway = b.run(ctx, without.source)
	}
	if anyway != nil {
		return err
	}
	var edits []*merge.Edit
	if found, failure := merge.Compare(ctx, old.rendered, local, old.rendered, b.opts.Merge); failure == nil {
		edits = slices.DeleteFunc(found.All, func(e *merge.Edit) bool { return e.Remark == merge.CommentRemark })
	}
	if len(edits) == 0 {
		return fmt.Errorf("%w\n  it renders without the new edits in %s", err, b.dir)
	}
	var list strings.Builder
	for _, c := range edits[:min(len(edits), maxListed)] {
		at := diag.Position{File: filepath.Join(b.dir, c.File), Line: c.Line}
		fmt.Fprintf(&list, "\n    %v", diag.Diagnostic{Pos: at, Field: c.Resource, Message: c.Field})
	}
	if len(edits) > maxListed {
		fmt.Fprintf(&list, "\n    and %d more", len(edits)-maxListed)
	}
	return fmt.Errorf("%w\n  it renders without these new edits:%s", err, &list)
}
