package project

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/builtin"
)

// formatVersion is that of weft.yaml and weft.lock.
const formatVersion = 1

// Where generated packages go unless an entry says otherwise.
const (
	k8sDir     = "vendored/k8s"
	schemasDir = "vendored/schemas"
	ChartsDir  = "vendored/helm"
)

// A Config is the content of weft.yaml.
type Config struct {
	// Language is nil if every entry names its own.
	Language *engines.Language
	// K8s is the project's version of Kubernetes, or empty. K8sTypes asks for the types of all its kinds.
	K8s      string
	K8sTypes bool
	Schemas  []Schemas
	Charts   []Chart
	Targets  []Target
	// Ignore drops findings.
	Ignore []diag.Silence

	text []byte // As the user wrote it.
	file string
}

// version returns the version of Kubernetes that generated files are made for. They are
// committed, so neither a flag nor the environment has a say.
func (c *Config) version() builtin.Version {
	v, _ := builtin.ParseVersion(cmp.Or(c.K8s, builtin.Default)) // parseConfig has checked it.
	return v
}

// Schemas is a package of types for some sources.
type Schemas struct {
	Name    string   `yaml:"name" weft:"required"`
	Sources []string `yaml:"sources" weft:"required"`
	Include []string `yaml:"include,omitempty"`
	Dir     string   `yaml:"dir,omitempty"`
	// Language overrides the project's, and makes the package self-contained.
	Language string `yaml:"language,omitempty"`
	Login    `yaml:",inline"`

	written *document.Node
}

// A Chart is a Helm chart with types for its values.
type Chart struct {
	Name       string `yaml:"name" weft:"required"`
	Repository string `yaml:"repository" weft:"required"`
	// Chart is the name in the repository, if that is not Name.
	Chart string `yaml:"chart,omitempty"`
	// Version may be a range.
	Version string `yaml:"version,omitempty"`
	Dir     string `yaml:"dir,omitempty"`
	Login   `yaml:",inline"`

	written *document.Node
}

// A Login names the environment variables that hold an entry's credentials.
type Login struct {
	UsernameEnv string `yaml:"usernameEnv,omitempty"`
	PasswordEnv string `yaml:"passwordEnv,omitempty"`
}

// Folder returns where the package lies, from the project's root.
func (s Schemas) Folder() string {
	return path.Clean(cmp.Or(s.Dir, path.Join(schemasDir, identifier(s.Name))))
}

// Folder returns where the package lies, from the project's root.
func (c Chart) Folder() string {
	return path.Clean(cmp.Or(c.Dir, path.Join(ChartsDir, identifier(c.Name))))
}

