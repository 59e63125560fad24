package editor

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/kustomize"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

// An editor opens all sorts of files, and no one says what each is meant as. These tell that from its text.
var (
	typeField = lazy.Regexp(`(?im)^\x{feff}?(?:---|[\s{,])*["']?apiVersion["']?\s*:|^\x{feff}?kind\s*:|[{,]\s*"apiVersion"\s*:`)
	// Other tools have an apiVersion or a kind too, but seldom such a one.
	ownType = lazy.Regexp(`(?i:apiVersion)["']?\s*:\s*["']?(?:[\w.-]+/|[vV]\d)|(?i:kind)["']?\s*:\s*["']?[A-Z]`)
	// action is one of Go's or Jinja's templates where YAML cannot have a brace.
	action = lazy.Regexp(`(?m)(?:^|[:-]\s)\s*\{[{%]`)
	// readsInput finds a function's program, by the options and the libraries that give it its input.
	readsInput = lazy.Regexp(`option\(\s*["'](?:params|items|resource_list)["']|(?m:^import (?:crossplane|krm)(?:\s|$))|weft:input/|crossplane:request|@krm/|/(?:CompositionResponse|crossplane)\.pkl"`)
	// openProperty is one that a Pkl module leaves to those which amend it.
	openProperty  = lazy.Regexp(`(?m)^(?:(?:open|abstract) module\b|(?:hidden |fixed )*\w+ *:[^=\n]*[^=\s]\s*\n(?:\S|\z))`)
	namesManifest = lazy.Regexp(`\b(?:apiVersion|kind|items|metadata)\b`)
	setsItems     = lazy.Regexp(`(?m)^items\b`)
	hasSteps      = lazy.Regexp(`\bkind["']?\s*:\s*["']?(?:Composition|\w*Operation)\b`)
	hasVariants   = lazy.Regexp(`\bkind["']?\s*:\s*["']?PackageVar`)
)

// A place is what the disk says of a file.
type place struct {
	// root is that of its project, and reach the folder in which kustomizations may use it.
	root, reach string
	// pkg is the job of its kpt package, if it is in one, and outer that of the outermost package, whose pipeline sees it too.
	pkg, outer job
	// isPassedOver is set for settings, a chart's templates and generated programs.
	isPassedOver bool
}

func placeOf(path string) place {
	p := place{root: rootOf(path)}
	p.reach = kustomize.Reach(filepath.Dir(path), p.root)
	p.isPassedOver = slices.Contains(workspace.SettingsFiles(p.root), path) || isOfChart(path) || isProgram(path) && output.Wrote(path)
	if dir := above(filepath.Dir(path), p.reach, kptfile.Name); filepath.Base(path) == kptfile.Name {
		p.pkg = job{root: p.root, sort: kptPackage, path: path}
	} else if file := filepath.Join(dir, kptfile.Name); dir != "" {
		p.pkg = job{root: rootOf(file), sort: kptPackage, path: file}
	}
	p.outer = p.pkg
	for dir := filepath.Dir(p.pkg.path); p.pkg.path != "" && dir != p.reach && dir != filepath.Dir(dir); {
		if dir = above(filepath.Dir(dir), p.reach, kptfile.Name); dir == "" {
			break
		}
		file := filepath.Join(dir, kptfile.Name)
		p.outer = job{root: rootOf(file), sort: kptPackage, path: file}
	}
	return p
}

// A look is what its text says of a file.
type look struct{ needsInputs, isManifest, hasSteps, hasVariants bool }

func lookOf(path, text string) look {
	l := look{needsInputs: needsInputs(path, text), isManifest: source.HoldsDocuments(path) && typeField().MatchString(text) && ownType().MatchString(text) && !isTemplate(path, text)}
	l.hasSteps = l.isManifest && strings.Contains(text, "crossplane.io/") && hasSteps().MatchString(text)
	l.hasVariants = l.isManifest && strings.Contains(text, "porch.kpt.dev/") && hasVariants().MatchString(text)
	return l
}

