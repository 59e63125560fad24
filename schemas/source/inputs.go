package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/await"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/oci"
)

// An Input is one stream of documents.
type Input struct {
	name string // For positions, so it holds no credentials.
	read func(ctx context.Context) ([]byte, error)
	// regular marks a file that is cheap to read again, unlike a pipe or a download.
	regular bool
	// fetched marks one in the cache, whose name is no path.
	fetched bool
	// named marks an input that the user gave itself, and not by its folder.
	named bool
	// sibling, if set, reads the file at a path relative to the file from.
	sibling func(from, path string) (name string, data []byte, err error)
	// load, if set, yields the input's kinds in place of its documents.
	load func(ctx context.Context, include filter) []*outcome
}

// A scheme is one way to write a source.
type scheme struct {
	matches func(source string) bool
	resolve func(r *resolver, ctx context.Context, source string)
}

// The first scheme that matches is used.
var schemes = []scheme{
	{func(s string) bool { return s == "-" }, (*resolver).stdin},
	{isGit, (*resolver).git},
	{oci.Is, (*resolver).oci},
	{isPackageFile, (*resolver).packageFile},
	{func(s string) bool { return strings.HasPrefix(s, BuiltinPrefix) }, (*resolver).builtin},
	{func(s string) bool { return strings.HasPrefix(s, ClusterPrefix) }, (*resolver).cluster},
	{regexp.MustCompile(`^(?i)https?://`).MatchString, (*resolver).https},
	{isURL, (*resolver).unsupported},
	{func(string) bool { return true }, (*resolver).local},
}

var isURL = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.:-]+://`).MatchString

type resolver struct {
	opts     Options
	inputs   []Input
	problems diag.List
	visited  map[string]bool // Files and folders, by their real paths.
}

// resolve lists the inputs of sources, each once.
func resolve(ctx context.Context, sources []string, opts Options) ([]Input, diag.List) {
	r := resolver{opts: opts, visited: make(map[string]bool)}
	seen := make(map[string]bool)
	for _, source := range sources {
		if !seen[source] {
			i := slices.IndexFunc(schemes, func(s scheme) bool { return s.matches(source) })
			before := len(r.inputs)
			if schemes[i].resolve(&r, ctx, source); len(r.inputs) == before+1 {
				r.inputs[before].named = true
			}
		}
		seen[source] = true
	}
	for i, in := range r.inputs {
		if text, ok := opts.Overlay.Unsaved(in.name); ok {
			r.inputs[i].read = Bytes(in.name, []byte(text)).read
		}
	}
	return r.inputs, r.problems
}

// displayName returns a source as messages may show it.
func displayName(source string) string {
	switch {
	case source == "-":
		return "<stdin>"
	case isURL(source):
		return fetch.Redact(source)
	default:
		return source
	}
}

func (r *resolver) stdin(_ context.Context, source string) {
	r.inputs = append(r.inputs, Input{name: displayName(source), read: func(ctx context.Context) ([]byte, error) {
		if r.opts.Stdin == nil {
			return nil, errors.New("standard input is not available here")
		}
		return await.Result(ctx, func() ([]byte, error) { return document.ReadAll(r.opts.Stdin) })
	}})
}

func (r *resolver) https(_ context.Context, source string) {
	r.inputs = append(r.inputs, Input{name: displayName(source), read: func(ctx context.Context) ([]byte, error) {
		file, err := r.client().Download(ctx, source, r.opts.Pins[source])
		if err != nil {
			return nil, err
		}
		r.opts.fetched.pin(source, file.Digest.String())
		data, err := document.ReadFile(file.Path)
		if err == nil && isWebPage(data) {
			return nil, errors.New("this is a web page; use the address of the raw file")
		}
		return data, err
	}})
}

var isWebPage = regexp.MustCompile(`^\s*(?i:<!doctype html|<html)`).Match

func (r *resolver) unsupported(_ context.Context, source string) {
	r.problems.Addf(diag.Position{File: displayName(source)}, "", "a remote source must be an https URL, a git URL or oci://")
}

// unreadable words the failure to read an input. The position names the file,
// so the error's own copy of the name is dropped.
func unreadable(name string, err error) diag.Diagnostic {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // A wrapped one is about another file.
		err = pathErr.Err
	}
	if errors.Is(err, os.ErrNotExist) {
		err = errors.New("no such file or folder")
	}
	return diag.Diagnostic{Pos: diag.Position{File: name}, Message: fmt.Sprintf("cannot read: %v", err)}
}
