// Package catalog holds the functions of kpt's catalog, to be run in process.
//
// [Lookup] finds a function by its image and [Named] by its config. On built-in
// kinds the transformers follow fixed tables of fields, as the originals do. On
// custom resources they follow the marks of the registry, so they need no field
// specs. Each reads the identities of the items once (objects.go) and then walks
// their nodes directly, which keeps comments and styles, and keeps the cost linear.
package catalog

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog/internal/kubeconform"
	"github.com/weft/weft/functions/catalog/internal/replacements"
	"github.com/weft/weft/functions/catalog/internal/searchreplace"
	"github.com/weft/weft/functions/catalog/internal/setters"
	"github.com/weft/weft/functions/catalog/internal/starlark"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/registry"
)

// An Env is what functions need besides their input.
type Env struct {
	// Engines run KCL and Pkl programs.
	Engines *engines.Engines
	// Limits bound Starlark scripts.
	Limits engine.Limits
	// Registry returns the user's sources together with the definitions among
	// items; see [Registries]. It is called only by a function that needs schemas.
	Registry func(ctx context.Context, items []*yaml.RNode) (*registry.Registry, error)
}

// A row is one function of the catalog.
type row struct {
	name string
	// kinds are those of its typed configs.
	kinds []string
	// build gets the image's tag, which may be empty.
	build func(env Env, tag string) krm.Function
}

var (
	labelKinds      = []string{"SetLabels", "SetLabelConfig"}
	annotationKinds = []string{"SetAnnotations", "SetAnnotationConfig"}
	namespaceKinds  = []string{"SetNamespace", "SetNamespaceConfig"}
)

var rows = []row{
	{"set-labels", labelKinds, setLabels},
	{"set-annotations", annotationKinds, setAnnotations},
	{"set-namespace", namespaceKinds, setNamespace},
	{"ensure-name-substring", []string{"EnsureNameSubstring"}, ensureNameSubstring},
	{"set-image", []string{"SetImage"}, setImage},
	{"search-replace", nil, always(searchreplace.Run)},
	{"apply-setters", nil, always(setters.Apply)},
	{"create-setters", nil, always(setters.Create)},
	{"upsert-resource", nil, always(upsertResource)},
	{"apply-replacements", []string{"ApplyReplacements"}, func(_ Env, tag string) krm.Function { return replacements.Function{Tag: tag}.Run }},
	{"starlark", []string{"StarlarkRun"}, func(env Env, _ string) krm.Function { return starlark.Function{Limits: env.Limits}.Run }},
	{"kubeconform", nil, func(env Env, _ string) krm.Function { return kubeconform.Function{Registry: env.Registry}.Run }},
	{"no-op", nil, always(func(context.Context, *krm.List) error { return nil })},
}

// The places that name a function for a config whose kind does not.
const (
	functionAnnotation = "weft.dev/function"
	functionVariable   = "WEFT_FUNCTION"
)

var (
	catalogHomes = []string{"", "gcr.io/kpt-fn/", "ghcr.io/kptdev/krm-functions-catalog/", "ghcr.io/kptdev/krm-functions-catalog/wasm/"}
	kclHomes     = []string{"", "kcllang/", "docker.io/kcllang/", "ghcr.io/kcl-lang/"}
	weftHomes    = []string{"", "ghcr.io/weft/"}
)

// Lookup returns the function of an image, under its old, new or bare name and
// with any tag or digest. The tag picks the behaviour; an unknown one gets the newest.
func Lookup(env Env, image string) (krm.Function, bool) {
	if home, name, _ := splitFunction(image); name == "weft-krm" && slices.Contains(weftHomes, home) {
		return table(env, ""), true
	}
	return lookup(env, image)
}

func lookup(env Env, image string) (krm.Function, bool) {
	home, name, tag := splitFunction(image)
	if (name == "kpt-kcl" || name == "krm-kcl") && slices.Contains(kclHomes, home) {
		return krm.Programs(env.Engines).Run, true
	}
	for _, r := range rows {
		if r.name == name && slices.Contains(catalogHomes, home) {
			return r.build(env, tag), true
		}
	}
	return nil, false
}

// Names returns the bare names of the catalog's functions, sorted.
func Names() []string {
	names := make([]string, len(rows))
	for i, r := range rows {
		names[i] = r.name
	}
	slices.Sort(names)
	return names
}

// Named is [Lookup] for a name that a person gave. Without a name, the function
// runs whichever one its config asks for: that of the annotation weft.dev/function,
// else that of the variable WEFT_FUNCTION, else that of the config's kind. A
// ConfigMap that names none holds a program.
func Named(env Env, name string) (krm.Function, error) {
	if name == "" {
		return table(env, os.Getenv(functionVariable)), nil
	}
	if f, ok := lookup(env, name); ok {
		return f, nil
	}
	return nil, fmt.Errorf("there is no function %q; the catalog has %s", name, strings.Join(Names(), ", "))
}

func table(env Env, fallback string) krm.Function {
	byKind := krm.Programs(env.Engines)
	for _, r := range rows {
		for _, kind := range r.kinds {
			byKind[kind] = r.build(env, "")
		}
	}
	return func(ctx context.Context, list *krm.List) error {
		name := fallback
		if list.Config != nil {
			name = cmp.Or(yamllayout.Annotation(list.Config.YNode(), functionAnnotation), name)
		}
		if name == "" {
			return byKind.Run(ctx, list)
		}
		f, err := Named(env, name)
		if err != nil {
			return err
		}
		return f(ctx, list)
	}
}

func always(f krm.Function) func(Env, string) krm.Function {
	return func(Env, string) krm.Function { return f }
}

// Repository returns an image without its tag and digest. The catalog's old and new addresses both give the bare name.
func Repository(image string) string {
	home, name, _ := splitFunction(image)
	if slices.Contains(catalogHomes, home) {
		return name
	}
	return home + name
}

func splitFunction(image string) (home, name, tag string) {
	name, tag = splitImage(image)
	cut := strings.LastIndexByte(name, '/') + 1
	return name[:cut], name[cut:], tag
}

// splitImage does not take the port of a registry for a tag.
func splitImage(image string) (name, tag string) {
	name, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		name, tag = name[:colon], name[colon+1:]
	}
	return name, tag
}

// inSeries reports whether a tag is one of some versions, or begins with one and a dot.
func inSeries(tag string, versions ...string) bool {
	return slices.ContainsFunc(versions, func(v string) bool { return strings.HasPrefix(tag+".", v+".") })
}
