package publish

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/pkl"
)

// isLibrary reports whether a project is one of Weft's libraries, or a copy of one.
func (p pklProject) isLibrary() bool {
	name := p.Package.Name
	return p.Package.BaseURI == pkl.LibraryBase+name && (name == "k8s" || slices.Contains(engines.Pkl.Libraries(), name))
}

// hasCopyAt reports whether a folder of the project in dir is a library that it imports only as a dependency.
// Generated packages import k8s by its path.
func (p pklProject) hasCopyAt(dir, name string) bool {
	for _, dependency := range p.Dependencies {
		if folder, err := dependency.folder(); err == nil && dependency.isLibrary() && dependency.Package.Name != "k8s" && filepath.Base(folder) == filepath.Base(name) {
			return disk.Real(folder) == disk.Real(filepath.Join(dir, name))
		}
	}
	return false
}

// library names one of Weft's libraries as Weft publishes it: no flag applies, and nothing of it is written.
func (p *pklPacker) library(ctx context.Context, proj pklProject) (pklDependency, error) {
	if carried, err := p.carried(ctx, proj.Package.BaseURI+"@"+proj.Package.Version); carried.URI != "" || err != nil {
		return carried, err
	}
	return p.unchanged(ctx, proj)
}

func (p *pklPacker) unchanged(ctx context.Context, proj pklProject) (pklDependency, error) {
	proj.Dependencies = nil
	return (&pklPacker{job: new(job), packed: map[string]pklDependency{}}).pack(ctx, proj)
}

// carried returns the library at a URI with its checksum, without a download. It is zero unless this program carries that version.
func (p *pklPacker) carried(ctx context.Context, uri string) (pklDependency, error) {
	rest, isOurs := strings.CutPrefix(uri, pkl.LibraryBase)
	name, version, _ := strings.Cut(rest, "@")
	files := engines.Pkl.Library(name)
	if !isOurs || files == nil {
		return pklDependency{}, nil
	}
	dir, err := os.MkdirTemp("", "weft-library-")
	if err != nil {
		return pklDependency{}, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // No result depends on it.
	if _, err := output.Write(dir, files); err != nil {
		return pklDependency{}, err
	}
	proj, err := loadProject(ctx, dir)
	if err != nil || proj.Package.Version != version {
		return pklDependency{}, err
	}
	return p.unchanged(ctx, proj)
}
