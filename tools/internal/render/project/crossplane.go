package project

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
)

// The files that make a folder a project of Crossplane's CLI, or of Upbound's.
const (
	CrossplaneName = "crossplane-project.yaml"
	UpboundName    = "upbound.yaml"
)

// UpboundGroup begins the apiVersion of Upbound's projects and tests.
const UpboundGroup = "meta.dev.upbound.io/"

// projectVersions has the apiVersions of each of those files.
var projectVersions = map[string][]string{
	CrossplaneName: {"dev.crossplane.io/v1alpha1"},
	UpboundName:    {UpboundGroup + "v2alpha1", UpboundGroup + "v1alpha1"},
}

// Crossplane is what crossplane-project.yaml or upbound.yaml says.
type Crossplane struct {
	// File is that file as messages name it, and Node its content.
	File string
	Node *document.Node
	Name string
	// Repository is the address of the Configuration.
	Repository string
	// The folders are absolute, and need not exist.
	APIs, Functions, Examples, Tests, Operations string
	Dependencies                                 []Dependency
	// Architectures are empty unless the file limits them.
	Architectures []string

	// Root is the folder of the file.
	Root string

	// schemas has a folder of models for each language.
	schemas  string
	declared []declaredFunction
	mirrors  []mirror
	overlay  document.Overlay
}

// A Function is built from a project's own files.
type Function struct {
	// Name is what a step's functionRef calls it.
	Name       string
	Repository string
	// Dir is absolute. It is empty for a function that the project has as an image.
	Dir string
	// Language is nil for Go, Python, templates and images.
	Language *engines.Language
}

type declaredFunction struct {
	document.Origin
	Directory *named `yaml:"directory"`
	Tarball   *named `yaml:"tarball"`
}

type named struct {
	Name string `yaml:"name" weft:"required"`
}

// projectFile returns the name of the file that makes a folder a Crossplane project, or "".
func projectFile(dir string) string {
	if disk.IsFile(filepath.Join(dir, CrossplaneName)) {
		return CrossplaneName
	}
	// A folder of manifests may have one of this name.
	if bytes.Contains(document.Text(regularFile(filepath.Join(dir, UpboundName))), []byte(UpboundGroup)) {
		return UpboundName
	}
	return ""
}

// CrossplaneAt returns the Crossplane project whose root is dir, or nil.
func CrossplaneAt(dir string) (*Crossplane, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return readCrossplane(root, nil)
}

// readCrossplane returns nil for a folder that is no such project. Fields that are only for other tools are passed over.
func readCrossplane(root string, overlay document.Overlay) (*Crossplane, error) {
	name := projectFile(root)
	if name == "" {
		return nil, nil
	}
	file := filepath.Join(root, name)
	data, err := overlay.ReadFile(file)
	if err != nil {
		return nil, err
	}
	c := &Crossplane{File: Shown(file), Root: root, overlay: overlay}
	docs, problems := document.Read(c.File, data)
	if len(problems) == 0 && (len(docs) != 1 || docs[0].Kind != "Project" || !slices.Contains(projectVersions[name], docs[0].APIVersion)) {
		problems.Addf(diag.Position{File: c.File}, "", "must hold one Project of %s", strings.Join(projectVersions[name], " or "))
	}
	if len(problems) > 0 {
		return nil, problems
	}
	c.Node = docs[0].Root
	return c, c.decode(name == UpboundName).Err()
}

