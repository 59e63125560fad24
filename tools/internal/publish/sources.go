package publish

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/workspace"
)

// notContent is what a project holds beside the objects of its Configuration.
var notContent = []string{"examples", "vendored", "vendor", "knit", project.ConfigName, "kcl.yaml"}

var (
	// namesKind finds a kind as a string, a type or an import. It passes over the likes
	// of CompositionResponse and composition-resource-name, which are what steps name.
	namesKind = lazy.Regexp(`(?m)(["'](?:` + kindNames + `)["']|\b(?:` + kindNames + `)(?:\.pkl"|\s*\{)|^import crossplane\.apis\b)`)
	namesTest = lazy.Regexp(`\b(?:Composition|Operation|E2E)Test\b`)
)

const kindNames = "CompositeResourceDefinition|Composition|Configuration|ManagedResourceActivationPolicy|(?:Cron|Watch)?Operation"

// documents returns what the folder's YAML files hold, and what its programs yield.
func (j *job) documents(ctx context.Context, programs *workspace.Programs) ([]*document.Document, error) {
	files, err := j.read(ctx, j.dir, filter{essential: []string{metaFile}, skip: func(name string, isDir bool) bool {
		ext := path.Ext(name)
		// A name without an extension may be a link to a folder, which must not be lost in silence.
		return slices.Contains(notContent, name) || j.project != nil && !j.isProjectContent(name) || !isDir && engines.LanguageOf(name) == nil && ext != ".yaml" && ext != ".yml" && ext != ""
	}})
	if err != nil {
		return nil, err
	}
	for _, glob := range j.Programs {
		if !slices.ContainsFunc(files, func(f file) bool { return engines.LanguageOf(f.path) != nil && matches([]string{glob}, f.path) }) {
			return nil, fmt.Errorf("--program %s matches no program in %s", glob, j.dir)
		}
	}
	var (
		all      []*document.Document
		problems diag.List
	)
	for _, f := range files {
		place, data, ext := filepath.Join(j.dir, filepath.FromSlash(f.path)), f.data, path.Ext(f.path)
		var (
			docs  []*document.Document
			found diag.List
		)
		if lang := engines.LanguageOf(ext); lang != nil && j.runs(f, place) {
			if docs, err = programs.Objects(ctx, place, j.Arguments...); err != nil {
				return nil, err
			}
		} else if lang == nil && ext != "" {
			docs, found = document.Read(place, data)
		}
		all, problems = append(all, docs...), append(problems, found...)
	}
	return all, problems.Err()
}

// runs tells a program that yields objects from a step or a library, which cannot run alone.
func (j *job) runs(f file, place string) bool {
	switch {
	case len(j.Programs) > 0:
		return matches(j.Programs, f.path)
	case strings.HasSuffix(f.path, "_test.k"):
		return false
	case namesKind().Match(project.WithoutComments(f.data)):
		return true
	case workspace.IsStep(f.data) || namesTest().Match(f.data): // No one expects these to run.
		return false
	default:
		j.Warnings.Addf(diag.Position{File: place}, "", "not run, as it names no XRD or Composition; --program chooses the programs")
		return false
	}
}
