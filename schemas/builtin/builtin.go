// Package builtin holds the schemas of the kinds that Kubernetes itself serves,
// for each supported minor version, and those of Crossplane (crossplane.go).
//
// The archives in data/ are made from real servers by "go tool mage
// generate:builtin". Nothing is read from them until it is asked for. Each minor
// has one with descriptions and one without, which is several times quicker to
// decode. Those after [Base] are patches of its archives, since a minor leaves
// most definitions as they were.
package builtin

import (
	"embed"
	"fmt"
	"sync"

	"github.com/weft/weft/schemas/archive"
)

// Base is the last minor whose archives are whole.
const Base = "1.34"

//go:embed data/*.zip
var data embed.FS

// Open returns the kinds of a minor, with their descriptions.
func Open(minor string) (*archive.Archive, error) { return open(minor, true) }

// OpenBare is [Open] without descriptions.
func OpenBare(minor string) (*archive.Archive, error) { return open(minor, false) }

// IsPatch reports whether the archives of a minor are patches of those of [Base].
func IsPatch(minor string) bool { return number(minor) > number(Base) }

// FileName returns the path of an archive in this package's folder.
func FileName(minor string, described bool) string {
	if described {
		return "data/" + minor + ".zip"
	}
	return "data/" + minor + "-bare.zip"
}

var opened = struct {
	sync.Mutex
	archives map[string]*archive.Archive
}{archives: map[string]*archive.Archive{}}

func open(version string, described bool) (*archive.Archive, error) {
	minor, err := parseMinor(version)
	if err != nil {
		return nil, err
	}
	name := FileName(minor, described)
	opened.Lock()
	defer opened.Unlock()
	if opened.archives[name] == nil {
		opened.archives[name], err = read(minor, described)
		if err != nil {
			return nil, fmt.Errorf("cannot open the schemas of Kubernetes %s: %w", minor, err)
		}
	}
	return opened.archives[name], nil
}

func read(minor string, described bool) (*archive.Archive, error) {
	file, err := data.ReadFile(FileName(minor, described))
	if err != nil {
		return nil, err
	}
	if !IsPatch(minor) {
		return archive.Open(file)
	}
	base, err := data.ReadFile(FileName(Base, described))
	if err != nil {
		return nil, err
	}
	return archive.Open(base, file)
}
