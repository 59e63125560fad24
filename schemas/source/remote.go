package source

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/git"
)

// fetched is what resolving remote sources has to tell besides their inputs.
type fetched struct {
	mu       sync.Mutex // Downloads end in parallel.
	pins     map[string]string
	warnings diag.List
}

func (f *fetched) pin(source, pin string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pins == nil {
		f.pins = make(map[string]string)
	}
	f.pins[source] = pin
}

func (f *fetched) addTo(r *Result) *Result {
	r.Pins, r.Warnings = f.pins, slices.Concat(r.Warnings, f.warnings).Sorted()
	return r
}

func (r *resolver) client() fetch.Client {
	return *cmp.Or(r.opts.Fetch, &fetch.Client{Policy: fetch.Refresh})
}

func (r *resolver) failed(name, verb string, err error) {
	r.problems.Addf(diag.Position{File: name}, "", "cannot %s: %v", verb, err)
}

// isGit gives way to a local path that only looks like a repository's address.
func isGit(source string) bool {
	if !git.Is(source) {
		return false
	}
	_, err := os.Stat(source)
	return isURL(source) || err != nil
}

// git resolves a folder or a file of a repository.
func (r *resolver) git(ctx context.Context, source string) {
	s, err := git.Parse(source)
	if err != nil {
		name, _, _ := strings.Cut(displayName(source), "?")
		r.failed(name, "fetch", err)
		return
	}
	checkout, err := git.Fetch(ctx, r.client(), s, r.opts.Pins[source])
	if err != nil {
		r.failed(s.String(), "fetch", err)
		return
	}
	r.opts.fetched.pin(source, checkout.Commit)
	r.within(checkout.Root, s.Repository+"//", func() {
		if isPackageFile(checkout.Path) {
			r.packageFile(ctx, checkout.Path)
		} else {
			r.path(ctx, checkout.Path)
		}
	})
}

// within runs resolve on files under a folder of the cache, and then puts prefix
// in place of that folder in all their names.
func (r *resolver) within(dir, prefix string, resolve func()) {
	notes := r.opts.fetched
	inputs, problems, warnings := len(r.inputs), len(r.problems), len(notes.warnings)
	resolve()
	rename := func(name *string) {
		if inner, ok := strings.CutPrefix(*name, dir); ok {
			*name = strings.TrimSuffix(prefix+strings.TrimPrefix(filepath.ToSlash(inner), "/"), "//")
		}
	}
	for i := inputs; i < len(r.inputs); i++ {
		in := &r.inputs[i]
		in.fetched = true
		rename(&in.name)
		if read := in.sibling; read != nil {
			// A reference must not reach the files of the machine that fetched it.
			in.sibling = func(from, target string) (string, []byte, error) {
				inner, ok := strings.CutPrefix(from, prefix)
				if !ok || !filepath.IsLocal(filepath.Join(filepath.Dir(inner), target)) || path.IsAbs(target) || filepath.IsAbs(target) {
					return "", nil, errors.New("it lies outside the source")
				}
				name, data, err := read(dir+string(filepath.Separator)+inner, target)
				if problem, ok := errors.AsType[diag.Diagnostic](err); ok {
					rename(&problem.Pos.File)
					err = problem
				}
				rename(&name)
				return name, data, err
			}
		}
	}
	for i := problems; i < len(r.problems); i++ {
		rename(&r.problems[i].Pos.File)
	}
	for i := warnings; i < len(notes.warnings); i++ {
		rename(&notes.warnings[i].Pos.File)
	}
}
