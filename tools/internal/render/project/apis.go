package project

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/source"
)

var lineComment = lazy.Regexp(`(?m)(^|\s)(#\s|//).*$`)

// WithoutComments returns a program of either language without its line comments.
func WithoutComments(text []byte) []byte { return lineComment().ReplaceAll(text, nil) }

// definitions returns the YAML files and the programs among the project's APIs that name an XRD.
func (c *Crossplane) definitions() (files []string) {
	walk(func(file string) {
		if !source.HoldsDocuments(file) && (!isProgram(file) || strings.HasSuffix(file, "_test.k")) {
			return
		}
		if text := document.Text(unsavedFile(c.overlay, file)); bytes.Contains(WithoutComments(text), []byte("Composite"+source.DefinitionMark)) {
			files = append(files, Shown(file))
		}
	}, c.APIs)
	return files
}

// ownKinds reads the project's XRDs. Without runners it leaves out those that are programs.
func (c *Crossplane) ownKinds(ctx context.Context, programs source.Runners) (*source.Result, error) {
	files := slices.DeleteFunc(c.definitions(), func(file string) bool { return programs == nil && isProgram(file) })
	return source.Load(ctx, files, source.Options{Programs: programs, Overlay: c.overlay, AllowEmpty: true})
}

// archives returns that of the models, if they are written.
func (c *Crossplane) archives() []string {
	if c == nil || c.written() == "" {
		return nil
	}
	return []string{Shown(filepath.Join(c.written(), archive.FileName))}
}

// renewals have the project's XRDs as they are now, whether or not there are models.
func (c *Crossplane) renewals(ctx context.Context, programs source.Runners) ([]source.Renewal, diag.List) {
	if c == nil {
		return nil, nil
	}
	own, err := c.ownKinds(ctx, programs)
	if err != nil {
		return nil, diag.Of(err).Coded(diag.UnusableSchema).Map(func(d *diag.Diagnostic) {
			d.Message = "the project's XRDs cannot be used as they are now: " + d.Message
		})
	}
	return []source.Renewal{{Archive: filepath.Join(c.written(), archive.FileName), Kinds: own.Kinds, Partial: true}}, nil
}
