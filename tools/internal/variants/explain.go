package variants

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/suggest"
)

// Warnings names the targets that select nothing. That is how a set is emptied, but more often a slip.
func (in *Input) Warnings() (warnings diag.List) {
	for _, s := range in.sets {
		for _, t := range in.emptyTargets(s) {
			warnings.Addf(t.pos, t.field, "selects nothing%s", in.whyNone(t))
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
		types[i] = fmt.Sprintf("%s (%s)", o.kind, o.apiVersion)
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

// trace adds to an error of rendering where each function that it blames was
// written. The error's own position is in a Kptfile that is only in memory.
func (b *builder) trace(err error, files, upstream kptfile.Files) error {
	made, failure := kptfile.Parse(filepath.Join(b.dir, kptfile.Name), files[kptfile.Name])
	if failure != nil {
		return err
	}
	// An upstream without a sound Kptfile is the origin of no function.
	theirs, failure := kptfile.Parse(path.Join(b.Spec.Upstream.Repo, b.Spec.Upstream.Package, kptfile.Name), upstream[kptfile.Name])
	if failure != nil {
		theirs = &kptfile.Kptfile{}
	}
	for _, list := range []struct {
		own          []function
		made, theirs []*kptfile.Function
	}{
		{b.settings.Pipeline.Mutators, made.Pipeline.Mutators, theirs.Pipeline.Mutators},
		{b.settings.Pipeline.Validators, made.Pipeline.Validators, theirs.Pipeline.Validators},
	} {
		for i, f := range list.made {
			switch j := i - len(list.own); {
			case !blames(err, f):
			case j < 0:
				err = fmt.Errorf("%w\n  %s comes from %s", err, f.Field, list.own[i].pos)
			case j < len(list.theirs) && list.theirs[j].Image == f.Image && list.theirs[j].Exec == f.Exec:
				err = fmt.Errorf("%w\n  %s comes from the upstream, at %s", err, f.Field, list.theirs[j].Pos)
			}
		}
	}
	return err
}

// blames reports whether err is placed at a function or at one of its fields.
func blames(err error, f *kptfile.Function) bool {
	if problems, ok := errors.AsType[diag.List](err); ok {
		return slices.ContainsFunc(problems, func(p diag.Problem) bool {
			return p.Pos.File == f.Pos.File && strings.HasPrefix(p.Field, f.Field)
		})
	}
	return strings.HasPrefix(err.Error(), f.Pos.String()+": ")
}
