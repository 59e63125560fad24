package pkl

import (
	"github.com/weft/weft/pkl/internal/link"
	"github.com/weft/weft/pkl/internal/scan"
)

// LibraryBase, with a name and a version, is the URI of one of Weft's libraries.
const LibraryBase = link.LibraryBase

// References returns the URIs and globs that a module imports, amends or extends, and
// those that it reads by a constant. It takes any text.
func References(text string) (imports, reads []string) {
	for _, use := range scan.Source(text).Uses {
		switch {
		case use.Target == "":
		case use.Kind == scan.Read:
			reads = append(reads, use.Target)
		default:
			imports = append(imports, use.Target)
		}
	}
	return imports, reads
}
