package project

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/opencontainers/go-digest"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/oci"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/source"
)

// maxPackages is how many packages a project may depend on, directly or not.
const maxPackages = 500

// A Pin is what a dependency of a Crossplane project stood for.
type Pin struct {
	// Version is the tag of a package.
	Version string `yaml:"version,omitempty"`
	// Digest is a commit for a git repository.
	Digest string `yaml:"digest" weft:"required"`
}

// dependenciesDigest covers the project's entries, and their pins in a lock.
func (c *Crossplane) dependenciesDigest(lock *Lock) string {
	var keys []string
	for _, d := range c.Dependencies {
		keys = append(keys, d.key())
	}
	pins, _ := json.Marshal(lock.Dependencies) // They are strings.
	if len(lock.Dependencies) == 0 {
		pins = nil
	}
	return digest.FromString(fmt.Sprintf("%q %s", keys, pins)).String()
}

// source returns any dependency but a package as --schema would name it.
func (d Dependency) source() string {
	switch {
	case d.HTTP != nil:
		return d.HTTP.URL
	case d.K8s != nil:
		return source.BuiltinPrefix + d.K8s.Version
	}
	text := "git::" + strings.TrimSuffix(d.Git.Repository, "/")
	if path := strings.Trim(d.Git.Path, "/"); path != "" {
		text += "//" + path
	}
	if d.Git.Ref != "" {
		text += "?ref=" + (&url.URL{Path: d.Git.Ref}).EscapedPath()
	}
	return text
}

// key is that of its pin.
func (d Dependency) key() string {
	if d.Xpkg != nil {
		return d.Xpkg.Repository + " " + d.Xpkg.Version
	}
	return WithoutCredentials(d.source())
}

// A resolver fetches the dependencies of a Crossplane project.
type resolver struct {
	*Plan
	client fetch.Client
	// queue grows by what each package depends on.
	queue []wanted
	// taken has the version of each package's repository, as Crossplane installs only one.
	taken map[string]string
	pins  map[string]Pin
}

type wanted struct {
	Dependency
	// by is the package that depends on it, unless the project does.
	by oci.Reference
}

// dependencies returns the kinds of the project's dependencies and pins those, or returns the kinds that stand in for them.
func (plan *Plan) dependencies(ctx context.Context) ([]*schemas.Kind, error) {
	r := resolver{Plan: plan, client: fetch.Client{Policy: fetch.Refresh}, taken: map[string]string{}, pins: map[string]Pin{}}
	standsIn := len(plan.opts.Schemas) > 0
	for _, d := range plan.project.Crossplane.Dependencies {
		// Weft carries the built-in kinds.
		if !standsIn || d.K8s != nil {
			r.queue = append(r.queue, wanted{Dependency: d})
		}
	}
	var (
		lists    [][]*schemas.Kind
		problems diag.List
	)
	if standsIn {
		kinds, err := r.load(ctx, plan.opts.Schemas, source.Options{Programs: plan.programs, Stdin: plan.opts.Stdin})
		if err != nil {
			return nil, err
		}
		lists = append(lists, kinds)
	}
	for i := 0; i < len(r.queue) && ctx.Err() == nil; i++ {
		d := r.queue[i]
		kinds, err := r.fetch(ctx, d)
		if err != nil {
			problems = append(problems, d.Node.Problem(diag.InvalidInput, "%v", err))
		}
		lists = append(lists, kinds)
	}
	if len(problems) > 0 && !standsIn {
		problems[len(problems)-1].Message += "; offline, --schema SOURCE stands in for the dependencies"
	}
	if err := cmp.Or(ctx.Err(), problems.Err()); err != nil {
		return nil, err
	}
	if !standsIn {
		r.repin()
	}
	return firstOfEach(lists...), nil
}

func (r *resolver) repin() {
	for _, key := range slices.Sorted(maps.Keys(r.pins)) {
		old, now := r.lock.Dependencies[key], r.pins[key]
		if old.Digest != "" && old.Version != now.Version {
			r.Moved = append(r.Moved, fmt.Sprintf("%s: %s to %s", key, old.Version, now.Version))
		} else if old.Digest != "" && old != now {
			r.Moved = append(r.Moved, fmt.Sprintf("%s: %.19s to %.19s", key, old.Digest, now.Digest))
		}
	}
	r.lock.Dependencies = r.pins
}

func (r *resolver) load(ctx context.Context, sources []string, opts source.Options) ([]*schemas.Kind, error) {
	opts.Fetch, opts.AllowEmpty = &r.client, true
	loaded, err := source.Load(ctx, sources, opts)
	if err != nil {
		return nil, err
	}
	for text, pin := range loaded.Pins {
		r.pins[WithoutCredentials(text)] = Pin{Digest: pin}
	}
	r.Warnings = append(r.Warnings, loaded.Warnings...)
	return loaded.Kinds, nil
}

