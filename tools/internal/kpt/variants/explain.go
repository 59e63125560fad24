package variants

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/tools/internal/kpt/merge"
)

// Warnings names the targets that select nothing. That is how a set is emptied, but more often a slip.
func (in *Input) Warnings() (warnings diag.List) {
	for _, s := range in.sets {
		for _, t := range in.emptyTargets(s) {
			warnings.Addf(t.Node.Pos(), t.Node.Path(), "selects nothing%s", in.whyNone(t))
		}
	}
	return warnings
}

func (in *Input) emptyTargets(s *set) []target {
	return slices.DeleteFunc(slices.Clone(s.Targets), func(t target) bool {
		found, err := in.matches(s, t)
		return err != nil || len(found) > 0
	})
}

// whyNone returns a clause if the files lack the very type that a target selects.
func (in *Input) whyNone(t target) string {
	if t.ObjectSelector == nil {
		return ""
	}
	wanted := fmt.Sprintf("%s (%s)", t.ObjectSelector.Kind, t.ObjectSelector.APIVersion)
	types := make([]string, len(in.objects))
	for i, o := range in.objects {
		types[i] = fmt.Sprintf("%s (%s)", o.Kind, o.APIVersion)
	}
	switch near := suggest.Nearest(wanted, types); near {
	case wanted:
		return ""
	case "":
		return ": the files hold no " + wanted
	default:
		return fmt.Sprintf(": the files hold no %s; did you mean %s?", wanted, near)
	}
}

// seeTarget returns a line that names the object for which a set made the variant, if there is one.
func (v *Variant) seeTarget() string {
	if v.object.File == "" {
		return ""
	}
	return "\n  the target is at " + v.object.String()
}

// maxSuspects is the number of local edits that an error lists.
const maxSuspects = 10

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
	for _, c := range edits[:min(len(edits), maxSuspects)] {
		at := diag.Position{File: filepath.Join(b.dir, c.File), Line: c.Line}
		fmt.Fprintf(&list, "\n    %v", diag.Diagnostic{Pos: at, Field: c.Resource, Message: c.Field})
	}
	if len(edits) > maxSuspects {
		fmt.Fprintf(&list, "\n    and %d more", len(edits)-maxSuspects)
	}
	return fmt.Errorf("%w\n  it renders without these new edits:%s", err, &list)
}
