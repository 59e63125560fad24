// Package gen holds what the KCL and Pkl generators have in common: their
// options, their result, and the index that lists a package's types.
//
// A generator returns files and writes nothing. It works in three steps, of
// which only the last knows the language: gen/internal/layout decides the
// files, types and names; gen/internal/check lowers keywords and CEL rules to
// one small expression tree; gen/kcl and gen/pkl print both.
package gen

import (
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
)

// A Generator compiles kinds into one self-contained package.
type Generator func(kinds []*schemas.Kind, opts Options) (*Package, error)

// Options adjust a generated package.
type Options struct {
	// Name is the package's name in kcl.mod or PklProject.
	Name string
	// K8s, if set, is a package to take ObjectMeta from instead of bundling it.
	K8s *Dependency
	// Definitions are objects to generate types for, though no kind uses them.
	Definitions []*schemas.Definition
	// Augments add to the shipped ones. They give rules of single values, and the
	// targets of references, which doc comments name.
	Augments []*augment.File
	// Models makes the package that the programs of a Crossplane project import. It has the names that
	// Crossplane's CLI gives, and takes what those types take. It has no archive of schemas.
	Models bool
	// Progress, if set, is called after each kind. Calls do not overlap.
	Progress func(done, total int)
}

// A Dependency is a package laid out like the official k8s package.
type Dependency struct {
	// Path is a local package's folder, relative to the generated package.
	Path string
	// Remote is used when Path is empty: a version of the official package for
	// KCL, a package:// URI for Pkl.
	Remote string
	// Undeclared leaves the dependency out of the package's manifest, for a package
	// that is part of a project. Pkl then imports it by Path, and KCL as the project's k8s.
	Undeclared bool
}

// A File is a generated file. Path is relative to the package and uses slashes.
type File = output.File

// A Package is a generator's result.
type Package struct {
	// Files are sorted by path. They include index.json.
	Files []File
	// Limits lists what the language could not express exactly.
	Limits diag.List
	// Rules counts the CEL rules of the kinds.
	Rules RuleCount
}

// A RuleCount says what became of CEL rules.
type RuleCount struct {
	Compiled   int
	Transition int // They compare with oldSelf, so they do not apply to a new object.
	LeftOut    int // Each is among the package's limits.
}
