package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/tools/internal/render/helm"
)

// AddChart records a chart as the user has typed it: its name may be empty, its paths begin at the current
// folder, and its Dir is the folder above the package. It sets opts to fetch that entry alone.
func (p *Project) AddChart(ctx context.Context, c Chart, opts *Options) (err error) {
	if c.Repository, err = p.stored(c.Repository, opts); err == nil && c.Chart == "" {
		c, err = p.withOwnName(ctx, c)
	}
	if err != nil {
		return err
	}
	if c.Name = cmp.Or(c.Name, NameFor(c.Chart)); c.Name == c.Chart {
		c.Chart = ""
	}
	if c.Dir != "" {
		if c.Dir, err = p.relative(c.Dir); err != nil {
			return err
		}
		c.Dir = path.Join(c.Dir, identifier(c.Name))
	}
	opts.Only = c.Folder()
	i := slices.IndexFunc(p.Config.Charts, func(other Chart) bool { return other.Folder() == opts.Only })
	if i >= 0 && c.Login == (Login{}) && c.Repository == p.Config.Charts[i].Repository {
		c.Login = p.Config.Charts[i].Login
	}
	return setEntry(p, "charts", i, c)
}

// AddSchemas is [Project.AddChart] for schemas.
func (p *Project) AddSchemas(s Schemas, opts *Options) (err error) {
	s.Sources = slices.Clone(s.Sources)
	for i, source := range s.Sources {
		if s.Sources[i], err = p.stored(source, opts); err != nil {
			return err
		}
	}
	if first := unversioned(s.Sources[0]); s.Name == "" {
		s.Name = NameFor(strings.TrimSuffix(path.Base(first), path.Ext(first)))
		if slices.ContainsFunc(p.Config.Schemas, func(other Schemas) bool { return other.Name == s.Name && unversioned(other.Sources[0]) != first }) {
			return diag.Usagef("the project has other schemas called %s; give --name %[1]s to replace them, or another name", s.Name)
		}
	}
	opts.Only = s.Folder()
	return setEntry(p, "schemas", slices.IndexFunc(p.Config.Schemas, func(other Schemas) bool { return other.Folder() == opts.Only }), s)
}

// AddK8s is [Project.AddChart] for the kinds of a version of Kubernetes. An empty one is the project's, or else the newest.
func (p *Project) AddK8s(version string, opts *Options) error {
	opts.Only = k8sDir
	return p.edit(func(root *yaml.Node) {
		yamllayout.Put(root, cmp.Or(version, p.Config.K8s, builtin.Newest), "k8s")
		yamllayout.Delete(root, "k8sTypes")
	})
}

// stored returns a source as weft.yaml holds it, and moves its credentials to opts.
func (p *Project) stored(source string, opts *Options) (string, error) {
	if IsLocal(source) {
		relative, err := p.relative(source)
		// A path outside the project stays absolute, so that the project can move.
		if filepath.IsAbs(source) && !filepath.IsLocal(relative) {
			return filepath.ToSlash(source), nil
		}
		return relative, err
	}
	clean := WithoutCredentials(source)
	if u, err := url.Parse(strings.TrimPrefix(source, "git::")); err == nil && clean != source {
		if u.RawQuery != "" && !strings.HasSuffix(clean, u.RawQuery) {
			return "", diag.Usagef("the query of %s may hold a secret, which weft.yaml must not; use --username-env and --password-env", clean)
		}
		opts.Login.Username = u.User.Username()
		opts.Login.Password, _ = u.User.Password()
	}
	return clean, nil
}

// withOwnName completes an entry whose repository is the chart itself.
func (p *Project) withOwnName(ctx context.Context, c Chart) (Chart, error) {
	if strings.HasPrefix(c.Repository, "oci://") {
		var tag string
		c.Repository, c.Chart = path.Split(strings.TrimRight(c.Repository, "/"))
		c.Chart, tag, _ = strings.Cut(c.Chart, ":")
		c.Repository, c.Version = strings.TrimSuffix(c.Repository, "/"), cmp.Or(c.Version, tag)
		return c, nil
	}
	if !IsLocal(c.Repository) {
		return c, errors.New("name the CHART to take from the repository")
	}
	chart, err := helm.Fetch(ctx, fetch.Client{}, helm.Ref{Repository: c.Repository, Version: c.Version}, p.Root, "")
	if err == nil {
		c.Chart = chart.Ref.Name
	}
	return c, err
}

// unversioned returns a source without its ref, tag or digest.
func unversioned(source string) string {
	source, _, _ = strings.Cut(source, "?")
	folder, last := path.Split(strings.TrimRight(source, "/"))
	return folder + last[:strings.IndexAny(last+":", ":@")]
}

// Added returns the folder of the entry that the plan adds, and a line that imports it.
func (plan *Plan) Added() (dir, line string) {
	p, folder, module := plan.project, plan.opts.Only, ""
	for _, file := range plan.packages[folder] {
		if file.Path != gen.IndexFile {
			continue
		}
		if index, err := gen.ParseIndex(file.Data); err == nil && len(index.Types) > 0 {
			module = index.Types[max(slices.IndexFunc(index.Types, func(e gen.IndexEntry) bool { return e.Kind == "Deployment" }), 0)].Module
		}
	}
	switch {
	case p.Config.Language == engines.KCL:
		line = "import " + strings.ReplaceAll(path.Join(strings.Replace(folder, k8sDir, "k8s", 1), module), "/", ".")
	case plan.lock.Packages[folder].Chart != "":
		line = fmt.Sprintf("import %q as %s", path.Join(folder, "Chart.pkl"), path.Base(folder))
	default:
		line = fmt.Sprintf("import %q", path.Join(folder, module))
	}
	return Shown(p.path(folder)), line
}
