package impact

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/tools/internal/composition/cases"
	"github.com/weft/weft/tools/internal/composition/compose"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

// A side is one state of a project, with its XRs.
type side struct {
	*workspace.Side
	renderer    *compose.Renderer
	definitions []compose.Source
	// main is the program that would stand for the project.
	main     string
	subjects []*subject
	// doubts say what could not be read.
	doubts diag.List
}

// A subject is an XR with a Composition.
type subject struct {
	*cases.Case
	side *side
	// label names it in a report, and place says where it is written.
	label, place, composition string
}

func open(ctx context.Context, of *workspace.Side) *side {
	s := &side{Side: of, renderer: compose.New(compose.Options{})}
	if of.Workspace == nil || !of.IsRoot {
		return s
	}
	p := of.Project
	tests, examples := cases.Folders(p)
	if !s.isCrossplane() && !disk.IsDir(tests) && !disk.IsDir(examples) && of.MainProgram() == "" {
		return s
	}
	opts := of.Options()
	opts.Log = io.Discard
	s.renderer = compose.New(compose.Options{Workspace: opts})
	files, err := cases.Definitions(p)
	s.note(ctx, err)
	for _, file := range files {
		source, err := s.renderer.Source(ctx, file)
		s.definitions = append(s.definitions, source)
		s.note(ctx, err)
	}
	found, problems := cases.Examples(ctx, s.renderer, p, s.definitions)
	s.note(ctx, problems.Err())
	for _, c := range found {
		label := s.relative(c.File)
		if slices.ContainsFunc(found, func(other *cases.Case) bool { return other != c && other.File == c.File }) {
			label += fmt.Sprintf(" (%s by %s)", objects.Named(c.XR.Root).Name, c.Name)
		}
		s.add(c, label)
	}
	if s.main = of.MainProgram(); len(files) > 0 {
		s.addTests(ctx, project.Shown(p.Root))
	}
	return s
}

// retarget makes targets of the definitions of a Crossplane project, or of one whose main program is a step.
func (s *side) retarget(hasStep bool) {
	var paths []string
	if s.isCrossplane() {
		paths = slices.DeleteFunc([]string{s.Project.Crossplane.APIs, s.Project.Crossplane.Operations}, func(dir string) bool { return !disk.IsDir(dir) })
	} else if !hasStep || s.main == "" {
		return
	}
	for _, source := range s.definitions {
		if !s.isCrossplane() || engines.LanguageOf(source.File) != nil {
			paths = append(paths, source.File)
		}
	}
	s.Use(paths...)
}

func (s *side) isCrossplane() bool { return s.Workspace != nil && s.Project.Crossplane != nil }

func (s *side) addTests(ctx context.Context, dir string) {
	files, err := cases.Find(dir)
	s.note(ctx, err)
	for _, f := range slices.DeleteFunc(files, func(f cases.File) bool { return f.Units != nil || f.Skip != "" }) {
		all, err := cases.Read(ctx, s.renderer, f)
		s.note(ctx, err)
		for _, c := range slices.DeleteFunc(all, func(c *cases.Case) bool { return c.Skip != "" }) {
			if err := c.Load(ctx, s.renderer); err != nil {
				s.note(ctx, err)
			} else if c.XR != nil {
				s.add(c, c.Name)
			}
		}
	}
}

func (s *side) add(c *cases.Case, label string) {
	if slices.ContainsFunc(s.subjects, func(other *subject) bool { return other.label == label }) {
		label += " (" + s.relative(c.File) + ")"
	}
	added := &subject{Case: c, side: s, label: label}
	if composition, err := compose.FindComposition(c.Pipeline.File, c.Pipeline.Docs); err == nil {
		added.composition = composition.Metadata.Name
	}
	added.place = s.relative(c.File) + "\x00" + c.Name
	s.subjects = append(s.subjects, added)
}

func (s *side) relative(file string) string {
	return disk.RealName(s.Project.Root, file)
}

// hasStep reports whether a Composition runs the main program, which then cannot run by itself.
func (s *side) hasStep() bool {
	if s.main == "" {
		return false
	}
	for _, source := range s.definitions {
		c, err := compose.FindComposition(source.File, source.Docs)
		if err != nil {
			continue
		}
		for _, path := range c.Sources() {
			if at := disk.Real(disk.Under(filepath.Dir(source.File), path)); path != "" && (at == disk.Real(s.main) || at == disk.Real(filepath.Dir(s.main))) {
				return true
			}
		}
	}
	return false
}

func (s *side) note(ctx context.Context, err error) {
	if err != nil {
		s.doubts = append(s.doubts, s.doubt(ctx, "some XRs may not be compared", err)...)
	}
}

func (s *side) placed(ctx context.Context, err error) diag.List {
	return s.Named(s.renderer.Place(ctx, diag.Of(err)))
}

// doubt returns a warning with the first line of its cause.
func (s *side) doubt(ctx context.Context, message string, err error) diag.List {
	cause, _, _ := strings.Cut(s.placed(ctx, err)[0].Error(), "\n")
	return diag.List{{Severity: diag.Warning, Code: diag.NotCompared, Message: message, Related: []diag.Related{{Message: cause}}}}
}
