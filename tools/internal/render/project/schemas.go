package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/git"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/source"
)

// baseKinds are what the k8s package holds in a project that did not ask for it,
// but whose packages need its ObjectMeta.
var baseKinds = []string{"core/ConfigMap", "core/Namespace", "core/Secret", "core/ServiceAccount"}

// IsLocal reports whether a source or a repository is a path.
func IsLocal(s string) bool {
	if _, err := os.Stat(s); err == nil {
		return true
	}
	return !strings.Contains(s, "://") && !git.Is(s) && !strings.HasPrefix(s, source.BuiltinPrefix) && !strings.HasPrefix(s, source.ClusterPrefix)
}

func (plan *Plan) schemas(ctx context.Context, s Schemas) error {
	p, folder := plan.project, s.Folder()
	locked := p.Lock.Packages[folder]
	anew := plan.opts.Update || plan.opts.Only == folder
	now := Locked{Entry: s.digest(), Local: p.schemasDigest(s)}
	// A cluster cannot be pinned, so its package stands for it until an update.
	if !anew && locked.Entry == now.Entry && !differs(locked.Local, now.Local) && disk.Exists(p.path(folder), gen.IndexFile) && slices.ContainsFunc(s.Sources, func(text string) bool { return strings.HasPrefix(text, source.ClusterPrefix) }) {
		plan.lock.Packages[folder], plan.sharesMeta = locked, plan.sharesMeta || s.Language == ""
		return nil
	}
	client := plan.client(folder, s.Login, s.Sources...)
	sources, held := p.pinned(s)
	if anew {
		clear(held)
	}
	loaded, err := source.Load(ctx, sources, source.Options{Include: s.Include, Fetch: &client, Pins: held, Programs: plan.programs})
	if err != nil {
		// A path that is not there is a mistake in the entry, so the error belongs there.
		for i, text := range s.Sources {
			if _, statErr := os.Stat(p.path(text)); IsLocal(text) && errors.Is(statErr, fs.ErrNotExist) {
				err = fmt.Errorf("cannot read %s: no such file or folder%s", Shown(p.path(text)), disk.Hint(p.path(text), "", disk.Within(p.Root)))
				return fieldError{err, s.written.Follow(document.Route{}.Field("sources").Item(i))}
			}
		}
		return err
	}
	pins := map[string]string{}
	for text, pin := range loaded.Pins {
		pins[WithoutCredentials(text)] = pin
	}
	for _, text := range slices.Sorted(maps.Keys(pins)) {
		if old := locked.Sources[text]; old != "" && old != pins[text] {
			plan.Moved = append(plan.Moved, fmt.Sprintf("%s: %.19s to %.19s", text, old, pins[text]))
		}
	}
	now.Sources = pins
	plan.lock.Packages[folder] = now
	plan.compare(ctx, s.Name, folder, loaded.Kinds)
	plan.packages[folder], err = plan.generate(folder, s.Name, engines.LanguageNamed(s.Language), loaded)
	return err
}

// generate compiles a package that lies at a folder. Without a language of its own
// it has the project's, and shares the project's ObjectMeta.
func (plan *Plan) generate(folder, name string, own *engines.Language, loaded *source.Result) ([]gen.File, error) {
	opts := gen.Options{Name: name, Definitions: loaded.Definitions, Augments: loaded.Augments}
	if own == nil && !slices.ContainsFunc(loaded.Kinds, (*schemas.Kind).IsBuiltin) {
		plan.sharesMeta = true
		opts.K8s = &gen.Dependency{Path: strings.Repeat("../", strings.Count(folder, "/")+1) + k8sDir, Undeclared: true}
	}
	pkg, err := cmp.Or(own, plan.project.Config.Language).Generate(loaded.Kinds, opts)
	if err != nil {
		return nil, err
	}
	plan.Warnings = slices.Concat(plan.Warnings, loaded.Warnings, loaded.Limits, pkg.Limits)
	return pkg.Files, nil
}

