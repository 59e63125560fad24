package gen

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/weft/weft/internal/document"
)

// IndexFile is the name of the index at a package's root.
const IndexFile = "index.json"

// IndexVersion is the version of the index format that this release writes.
const IndexVersion = 1

// An Index lists the resource types of a package.
type Index struct {
	Version  int          `json:"version"`
	Language string       `json:"language"`
	Types    []IndexEntry `json:"types"`
}

// An IndexEntry says where a package defines a kind.
type IndexEntry struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Module is a KCL import path or a Pkl file, relative to the package root.
	Module string `json:"module"`
	Name   string `json:"name"`
}

// ParseIndex decodes an index, and refuses one from a later format version.
func ParseIndex(data []byte) (*Index, error) {
	var index Index
	// An editor may have saved the file again, in an encoding of its own.
	if err := json.Unmarshal(document.Text(data), &index); err != nil {
		return nil, fmt.Errorf("cannot decode %s: %w", IndexFile, err)
	}
	if index.Version > IndexVersion {
		return nil, fmt.Errorf("%s has format version %d, but this weft reads up to %d: upgrade weft", IndexFile, index.Version, IndexVersion)
	}
	for i, entry := range index.Types {
		// Both are written into programs as they are.
		if !isMadeOf(entry.Name, "_") || !isMadeOf(entry.Module, "_-./") || strings.Contains(entry.Module, "..") {
			return nil, fmt.Errorf("%s: types[%d]: no type has the name %q and the module %q: generate the package again", IndexFile, i, entry.Name, entry.Module)
		}
	}
	return &index, nil
}

// isMadeOf reports whether text is one or more ASCII letters, digits and marks.
func isMadeOf(text, marks string) bool {
	return text != "" && strings.Trim(text, marks+"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz") == ""
}

// File returns the index as it is stored.
func (x *Index) File() (File, error) {
	data, err := json.MarshalIndent(x, "", "  ")
	if err != nil {
		return File{}, fmt.Errorf("cannot encode %s: %w", IndexFile, err)
	}
	return File{Path: IndexFile, Data: append(data, '\n')}, nil
}
