package engines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/git"
	"github.com/weft/weft/internal/fetch/oci"
	"github.com/weft/weft/internal/lazy"
)

// A Program is what a function's config says about the code to run.
type Program struct {
	// Language is KCL unless it is set.
	Language *Language
	// Source is the code itself, a path that is absolute or begins with a dot,
	// or an oci://, git, https:// or package:// address.
	Source string
	// Inline means that Source is code, whatever it looks like.
	Inline bool
	// Dependencies are as in [engine.Request].
	Dependencies string
	Credentials  Credentials
	// Insecure allows plain HTTP, for this program alone.
	Insecure bool
}

type sourceKind int

const (
	inlineSource sourceKind = iota
	localSource
	packageSource
	ociSource
	gitSource
	webSource
)

var bareFile = lazy.Regexp(`^[\w/-]+\.(k|pkl)$`)

func (p Program) kind() sourceKind {
	if p.Inline {
		return inlineSource
	}
	return classify(trimmed(p.Source))
}

// AllowsInsecure reports whether a config's annotations, which get looks up, allow plain HTTP.
func AllowsInsecure(get func(annotation string) string) bool {
	return slices.Contains([]string{"ok", "yes", "true", "1", "on"}, strings.ToLower(get("krm.kcl.dev/allow-insecure-source")))
}

// classify takes a source without the white space at its end, which YAML's block
// scalars add.
func classify(source string) sourceKind {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(source, prefix) }
	switch {
	case strings.Contains(source, "\n"), hasPrefix("//"), hasPrefix("/*"): // Pkl's comments look like paths.
		return inlineSource
	case hasPrefix("."), filepath.IsAbs(source):
		return localSource
	case strings.ContainsAny(source, " \t\""):
		return inlineSource
	case oci.Is(source):
		return ociSource
	case hasPrefix("package://"):
		return packageSource
	case hasPrefix("http") && namesArchive(source): // Its //PATH would pass for a repository's.
		return webSource
	case git.Is(source), git.IsBare(source):
		return gitSource
	case hasPrefix("file://"):
		return localSource
	case hasPrefix("https://"), hasPrefix("http://"):
		return webSource
	default:
		return inlineSource
	}
}

func namesArchive(source string) bool {
	address, _ := cutSubpath(source)
	_, format := cutParameter(source, "archive")
	return isArchive(fetch.Redact(address)) || format != ""
}

func trimmed(source string) string { return strings.TrimRight(source, " \t\r\n") }

// LanguageOfSource returns Pkl for a source that names a .pkl file or a Pkl package, and else KCL.
func LanguageOfSource(source string) *Language {
	source = trimmed(source)
	name, _, _ := strings.Cut(source, "?")
	if kind := classify(source); kind == packageSource || kind != inlineSource && strings.HasSuffix(name, Pkl.Extension()) {
		return Pkl
	}
	return KCL
}

var userInformation = lazy.Regexp(`://[^/]*@`)

// Redact returns a source without the parts of an address that may hold credentials.
func Redact(source string) string {
	if kind := classify(trimmed(source)); kind == inlineSource || kind == localSource {
		return source
	}
	address, _, _ := strings.Cut(trimmed(source), "?")
	return userInformation().ReplaceAllString(address, "://")
}

// Resolve fetches a program if it is remote, and returns a request to which the
// caller adds inputs.
func (e *Engines) Resolve(ctx context.Context, p Program) (engine.Request, error) {
	p.Language = cmp.Or(p.Language, KCL)
	source := trimmed(p.Source)
	client, err := e.clientFor(p, source)
	if err != nil {
		return engine.Request{}, err
	}
	req := engine.Request{Dir: e.dir, Dependencies: p.Dependencies, Fetch: client}
	switch kind := p.kind(); {
	case source == "":
		err = errors.New("the source must not be empty")
	case kind == inlineSource && !p.Inline && bareFile().MatchString(source):
		err = fmt.Errorf("a path must be absolute or begin with a dot: write ./%s", source)
	case kind == inlineSource:
		req.Text = p.Source
	case kind == localSource:
		req.File, err = e.localPath(source, p.Language)
	case kind == packageSource && p.Language != Pkl:
		err = errors.New("a package:// source is a Pkl program, not a KCL one")
	case kind == packageSource:
		req.URI = source
	default:
		if req.File, err = e.fetchFresh(ctx, client, p.Language, source); err != nil {
			err = fmt.Errorf("cannot fetch %s: %w", Redact(source), err)
		} else if kind == webSource && importsNeighbours(req.File, source) {
			req.File, req.URI = "", source
		}
	}
	if err != nil {
		return engine.Request{}, err
	}
	return req, nil
}

func (e *Engines) localPath(source string, lang *Language) (string, error) {
	if strings.HasPrefix(source, "file://") {
		u, err := url.Parse(source)
		if err != nil {
			return "", fetch.Scrub(err)
		}
		source = filepath.FromSlash(u.Path)
	}
	info, err := os.Stat(e.Path(source))
	if err != nil {
		return "", fmt.Errorf("cannot read the program: %w", err)
	}
	// A syntax error quotes its file, which would show any file of the host, such as a TLS key.
	if extension := lang.Extension(); !info.IsDir() && filepath.Ext(source) != extension {
		return "", fmt.Errorf("the source %s must be a folder or a %s file", source, extension)
	}
	return source, nil
}

// Path returns the place of a path that a program's config gives.
func (e *Engines) Path(name string) string {
	if e.dir == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(e.dir, name)
}
