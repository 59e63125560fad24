package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// A Dependency of a Crossplane project is a package, or other definitions. One of its four places is set.
type Dependency struct {
	document.Origin
	Xpkg *Package `yaml:"xpkg"`
	Git  *struct {
		Repository string `yaml:"repository" weft:"required"`
		Ref        string `yaml:"ref"`
		Path       string `yaml:"path"`
	} `yaml:"git"`
	HTTP *struct {
		URL string `yaml:"url" weft:"required"`
	} `yaml:"http"`
	K8s *struct {
		Version string `yaml:"version" weft:"required"`
	} `yaml:"k8s"`
}

// A Package is an entry of dependsOn, in its present form.
type Package struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Repository string `yaml:"package"`
	// Version is a range, a tag or a digest.
	Version string `yaml:"version"`
	// APIOnly is set for a package that gives types, and is not installed.
	APIOnly bool `yaml:"apiOnly"`
}

// DecodeNode also reads the older form, in which the key tells the kind.
func (p *Package) DecodeNode(n *document.Node) error {
	type plain Package
	if problems := document.Decode(n, (*plain)(p), document.UnknownFields|document.AnyScalar); len(problems) > 0 {
		return problems
	}
	for _, older := range [][2]string{{"provider", "Provider"}, {"function", "Function"}, {"configuration", "Configuration"}} {
		if repository := n.Get(older[0]).Text(); repository != "" && p.Repository == "" {
			p.APIVersion, p.Kind, p.Repository = "pkg.crossplane.io/v1", older[1], repository
		}
	}
	if slices.Contains([]string{p.APIVersion, p.Kind, p.Repository, p.Version}, "") {
		return diag.List{n.Problem(diag.Required, "needs apiVersion, kind, package and version")}
	}
	// It is written to the lock, and to the Configuration.
	if strings.ContainsAny(p.Repository, "@?") {
		return diag.List{n.Problem(diag.InvalidValue, "its package must be a repository, without credentials or a digest")}
	}
	return nil
}

// A mirror has packages under another prefix.
type mirror struct {
	Match []struct {
		Prefix string `yaml:"prefix"`
	} `yaml:"matchImages"`
	Rewrite struct {
		Prefix string `yaml:"prefix"`
	} `yaml:"rewriteImage"`
}

func (c *Crossplane) decodeDependencies() diag.List {
	var spec struct {
		Dependencies []Dependency `yaml:"dependencies"`
		ImageConfigs []struct {
			Spec mirror `yaml:"spec"`
		} `yaml:"imageConfigs"`
		// These are Upbound's.
		DependsOn       []*document.Node `yaml:"dependsOn"`
		APIDependencies []Dependency     `yaml:"apiDependencies"`
		ImageConfig     []mirror         `yaml:"imageConfig"`
	}
	if c.Node.Get("spec").Type() != document.Object {
		return nil
	}
	const lenient = document.UnknownFields | document.AnyScalar
	problems := document.Decode(c.Node.Get("spec"), &spec, lenient)
	for _, n := range spec.DependsOn {
		d := Dependency{Origin: document.Origin{Node: cmp.Or(n, c.Node.Get("spec", "dependsOn"))}}
		problems = append(problems, document.Decode(n, &d.Xpkg, lenient)...)
		c.Dependencies = append(c.Dependencies, d)
	}
	c.Dependencies = slices.Concat(c.Dependencies, spec.Dependencies, spec.APIDependencies)
	for _, d := range c.Dependencies {
		places := slices.DeleteFunc([]bool{d.Xpkg != nil, d.Git != nil, d.HTTP != nil, d.K8s != nil}, func(set bool) bool { return !set })
		if len(places) != 1 && len(problems) == 0 {
			problems = append(problems, d.Node.Problem(diag.InvalidValue, "must name one package, git repository, URL or version of Kubernetes"))
		}
	}
	c.mirrors = spec.ImageConfig
	for _, config := range spec.ImageConfigs {
		c.mirrors = append(c.mirrors, config.Spec)
	}
	return problems
}
