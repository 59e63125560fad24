package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/fetch/git"
	"github.com/weft/weft/tools/internal/render/project"
)

// A Side is one of two states that are compared. It must be closed.
type Side struct {
	*Workspace
	// IsRoot means that it is a whole project, and no part of one.
	IsRoot bool

	targets []Target
	flags   Target

	// ref is set for the project at a commit, which is copied to scratch from the working tree at top. Notes say why it cannot be opened.
	ref, scratch, top string
	notes             diag.List
}

// OpenSide opens the targets of a project's folder, a program, or else plain manifests. What is set in flags applies to each.
func OpenSide(path string, opts Options, flags Target) (*Side, error) {
	at, from := opts.path(path), path
	program := programAt(at)
	hasProgram := isProgram(program) || disk.IsDir(program)
	if !hasProgram && !project.IsDeclared(at) {
		from = "."
	}
	w, err := Open(from, opts)
	if err != nil {
		return nil, err
	}
	s := &Side{Workspace: w, flags: flags, IsRoot: disk.Real(at) == disk.Real(w.Project.Root)}
	switch {
	case disk.Exists(at, project.ConfigName) && len(w.Project.Config.Targets) > 0:
		s.targets, _ = w.Targets(nil, flags) // No name is asked for.
		return s, nil
	case hasProgram && program != at:
		flags.Program = filepath.Join(path, filepath.Base(program))
	case hasProgram:
		flags.Program = path
	default:
		flags.Path = path
	}
	s.targets = []Target{flags}
	return s, nil
}

// OpenBase is [OpenSide] for a path of the working tree as a git ref has it. If nothing was there, the side has no targets.
func OpenBase(ctx context.Context, ref, path string, opts Options, flags Target) (s *Side, err error) {
	here := disk.Real(opts.path("."))
	top, err := git.Top(ctx, here)
	if err != nil {
		return nil, err
	}
	top, at := disk.Real(top), disk.Real(opts.path(path))
	if !disk.Contains(top, at) {
		return nil, fmt.Errorf("%s is outside the git repository", path)
	}
	scratch, err := os.MkdirTemp("", "weft-base-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if s == nil {
			_ = os.RemoveAll(scratch) // The error matters more.
		}
	}()
	scratch = disk.Real(scratch)
	if err := git.Copy(ctx, top, ref, scratch); err != nil {
		return nil, err
	}
	// Programs run in the copy of the current folder, and flags name the files of the working tree.
	opts = opts.Anchored()
	opts.sibling, _ = project.Find(FolderOf(at)) // Whoever opens the working tree reports it.
	opts.Dir, opts.Log = scratch+strings.TrimPrefix(here, top), nil
	// The commit may have a link where the working tree has a folder.
	if !disk.Contains(scratch, disk.Real(opts.Dir)) || opts.Confined && !disk.Contains(scratch, disk.Real(scratch+strings.TrimPrefix(at, top))) {
		return nil, fmt.Errorf("at %s, a link leads from %s out of the repository", ref, path)
	}
	if err := os.MkdirAll(opts.Dir, 0o700); err != nil {
		return nil, err
	}
	path, _ = filepath.Rel(here, at) // Both are absolute.
	if err = regenerate(ctx, FolderOf(opts.path(path))); err == nil {
		s, err = OpenSide(path, opts, flags)
	}
	switch {
	case err != nil:
		s = &Side{notes: diag.Of(err).Map(func(d *diag.Diagnostic) {
			d.Code, d.Message = diag.NotCompared, "cannot tell what the change would break, as the project cannot be opened at "+ref+": "+d.Message
		})}
	case !disk.Exists(opts.path(path)):
		s.targets = nil
	}
	s.ref, s.scratch, s.top = ref, scratch, top
	s.notes = s.Named(s.notes)
	return s, nil
}

// Options returns those that the side was opened with, for paths that begin at the current folder.
func (s *Side) Options() Options {
	opts := s.opts
	opts.Dir = ""
	return opts
}

// MainProgram returns the file or folder that stands for a project without targets, or "".
func (s *Side) MainProgram() string {
	if len(s.targets) != 1 || s.targets[0].Name != "" || s.targets[0].Program == "" {
		return ""
	}
	return s.opts.path(s.targets[0].Program)
}

