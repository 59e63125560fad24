package variants

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/yamllayout"
)

// Warnings names the targets that select nothing, which is how a set is emptied but more often a slip, and the objects
// that a misspelt label keeps from being selected. Those with a likely cause have the code [diag.NearMiss].
func (in *Input) Warnings() (warnings diag.List) {
	for _, s := range in.sets {
		for _, t := range s.Targets {
			if in.isEmpty(s, t) {
				warnings = append(warnings, in.whyNone(t))
			} else {
				warnings = append(warnings, in.leftOut(t)...)
			}
		}
	}
	return warnings.Sorted()
}

func (in *Input) emptyTargets(s *set) []target {
	return slices.DeleteFunc(slices.Clone(s.Targets), func(t target) bool { return !in.isEmpty(s, t) })
}

func (in *Input) isEmpty(s *set, t target) bool {
	found, err := in.matches(s, t)
	return err == nil && len(found) == 0
}

// candidates returns a target's selector as it is written, and the objects of the type that it looks at.
func (in *Input) candidates(t target) (selector *document.Node, found []*object) {
	selector, apiVersion, kind := t.Node.Get("repositorySelector"), group+"/v1alpha1", "Repository"
	if o := t.ObjectSelector; o != nil {
		selector, apiVersion, kind = t.Node.Get("objectSelector"), o.APIVersion, o.Kind
	}
	return selector, slices.DeleteFunc(slices.Clone(in.objects), func(o *object) bool { return o.APIVersion != apiVersion || o.Kind != kind })
}

func (in *Input) whyNone(t target) diag.Diagnostic {
	selector, objects := in.candidates(t)
	if t.ObjectSelector != nil && len(objects) == 0 {
		return in.noneOfType(t)
	}
	var names []string
	values := map[string][]string{}
	for _, o := range objects {
		names = append(names, o.Name)
		for key, value := range o.meta.Labels {
			values[key] = append(values[key], value)
		}
	}
	slip := func(at *document.Node, fix diag.Fix) diag.Diagnostic {
		d := at.Problem(diag.NearMiss, "selects nothing%s", suggest.Offer(fix.New))
		d.Fix = fix
		return d
	}
	name := selector.Get("name")
	if meant := suggest.Meant(name.Spelling(), names); meant != "" {
		return slip(name, diag.ValueFix(name.Spelling(), meant))
	}
	for _, label := range selector.Get("matchLabels").Fields() {
		if meant := suggest.Meant(label.Key(), slices.Sorted(maps.Keys(values))); meant != "" {
			return slip(label, diag.Fix{Old: label.Key(), New: meant})
		}
		if meant := suggest.Meant(label.Spelling(), values[label.Key()]); meant != "" {
			return slip(label, diag.ValueFix(label.Spelling(), meant))
		}
	}
	return t.Node.Problem("", "selects nothing")
}

func (in *Input) noneOfType(t target) diag.Diagnostic {
	wanted := fmt.Sprintf("%s (%s)", t.ObjectSelector.Kind, t.ObjectSelector.APIVersion)
	types := make([]string, len(in.objects))
	for i, o := range in.objects {
		types[i] = fmt.Sprintf("%s (%s)", o.Kind, o.APIVersion)
	}
	near := suggest.Nearest(wanted, types)
	if near == "" {
		return t.Node.Problem("", "selects nothing: the files hold no %s", wanted)
	}
	at := t.Node.Get("objectSelector", "kind")
	if in.objects[slices.Index(types, near)].Kind == t.ObjectSelector.Kind {
		at = t.Node.Get("objectSelector", "apiVersion")
	}
	return at.Problem(diag.NearMiss, "selects nothing: the files hold no %s; did you mean %s?", wanted, near)
}

// leftOut finds the objects that lack a label of a target's selector, and have one that is spelt nearly so.
func (in *Input) leftOut(t target) (found diag.List) {
	selector, objects := in.candidates(t)
	for _, label := range selector.Get("matchLabels").Fields() {
		for _, o := range objects {
			near := suggest.Meant(label.Key(), slices.Sorted(maps.Keys(o.meta.Labels)))
			if near == "" || o.meta.Labels[near] != label.Spelling() {
				continue
			}
			at := yamllayout.Written(o.pos.File, o.node).Get("metadata", "labels", near)
			d := at.Problem(diag.NearMiss, "keeps %s from being selected%s", o.Object, suggest.Offer(label.Key()))
			d.Fix, d.Related = diag.Fix{Old: near, New: label.Key()}, []diag.Related{{Message: "the selector is at", Pos: label.Pos()}}
			found = append(found, d)
		}
	}
	return found
}
