package link

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/lazy"
)

// libraryBase is where the engine's libraries are published.
const libraryBase = "pkg.pkl-lang.org/github.com/weft/weft/"

// LibraryBase is the same as a URI.
const LibraryBase = "package://" + libraryBase

var packageURI = lazy.Regexp(`^(?:project)?package://([^/@\s]+/[^\s#?]*@\d+\.\d+\.\d+[\w.+-]*)(?:::sha256:([0-9a-fA-F]{64}))?$`)

// A dependency is a published package, or else a project on this machine.
type dependency struct {
	// root is HOST/PATH@VERSION, and checksum that of the metadata, if known.
	root, checksum string
	local          *project
}

func parsePackage(uri, checksum string) (dependency, error) {
	found := packageURI().FindStringSubmatch(uri)
	if found == nil || !staysInside(found[1]) {
		return dependency{}, fmt.Errorf("`%s` is not a package URI, such as package://example.org/name@1.0.0", fetch.Redact(uri))
	}
	return dependency{root: found[1], checksum: strings.ToLower(cmp.Or(found[2], checksum))}, nil
}

// staysInside reports whether a package's root has no dots that lead up, however they are spelled.
func staysInside(root string) bool {
	decoded, err := url.PathUnescape(root)
	return err == nil && fs.ValidPath(decoded) && !strings.Contains(decoded, `\`)
}

func (d dependency) version() string { return d.root[strings.LastIndexByte(d.root, '@')+1:] }

// series is the root up to its major version. A project has one package of each.
func (d dependency) series() string {
	major, _, _ := strings.Cut(d.version(), ".")
	return strings.TrimSuffix(d.root, d.version()) + major
}

// A pack is a package's files and what it depends on.
type pack struct {
	files        fs.FS
	dependencies map[string]dependency
	// checksum is that of the metadata. A library has none.
	checksum string
	// dir is the folder of a library.
	dir string
}

type checksums struct {
	SHA256 string `json:"sha256"`
}

// A declared is a dependency as metadata and lock files write it.
type declared struct {
	URI       string    `json:"uri"`
	Checksums checksums `json:"checksums"`
}

// pin records the checksum that a package must have.
func (r *resolver) pin(dep dependency) error {
	known := r.pins[dep.root]
	if pkg := r.packages[dep.root]; pkg != nil {
		known = pkg.checksum
	}
	if known != "" && dep.checksum != "" && known != dep.checksum {
		return fmt.Errorf("package://%s is wanted with two checksums, %s and %s", dep.root, known, dep.checksum)
	}
	r.pins[dep.root] = cmp.Or(known, dep.checksum)
	return nil
}

// library returns the place of the library with a name.
func (r *resolver) library(ctx context.Context, name string) (place, error) {
	if at, ok := r.libraries[name]; ok {
		return at, nil
	}
	dir, err := r.linker.config.Libraries[name](ctx)
	if err != nil {
		return place{}, fmt.Errorf("cannot get the library %s: %w", name, err)
	}
	p, err := r.linker.libraryProject(ctx, dir, r.fetch.CacheDir)
	if err != nil {
		return place{}, err
	}
	root := libraryBase + name + "@" + p.version
	if r.packages[root] == nil {
		r.packages[root] = &pack{files: os.DirFS(dir), dependencies: p.dependencies, dir: dir}
	}
	r.libraries[name] = place{scheme: "package", root: root, path: "/"}
	return r.libraries[name], nil
}

// libraryName returns the name of the library that is published at root, in whatever version.
func (r *resolver) libraryName(root string) (string, bool) {
	rest, ours := strings.CutPrefix(root, libraryBase)
	name, _, _ := strings.Cut(rest, "@")
	return name, ours && r.linker.config.Libraries[name] != nil
}

func (r *resolver) open(ctx context.Context, root string) (*pack, error) {
	if name, ok := r.libraryName(root); ok {
		if _, err := r.library(ctx, name); err != nil {
			return nil, err
		}
	}
	if pkg := r.packages[root]; pkg != nil {
		return pkg, nil
	}
	if err := r.failures[root]; err != nil {
		return nil, err
	}
	pkg, err := r.get(ctx, root)
	if err != nil {
		r.failures[root] = fmt.Errorf("cannot get package://%s: %w", root, err)
		return nil, r.failures[root]
	}
	r.packages[root] = pkg
	return pkg, nil
}

type metadata struct {
	ZipURL       string              `json:"packageZipUrl"`
	ZipChecksums checksums           `json:"packageZipChecksums"`
	Dependencies map[string]declared `json:"dependencies"`
}

func parseMetadata(root string, data []byte) (m metadata, err error) {
	if json.Unmarshal(data, &m) != nil || m.ZipChecksums.SHA256 == "" || !strings.HasPrefix(m.ZipURL, "https://") {
		err = fmt.Errorf("https://%s is not a package's metadata, with an https packageZipUrl and its checksum", root)
	}
	return m, err
}

func (r *resolver) get(ctx context.Context, root string) (*pack, error) {
	data, err := r.packageFile(ctx, root, ".json", "https://"+root, r.pins[root])
	if err != nil {
		return nil, err
	}
	metadata, err := parseMetadata(root, data)
	if err != nil {
		return nil, err
	}
	pkg := &pack{dependencies: map[string]dependency{}, checksum: fmt.Sprintf("%x", sha256.Sum256(data))}
	for name, d := range metadata.Dependencies {
		if pkg.dependencies[name], err = parsePackage(d.URI, d.Checksums.SHA256); err != nil {
			return nil, err
		}
	}
	if data, err = r.packageFile(ctx, root, ".zip", metadata.ZipURL, metadata.ZipChecksums.SHA256); err != nil {
		return nil, err
	}
	pkg.files, err = unzip(data)
	return pkg, err
}

// unzip reads an archive in memory, so that none of its names reaches the disk.
func unzip(data []byte) (fs.FS, error) {
	return zip.NewReader(bytes.NewReader(data), int64(len(data)))
}

// packageFile returns a package's metadata or archive. A trusted program gets
// what the user's own pkl has downloaded, which is never written to.
func (r *resolver) packageFile(ctx context.Context, root, extension, address, pin string) ([]byte, error) {
	name := strings.NewReplacer(":", "(3a)", "(", "((").Replace(root)
	for _, dir := range r.pklCaches() {
		data, err := readFile(os.DirFS(dir), path.Join("package-2", name, path.Base(name)+extension))
		if err != nil {
			continue
		}
		// A damaged file is passed over. Only metadata can lack a pin.
		if _, fault := parseMetadata(root, data); pin == "" && fault == nil || pin == fmt.Sprintf("%x", sha256.Sum256(data)) {
			return data, nil
		}
	}
	return r.download(ctx, address, pin)
}

// pklCaches returns the folders in which the user's own pkl may keep packages.
func (r *resolver) pklCaches() []string {
	switch {
	case r.sandbox != nil:
		return nil
	case r.settings.ModuleCacheDir != "":
		return []string{r.project.join(r.settings.ModuleCacheDir)}
	default:
		return append(pklFolders("XDG_CACHE_HOME", "$LOCALAPPDATA/pkl/Cache", ".cache"), inOldHome("cache")...)
	}
}
