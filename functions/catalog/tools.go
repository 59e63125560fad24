package catalog

import (
	"github.com/weft/weft/functions/catalog/internal/kubeconform"
	"github.com/weft/weft/functions/catalog/internal/replacements"
	"github.com/weft/weft/functions/catalog/internal/searchreplace"
	"github.com/weft/weft/functions/catalog/internal/setters"
	"github.com/weft/weft/functions/catalog/internal/starlark"
	"github.com/weft/weft/functions/krm"
)

func searchReplace(Env, string) krm.Function { return searchreplace.Function{} }

func applySetters(Env, string) krm.Function { return setters.Apply{} }

func createSetters(Env, string) krm.Function { return setters.Create{} }

func applyReplacements(_ Env, tag string) krm.Function { return replacements.Function{Tag: tag} }

func runStarlark(env Env, _ string) krm.Function { return starlark.Function{Limits: env.Limits} }

func runKubeconform(env Env, _ string) krm.Function {
	return kubeconform.Function{Registry: env.Registry}
}
