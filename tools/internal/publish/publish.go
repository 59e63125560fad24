// Package publish makes a folder into a package, and puts it where users get it:
//
//	weft publish DIR DEST [--as FORM] [--name N] [--version V] [--force]
//
//	form           DEST                  result
//	kcl            oci://HOST/REPO[:TAG] the artifact that kcl mod add reads
//	kcl            a folder              NAME_VERSION.tgz
//	pkl            a folder              NAME@VERSION, its .zip, and a .sha256 of each
//	configuration  oci://HOST/REPO[:TAG] a Crossplane Configuration package
//	configuration  FILE.xpkg, a folder   the same, as crossplane xpkg build writes it
//
// The Configuration of a Crossplane project comes with a package for each embedded function (project.go).
//
// For Pkl, --base-uri package://HOST/PATH puts each package at PATH/NAME@VERSION,
// --base-url https://HOST/PATH is the folder of the zips and may hold {name} and
// {version}, and --dependency NAME=DIR|URI declares what PklProject does not.
//
// Each form has a file that builds the whole package in memory, from the files
// that files.go admits: not those that git ignores (ignored.go), unless the package
// needs them (needs.go). Only then does destination.go write. The same input gives
// the same bytes, which is how a repeated publish is told from an overwrite.
package publish

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/tools/internal/render/project"
)

// A Form is a sort of package.
type Form string

// The forms.
const (
	KCL           Form = "kcl"
	Pkl           Form = "pkl"
	Configuration Form = "configuration"
)

var kclManifest, pklManifest = engines.KCL.Manifest, engines.Pkl.Manifest

// Options adjust [Publish]. With the zero value, the folder decides everything.
type Options struct {
	Form Form
	// Name and Version override the package's own.
	Name, Version string
	// Force allows a version to be replaced.
	Force bool
	// Exclude are globs of files and folders to leave out.
	Exclude []string

	// BaseURI is what the URIs of Pkl packages begin with, and BaseURL the same for their zips.
	BaseURI, BaseURL string
	// Dependencies add to those of a PklProject. Each is a folder or a package URI.
	Dependencies map[string]string

	// Programs are globs of the programs of a Configuration. Empty means those that name an XRD or a Composition.
	Programs []string
	// Arguments are NAME=VALUE, for those programs.
	Arguments []string
	// Schemas stand in for the dependencies of a Crossplane project.
	Schemas []string
	// BaseImage is what its functions are built on, and DefaultImage the one to take without it.
	BaseImage, DefaultImage string

	// Login, if set, is used in place of the stored credentials.
	Login fetch.Credential
	// Fetch gives the limits and the trust of all transfers.
	Fetch fetch.Client
	// Log receives what programs print.
	Log io.Writer
}

// A Package is one that is now published.
type Package struct {
	// Address is a reference with its digest, a package URI, or a file.
	Address string
	// Unchanged is set if it was there already.
	Unchanged bool
}

// A Result lists the packages, each after those that it depends on.
type Result struct {
	Packages []Package
	Warnings diag.List
}

// A job is one call of [Publish].
type job struct {
	Options
	Result
	dir  string
	dest destination
	// project is nil unless dir is the root of a Crossplane project.
	project *project.Crossplane
	// ignoredAny is set once a file has been left out because git ignores it.
	ignoredAny bool
}

// Publish publishes the package in dir. An empty dest is the repository of a Crossplane project. The result has the warnings even after an error.
func Publish(ctx context.Context, dir, dest string, opts Options) (Result, error) {
	if !disk.IsDir(dir) {
		return Result{}, fmt.Errorf("%s is not a folder", shown(dir))
	}
	own, err := project.CrossplaneAt(dir)
	if err != nil {
		return Result{}, err
	}
	if dest == "" && own == nil {
		return Result{}, diag.UsageError("give DIR and DEST; only a Crossplane project says where it goes")
	} else if dest == "" {
		dest = "oci://" + own.Qualified(own.Repository)
	}
	to, err := parseDestination(dest)
	if err != nil {
		return Result{}, err
	}
	j := &job{Options: opts, dir: dir, dest: to, project: own}
	form, err := j.form()
	if err != nil {
		return Result{}, err
	}
	switch {
	case form != Pkl && (j.BaseURI != "" || j.BaseURL != "" || len(j.Dependencies) > 0):
		err = diag.UsageError("--base-uri, --base-url and --dependency are only for a Pkl package")
	case form != Configuration && (len(j.Programs)+len(j.Arguments) > 0 || to.xpkg):
		err = diag.UsageError("--program, -D and an .xpkg file are only for a Configuration")
	case (form != Configuration || own == nil) && (j.BaseImage != "" || len(j.Schemas) > 0):
		err = diag.UsageError("--base-image and --schema are only for a Crossplane project")
	case form == Pkl && to.registry:
		err = diag.UsageError("a Pkl package is served over https, so publish it to a folder")
	case form == KCL:
		err = j.kcl(ctx)
	case form == Pkl:
		err = j.pkl(ctx)
	case form == Configuration:
		err = j.configuration(ctx)
	default:
		err = diag.Usagef("--as must be kcl, pkl or configuration, not %q", form)
	}
	return j.Result, err
}

// shown hides the credentials of an address that was given in the wrong place.
func shown(arg string) string {
	if strings.Contains(arg, "://") {
		return fetch.Redact(arg)
	}
	return arg
}

func (j *job) form() (Form, error) {
	kcl, pkl, meta := disk.Leads(j.dir, kclManifest), disk.Leads(j.dir, pklManifest), disk.Leads(j.dir, metaFile)
	switch registry := j.dest.registry; {
	case j.Form != "":
		return j.Form, nil
	case j.dest.xpkg:
		return Configuration, nil
	case j.BaseURI != "":
		return Pkl, nil
	case j.project != nil:
		return Configuration, nil
	case kcl && !meta && (registry || !pkl):
		return KCL, nil
	case pkl && !registry && !kcl && !meta:
		return Pkl, nil
	case !kcl && (meta && (registry || !pkl) || registry && !pkl):
		return Configuration, nil
	case !kcl && !pkl:
		return "", diag.Usagef("%s has no %s, %s or %s; say what it is with --as", j.dir, kclManifest, pklManifest, metaFile)
	case !kcl && registry:
		return "", diag.UsageError("a Pkl package goes to a folder; to push its XRDs and Compositions, give --as configuration")
	default:
		return "", diag.UsageError(j.dir + " could be more than one sort of package; choose with --as kcl, pkl or configuration")
	}
}

// validName keeps a name safe as part of a file's name and of a URI.
var validName = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)

// checkIdentity judges the name and the version that a manifest and the flags add up to.
func checkIdentity(file, name, version string) error {
	var problems diag.List
	pos := diag.Position{File: file}
	if name == "" {
		problems.Addf(pos, "package.name", "is missing; set it, or give --name")
	} else if !validName().MatchString(name) {
		problems.Addf(pos, "package.name", "%q must be letters, digits, dots, dashes and underscores", name)
	}
	if version == "" {
		problems.Addf(pos, "package.version", "is missing; set it, or give --version")
	} else if _, err := semver.StrictNewVersion(version); err != nil {
		problems.Addf(pos, "package.version", "%q is not a semantic version, such as 1.2.3", version)
	}
	return problems.Err()
}

// version lets the flag be a git tag, since neither language allows the v.
func (j *job) version(own string) string {
	return cmp.Or(strings.TrimPrefix(j.Version, "v"), own)
}