// ownJobs returns those that an open file calls for beside the projects'. It notes the reach of any index that it needs.
func (e *Editor) ownJobs(path string, b *buffer, ofProjects []*unit, reaches map[string]bool) (jobs []job) {
	own := func(sort sort) job { return job{root: b.root, sort: sort, path: path} }
	if b.isPassedOver {
		return nil
	}
	if b.pkg.path != "" {
		jobs = append(jobs, b.pkg, b.outer)
	}
	if b.hasSteps {
		jobs = append(jobs, own(composition))
	}
	// In a package, they are resources for Porch.
	if b.hasVariants && b.pkg.path == "" {
		return append(jobs, own(fleet))
	}
	switch isListed := slices.ContainsFunc(ofProjects, func(u *unit) bool { return u.job == own(composition) }); {
	case b.needsInputs || isProgram(path) && !isListed && e.covers(ofProjects, composition, b.target):
		return append(jobs, own(part))
	case b.pkg.path == path || e.covers(ofProjects, target, b.target):
		return jobs
	case isProgram(path):
		return append(jobs, own(program))
	}
	if reaches[b.reach] = true; len(e.topsOf(b)) == 0 && b.isManifest {
		return append(jobs, own(manifests))
	}
	return append(jobs, b.tops...)
}

// covers reports whether one of some units of a sort has a file among its parts. A folder of YAML has no use for the programs in it.
func (e *Editor) covers(units []*unit, sort sort, path string) bool {
	return slices.ContainsFunc(units, func(u *unit) bool {
		return u.sort == sort && (u.last.reached[path] || u.path == path) && (!isProgram(path) || u.target(e.projects[u.root].w, e.opts.Flags).Path == "")
	})
}

// above returns the nearest folder from dir up to top that has a file of a name, or "".
func above(dir, top, name string) string {
	for ; !disk.Exists(dir, name); dir = filepath.Dir(dir) {
		if dir == top || dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// isOfChart reports whether a file is a chart's template, or says what the chart is.
func isOfChart(path string) bool {
	chart := above(filepath.Dir(path), "", "Chart.yaml")
	name := disk.RealName(chart, path)
	return chart != "" && (strings.HasPrefix(name, "templates/") || name == "Chart.yaml" || strings.HasPrefix(name, "values"))
}

// isTemplate reports whether actions keep a text from being YAML.
func isTemplate(path, text string) bool {
	if !strings.Contains(text, "{{") && !strings.Contains(text, "{%") || !action().MatchString(text) {
		return false
	}
	_, problems := document.Read(path, []byte(text))
	return len(problems) > 0
}

// needsInputs reports whether a program is a function's, or has unit tests.
func needsInputs(path, text string) bool {
	lang := engines.LanguageOf(path)
	return lang != nil && (readsInput().Match(project.WithoutComments([]byte(text))) || lang.IsTest(path))
}

// inspectProgram renders a file, and holds against a library nothing that only a program must do.
func inspectProgram(ctx context.Context, w *workspace.Workspace, t workspace.Target) workspace.Inspection {
	data, _ := w.Options().Overlay.ReadFile(t.Program) // The render says why not.
	text, lang := project.WithoutComments(document.Normalize(data)), engines.LanguageOf(t.Program)
	if lang == engines.Pkl && openProperty().Match(text) {
		return w.Compile(ctx, lang, t.Program)
	}
	t.AllowEmpty = !setsItems().Match(text)
	in := w.Inspect(ctx, t)
	if !in.HasObjects && !namesManifest().Match(text) {
		in.Findings = in.Findings.Filter(func(d diag.Diagnostic) bool { return d.Code != diag.NotManifest && d.Code != diag.NoManifest })
	}
	return withSiblings(ctx, w, t.Program, in)
}

// withSiblings takes back what a KCL file lacks only without the other files of its folder, which make one package with it.
func withSiblings(ctx context.Context, w *workspace.Workspace, file string, alone workspace.Inspection) workspace.Inspection {
	if engines.LanguageOf(file) != engines.KCL || !slices.ContainsFunc(alone.Findings, func(d diag.Diagnostic) bool { return d.Code == diag.CompileError }) {
		return alone
	}
	ctx, _ = confine.Aside(ctx)
	together := w.Compile(ctx, engines.KCL, filepath.Dir(file))
	// They may be programs of their own, which do not fit together.
	if both := alone.Findings.Filter(together.Findings.Has); len(both) > 0 || len(together.Findings) == 0 {
		alone.Findings = both
	}
	alone.Context = append(alone.Context, together.Parts...)
	return alone
}
