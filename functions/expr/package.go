package expr

import (
	"path"
	"path/filepath"
	"sync"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/internal/yamllayout"
)

// PackageVariables returns the names that [Package.Vars] gives values.
func PackageVariables() []string {
	return []string{"byAPIVersion", "byKind", "byName", "byNamespace", "context", "kptfile", "resources"}
}

var packageEnv = NewEnv(PackageVariables()...)

// PackageEnv returns the environment of a Kptfile's expressions.
func PackageEnv() *Env { return packageEnv }

// A Package is what the expressions of one step see.
type Package struct {
	// Items are all the resources of the pipeline, for byName and its like.
	Items []*yaml.RNode
	// Selected are those that the step's selectors chose, for resources.
	Selected []*yaml.RNode
	// Kptfile is the pipeline's own. It is nil if a step has removed it.
	Kptfile *yaml.RNode
}

// Vars returns the variables, at no cost until one is read. They keep indexes,
// so call it again once the resources have changed.
//
// The package context is the ConfigMap kptfile.kpt.dev, or else the ConfigMap in
// package-context.yaml, whose path and package-path annotations put it beside the Kptfile.
func (p Package) Vars() Vars {
	all := &selection{exact: p.Items, loose: p.Items}
	vars := Vars{
		"resources": p.Selected,
		"context":   sync.OnceValue(p.context),
		"kptfile": sync.OnceValue(func() ref.Val {
			if p.Kptfile != nil {
				return adapter{isConfig: true}.NativeToValue(p.Kptfile)
			}
			return absent{why: "the package has no Kptfile"}
		}),
	}
	for a := range axes {
		vars[axes[a].name] = index{from: all, axis: a}
	}
	return vars
}

func (p Package) context() ref.Val {
	home, dir := "", "."
	if k := p.Kptfile; k != nil {
		home, dir = yamllayout.Annotation(k.YNode(), bookkeeping.Package), path.Dir(fileOf(k))
	}
	var found *yaml.RNode
	for _, item := range p.Items {
		if item.GetKind() != "ConfigMap" || item.GetApiVersion() != "v1" {
			continue
		}
		if home != "" && yamllayout.Annotation(item.YNode(), bookkeeping.Package) != home || path.Dir(fileOf(item)) != dir {
			continue
		}
		if item.GetName() == bookkeeping.ContextName {
			found = item
			break
		}
		// ensure-name-substring renames the context like any other resource.
		if found == nil && path.Base(fileOf(item)) == bookkeeping.ContextFile {
			found = item
		}
	}
	if found == nil {
		return absent{why: "the package has no context: add the ConfigMap " + bookkeeping.ContextName + " in " + bookkeeping.ContextFile}
	}
	if data := found.Field("data"); !data.IsNilOrEmpty() {
		return adapter{isConfig: true}.NativeToValue(data.Value)
	}
	return types.NewStringStringMap(adapter{}, nil)
}

func fileOf(item *yaml.RNode) string {
	return filepath.ToSlash(yamllayout.Annotation(item.YNode(), bookkeeping.Path))
}

// absent stands for a resource that the package lacks: has() is false, and reading is an error.
type absent struct {
	opaque
	why string
}

func (a absent) Get(ref.Val) ref.Val    { return types.NewErrFromString(a.why) }
func (absent) IsSet(ref.Val) ref.Val    { return types.False }
func (absent) Contains(ref.Val) ref.Val { return types.False }
func (absent) Size() ref.Val            { return types.IntZero }