// k8s adds the package that all others share, if anything needs it.
func (plan *Plan) k8s(ctx context.Context) error {
	p := plan.project
	_, had := p.Lock.Packages[k8sDir]
	whole := p.Config.K8sTypes || plan.importsK8s
	if p.Config.Language == nil || plan.packages[k8sDir] != nil || !whole && !plan.sharesMeta && !had {
		return nil
	}
	if p.Config.Language == engines.KCL {
		file, text, err := plan.manifest(consumer{".", engines.KCL})
		if err != nil {
			return err
		}
		edited, own, err := withDependency(Shown(file), text, k8sName)
		if err == nil && !own && p.Config.K8sTypes {
			err = fmt.Errorf("%s already has a dependency k8s; remove it, so that the project's own takes its place", Shown(file))
		}
		if err != nil || !own {
			return err
		}
		plan.edits[file] = edited
	}
	minor, opts := p.Config.version().Nearest, source.Options{}
	if p.Config.K8s == "" {
		// The package stays as it is when the default moves.
		minor = cmp.Or(p.Lock.Packages[k8sDir].Version, minor)
	}
	if !whole {
		opts.Include = baseKinds
	}
	loaded, err := source.Load(ctx, []string{source.BuiltinPrefix + minor}, opts)
	if err != nil {
		return err
	}
	plan.lock.Packages[k8sDir] = Locked{Version: minor}
	if minor != p.Lock.Packages[k8sDir].Version {
		plan.compare(ctx, "k8s", k8sDir, loaded.Kinds)
	}
	plan.packages[k8sDir], err = plan.generate(k8sDir, "k8s", p.Config.Language, loaded)
	return err
}

// vendoredKinds returns what a package was last generated from, as far as it can be read.
func (plan *Plan) vendoredKinds(folder string) []*schemas.Kind {
	data, _ := disk.ReadRegular(filepath.Join(plan.project.path(folder), archive.FileName))
	a, err := archive.Open(data)
	if err != nil {
		return nil
	}
	return kindsOf(a)
}

func kindsOf(a *archive.Archive) (kinds []*schemas.Kind) {
	for _, id := range a.List() {
		if k, err := a.Kind(id.APIVersion, id.Kind); err == nil {
			kinds = append(kinds, k)
		}
	}
	return kinds
}

// client returns a client with an entry's credentials, for the hosts of its sources.
func (plan *Plan) client(folder string, login Login, sources ...string) fetch.Client {
	credential := login.Credential()
	if plan.opts.Only == folder && plan.opts.Login.Password != "" {
		credential = plan.opts.Login
	}
	return fetch.Client{Policy: fetch.Refresh, Credentials: credentialsFor(credential, sources...)}
}

// Credential returns what the variables hold.
func (l Login) Credential() fetch.Credential {
	return fetch.Credential{Username: os.Getenv(l.UsernameEnv), Password: os.Getenv(l.PasswordEnv)}
}

var hostOf = regexp.MustCompile(`^(?:git::)?(?:[a-z]+://)?(?:[^/@]*@)?([^/?]+)`)

func credentialsFor(credential fetch.Credential, sources ...string) fetch.Credentials {
	credentials := fetch.Credentials{}
	for _, text := range sources {
		if m := hostOf.FindStringSubmatch(text); m != nil && credential.Password != "" && !IsLocal(text) {
			credentials[m[1]] = credential
		}
	}
	return credentials
}

// K8sDir returns the absolute folder of the package of built-in kinds, which KCL imports as k8s.
func (p *Project) K8sDir() string { return p.path(k8sDir) }

// PackageDirs returns the absolute folders in which the project may have types for kinds.
func (p *Project) PackageDirs() []string {
	dirs := []string{p.K8sDir()}
	for _, s := range p.Config.Schemas {
		dirs = append(dirs, p.path(s.Folder()))
	}
	for _, c := range p.Config.Charts {
		dirs = append(dirs, p.path(c.Folder()+"/"+crdsDir))
	}
	return dirs
}

// Archives returns the paths of the schemas of the project's packages, but for
// the built-in ones.
func (p *Project) Archives() (paths []string) {
	for _, dir := range p.PackageDirs()[1:] {
		if path := filepath.Join(dir, archive.FileName); disk.Exists(path) {
			paths = append(paths, Shown(path))
		}
	}
	return append(paths, p.Crossplane.archives()...)
}

// AugmentSources returns the project's local sources that are files of augments.
// Packages do not carry those.
func (p *Project) AugmentSources() (paths []string) {
	for _, s := range p.Config.Schemas {
		for _, text := range s.Sources {
			if IsLocal(text) && source.IsAugmentFile(p.path(text)) {
				paths = append(paths, Shown(p.path(text)))
			}
		}
	}
	return paths
}

// Kinds lists those in the packages of the project's schemas.
func (p *Project) Kinds() (ids []archive.ID) {
	for _, s := range p.Config.Schemas {
		data, _ := os.ReadFile(filepath.Join(p.path(s.Folder()), archive.FileName))
		if a, err := archive.Open(data); err == nil { // A missing package is reported as stale, and a damaged one by the check.
			ids = append(ids, a.List()...)
		}
	}
	return ids
}
