package publish

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/disk"

	"github.com/gobwas/glob"
	"github.com/opencontainers/go-digest"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/pkl"
	"github.com/weft/weft/tools/internal/render/project"
)

type pklMetadata struct {
	Name         string                   `json:"name"`
	URI          string                   `json:"packageUri"`
	Version      string                   `json:"version"`
	ZipURL       string                   `json:"packageZipUrl"`
	ZipChecksums pklChecksums             `json:"packageZipChecksums"`
	Dependencies map[string]pklDependency `json:"dependencies"`
	pklDetails
}

// A pklPacker packs projects itself. pkl project package cannot be given another
// version or address, follows links, and refuses imports of the libraries that Weft carries.
// Unlike that command, it runs no apiTests and records no annotations.
type pklPacker struct {
	*job
	bundles []bundle
	// packed is keyed by the name of the metadata file.
	packed map[string]pklDependency
}

func (j *job) pkl(ctx context.Context) error {
	if j.BaseURI != "" && !isAddress(j.BaseURI, "package") || j.BaseURL != "" && !isAddress(j.BaseURL, "https") {
		return diag.UsageError("write --base-uri package://HOST/PATH and --base-url https://HOST/PATH, without credentials or a query")
	}
	root, err := loadProject(ctx, j.dir)
	if err != nil {
		return err
	}
	root.Package.Name = cmp.Or(j.Name, root.Package.Name)
	for name, source := range j.Dependencies {
		if strings.Contains(source, "://") {
			root.Dependencies[name] = pklProject{pklDependency: pklDependency{URI: source}}
		} else if root.Dependencies[name], err = loadProject(ctx, source); err != nil {
			return err
		}
	}
	p := &pklPacker{job: j, packed: map[string]pklDependency{}}
	if _, err := p.pack(ctx, root); err != nil {
		return err
	}
	return j.write(j.dest.path, p.bundles...)
}

func isAddress(text, scheme string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Scheme == scheme && u.Host != "" && u.User == nil && !strings.ContainsAny(text, "?# ")
}

// pack packs a project after its local dependencies, whose checksums it needs.
func (p *pklPacker) pack(ctx context.Context, proj pklProject) (pklDependency, error) {
	dir, err := proj.folder()
	if err != nil {
		return pklDependency{}, err
	}
	dir = project.Shown(dir)
	meta, err := p.metadata(dir, proj)
	if err != nil {
		return pklDependency{}, err
	}
	files, err := p.files(ctx, dir, proj)
	if err != nil {
		return pklDependency{}, err
	}
	imported := p.imports(dir, proj, files)
	for _, name := range slices.Sorted(maps.Keys(proj.Dependencies)) {
		dependency := proj.Dependencies[name]
		dependency.imported = imported[name]
		resolve := p.pack
		switch {
		case dependency.File == "":
			resolve = p.remote
		case dependency.isLibrary() && p.BaseURI == "":
			resolve = p.library
		}
		if meta.Dependencies[name], err = resolve(ctx, dependency); err != nil {
			return pklDependency{}, fmt.Errorf("dependency %s: %w", name, err)
		}
	}
	archive, err := zipOf(files)
	if err != nil {
		return pklDependency{}, err
	}
	meta.ZipChecksums.SHA256 = digest.FromBytes(archive).Encoded()
	text, err := json.MarshalIndent(meta, "", "  ")
	if err != nil {
		return pklDependency{}, err
	}
	base := meta.Name + "@" + meta.Version
	dep := pklDependency{URI: meta.URI, Checksums: pklChecksums{digest.FromBytes(text).Encoded()}}
	if other, ok := p.packed[base]; ok {
		if other != dep {
			return dep, fmt.Errorf("%s and another project are both %s; rename one", dir, base)
		}
		return dep, nil
	}
	p.packed[base] = dep
	p.bundles = append(p.bundles, bundle{address: meta.URI, files: []file{
		{base + ".zip", archive}, {base + ".zip.sha256", []byte(meta.ZipChecksums.SHA256)},
		{base + ".sha256", []byte(dep.Checksums.SHA256)}, {base, text},
	}})
	return dep, nil
}

