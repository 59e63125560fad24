// Package archive is the compact form in which schemas travel: inside a
// generated package, and inside Weft for the built-in kinds.
//
// An archive is a zip file, so one kind can be read without the others:
//
//	format                      the format's version, as a decimal number
//	kinds/APIVERSION/KIND.json  a kind in the model's JSON form
//	definitions/NAME.json       a schema that others name with "$ref"
//
// Positions are not kept.
package archive

import (
	"net/url"
	"strings"

	"github.com/weft/weft/schemas"
)

// FileName is the archive's name at the root of a generated package.
const FileName = "schemas.zip"

// format rises when an older reader would misjudge objects with a newer archive.
const format = 1

const (
	formatEntry       = "format"
	kindsFolder       = "kinds/"
	definitionsFolder = "definitions/"
	extension         = ".json"
)

// An ID names a kind as a manifest does.
type ID struct {
	APIVersion string
	Kind       string
}

// SameKind reports whether two IDs differ at most in their versions.
func (id ID) SameKind(other ID) bool {
	return id.Kind == other.Kind && schemas.Group(id.APIVersion) == schemas.Group(other.APIVersion)
}

func (id ID) entry() string {
	group, version, hasGroup := strings.Cut(id.APIVersion, "/")
	folder := url.PathEscape(group)
	if hasGroup {
		folder += "/" + url.PathEscape(version)
	}
	return kindsFolder + folder + "/" + url.PathEscape(id.Kind) + extension
}

// parseEntry is the inverse of [ID.entry]. It reports false for any other entry.
func parseEntry(name string) (ID, bool) {
	path := strings.TrimSuffix(strings.TrimPrefix(name, kindsFolder), extension)
	i := strings.LastIndexByte(path, '/')
	if i < 0 {
		return ID{}, false
	}
	apiVersion, errVersion := url.PathUnescape(path[:i])
	kind, errKind := url.PathUnescape(path[i+1:])
	id := ID{APIVersion: apiVersion, Kind: kind}
	return id, errVersion == nil && errKind == nil && id.entry() == name
}

func definitionEntry(name string) string {
	return definitionsFolder + url.PathEscape(name) + extension
}