// Use makes a target of each of some programs and manifests, unless the project has targets of its own.
func (s *Side) Use(paths ...string) {
	if len(s.Project.Config.Targets) > 0 {
		return
	}
	s.targets = nil
	for _, path := range paths {
		t := s.flags
		t.Name, t.AllowEmpty = disk.RealName(s.Project.Root, path), true
		if name := filepath.FromSlash(t.Name); isProgram(path) {
			t.Program = name
		} else {
			t.Path = name
		}
		s.targets = append(s.targets, t)
	}
}

// regenerate makes the packages of a copy of a project that does not commit them.
func regenerate(ctx context.Context, dir string) error {
	p, err := project.Find(dir)
	if err != nil || !p.LacksPackages() {
		return err
	}
	if confine.Is(ctx) {
		return errors.New("it has no generated packages, and the folder is not trusted to make them")
	}
	return Generate(ctx, p, false)
}

// Generate does what weft generate does, without a word. Models asks for those of a Crossplane project too.
func Generate(ctx context.Context, p *project.Project, models bool) error {
	plan, err := p.Plan(ctx, project.Options{Programs: RunnersOver(nil), Models: models})
	if err == nil {
		_, err = plan.Apply(ctx)
	}
	return err
}

// Close ends the engines, and removes any copy.
func (s *Side) Close() {
	if s.Workspace != nil {
		s.Workspace.Close()
	}
	if s.scratch != "" {
		_ = os.RemoveAll(s.scratch) // No result depends on it.
	}
}

// Keep leaves two sides only the targets of some names, each of which one must have. No names mean all.
func Keep(names []string, old, now *Side) error {
	// What a ref had may have been deleted since.
	if old.ref != "" && len(old.targets) > 0 && len(now.targets) == 1 && now.targets[0].Name == "" && !disk.Exists(now.opts.path(now.targets[0].Path+now.targets[0].Program)) {
		now.targets = nil
	}
	old.adopt(now)
	var all []string
	for _, s := range []*Side{old, now} {
		for _, t := range s.targets {
			all = append(all, t.Name)
		}
		s.targets = slices.DeleteFunc(s.targets, func(t Target) bool { return len(names) > 0 && !slices.Contains(names, t.Name) })
	}
	return checkNames(names, all)
}

// pairsOf matches the targets of two sides: by name, and the rest by their folders or their sources. Either of a pair may be nil.
func pairsOf(old, now *Side) (pairs [][2]*Target) {
	for i := range now.targets {
		pairs = append(pairs, [2]*Target{nil, &now.targets[i]})
	}
	left := slices.Clone(old.targets)
	for _, match := range []func(a, b Target) bool{
		func(a, b Target) bool { return a.Name == b.Name },
		func(a, b Target) bool { return a.Output != "" && a.Output == b.Output },
		func(a, b Target) bool {
			return a.Path == b.Path && a.Program == b.Program && slices.Equal(a.Arguments, b.Arguments)
		},
		func(a, b Target) bool {
			return len(old.targets) == 1 && len(now.targets) == 1 && (a.Name == "" || b.Name == "")
		},
	} {
		for i, t := range now.targets {
			if j := slices.IndexFunc(left, func(other Target) bool { return match(other, t) }); j >= 0 && pairs[i][0] == nil {
				pairs[i][0] = new(left[j])
				left = slices.Delete(left, j, j+1)
			}
		}
	}
	for i := range left {
		pairs = append(pairs, [2]*Target{&left[i], nil})
	}
	return pairs
}

// adopt gives the side of a ref that had no targets those of the working tree whose sources it has.
func (s *Side) adopt(now *Side) {
	if s.ref == "" || len(s.targets) != 1 || s.targets[0].Name != "" || len(now.targets) == 0 || now.targets[0].Name == "" {
		return
	}
	had := slices.DeleteFunc(slices.Clone(now.targets), func(t Target) bool { return !disk.Exists(s.Project.Root, t.Path+t.Program) })
	if len(had) > 0 || s.targets[0].Path != "" {
		s.targets = had
	}
}

// Named names the files of a copy as git does, such as main:envs/prod.k.
func (s *Side) Named(found diag.List) diag.List {
	if s.ref == "" {
		return found
	}
	shorten := strings.NewReplacer(project.Shown(s.scratch)+string(filepath.Separator), s.ref+":", s.scratch+string(filepath.Separator), s.ref+":").Replace
	return found.Moved(func(pos *diag.Position) { pos.File = shorten(pos.File) }).Map(func(d *diag.Diagnostic) { d.Message = shorten(d.Message) })
}
