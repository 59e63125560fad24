package kustomize

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/weft/weft/internal/document"
)

// A tripwire stops any build that gets as far as applying it.
var (
	tripwirePatch       = types.Patch{Patch: `{"apiVersion": "weft.dev/v1", "kind": "Tripwire", "metadata": {"name": "none"}}`}
	tripwireReplacement = types.ReplacementField{Replacement: types.Replacement{
		Source:  &types.SourceSelector{ResId: resid.ResId{Gvk: resid.Gvk{Group: "weft.dev", Kind: "Tripwire"}}},
		Targets: []*types.TargetSelector{{}},
	}}
)

// blameEntry finds the patch or the replacement that a build fails at, which kustomize does not name.
func (p *plan) blameEntry(ctx context.Context, err error, build func() error) error {
	for _, l := range p.layers {
		recurs := func() bool {
			path := filepath.Join(l.dir, l.file)
			defer func(written []byte) { p.files[path] = written }(p.files[path])
			if ctx.Err() != nil || p.write(l) != nil {
				return true
			}
			again := build()
			return again != nil && again.Error() == err.Error()
		}
		if i := failingEntry(&l.Patches, tripwirePatch, recurs); i >= 0 {
			return l.blamePatch(i, err)
		}
		if i := failingEntry(&l.Replacements, tripwireReplacement, recurs); i >= 0 {
			return l.blame(fmt.Sprintf("replacements[%d]", i), reason(err))
		}
	}
	return err
}

// failingEntry returns the index of the entry that fails, or -1. It tries the first n entries
// and then a tripwire: an error that recurs all the same comes from before that.
func failingEntry[T any](list *[]T, tripwire T, recurs func() bool) int {
	all := *list
	if len(all) == 0 {
		return -1
	}
	defer func() { *list = all }()
	needed := sort.Search(len(all)+1, func(n int) bool {
		*list = slices.Concat(all[:n], []T{tripwire})
		return recurs()
	})
	if needed > len(all) {
		return -1
	}
	return needed - 1
}

// reason leaves out the way to a layer, which kustomize puts first.
func reason(err error) error {
	if i := strings.LastIndex(err.Error(), "recursed accumulation of path '"); i >= 0 {
		_, rest, _ := strings.Cut(err.Error()[i:], "': ")
		return errors.New(rest)
	}
	return err
}

func (l *layer) blamePatch(i int, err error) error {
	patch, text := l.Patches[i], err.Error()
	if err = reason(err); strings.Contains(text, "unable to parse SM or JSON patch") {
		err = errors.New("it is neither a strategic merge patch nor a JSON patch")
		if _, problems := document.Read("", []byte(patch.Patch)); len(problems) > 0 {
			err = fmt.Errorf("line %d of the patch: %s", problems[0].Pos.Line, problems[0].Message)
		} else if strings.HasPrefix(patch.Patch, "[") && !json.Valid([]byte(patch.Patch)) {
			err = errors.New("a patch that begins with [ is read as JSON, so its keys and strings need double quotes")
		}
	}
	field := fmt.Sprintf("patches[%d]", i)
	if patch.Path != "" {
		return l.blame(field, fmt.Errorf("%s: %w", patch.Path, err))
	}
	return l.blame(field, err)
}
