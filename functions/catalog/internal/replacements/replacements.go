// Package replacements is the function apply-replacements.
//
// Kustomize's filter does the writing. It is given one field of one resource at
// a time (target.go), so that an error can name its place, old tags can pass over
// a missing field, and a piece that is there already is not joined on again.
package replacements

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/utils"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog/internal/scalars"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// Function is apply-replacements.
type Function struct {
	// Tag is that of the image. Up to v0.1.1, a missing target field is passed over.
	Tag string
}

// Run is a [krm.Function].
func (f Function) Run(ctx context.Context, list *krm.List) error {
	if list.Config == nil || list.Config.GetKind() != "ApplyReplacements" {
		return errors.New("the functionConfig must be an ApplyReplacements")
	}
	var all []types.Replacement
	problems := document.Decode(scalars.Value(list.Config).Get("replacements"), &all, document.AnyScalar)
	if err := problems.Filter(func(d diag.Diagnostic) bool { return d.Code != diag.UnknownField }).Err(); err != nil {
		return fmt.Errorf("%s: %w", yamllayout.Named(list.Config.YNode()), err)
	}
	list.WarnOfConfig(problems) // The original ignores these.
	for i, r := range all {
		if field, err := f.apply(ctx, r, list.Items); err != nil {
			fault := diag.List{{Field: fmt.Sprintf("replacements[%d]%s", i, field), Message: err.Error()}}
			return cmp.Or(ctx.Err(), fmt.Errorf("%s: %w", yamllayout.Named(list.Config.YNode()), fault))
		}
	}
	return nil
}

// apply returns with an error the path of the part of r that it is about.
func (f Function) apply(ctx context.Context, r types.Replacement, items []*yaml.RNode) (field string, _ error) {
	if (r.Source == nil) == (r.SourceValue == nil) || r.Targets == nil {
		return "", errors.New("one source and at least one target must be given")
	}
	value, err := sourceValue(r, items)
	if err != nil {
		return ".source", err
	}
	for i, t := range r.Targets {
		if t == nil || t.Select == nil || slices.Contains(t.Reject, nil) {
			return fmt.Sprintf(".targets[%d]", i), errors.New("select is required, and reject must hold selectors")
		}
		if err := f.write(ctx, value, t, items); err != nil {
			return fmt.Sprintf(".targets[%d]", i), err
		}
	}
	return "", nil
}

// sourceValue returns a copy of what a replacement writes.
func sourceValue(r types.Replacement, items []*yaml.RNode) (*yaml.RNode, error) {
	if r.SourceValue != nil {
		return yaml.NewScalarRNode(*r.SourceValue), nil
	}
	var source *yaml.RNode
	for _, item := range items {
		if !resid.FromRNode(item).IsSelectedBy(r.Source.ResId) {
			continue
		}
		if source != nil {
			return nil, fmt.Errorf("%s selects both %s and %s", r.Source.ResId, resid.FromRNode(source), resid.FromRNode(item))
		}
		source = item
	}
	if source == nil {
		return nil, fmt.Errorf("%s selects nothing", r.Source.ResId)
	}
	path := cmp.Or(r.Source.FieldPath, types.DefaultReplacementFieldPath)
	value, err := source.Pipe(yaml.Lookup(utils.SmarterPathSplitter(path, ".")...))
	if err == nil && value.IsNilOrEmpty() {
		err = errors.New("is missing or empty")
	}
	if err != nil {
		return nil, scalars.Fault(source, path, err)
	}
	value = value.Copy()
	if o := r.Source.Options; o != nil && o.Delimiter != "" {
		pieces := strings.Split(value.YNode().Value, o.Delimiter)
		if value.YNode().Kind != yaml.ScalarNode || o.Index < 0 || o.Index >= len(pieces) {
			return nil, scalars.Fault(source, path, fmt.Errorf("is not a scalar with a piece %d when split at %q", o.Index, o.Delimiter))
		}
		value.YNode().Value = pieces[o.Index]
	}
	return value, nil
}
