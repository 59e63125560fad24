package variants

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/tools/internal/kpt/upstream"
)

// A tracer finds who wrote each value of a package that is only in memory: the
// upstream, the set, an injected object or the user of the variant's folder.
type tracer struct {
	*builder
	// made is the package that was rendered, and unedited, once it is needed, the same without the user's edits.
	made, unedited, local, upstream version

	blamesLocal, blamesUpstream bool
}

func (b *builder) tracer(made kptfile.Files) *tracer {
	up := b.up
	dir := up.dir
	if up.lock.Commit != "" {
		dir = filepath.Join(b.Spec.Upstream.Repo, dir)
	}
	return &tracer{builder: b, made: newVersion(b.dir, made), local: newVersion(b.dir, b.found), upstream: newVersion(dir, up.written)}
}

// trace returns err with its places moved to where the values are written, and with what the last step reported.
func (t *tracer) trace(err error, steps []pipeline.Report) error {
	found := diag.Of(err).Map(t.move)
	add := func(text string) {
		if last := &found[len(found)-1]; text != "" {
			last.Related = append(last.Related, diag.Related{Message: text})
		}
	}
	if len(steps) > 0 {
		last := steps[len(steps)-1]
		for _, r := range last.Results {
			r, _ = t.result(r)
			add(r.String())
		}
		for _, slip := range last.Slips.Map(t.move) {
			add(slip.Error())
		}
		add(strings.TrimSpace(last.Stderr))
	}
	add(t.upstreamNote())
	return found
}

// upstreamNote says which ref the places that were traced to an upstream in git are in. It is empty if there are none.
func (t *tracer) upstreamNote() string {
	if !t.blamesUpstream || t.up.lock.Commit == "" {
		return ""
	}
	return t.upstream.dir + " is " + upstream.Describe(t.up.lock.Upstream)
}

// result returns r with the place where its field is written for a file, if that can be found.
func (t *tracer) result(r diag.Result) (_ diag.Result, placed bool) {
	name, n := t.resource(r)
	if n == nil {
		return r, false
	}
	missing := ""
	if r.Field != nil {
		n, missing = n.Locate(r.Field.Path)
	}
	r.File = &diag.ResultFile{Path: t.origin(name, n, missing, n.Pos()).pos.String()}
	return r, true
}

// move takes a finding in the made package to where its cause is written.
func (t *tracer) move(d *diag.Diagnostic) {
	d.Pos, d.Field = t.moved(d.Pos, d.Field)
	for i, r := range d.Related {
		d.Related[i].Pos, _ = t.moved(r.Pos, "")
	}
}

// moved returns where a place in the made package is written, and what its field is called there.
func (t *tracer) moved(at diag.Position, field string) (diag.Position, string) {
	name, inside := strings.CutPrefix(at.File, t.dir+string(filepath.Separator))
	if !inside || at.Line == 0 || at.Within != "" {
		return at, field
	}
	name = filepath.ToSlash(name)
	n := t.made.nodeAt(name, at)
	if n == nil {
		return at, field
	}
	to := t.origin(name, n, "", at)
	if rest, ok := strings.CutPrefix(field, n.Path()); ok && n.Path() != "" && to.field != "" { // The variant's functions have renumbered the others.
		field = to.field + rest
	}
	return to.pos, field
}

