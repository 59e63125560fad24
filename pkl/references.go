package pkl

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/weft/weft/pkl/internal/link"
	"github.com/weft/weft/pkl/internal/scan"
)

// LibraryBase is what the URI of each of Weft's libraries begins with.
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

// PathOf returns the path of a file: URI. It returns other text as it is, and false.
func PathOf(uri string) (string, bool) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return uri, false
	}
	if drive := strings.TrimPrefix(u.Path, "/"); filepath.VolumeName(drive) != "" {
		return filepath.FromSlash(drive), true
	}
	return filepath.FromSlash(u.Path), true
}
