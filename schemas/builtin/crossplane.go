package builtin

import (
	"slices"
	"sync"

	"github.com/weft/weft/schemas/archive"
)

const (
	// CrossplaneVersion is the release whose kinds [OpenCrossplane] has.
	CrossplaneVersion = "2.4.3"
	// CrossplaneFile is the path of their archive in this package's folder. "go tool mage generate" writes it.
	CrossplaneFile = "data/crossplane.zip"
)

// OpenCrossplane returns Crossplane's own kinds, and those of its packages' metadata. They have no descriptions.
// A field of a spec that only Crossplane 1 has is marked as deprecated, and takes any value.
func OpenCrossplane() (*archive.Archive, error) { return openCrossplane() }

var openCrossplane = sync.OnceValues(func() (*archive.Archive, error) {
	file, err := data.ReadFile(CrossplaneFile)
	if err != nil {
		return nil, err
	}
	return archive.Open(file)
})

// IsCrossplaneGroup reports whether [OpenCrossplane] has kinds of a group, without opening it.
func IsCrossplaneGroup(group string) bool { return slices.Contains(crossplaneGroups, group) }

var crossplaneGroups = []string{"apiextensions.crossplane.io", "meta.pkg.crossplane.io", "ops.crossplane.io", "pkg.crossplane.io", "protection.crossplane.io"}
