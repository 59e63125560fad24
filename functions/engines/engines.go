// Package engines sets up the KCL and Pkl engines for a function or a command.
//
// [Flags] make an [engine.Config], [New] makes both engines from it and adds the
// libraries that Weft carries, and [Engines.Resolve] turns a program's source, as
// users write it in a function's config, into a request. Credentials live in that
// request's own fetch client, so one call never sees another's.
package engines

import (
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/kcl"
	"github.com/weft/weft/pkl"
)

// Options hold what is the same for all programs.
type Options struct {
	// Config is given to both engines.
	Config engine.Config
	// Libraries, if set, returns a language's further libraries. They win over those that Weft carries.
	Libraries func(language string) map[string]func(context.Context) (string, error)
	// Dir is where the relative paths of programs begin. Empty means the current folder.
	Dir string
	// Fetch gets sources and dependencies. Each request adds its credentials to a copy.
	Fetch fetch.Client
	// RefreshAfter is how long a tag, a branch or a URL is taken to stand for the
	// same content. Zero means for the life of the engines, which suits a command, and
	// less than zero for as long as it is in the cache.
	RefreshAfter time.Duration
}

// Engines holds an engine for each language. It is safe for concurrent use.
type Engines struct {
	kcl, pkl engine.Engine

	dir     string
	sandbox *engine.Sandbox
	// allowedEnv is as the user gave it, where the sandbox has * spelt out.
	allowedEnv []string
	fetch      fetch.Client
	ages       *ages
	shelf      *shelf
}

// New returns both engines. It starts no process and touches no file.
func New(opts Options) *Engines {
	e := &Engines{dir: opts.Dir, fetch: opts.Fetch, ages: &ages{limit: opts.RefreshAfter, answers: map[[sha256.Size]byte]func() (string, error){}}, shelf: &shelf{fetch: opts.Fetch}}
	if box := opts.Config.Sandbox; box != nil {
		e.allowedEnv = box.Env
		e.sandbox = &engine.Sandbox{Read: box.Read, Env: visibleVariables(box.Env), Network: box.Network}
	}
	config := func(lang *Language) engine.Config {
		c := opts.Config
		c.Sandbox, c.Libraries = e.sandbox, e.shelf.libraries(lang)
		if opts.Libraries != nil {
			maps.Copy(c.Libraries, opts.Libraries(lang.Name))
		}
		return c
	}
	e.kcl, e.pkl = kcl.New(config(KCL)), pkl.New(config(Pkl))
	return e
}

// In returns the same engines for programs whose relative paths begin in another folder.
func (e *Engines) In(dir string) *Engines {
	other := *e
	other.dir = dir
	return &other
}

// For returns the engine of a language.
func (e *Engines) For(lang *Language) engine.Engine {
	if lang == Pkl {
		return e.pkl
	}
	return e.kcl
}

// Close ends the processes of both engines.
func (e *Engines) Close() error {
	return errors.Join(e.kcl.Close(), e.pkl.Close(), e.shelf.close())
}