// resource returns the file and the document that a result is about, or nil if that is
// not certain. A result's path starts at whichever subpackage holds the resource.
func (t *tracer) resource(r diag.Result) (name string, root *document.Node) {
	if r.File == nil {
		return "", nil
	}
	best, ties := -1, 0
	for _, file := range t.made.files.Names() {
		dir, ok := strings.CutSuffix("/"+file, "/"+r.File.Path)
		if !ok || t.made.files[path.Join(strings.TrimPrefix(dir, "/"), kptfile.Name)] == nil {
			continue
		}
		roots := t.made.roots(file)
		if r.File.Index < 0 || r.File.Index >= len(roots) {
			continue
		}
		doc, score := roots[r.File.Index], 0
		if r.Resource != nil {
			if doc.Get("kind").Text() != r.Resource.Kind {
				continue
			}
			if own := objects.Named(doc).Name; strings.Contains(r.Resource.Name, own) { // A step may have added a prefix.
				score = len(own)
			}
		}
		if score > best {
			name, root, best, ties = file, doc, score, 0
		} else if score == best {
			ties++
		}
	}
	if ties > 0 {
		return "", nil
	}
	return name, root
}

// origin returns where a place in n, a node of the made file name, is written.
// Missing is the path of a field that n lacks, if the fault is that.
func (t *tracer) origin(name string, n *document.Node, missing string, at diag.Position) place {
	if t.isLocal(name, n, missing) {
		t.blamesLocal = true
		return t.local.find(t.made, name, n, at)
	}
	if p, ok := t.inFunction(name, n.Route()); ok {
		return p
	}
	if p, ok := t.inInjected(ancestry(n)[0], n.Route()); ok {
		return p
	}
	if t.upstream.files[name] == nil { // It is of a subpackage with an upstream of its own.
		return place{pos: diag.Position{File: filepath.Join(t.dir, name)}}
	}
	if theirs, exact := t.upstream.twin(t.made, name, n); name == kptfile.ContextFile && n.Type() == document.String && (!exact || !document.Equal(theirs, n)) {
		return t.from
	}
	t.blamesUpstream = true
	return t.upstream.find(t.made, name, n, at)
}

func (t *tracer) isLocal(name string, n *document.Node, missing string) bool {
	if t.unedited.files == nil {
		t.unedited = newVersion(t.dir, t.customized(t.up.Files, t.up))
	}
	twin, exact := t.unedited.twin(t.made, name, n)
	if !exact {
		return true
	}
	if missing != "" {
		_, rest := twin.Locate(missing)
		return rest == ""
	}
	return !document.Equal(twin, n)
}

// inFunction places a node of one of the variant's own functions.
func (t *tracer) inFunction(name string, route document.Route) (place, bool) {
	if name != kptfile.Name || len(route) < 3 || route[0].Key != "pipeline" {
		return place{}, false
	}
	own := map[string][]function{"mutators": t.settings.Pipeline.Mutators, "validators": t.settings.Pipeline.Validators}[route[1].Key]
	if route[2].Index < 0 || route[2].Index >= len(own) {
		return place{}, false
	}
	f, field := own[route[2].Index], route[3:]
	var e *expression
	switch {
	case len(field) > 0 && slices.Contains([]string{"image", "exec", "configPath", "selectors"}, field[0].Key):
		return placeOf(cmp.Or(f.Node.Follow(field), f.Node)), true
	case len(field) == 1 && field[0].Key == "when":
		e = f.When
	case len(field) == 3 && field[0].Key == "configMapExprs":
		entry := f.ConfigMapExprs[field[1].Index]
		e = map[string]*expression{"keyExpr": entry.KeyExpr, "valueExpr": entry.ValueExpr}[field[2].Key]
	case len(field) == 3 && field[0].Key == "configExprs":
		e = f.ConfigExprs[field[1].Index].ValueExpr
	}
	if e == nil {
		return f.place(), true
	}
	return place{e.Pos, e.Field}, true
}

// inInjected places a node that an injector has copied from an object.
func (t *tracer) inInjected(root *document.Node, route document.Route) (place, bool) {
	from := t.candidate(objects.Named(root))
	if from == nil || len(route) == 0 || route[0].Key != from.injected() || root.Get("metadata", "annotations", injectionNote) == nil {
		return place{}, false
	}
	n := yamllayout.Follow(from.node, route)
	return place{pos: diag.Position{File: from.pos.File, Line: n.Line, Column: n.Column}}, true
}
