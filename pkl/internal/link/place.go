package link

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/lazy"
)

// A place is where a module or a resource is.
type place struct {
	// scheme is file, package, modulepath, https, http or inline.
	scheme string
	// root is a package's HOST/PATH@VERSION, or a server's authority.
	root string
	// path is absolute, and has slashes.
	path  string
	query string
}

var (
	schemePrefix = lazy.Regexp(`^\w[\w+.-]*:`)
	inline       = place{scheme: "inline", path: "/text"}
)

func filePlace(name string) place {
	// A Windows path begins with its drive, and needs a slash before that.
	return place{scheme: "file", path: "/" + strings.TrimPrefix(filepath.ToSlash(name), "/")}
}

// file returns the path of a place on this machine.
func (p place) file() string {
	if drive := filepath.FromSlash(strings.TrimPrefix(p.path, "/")); filepath.IsAbs(drive) {
		return drive
	}
	return filepath.FromSlash(p.path)
}

func (p place) remote() bool { return p.scheme == "https" || p.scheme == "http" }

func (p place) with(name string) place {
	p.path, p.query = path.Clean("/"+name), ""
	return p
}

func (p place) url() string {
	u := p.scheme + "://" + p.root + (&url.URL{Path: p.path}).EscapedPath()
	if p.query != "" {
		u += "?" + p.query
	}
	return u
}

// String returns the URI that the user knows, without its secrets.
func (p place) String() string {
	switch {
	case p == inline:
		return engine.InlineName + ".pkl"
	case p.scheme == "package":
		return "package://" + p.root + "#" + p.path
	case p.scheme == "modulepath":
		return "modulepath:" + p.path
	case p.remote():
		return fetch.Redact(p.url())
	default:
		return p.url()
	}
}

// served returns the URI that pkl is given. All have one scheme, since pkl would
// not let another import a file, and would try to download a package for an error's sake.
func (p place) served() string {
	if p.scheme == "file" {
		return p.url()
	}
	return filePlace("/weft:" + p.scheme + "/" + hash(p.root, p.query)[:16] + p.path).url()
}

// locate resolves a reference in the module at from.
func (r *resolver) locate(ctx context.Context, from place, ref string) (place, error) {
	switch {
	case schemePrefix().MatchString(ref):
		return r.absolute(ref)
	case strings.HasPrefix(ref, "@") && !from.remote():
		name, rest, _ := strings.Cut(ref[1:], "/")
		root, err := r.dependency(ctx, from, name)
		// Dots stop at the dependency's root, with either of the slashes that Windows has.
		return root.with(root.path + path.Clean("/"+filepath.ToSlash(rest))), err
	case from == inline && r.project == nil:
		return place{}, lasting{fmt.Errorf("cannot find `%s`: an inline program has no folder, so name a dependency or a whole URI", ref)}
	case from == inline:
		from = filePlace(filepath.Join(r.project.dir, "inline"))
	}
	if ref == "..." || strings.HasPrefix(ref, ".../") {
		return r.above(ctx, from, ref)
	}
	if strings.HasPrefix(ref, "/") {
		return from.with(ref), nil
	}
	return from.with(path.Dir(from.path) + "/" + ref), nil
}

func (r *resolver) absolute(ref string) (place, error) {
	u, err := url.Parse(ref)
	if err != nil {
		return place{}, lasting{fmt.Errorf("`%s` is not a valid URI", fetch.Redact(ref))}
	}
	switch u.Scheme {
	case "file", "modulepath":
		if u.Opaque != "" || u.Host != "" && u.Host != "localhost" {
			return place{}, lasting{fmt.Errorf("`%s` must have a path that begins with a slash, and no host", ref)}
		}
		return place{scheme: u.Scheme}.with(u.Path), nil
	case "https", "http":
		p := place{scheme: u.Scheme, root: u.Host, path: u.Path, query: u.RawQuery}
		if u.User != nil {
			p.root = u.User.String() + "@" + u.Host
		}
		return p, nil
	case "package", "projectpackage":
		base, _, _ := strings.Cut(ref, "#")
		dep, err := parsePackage(base, "")
		if err == nil && !strings.HasPrefix(u.Fragment, "/") {
			err = fmt.Errorf("`%s` must end with a file, such as #/main.pkl", fetch.Redact(ref))
		}
		if err == nil {
			err = r.pin(dep)
		}
		return place{scheme: "package", root: dep.root}.with(u.Fragment), err
	default:
		return place{}, lasting{fmt.Errorf("nothing reads URIs that begin with `%s:`: %w", u.Scheme, fs.ErrNotExist)}
	}
}

// above finds a triple-dot reference, in the nearest folder above that of from.
func (r *resolver) above(ctx context.Context, from place, ref string) (place, error) {
	name := strings.TrimPrefix(ref[3:], "/")
	if name == "" {
		name = path.Base(from.path)
	}
	for dir := path.Dir(from.path); dir != "/" && !from.remote(); {
		dir = path.Dir(dir)
		candidate := from.with(dir + "/" + name)
		if _, err := r.content(ctx, candidate); candidate != from && !errors.Is(err, fs.ErrNotExist) {
			return candidate, err
		}
	}
	return place{}, lasting{fmt.Errorf("no folder above has `%s`: %w", name, fs.ErrNotExist)}
}
