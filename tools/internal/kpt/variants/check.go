package variants

import (
	"slices"
	"strings"

	"github.com/weft/weft/functions/expr"
	"github.com/weft/weft/internal/diag"
)

var (
	targetVariables  = []string{"repoDefault", "packageDefault", "upstream", "target"}
	setVariables     = slices.Concat(targetVariables, []string{"repository"})
	variantVariables = []string{"variant", "downstream"}

	repoEnv = expr.NewEnv(targetVariables...)
	setEnv  = expr.NewEnv(setVariables...)

	setLevel     = newLevel(slices.Concat(setVariables, variantVariables))
	variantLevel = newLevel(variantVariables)
)

// A level has the variables that its expressions may name: its own, and those of
// the levels down to the last one that can hold the field.
type level struct{ context, pipeline *expr.Env }

func newLevel(variables []string) level {
	return level{expr.NewEnv(variables...), expr.NewEnv(slices.Concat(variables, expr.PackageVariables())...)}
}

func (r *reader) compile(e *expression, env *expr.Env, want expr.Want) {
	if e == nil {
		return
	}
	e.Place(r.file.Name, r.file.Data, r.root)
	program, err := env.Compile(e.Source, want)
	e.program, r.problems = program, append(r.problems, diag.Of(err)...)
}

func (r *reader) checkSet(s *set, at place) {
	r.refuse(s.Upstream.Repo == "" || s.Upstream.Package == "", at, "upstream needs repo and package")
	r.refuse(len(s.Targets) == 0, at, "a set needs at least one target")
	for _, t := range s.Targets {
		kinds := slices.DeleteFunc([]bool{len(t.Repositories) > 0, t.RepositorySelector != nil, t.ObjectSelector != nil}, func(given bool) bool { return !given })
		r.refuse(len(kinds) != 1, t.place(), "a target needs exactly one of repositories, repositorySelector and objectSelector")
		for _, repo := range t.Repositories {
			r.refuse(repo.Name == "" || slices.Contains(repo.PackageNames, ""), t.place(), "a name in repositories is empty")
		}
		o, d := t.ObjectSelector, t.Template.Downstream
		r.refuse(o != nil && (o.APIVersion == "" || o.Kind == ""), t.place(), "objectSelector needs apiVersion and kind")
		r.refuse(d.Repo != "" && d.RepoExpr != nil, t.place(), "downstream cannot have both repo and repoExpr")
		r.refuse(d.Package != "" && d.PackageExpr != nil, t.place(), "downstream cannot have both package and packageExpr")
		r.compile(d.RepoExpr, repoEnv, expr.WantString)
		r.compile(d.PackageExpr, setEnv, expr.WantString)
		r.checkEntries(slices.Concat(t.Template.LabelExprs, t.Template.AnnotationExprs), setEnv)
		for _, i := range t.Template.Injectors {
			r.refuse((i.Name == "") == (i.NameExpr == nil), i.place(), "an injector needs either name or nameExpr")
			r.compile(i.NameExpr, setEnv, expr.WantString)
		}
		r.checkSettings(t.Template.Settings, t.place(), setLevel)
	}
}

func (r *reader) checkVariant(v *Variant) {
	s := v.Spec
	r.refuse(s.Upstream.Repo == "" || s.Upstream.Package == "", v.from, "spec.upstream needs repo and package")
	r.refuse(s.Downstream.Repo == "" || s.Downstream.Package == "", v.from, "spec.downstream needs repo and package")
	for _, i := range s.Injectors {
		r.refuse(i.Name == "" || i.NameExpr != nil, i.place(), "the injector of a PackageVariant needs a name, and has no nameExpr")
	}
	r.checkSettings(s.Settings, v.from, variantLevel)
}

func (r *reader) checkSettings(s Settings, at place, l level) {
	r.refuse(!slices.Contains([]string{"", "adoptNone", adoptExisting}, s.AdoptionPolicy), at, "adoptionPolicy must be adoptNone or adoptExisting, not %q", s.AdoptionPolicy)
	r.refuse(!slices.Contains([]string{"", "delete", orphan}, s.DeletionPolicy), at, "deletionPolicy must be delete or orphan, not %q", s.DeletionPolicy)
	r.checkEntries(s.PackageContext.DataExprs, l.context)
	for _, e := range s.PackageContext.RemoveKeyExprs {
		r.compile(e, l.context, expr.WantString)
	}
	for _, f := range slices.Concat(s.Pipeline.Mutators, s.Pipeline.Validators) {
		r.refuse((f.Image == "") == (f.Exec == ""), f.place(), "a function needs either image or exec")
		r.refuse(strings.Contains(f.Name, "."), f.place(), "the name %q must not contain a dot", f.Name)
		r.refuse(f.ConfigPath != "" && len(f.ConfigMap) > 0, f.place(), "a function cannot have both configPath and configMap")
		r.compile(f.When, l.pipeline, expr.WantBool)
		r.checkEntries(f.ConfigMapExprs, l.pipeline)
		for _, e := range f.ConfigExprs {
			r.refuse(e.Path == "" || e.ValueExpr == nil || f.ConfigPath == "", f.place(), "configExprs needs a configPath, and each entry path and valueExpr")
			r.compile(e.ValueExpr, l.pipeline, expr.WantAny)
		}
	}
}

func (r *reader) checkEntries(entries []mapExpr, env *expr.Env) {
	for _, e := range entries {
		r.refuse((e.Key == "") == (e.KeyExpr == nil), e.place(), "an entry needs either key or keyExpr")
		r.refuse(e.Value != nil && e.ValueExpr != nil, e.place(), "an entry cannot have both value and valueExpr")
		r.compile(e.KeyExpr, env, expr.WantString)
		r.compile(e.ValueExpr, env, expr.WantString)
	}
}