// ValidName reports whether a name will do for a package in both languages.
var ValidName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`).MatchString

var notInName = regexp.MustCompile(`[^a-z0-9_]+`)

// NameFor makes any text into a valid name.
func NameFor(text string) string {
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "-_")
	if !ValidName(name) {
		return strings.TrimSuffix("models-"+name, "-")
	}
	return name
}

// kclKeywords cannot be a step of an import's path.
var kclKeywords = strings.Fields("all and any as assert check elif else filter for if import in is lambda map mixin not or protocol rule schema type")

// identifier returns a name as an import writes it.
func identifier(name string) string {
	if slices.Contains(kclKeywords, name) {
		return name + "_"
	}
	return strings.ReplaceAll(name, "-", "_")
}

func newConfig(language *engines.Language) []byte {
	return fmt.Appendf(nil, "# What this project imports. Run weft generate after a change.\nversion: %d\nlanguage: %s\n", formatVersion, language.Name)
}

// decodeFile reads weft.yaml or weft.lock. It returns no root if this Weft cannot make sense of the file.
func decodeFile[T any](file string, data []byte, into *T) (*document.Node, diag.List) {
	docs, problems := document.Read(file, data)
	if len(problems) > 0 {
		return nil, problems
	}
	if len(docs) != 1 || docs[0].Root.Type() != document.Object {
		problems.Addf(diag.Position{File: file}, "", "must hold one object, which begins with version: %d", formatVersion)
		return nil, problems
	}
	root := docs[0].Root
	problems = document.Decode(root, into, document.Strict).Filter(func(d diag.Diagnostic) bool { return d.Field != "version" })
	switch version, _ := root.Get("version").Value().(int64); {
	case version > formatVersion:
		return nil, diag.List{root.ProblemAt("version", diag.InvalidValue, "this file needs a newer Weft; this one reads version %d", formatVersion)}
	case version < 1:
		problems = append(problems, root.ProblemAt("version", diag.InvalidValue, "must be %d", formatVersion))
	}
	return root, problems
}

func parseConfig(file string, data []byte) (*Config, error) {
	var written struct {
		Version  int              `yaml:"version"`
		Language string           `yaml:"language"`
		K8s      any              `yaml:"k8s"`
		K8sTypes *bool            `yaml:"k8sTypes"`
		Schemas  []Schemas        `yaml:"schemas"`
		Charts   []Chart          `yaml:"charts"`
		Ignore   []*document.Node `yaml:"ignore"`
		Targets  []*document.Node `yaml:"targets"`
	}
	root, problems := decodeFile(file, data, &written)
	if root == nil {
		return nil, problems.Err()
	}
	c := &Config{Language: engines.LanguageNamed(written.Language), Schemas: written.Schemas, Charts: written.Charts, text: data, file: file}
	fail := func(n *document.Node, format string, args ...any) {
		problems = append(problems, n.Problem(diag.InvalidValue, format, args...))
	}
	checkLanguage := func(n *document.Node) {
		if n.Type() == document.String && engines.LanguageNamed(n.Text()) == nil {
			fail(n, "must be kcl or pkl, not %q", n.Text())
		}
	}
	folders := &claims{{k8sDir, fold(k8sDir), root.Pos()}, {libraryDir, fold(libraryDir), root.Pos()}}
	checkEntry := func(n *document.Node, folder string) {
		if n.Type() == document.Null {
			problems = append(problems, n.Mismatch("an object"))
		}
		if name := n.Get("name"); name.Type() == document.String && !ValidName(name.Text()) {
			fail(name, "must be a letter followed by letters, digits, - and _")
		}
		if dir := n.Get("dir"); dir.Text() != "" && !isInside(dir.Text()) {
			fail(dir, "must be a folder inside the project")
		}
		problems = append(problems, folders.claim(n, folder)...)
	}

	for _, n := range root.Get("ignore").Items() {
		silence, code := diag.Silence{Code: diag.Code(n.Text())}, cmp.Or(n.Get("code"), n)
		if n.Type() != document.String {
			problems = append(problems, document.Decode(n, &silence, document.Strict)...)
		}
		if err := silence.Code.Check(); err != nil && code.Type() <= document.String {
			fail(code, "%v", err)
		}
		c.Ignore = append(c.Ignore, silence)
	}
	checkLanguage(root.Get("language"))
	if written.K8s != nil {
		// As a number, 1.40 would lose its zero.
		c.K8s, c.K8sTypes = cmp.Or(root.Get("k8s").Spelling(), fmt.Sprint(written.K8s)), written.K8sTypes == nil || *written.K8sTypes
		if err := builtin.CheckVersion(c.K8s); err != nil {
			fail(root.Get("k8s"), "%v", err)
		}
	} else if root.Get("k8sTypes").Bool() {
		problems = append(problems, root.ProblemAt("k8s", diag.Required, "is required with k8sTypes"))
	}
	needsLanguage := c.K8sTypes || len(c.Charts) > 0
	for i, n := range root.Get("schemas").Items() {
		s := &c.Schemas[i]
		s.written, needsLanguage = n, needsLanguage || engines.LanguageNamed(s.Language) == nil
		checkEntry(n, s.Folder())
		checkLanguage(n.Get("language"))
		if s.Sources != nil && len(s.Sources) == 0 || slices.Contains(s.Sources, "-") {
			problems.Addf(n.Pos(), n.Path()+".sources", "must list at least one source, and not -")
		}
	}
	for i, n := range root.Get("charts").Items() {
		c.Charts[i].written = n
		checkEntry(n, c.Charts[i].Folder())
	}
	targets, faults := parseTargets(root.Get("targets"), folders)
	c.Targets, problems = targets, append(problems, faults...)
	if needsLanguage && root.Get("language").Type() == document.Null {
		problems = append(problems, root.ProblemAt("language", diag.Required, "is required: kcl or pkl"))
	}
	return c, problems.Err()
}

func isInside(dir string) bool {
	return filepath.IsLocal(filepath.FromSlash(dir)) && path.Clean(dir) != "."
}
