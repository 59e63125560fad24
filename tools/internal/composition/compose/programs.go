package compose

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/tools/internal/render/project"
	"github.com/weft/weft/tools/internal/report"
)

// programFields are where a step's input can name a program, and the extension of its files.
var programFields = []struct {
	path      []string
	extension string
}{
	{[]string{"spec", "source"}, ".k"},
	{[]string{"spec", "uri"}, ".pkl"},
	{[]string{"spec", "local", "file"}, ".pkl"},
}

// Programs returns a search of the steps' programs that are on disk, with relative paths
// starting at dir. What a step composes has no positions, so its text is all there is to go by.
func (c *Composition) Programs(dir string) Note {
	var tracers []*report.Tracer
	for _, s := range c.Spec.Pipeline {
		for _, field := range programFields {
			path, _, _ := unstructured.NestedString(s.Input, field.path...)
			if path == "" {
				continue
			}
			if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			switch info, err := os.Stat(path); {
			case err != nil:
			case info.IsDir():
				tracers = append(tracers, report.NewTracer(path, path, field.extension, project.Shown))
			case info.Mode().IsRegular() && filepath.Ext(path) == field.extension:
				tracers = append(tracers, report.NewTracer(path, filepath.Dir(path), field.extension, project.Shown))
			}
		}
	}
	return func(clues ...string) string {
		for _, clue := range clues {
			var notes []string
			for _, t := range tracers {
				if note := t.Note(clue); note != "" && !slices.Contains(notes, note) {
					notes = append(notes, note)
				}
			}
			if len(notes) > 0 {
				return strings.Join(notes, "")
			}
		}
		return ""
	}
}

// refusedItem is how the function names an item of a KCL program that it cannot use.
var refusedItem = regexp.MustCompile(`(?m)(?:KCL program: |^)items\[\d+\] \((\w+)`)

// Blame adds to a fatal result about items of a KCL program where items of those kinds are made.
func (n Note) Blame(err error) error {
	var notes []string
	for _, found := range refusedItem.FindAllStringSubmatch(err.Error(), -1) {
		if note := n(makers(found[1])...); !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	if len(notes) == 0 {
		return err
	}
	return fmt.Errorf("%w%s", err, strings.Join(notes, ""))
}

// fields adds to each problem of an object where its field is written, or else where one of the other texts is.
func (n Note) fields(problems diag.List, o *Object, others ...string) {
	if len(problems) == 0 {
		return
	}
	doc, _ := documentOf(o) // Judging has reported what is wrong with it.
	for i, p := range problems {
		var texts []string
		// Every resource has a spec, so that word tells nothing.
		if doc != nil && p.Field != "" && p.Field != "spec" {
			if field, rest := doc.Root.Locate(p.Field); rest == "" {
				texts = clues(field)
			}
		}
		problems[i].Message += n(append(texts, others...)...)
	}
}

// makers returns the ways in which KCL and Pkl begin an object of a kind.
func makers(kind string) []string {
	return []string{"." + kind + " {", "new " + kind + " {", "kind = " + strconv.Quote(kind)}
}

// choosers returns the texts that decide a kind's group: the import of its generated type, or its apiVersion.
func choosers(o *Object) []string {
	kind := o.GetKind()
	return []string{"." + strings.ToLower(kind) + "\n", "/" + kind + `.pkl"`, strconv.Quote(o.GetAPIVersion())}
}
