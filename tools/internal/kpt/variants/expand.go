package variants

import (
	"cmp"
	"context"
	"crypto/sha1"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/weft/weft/functions/expr"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/output"
)

// maxVariants is the number of variants in one run.
const maxVariants = 20_000

// A match is one thing that a target yields.
type match struct {
	repo, pkg string
	target    map[string]any
	object    diag.Position
}

// Expand returns the input's own variants and then those of its sets, and an outcome for each
// target that fails. It refuses a destination that leaves the output folder, or that overlaps another.
func (in *Input) Expand(ctx context.Context, sources *Sources) (all []*Variant, failed []Outcome, _ error) {
	all = slices.Clone(in.variants)
	for _, s := range in.sets {
		src, err := sources.get(ctx, in, s.meta.Namespace, s.Upstream)
		if err != nil {
			failed = append(failed, Outcome{Err: err})
			continue
		}
		for _, t := range s.Targets {
			matches, err := in.matches(s, t)
			if err != nil {
				return nil, nil, t.place().errorf("%v", err)
			}
			if len(all)+len(failed)+len(matches) > maxVariants {
				return nil, nil, t.place().errorf("there are more than %d variants", maxVariants)
			}
			for _, m := range matches {
				if v, err := in.instantiate(ctx, s, t, m, src.meta); err != nil {
					failed = append(failed, Outcome{Err: targetError{err, m.repo, v}})
				} else {
					all = append(all, v)
				}
			}
		}
	}
	return all, failed, checkFolders(all)
}

// A targetError is why a set has no variant for a target.
type targetError struct {
	error
	name    string
	variant *Variant
}

func (in *Input) matches(s *set, t target) (matches []match, _ error) {
	for _, repo := range t.Repositories {
		names := repo.PackageNames
		if len(names) == 0 {
			names = []string{s.Upstream.Package}
		}
		for _, name := range names {
			matches = append(matches, match{repo.Name, name, map[string]any{"repo": repo.Name, "package": name}, diag.Position{}})
		}
	}
	by, apiVersion, kind, name := t.RepositorySelector, group+"/v1alpha1", "Repository", ""
	if o := t.ObjectSelector; o != nil {
		by, apiVersion, kind, name = &o.LabelSelector, o.APIVersion, o.Kind, o.Name
	}
	if by == nil {
		return matches, nil
	}
	wanted, err := metav1.LabelSelectorAsSelector(by)
	if err != nil {
		return nil, err
	}
	for _, o := range in.objects {
		if o.APIVersion == apiVersion && o.Kind == kind && o.in(s.meta.Namespace) && (name == "" || name == o.Name) && wanted.Matches(labels.Set(o.meta.Labels)) {
			matches = append(matches, match{o.Name, s.Upstream.Package, o.meta.summary(), o.pos})
		}
	}
	return matches, nil
}

func (in *Input) instantiate(ctx context.Context, s *set, t target, m match, upstream metadata) (*Variant, error) {
	r := &resolver{ctx: ctx, next: variantLevel, known: expr.Vars{"repoDefault": m.repo, "packageDefault": m.pkg, "upstream": upstream.summary(), "target": m.target}}
	v := &Variant{APIVersion: group + "/v1alpha1", Kind: "PackageVariant", from: t.place(), object: m.object}
	template, d := t.Template, &v.Spec.Downstream
	d.Repo, _ = r.text(cmp.Or(template.Downstream.Repo, m.repo), template.Downstream.RepoExpr, nil)
	r.known["repository"] = metadata{Name: d.Repo}.summary()
	if o := in.repository(s.meta.Namespace, d.Repo); o != nil {
		r.known["repository"] = o.meta.summary()
	}
	d.Package, _ = r.text(cmp.Or(template.Downstream.Package, m.pkg), template.Downstream.PackageExpr, nil)
	v.Spec.Upstream, v.Spec.Settings = s.Upstream, r.settings(template.Settings)
	v.Spec.Labels, _ = r.overlay(template.Labels, template.LabelExprs, nil)
	v.Spec.Annotations, _ = r.overlay(template.Annotations, template.AnnotationExprs, nil)
	for _, i := range template.Injectors {
		i.Name, i.NameExpr = r.text(i.Name, i.NameExpr, nil)
		v.Spec.Injectors = append(v.Spec.Injectors, i)
	}
	name := strings.ReplaceAll(s.meta.Name+"-"+d.Repo+"-"+d.Package, "/", "-")
	if len(name) > 63 {
		sum := sha1.Sum([]byte(name))
		name = fmt.Sprintf("%s-%x", strings.ToValidUTF8(name[:54], ""), sum[:4])
	}
	v.Metadata = metadata{Name: name, Namespace: s.meta.Namespace, Labels: map[string]string{setLabel: s.meta.Name}}
	return v, r.err
}

// folder is the variant's path within the output folder.
func (v *Variant) folder() string { return v.Spec.Downstream.Repo + "/" + v.Spec.Downstream.Package }

// owner names the object that answers for the variant's folder.
func (v *Variant) owner() string {
	if name := v.Metadata.Labels[setLabel]; name != "" {
		return path.Join("PackageVariantSet", v.Metadata.Namespace, name)
	}
	return path.Join(v.Kind, v.Metadata.Namespace, v.Metadata.Name)
}

func isInside(name string) bool {
	return fs.ValidPath(name) && !strings.ContainsAny(name, `\:`) && !strings.ContainsFunc(name, unicode.IsControl) &&
		!slices.ContainsFunc(strings.Split(strings.ToLower(name), "/"), output.IsReserved)
}

// checkFolders ignores case, as some file systems do.
func checkFolders(all []*Variant) error {
	var problems diag.List
	taken := map[string]*Variant{}
	for _, v := range all {
		key := strings.ToLower(v.folder())
		switch other := taken[key]; {
		case !isInside(v.folder()):
			problems.Addf(v.from.pos, v.from.field, "the destination %q is not a plain path inside the output folder", v.folder())
		case other != nil:
			problems.Addf(v.from.pos, v.from.field, "two targets have the destination %s; the first is at %s", v.folder(), other.from.pos)
		default:
			taken[key] = v
		}
	}
	for key, v := range taken {
		for dir := path.Dir(key); dir != "."; dir = path.Dir(dir) {
			if other := taken[dir]; other != nil {
				problems.Addf(v.from.pos, v.from.field, "the destination %s is inside %s, from %s", v.folder(), other.folder(), other.from.pos)
			}
		}
	}
	return problems.Err()
}
