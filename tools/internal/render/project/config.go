package project

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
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
	// K8s is the minor whose kinds the project has types for, or empty.
	K8s     string
	Schemas []Schemas
	Charts  []Chart

	text []byte // As the user wrote it.
	file string
}

// Schemas is a package of types for some sources.
type Schemas struct {
	Name    string   `yaml:"name"`
	Sources []string `yaml:"sources"`
	Include []string `yaml:"include,omitempty"`
	Dir     string   `yaml:"dir,omitempty"`
	// Language overrides the project's, and makes the package self-contained.
	Language string `yaml:"language,omitempty"`
	Login    `yaml:",inline"`

	pos diag.Position
}

// A Chart is a Helm chart with types for its values.
type Chart struct {
	Name       string `yaml:"name"`
	Repository string `yaml:"repository"`
	// Chart is the name in the repository, if that is not Name.
	Chart string `yaml:"chart,omitempty"`
	// Version may be a range.
	Version string `yaml:"version,omitempty"`
	Dir     string `yaml:"dir,omitempty"`
	Login   `yaml:",inline"`

	pos diag.Position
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

func parseConfig(file string, data []byte) (*Config, error) {
	var r reader
	root := r.open(file, data, "language", "k8s", "schemas", "charts")
	if root == nil {
		return nil, r.problems.Err()
	}
	c := &Config{text: data, file: file, Language: r.language(root.Get("language"))}
	if n := root.Get("k8s"); n.Type() != document.Null {
		// No supported minor ends in a zero that a number would lose.
		minor, err := builtin.ParseMinor(fmt.Sprint(n.Value()))
		if c.K8s = minor; err != nil {
			r.fail(n, "%v", err)
		}
	}
	folders := map[string]diag.Position{k8sDir: root.Pos(), libraryDir: root.Pos()}
	claim := func(n *document.Node, folder string) {
		for other, pos := range folders {
			if a, b := strings.ToLower(folder)+"/", strings.ToLower(other)+"/"; strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
				r.fail(n, "its folder %s overlaps %s, of line %d", folder, other, pos.Line)
			}
		}
		folders[folder] = n.Pos()
	}
	needsLanguage := c.K8s != ""
	for _, n := range r.list(root.Get("schemas")) {
		r.object(n, "name", "sources", "include", "dir", "language", "usernameEnv", "passwordEnv")
		s := Schemas{Name: r.name(n), Sources: r.texts(n.Get("sources")), Include: r.texts(n.Get("include")), Dir: r.dir(n.Get("dir")), Login: r.login(n), pos: n.Pos()}
		if language := r.language(n.Get("language")); language != nil {
			s.Language = language.Name
		}
		// A misspelt key has been reported, and is the line to change.
		misspelt := slices.ContainsFunc(n.Children(), func(field *document.Node) bool {
			return field.Key() != "sources" && suggest.Nearest(field.Key(), []string{"sources"}) != ""
		})
		if len(s.Sources) == 0 && !misspelt || slices.Contains(s.Sources, "-") {
			r.problems.Addf(n.Pos(), n.Path()+".sources", "must list at least one source, and not -")
		}
		claim(n, s.Folder())
		c.Schemas, needsLanguage = append(c.Schemas, s), needsLanguage || s.Language == ""
	}
	for _, n := range r.list(root.Get("charts")) {
		r.object(n, "name", "repository", "chart", "version", "dir", "usernameEnv", "passwordEnv")
		chart := Chart{
			Name: r.name(n), Repository: r.required(n, "repository"), Chart: r.text(n.Get("chart")),
			Version: r.text(n.Get("version")), Dir: r.dir(n.Get("dir")), Login: r.login(n), pos: n.Pos(),
		}
		claim(n, chart.Folder())
		c.Charts, needsLanguage = append(c.Charts, chart), true
	}
	if needsLanguage && root.Get("language").Type() == document.Null {
		r.problems.Addf(root.Pos(), "language", "is required: kcl or pkl")
	}
	return c, r.problems.Err()
}