// metadata lays the flags over what a project says of itself.
func (p *pklPacker) metadata(dir string, proj pklProject) (pklMetadata, error) {
	own, place := proj.Package, filepath.Join(dir, pklManifest)
	meta := pklMetadata{
		Name: cmp.Or(own.Name, filepath.Base(disk.Real(dir))), Version: p.version(own.Version),
		Dependencies: map[string]pklDependency{}, pklDetails: own.pklDetails,
	}
	if own.BaseURI == "" && p.BaseURI == "" {
		return meta, fmt.Errorf("%s has no package block; add one, or give --base-uri and --version", place)
	}
	if err := checkIdentity(place, meta.Name, meta.Version); err != nil {
		return meta, err
	}
	base := meta.Name + "@" + meta.Version
	under := func(prefix string) string {
		return strings.NewReplacer("{name}", meta.Name, "{version}", meta.Version).Replace(strings.TrimRight(prefix, "/")) + "/" + base
	}
	meta.URI = own.BaseURI + "@" + meta.Version
	meta.ZipURL = own.ZipURL
	if p.BaseURI != "" {
		meta.URI = under(p.BaseURI)
	}
	switch {
	case p.BaseURL != "":
		meta.ZipURL = under(p.BaseURL) + ".zip"
	case p.BaseURI != "":
		meta.ZipURL = metadataURL(meta.URI) + ".zip"
	case p.Name != "" && !strings.HasSuffix(own.BaseURI, "/"+meta.Name):
		return meta, diag.UsageError("--name changes the address of a Pkl package, so it needs --base-uri")
	case meta.Version != own.Version:
		// Only the path is changed, since a host such as 10.0.0.1 may hold the version too.
		host, rest, _ := strings.Cut(strings.TrimPrefix(own.ZipURL, "https://"), "/")
		if !strings.Contains(rest, own.Version) {
			return meta, fmt.Errorf("%s: packageZipUrl does not hold the version, so --version needs --base-url", place)
		}
		meta.ZipURL = "https://" + host + "/" + strings.ReplaceAll(rest, own.Version, meta.Version)
	}
	for _, address := range []string{meta.URI, meta.ZipURL} {
		if u, err := url.Parse(address); err != nil || u.User != nil {
			return meta, fmt.Errorf("%s: an address of the package is malformed or holds credentials", place)
		}
	}
	return meta, nil
}

func metadataURL(uri string) string { return "https" + strings.TrimPrefix(uri, "package") }

// remote pins a dependency by the checksum of its metadata: the one that is declared, or else the server's.
func (p *pklPacker) remote(ctx context.Context, dep pklProject) (pklDependency, error) {
	uri, sum, _ := strings.Cut(dep.URI, "::sha256:")
	if !isAddress(uri, "package") || !strings.Contains(uri, "@") {
		return pklDependency{}, fmt.Errorf("%s must be package://HOST/PATH@VERSION, without credentials", fetch.Redact(uri))
	}
	if sum = cmp.Or(dep.Checksums.SHA256, sum); sum == "" {
		if carried, err := p.carried(ctx, uri); carried.URI == uri || err != nil {
			return carried, err
		}
		got, err := p.Fetch.Download(ctx, metadataURL(uri), "")
		if err != nil {
			return pklDependency{}, fmt.Errorf("cannot get %s: %w", uri, err)
		}
		if text, err := os.ReadFile(got.Path); err != nil || !json.Valid(text) {
			return pklDependency{}, fmt.Errorf("%s is not the metadata of a package", uri)
		}
		sum = got.Digest.Encoded()
	}
	return pklDependency{URI: uri, Checksums: pklChecksums{sum}}, nil
}

func (p *pklPacker) files(ctx context.Context, dir string, proj pklProject) ([]file, error) {
	pos := diag.Position{File: filepath.Join(dir, pklManifest)}
	var excluded []glob.Glob
	for _, pattern := range append([]string{pklManifest, pklManifest + ".deps.json"}, proj.Package.Exclude...) {
		g, err := glob.Compile(pattern, '/')
		if err != nil {
			return nil, diag.List{{Pos: pos, Field: "package.exclude", Message: fmt.Sprintf("%q is not a valid glob", pattern)}}
		}
		excluded = append(excluded, g)
	}
	files, err := p.read(ctx, dir, filter{essential: proj.imported, needs: pklNeeds, skip: func(name string, _ bool) bool {
		return slices.ContainsFunc(excluded, func(g glob.Glob) bool { return g.Match(name) }) || proj.hasCopyAt(dir, name)
	}})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(files, isPkl) {
		return nil, fmt.Errorf("%s has no .pkl file to publish", dir)
	}
	return files, nil
}

func isPkl(f file) bool { return path.Ext(f.path) == ".pkl" }

// imports returns the modules that files import from each dependency, and warns of those that are not declared.
func (p *pklPacker) imports(dir string, proj pklProject, files []file) map[string][]string {
	all := map[string][]string{}
	for _, f := range files {
		if !isPkl(f) {
			continue
		}
		imports, _ := pkl.References(string(f.data))
		for _, ref := range imports {
			first, module, ok := strings.Cut(ref, "/")
			name, isDependency := strings.CutPrefix(first, "@")
			if !ok || !isDependency {
				continue
			}
			if _, declared := proj.Dependencies[name]; !declared && all[name] == nil && !proj.isLibrary() {
				p.Warnings.Addf(diag.Position{File: filepath.Join(dir, f.path)}, "",
					"@%s is not a declared dependency, so this module runs only in Weft, and only if Weft carries that library", name)
			}
			all[name] = append(all[name], path.Clean(module))
		}
	}
	return all
}
