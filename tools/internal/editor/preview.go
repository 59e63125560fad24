package editor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/tools/internal/composition/compose"
	"github.com/weft/weft/tools/internal/review"
	"github.com/weft/weft/tools/internal/workspace"
)

// A use is a job that a file is a part of, with its project as it is now.
type use struct {
	job
	folder  folder
	parts   []string
	preview *atomic.Pointer[[]byte]
}

// uses returns the jobs that make objects from a file.
func (e *Editor) uses(name string) (uses []use) {
	path := e.pathOf(name)
	e.mu.Lock()
	defer e.mu.Unlock()
	if b := e.files[path]; b != nil {
		path = b.target
	}
	for _, u := range e.sortedUnits() {
		p := e.projects[u.root]
		isDeclaredBy := u.sort == target && p.w != nil && path == p.w.Project.ConfigFile()
		if p.w != nil && u.sort != settings && u.sort != part && (isDeclaredBy || u.last.reached[path] || u.path == path) {
			uses = append(uses, use{u.job, *p, slices.Concat(u.last.Parts, u.last.Context), &u.preview})
		}
	}
	return uses
}

// Renders reports whether a file has anything to preview.
func (e *Editor) Renders(name string) bool { return len(e.uses(name)) > 0 }

// surveyed waits a while for the first results of the jobs that may use a file, which say what each is made of.
func (e *Editor) surveyed(ctx context.Context, name string) {
	root := rootOf(PathOf(name))
	for began := time.Now(); ctx.Err() == nil && time.Since(began) < 5*patience; time.Sleep(10 * time.Millisecond) {
		e.mu.Lock()
		isWaiting := slices.ContainsFunc(e.sortedUnits(), func(u *unit) bool { return !u.isDone && (u.root == root || u.sort == manifests) })
		e.mu.Unlock()
		if !isWaiting {
			return
		}
	}
}

const nothing = "# No target renders this file, and it has no manifests of its own.\n"

// Preview returns the YAML of each job that a file is a part of, without secrets. A failure is a comment,
// above the last preview, so that the view holds still while a line is half typed.
func (e *Editor) Preview(ctx context.Context, name string) string {
	e.surveyed(ctx, name)
	var sections [][]byte
	for _, u := range e.uses(name) {
		text, err := u.render(u.folder.context(ctx), e.opts.Flags)
		if err == nil {
			u.preview.Store(new(text))
		} else if text = commented(u.brief(diag.Of(err)).Error()); u.preview.Load() != nil {
			text = slices.Concat(text, commented("What it gave before that:"), *u.preview.Load())
		}
		if len(text) > 0 {
			sections = append(sections, append(commented(u.title()), text...))
		}
	}
	if len(sections) == 0 {
		return nothing
	}
	return string(bytes.Join(sections, []byte("---\n")))
}

func (u use) title() string {
	if u.name != "" {
		return "The target " + u.name
	}
	return disk.RealName(u.root, u.path)
}

// brief names files from the project's root, and quotes none.
func (u use) brief(found diag.List) diag.List {
	return found.Finished().Map(func(d *diag.Diagnostic) { d.Excerpt = diag.Excerpt{} }).Moved(func(pos *diag.Position) {
		if disk.IsFile(pos.File) {
			pos.File = disk.RealName(u.root, pos.File)
		}
	})
}

func commented(text string) (comment []byte) {
	for line := range strings.Lines(text) {
		comment = fmt.Appendf(comment, "# %s\n", diag.Printable(strings.TrimSuffix(line, "\n")))
	}
	return comment
}

func (u use) render(ctx context.Context, flags workspace.Target) ([]byte, error) {
	var (
		w       = u.folder.w
		sources [][]byte
		all     []review.Object
		err     error
	)
	switch u.sort {
	case composition:
		checked, _ := u.folder.drafts.Check(ctx, w, u.path, nil) // The caller looks at ctx.
		for _, run := range checked.Runs {
			var text bytes.Buffer
			err = errors.Join(err, run.Print(&text, compose.Include{}))
			sources = append(sources, text.Bytes())
		}
		if len(sources) == 0 {
			err = checked.Findings.Errors().Err()
		}
	case kptPackage:
		checked := u.folder.renderPackage(ctx, u.path, nil)
		if checked.Resources == nil {
			return nil, cmp.Or(checked.Findings.Errors().Err(), errors.New("a step needs a program or a container; run weft fn render"))
		}
		sources = make([][]byte, 1)
		sources[0], err = checked.Resources()
	default:
		all, err = w.Objects(ctx, u.target(w, flags))
	}
	if err != nil {
		return nil, err
	}
	for _, text := range sources {
		more, _ := document.Read(filepath.Base(u.path), text) // Weft has printed it.
		for _, doc := range more {
			all = append(all, review.Object{Document: doc})
		}
	}
	// Others may see the screen, and some editors need a file.
	return document.FormatYAML(review.Concealed(all)...)
}

// Diff returns what weft diff --base HEAD says of the targets that a file is a part of. A failure is text too.
func (e *Editor) Diff(ctx context.Context, name string) string {
	e.surveyed(ctx, name)
	var (
		all      review.Report
		compared bool
	)
	// The targets of one project are compared at once, as each comparison copies the commit.
	uses := slices.DeleteFunc(e.uses(name), func(u use) bool { return u.sort == composition || u.sort == kptPackage })
	for len(uses) > 0 {
		first, w := uses[0], uses[0].folder.w
		var targets []workspace.Target
		for len(uses) > 0 && (len(targets) == 0 || uses[0].name != "" && first.name != "" && uses[0].root == first.root) {
			targets, uses = append(targets, uses[0].target(w, e.opts.Flags)), uses[1:]
		}
		report, err := w.DiffWith(first.folder.context(ctx), "HEAD", targets, e.opts.Flags)
		if compared = true; err != nil {
			report = &review.Report{IsPartial: true, Findings: diag.Of(err)}
		}
		all.Add(report)
	}
	if !compared {
		return nothing
	}
	var text bytes.Buffer
	_ = all.Print(&text, "text", false) // A buffer takes every write.
	return text.String() + all.Summary() + "\n"
}