func (c *Crossplane) decode(upbound bool) diag.List {
	var written struct {
		Metadata named `yaml:"metadata" weft:"required"`
		Spec     struct {
			Repository    string             `yaml:"repository" weft:"required"`
			Paths         map[string]string  `yaml:"paths"`
			Architectures []string           `yaml:"architectures"`
			Functions     []declaredFunction `yaml:"functions"`
		} `yaml:"spec" weft:"required"`
	}
	problems := document.Decode(c.Node, &written, document.UnknownFields)
	spec := written.Spec
	c.Name, c.Repository, c.Architectures, c.declared = written.Metadata.Name, spec.Repository, spec.Architectures, spec.Functions
	folder := func(key string) string {
		// Both CLIs write the root as /.
		dir := filepath.FromSlash(cmp.Or(strings.TrimLeft(cmp.Or(spec.Paths[key], key), "/"), "."))
		if !filepath.IsLocal(dir) {
			problems = append(problems, c.Node.ProblemAt("spec.paths."+key, diag.InvalidValue, "must be a folder inside the project"))
		}
		return filepath.Join(c.Root, dir)
	}
	c.APIs, c.Functions, c.Examples, c.Tests, c.Operations = folder("apis"), folder("functions"), folder("examples"), folder("tests"), folder("operations")
	if c.schemas = folder("schemas"); upbound {
		c.schemas = filepath.Join(c.Root, ".up")
	}
	if strings.ContainsAny(c.Repository, "@?") {
		problems = append(problems, c.Node.ProblemAt("spec.repository", diag.InvalidValue, "must be a repository, without credentials or a digest"))
	}
	for _, f := range c.declared {
		if source := cmp.Or(f.Directory, f.Tarball); source == nil {
			problems = append(problems, f.Node.Problem(diag.Required, "needs a directory or a tarball"))
		} else if source.Name != "" && (!isInside(source.Name) || strings.ContainsAny(source.Name, `/\`)) {
			problems = append(problems, f.Node.Problem(diag.InvalidValue, "its name must be that of one folder"))
		}
	}
	return append(problems, c.decodeDependencies()...)
}

// IsLegacy reports whether the project is in the format for Crossplane 1.
func (c *Crossplane) IsLegacy() bool {
	return c.Node.Get("apiVersion").Text() == UpboundGroup+"v1alpha1"
}

// OtherFolders returns those that hold no part of the Configuration.
func (c *Crossplane) OtherFolders() []string {
	return []string{c.Functions, c.Examples, c.Tests, c.schemas}
}

// Embedded returns the functions that the project declares, or else one for each folder of its functions.
func (c *Crossplane) Embedded() (functions []Function, err error) {
	add := func(name, dir string) {
		repository := c.Repository + "_" + name
		functions = append(functions, Function{Name: PackageName(repository), Repository: repository, Dir: dir, Language: LanguageIn(dir)})
	}
	var problems diag.List
	for _, f := range c.declared {
		if f.Directory == nil {
			add(f.Tarball.Name, "")
		} else if dir := filepath.Join(c.Functions, f.Directory.Name); disk.IsDir(dir) {
			add(f.Directory.Name, dir)
		} else {
			problems = append(problems, f.Node.ProblemAt("directory.name", diag.InvalidValue, "there is no folder %s", Shown(dir)))
		}
	}
	if len(c.declared) > 0 {
		return functions, problems.Err()
	}
	entries, err := os.ReadDir(c.Functions)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if dir := filepath.Join(c.Functions, entry.Name()); disk.IsDir(dir) && !strings.HasPrefix(entry.Name(), ".") {
			add(entry.Name(), dir)
		}
	}
	return functions, err
}

// LanguageIn returns the language of a function's or a test's folder, or nil.
func LanguageIn(dir string) *engines.Language {
	for _, l := range engines.Languages {
		if dir != "" && (disk.Exists(dir, l.Manifest) || disk.Exists(dir, l.Entry)) {
			return l
		}
	}
	return nil
}

// PackageName returns the name under which Crossplane installs a dependency from a repository.
func PackageName(repository string) string {
	if host, path, ok := strings.Cut(repository, "/"); ok && isRegistry(host) {
		repository = path
	}
	// Crossplane cuts the path before it drops what a name cannot hold.
	return strings.Trim(strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z' || '0' <= r && r <= '9':
			return r
		case strings.ContainsRune("./:-", r):
			return '-'
		}
		return -1
	}, repository[:min(len(repository), 63)]), "-")
}

// isRegistry reports whether the first part of an image's name is a host.
func isRegistry(part string) bool { return part == "localhost" || strings.ContainsAny(part, ".:") }