func (r *resolver) fetch(ctx context.Context, d wanted) ([]*schemas.Kind, error) {
	var pin Pin
	if !r.opts.Update {
		pin = r.lock.Dependencies[d.key()]
	}
	switch {
	case d.Xpkg != nil:
		return r.fetchPackage(ctx, d, pin)
	case d.K8s != nil:
		v, err := builtin.ParseVersion(d.K8s.Version)
		if err != nil {
			return nil, err
		}
		if v.Nearest != v.Minor {
			r.Warnings = append(r.Warnings, d.Node.Problem(diag.InvalidValue, "the models have the kinds of Kubernetes %s, the nearest that Weft knows", v.Nearest))
		}
		return r.load(ctx, []string{source.BuiltinPrefix + v.Nearest}, source.Options{})
	case d.HTTP != nil && !strings.HasPrefix(strings.ToLower(d.HTTP.URL), "http"):
		return nil, errors.New("its url must begin with https://")
	default:
		return r.load(ctx, []string{d.source()}, source.Options{Pins: map[string]string{d.source(): pin.Digest}})
	}
}

func (r *resolver) fetchPackage(ctx context.Context, d wanted, pin Pin) ([]*schemas.Kind, error) {
	repository := r.project.Crossplane.Address(d.Xpkg.Repository)
	if version, ok := r.taken[repository]; ok {
		if v, err := semver.NewVersion(version); err == nil {
			if c, err := semver.NewConstraint(d.Xpkg.Version); err == nil && !c.Check(v) {
				r.Warnings = append(r.Warnings, d.Node.Problem(diag.InvalidValue, "asks for %s, but the models have %s", d.key(), version))
			}
		}
		return nil, nil
	}
	if len(r.taken) == maxPackages {
		return nil, fmt.Errorf("the project depends on more than %d packages", maxPackages)
	}
	r.taken[repository] = ""
	ref, err := oci.Parse("oci://" + repository)
	if err == nil && d.by.Host != "" && fetch.IsLoopback(ref.Host) && !fetch.IsLoopback(d.by.Host) {
		err = errors.New("a package from elsewhere cannot name a registry on this machine")
	}
	if err == nil && pin.Digest == "" {
		pin, err = r.choose(ctx, ref, d.Xpkg.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot fetch %s: %w", d.key(), err)
	}
	r.taken[repository], r.pins[d.key()] = pin.Version, pin

	inputs, problems := source.Inputs(ctx, []string{"oci://" + repository + "@" + pin.Digest}, source.Options{Fetch: &r.client})
	for _, in := range inputs {
		problems = append(problems, r.follow(ctx, in, ref)...)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return r.load(ctx, nil, source.Options{Inputs: inputs})
}

// follow queues what a package depends on.
func (r *resolver) follow(ctx context.Context, in source.Input, from oci.Reference) diag.List {
	const metaGroup = "meta.pkg.crossplane.io"
	parts, problems := in.Parts(ctx, metaGroup)
	for _, part := range parts {
		docs, _ := part.Parse() // Loading reports them.
		for _, doc := range docs {
			for _, n := range doc.Root.Get("spec", "dependsOn").Items() {
				d := wanted{Dependency: Dependency{Origin: document.Origin{Node: n}}, by: from}
				if schemas.Group(doc.APIVersion) == metaGroup {
					if problems = append(problems, document.Decode(n, &d.Xpkg, document.Strict)...); d.Xpkg != nil {
						r.queue = append(r.queue, d)
					}
				}
			}
		}
	}
	return problems
}

// choose takes the highest tag within a range, as Crossplane does. What is no range, or has no such tag, is itself a tag or a digest.
func (r *resolver) choose(ctx context.Context, ref oci.Reference, version string) (Pin, error) {
	if pinned, err := digest.Parse(version); err == nil {
		return Pin{Digest: pinned.String()}, nil
	}
	tag := version
	if within, err := semver.NewConstraint(version); err == nil {
		tags, err := oci.Tags(ctx, r.client, ref)
		if err != nil {
			return Pin{}, err
		}
		highest := oci.Highest(slices.DeleteFunc(slices.Clone(tags), func(tag string) bool {
			v, err := semver.NewVersion(tag)
			return err != nil || !within.Check(v)
		}))
		if tag = cmp.Or(highest, version); !slices.Contains(tags, tag) {
			return Pin{}, errors.New("no tag is within that range")
		}
	}
	ref.Tag = tag
	artifact, err := oci.Pull(ctx, r.client, ref, "")
	if err != nil {
		return Pin{}, err
	}
	return Pin{Version: ref.Tag, Digest: artifact.Reference.Digest.String()}, nil
}

// Qualified returns the name of an image with a registry, which by default is that of the project's own CLI.
func (c *Crossplane) Qualified(image string) string {
	switch host, _, ok := strings.Cut(image, "/"); {
	case ok && isRegistry(host):
		return image
	case filepath.Base(c.File) == UpboundName:
		return "xpkg.upbound.io/" + image
	default:
		return "xpkg.crossplane.io/" + image
	}
}

// Address returns where an image is fetched from: the mirror with the longest prefix that matches, or else its own registry.
func (c *Crossplane) Address(image string) string {
	image = c.Qualified(image)
	from, to := "", ""
	for _, m := range c.mirrors {
		for _, match := range m.Match {
			if m.Rewrite.Prefix != "" && len(match.Prefix) > len(from) && strings.HasPrefix(image, match.Prefix) {
				from, to = match.Prefix, m.Rewrite.Prefix
			}
		}
	}
	return to + image[len(from):]
}
