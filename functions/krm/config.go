package krm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/schemas"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// A spec is a KCLRun or a PklRun, in whichever form it was written.
type spec struct {
	program engines.Program
	field   string // The path of the source.
	params  *document.Node
	config  engines.RunConfig
	rules   []rule
	// slips are the unknown fields that are spelt nearly like a known one.
	slips diag.List
}

// A rule selects items. An empty list, or one with *, accepts anything.
type rule struct {
	APIGroups   []string `yaml:"apiGroups"`
	APIVersions []string `yaml:"apiVersions"`
	Kinds       []string `yaml:"kinds"`
}

func isProgram(item *yaml.RNode) bool {
	kind := item.GetKind()
	return kind == "KCLRun" || kind == "PklRun"
}

func (s *spec) selects(o diag.Object) bool {
	accepts := func(list []string, value string) bool {
		return len(list) == 0 || slices.Contains(list, "*") || slices.Contains(list, value)
	}
	return len(s.rules) == 0 || slices.ContainsFunc(s.rules, func(r rule) bool {
		return accepts(r.APIGroups, schemas.Group(o.APIVersion)) && accepts(r.APIVersions, o.APIVersion) && accepts(r.Kinds, o.Kind)
	})
}

// readSpec ignores fields that it does not know, as the other implementations do.
func readSpec(config *yaml.RNode) (*spec, error) {
	const lenient = document.AnyScalar | document.UnknownFields
	top := document.Rooted(yamllayout.Written("", config.YNode()))
	s, body := &spec{field: "source", params: document.NewObject()}, top
	switch {
	case config.GetKind() == "ConfigMap":
		s.field, body = "data.source", top.Get("data")
	case top.Get("spec") != nil || top.Get("source") == nil:
		s.field, body = "spec.source", top.Get("spec")
	}
	var common struct {
		Source       string `yaml:"source"`
		Dependencies string `yaml:"dependencies"`
	}
	if err := document.Decode(body, &common, lenient).Err(); err != nil {
		return nil, err
	}
	if strings.TrimSpace(common.Source) == "" {
		return nil, fmt.Errorf("%s must not be empty", s.field)
	}
	s.program = engines.Program{
		Language: engines.KCL, Source: common.Source, Dependencies: common.Dependencies,
		Insecure: engines.AllowsInsecure(func(key string) string { return top.Get("metadata", "annotations", key).Spelling() }),
	}
	switch config.GetKind() {
	case "ConfigMap":
		s.params = body.With(document.NewString(engines.Redact(common.Source)), "source")
		// Any other value is a parameter that happens to have this name.
		s.program.Language = cmp.Or(engines.LanguageNamed(strings.ToLower(body.Get("language").Text())), engines.LanguageOfSource(common.Source))
		return s, nil
	case "PklRun":
		s.program.Language = engines.Pkl
	}
	var run struct {
		Params           map[string]*document.Node `yaml:"params"`
		Credentials      engines.Credentials       `yaml:"credentials"`
		Config           engines.RunConfig         `yaml:"config"`
		MatchConstraints struct {
			ResourceRules []rule `yaml:"resourceRules"`
		} `yaml:"matchConstraints"`
	}
	problems := document.Decode(body, &run, lenient)
	s.slips = slices.Concat(document.Decode(body, &common, document.AnyScalar), document.Decode(body, &run, document.AnyScalar)).Filter(func(d diag.Diagnostic) bool {
		return d.Code == diag.UnknownField && d.Fix.New != ""
	})
	if run.Params != nil {
		s.params = body.Get("params")
	}
	s.program.Credentials, s.config, s.rules = run.Credentials, run.Config, run.MatchConstraints.ResourceRules
	return s, append(problems, run.Config.Check()...).Err()
}

// withoutCredentials returns a config as a program may see it.
func withoutCredentials(config *document.Node) *document.Node {
	config = config.With(nil, "spec", "credentials").With(nil, "credentials")
	// This annotation holds a copy of the whole object.
	config = config.With(nil, "metadata", "annotations", conceal.LastApplied)
	for _, keys := range [][]string{{"source"}, {"spec", "source"}, {"data", "source"}} {
		if source := config.Get(keys...).Text(); source != "" {
			config = config.With(document.NewString(engines.Redact(source)), keys...)
		}
	}
	return config
}
