package registry

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/source"
)

// versionVariable is what Argo CD sets for a plugin.
const versionVariable = "KUBE_VERSION"

// Version decides the version of Kubernetes, for Helm and the validator alike. It reads no
// source, so if final is false, a cluster among them has the last word: see [Registry.Version].
func (o Options) Version() (v builtin.Version, final bool, err error) {
	named, err := o.namedVersion()
	if err != nil {
		return v, false, err
	}
	text := cmp.Or(named, o.ProjectMinor)
	if set := os.Getenv(versionVariable); text == "" && set != "" {
		if v, err = builtin.ParseVersion(set); err != nil {
			return v, false, fmt.Errorf("%s: %w", versionVariable, err)
		}
		return v, true, nil
	}
	v, err = builtin.ParseVersion(cmp.Or(text, builtin.Default))
	return v, text != "" || !slices.ContainsFunc(o.Sources, func(s string) bool { return strings.HasPrefix(s, source.ClusterPrefix) }), err
}

// namedVersion returns that of Minor and the k8s: sources, which must agree.
func (o Options) namedVersion() (string, error) {
	var named []string
	if o.Minor != "" {
		named = append(named, o.Minor)
	}
	for _, s := range o.Sources {
		if text, ok := strings.CutPrefix(s, source.BuiltinPrefix); ok {
			named = append(named, cmp.Or(text, builtin.Default))
		}
	}
	var first builtin.Version
	for _, text := range named {
		if err := builtin.CheckVersion(text); err != nil {
			return "", err
		}
		v, _ := builtin.ParseVersion(text)
		if first = cmp.Or(first, v); first.Minor != v.Minor {
			return "", fmt.Errorf("only one version of Kubernetes can be used at once, not both %s and %s", first.Minor, v.Minor)
		}
	}
	return first.Text, nil
}

// chooseVersion returns a warning if the version is older than any whose kinds are known.
// That is no error, since such a one is not the user's word to Weft, but a cluster's or another tool's.
func (r *Registry) chooseVersion() (warnings diag.List, err error) {
	var final bool
	if r.version, final, err = r.opts.Version(); err != nil {
		return nil, err
	}
	if served, err := builtin.ParseVersion(r.catalog.ClusterMinor); err == nil && !final {
		r.version = served
	}
	if r.version.Older {
		warnings.Addf(diag.Position{}, "", "Kubernetes %s is older than any that Weft knows, so built-in kinds are checked against %s", r.version.Minor, r.version.Nearest)
	}
	return warnings, nil
}

// For returns a registry for a project that names another version. It reads no source again.
func (r *Registry) For(projectMinor string) (out *Registry, warnings diag.List, err error) {
	out = r.With(nil)
	out.opts.ProjectMinor = projectMinor
	warnings, err = out.chooseVersion()
	return out, warnings, err
}

// Version returns the version of Kubernetes that was asked for.
func (r *Registry) Version() builtin.Version { return r.version }

// Minor returns the version of Kubernetes whose kinds the registry has.
func (r *Registry) Minor() string { return r.version.Nearest }
