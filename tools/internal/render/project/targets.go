package project

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/gitops"
)

// A Target is what one environment gets. Its paths start at the project's root.
type Target struct {
	Name string
	// It has a Program, or else the Path of plain YAML or a kustomization.
	Program, Path string
	// Arguments are NAME=VALUE.
	Arguments   []string
	Output, K8s string
	Existing    []string
	Substitute  map[string]string
	AllowEmpty  bool
	// Pos is that of its program or its path.
	Pos diag.Position
}

var targetName = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// parseTargets reads the list of that name. Folders are those that Weft writes already, and gain the outputs.
func parseTargets(list *document.Node, folders *claims) (targets []Target, problems diag.List) {
	fail := func(n *document.Node, format string, args ...any) {
		problems = append(problems, n.Problem(diag.InvalidValue, format, args...))
	}
	// As a number, 1.40 would lose its zero.
	scalar := func(n *document.Node) string {
		if n.Type() >= document.Array || n != nil && n.Type() == document.Null {
			problems = append(problems, n.Mismatch("a string"))
		}
		return n.Spelling()
	}
	lines, paths := map[string]int{}, []*document.Node(nil)
	for _, n := range list.Items() {
		var written struct {
			Name       string                    `yaml:"name" weft:"required"`
			Program    string                    `yaml:"program"`
			Path       string                    `yaml:"path"`
			Arguments  map[string]*document.Node `yaml:"arguments"`
			Output     string                    `yaml:"output"`
			K8s        *document.Node            `yaml:"k8s"`
			Existing   []string                  `yaml:"existing"`
			Substitute map[string]*document.Node `yaml:"substitute"`
			AllowEmpty bool                      `yaml:"allowEmpty"`
		}
		if n.Type() != document.Object {
			problems = append(problems, n.Mismatch("an object"))
			continue
		}
		if faults := document.Decode(n, &written, document.Strict); len(faults) > 0 {
			problems = append(problems, faults...)
			continue
		}
		t := Target{
			Name: written.Name, Program: written.Program, Path: written.Path, Output: written.Output, Existing: written.Existing, AllowEmpty: written.AllowEmpty,
			K8s: scalar(n.Get("k8s")), Substitute: map[string]string{}, Pos: cmp.Or(n.Get("program"), n.Get("path"), n).Pos(),
		}
		if line, taken := lines[strings.ToLower(t.Name)]; taken {
			fail(n.Get("name"), "the target of line %d has this name too", line)
		} else if lines[strings.ToLower(t.Name)] = n.Pos().Line; !targetName().MatchString(t.Name) {
			fail(n.Get("name"), "must be letters, digits, and after the first also -, _ and .")
		}
		switch {
		case (t.Program == "") == (t.Path == ""):
			fail(n, "must have either a program, or the path of plain YAML or a kustomization")
		case t.Path == "-":
			fail(n.Get("path"), "must be a file or a folder")
		case t.Path != "" && len(written.Arguments) > 0:
			fail(n.Get("arguments"), "only a program takes arguments")
		}
		if err := builtin.CheckVersion(t.K8s); t.K8s != "" && err != nil {
			fail(n.Get("k8s"), "%v", err)
		}
		for _, argument := range n.Get("arguments").Fields() {
			if t.Arguments = append(t.Arguments, argument.Key()+"="+scalar(argument)); argument.Key() == "" || strings.Contains(argument.Key(), "=") {
				fail(argument, "the name of an argument cannot be empty, or have a =")
			}
		}
		for _, variable := range n.Get("substitute").Fields() {
			if t.Substitute[variable.Key()] = scalar(variable); !gitops.IsVariable(variable.Key()) {
				fail(variable, "the name of a variable has only letters, digits and _")
			}
		}
		for _, entry := range slices.Concat(n.Get("arguments").Fields(), n.Get("substitute").Fields()) {
			if entry.KeyConverted() {
				fail(entry, "YAML reads this name as %q; put it in quotes to keep it as written", entry.Key())
			}
		}
		if output := n.Get("output"); t.Output != "" && !isInside(t.Output) {
			fail(output, "must be a folder inside the project")
		} else if t.Output != "" {
			problems = append(problems, folders.claim(output, path.Clean(t.Output))...)
		}
		if targets = append(targets, t); t.Path != "" {
			paths = append(paths, n.Get("path"))
		}
	}
	outputs := make([]folded, len(targets))
	for i, t := range targets {
		outputs[i] = fold(t.Output)
	}
	for _, n := range paths {
		for i, read := 0, fold(n.Text()); i < len(targets); i++ {
			if targets[i].Output != "" && read.overlaps(outputs[i]) {
				fail(n, "overlaps the output of %s, so each render would read the last", targets[i].Name)
				break
			}
		}
	}
	return targets, problems
}

// claims has the folders that Weft writes, with the place of what asks for each.
type claims []claim

type claim struct {
	folder string
	folded folded
	pos    diag.Position
}

func (c *claims) claim(n *document.Node, folder string) (problems diag.List) {
	own := claim{folder, fold(folder), n.Pos()}
	for _, other := range *c {
		if own.folded.overlaps(other.folded) {
			problems = append(problems, n.Problem(diag.InvalidValue, "its folder %s overlaps %s, of line %d", folder, other.folder, other.pos.Line))
		}
	}
	if len(problems) == 0 {
		*c = append(*c, own)
	}
	return problems
}

// A folded path is the same for all spellings that some file system takes for one. Each pair of folders is compared, so it is made once.
type folded string

func fold(name string) folded {
	return folded(strings.TrimPrefix(strings.ToLower(path.Clean(filepath.ToSlash(name)))+"/", "./"))
}

// overlaps reports whether one path is, or is inside, the other.
func (a folded) overlaps(b folded) bool {
	return strings.HasPrefix(string(a), string(b)) || strings.HasPrefix(string(b), string(a))
}

// Settings returns, as text, all of the configuration that bears on every target.
func (c *Config) Settings() string {
	parts := []string{fmt.Sprintf("%q %v %q", c.K8s, c.K8sTypes, c.Ignore)}
	for _, s := range c.Schemas {
		parts = append(parts, s.Folder(), s.digest())
	}
	for _, chart := range c.Charts {
		parts = append(parts, chart.Folder(), chart.Repository, chart.ref().Name, chart.Version)
	}
	return fmt.Sprintf("%q", parts)
}
