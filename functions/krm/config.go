package krm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/engine"
)

// A spec is a KCLRun or a PklRun, in whichever form it was written.
type spec struct {
	program   engines.Program
	field     string // The path of the source.
	params    engine.Value
	arguments []string
	settings  engine.KCLSettings
	rules     []rule
}

// A rule selects items. An empty list, or one with *, accepts anything.
type rule struct{ apiGroups, apiVersions, kinds []string }

func isProgram(item *yaml.RNode) bool {
	kind := item.GetKind()
	return kind == "KCLRun" || kind == "PklRun"
}

func (s *spec) selects(item *yaml.RNode) bool {
	accepts := func(list []string, value string) bool {
		return len(list) == 0 || slices.Contains(list, "*") || slices.Contains(list, value)
	}
	apiVersion := item.GetApiVersion()
	group := apiVersion[:max(strings.IndexByte(apiVersion, '/'), 0)]
	return len(s.rules) == 0 || slices.ContainsFunc(s.rules, func(r rule) bool {
		return accepts(r.apiGroups, group) && accepts(r.apiVersions, apiVersion) && accepts(r.kinds, item.GetKind())
	})
}

// readSpec ignores fields that it does not know, as the other implementations do.
func readSpec(config *yaml.RNode) (*spec, error) {
	top := section{node: config.YNode(), problems: new([]error)}
	body := top
	switch {
	case config.GetKind() == "ConfigMap":
		body = top.object("data")
	case child(top.node, "spec") != nil || child(top.node, "source") == nil:
		body = top.object("spec")
	}
	s := &spec{field: body.path + "source", params: engine.Map{}}
	s.program = engines.Program{
		Language:     engines.KCL,
		Source:       body.text("source"),
		Dependencies: body.text("dependencies"),
		Insecure:     engines.AllowsInsecure(top.object("metadata").object("annotations").text),
	}
	if strings.TrimSpace(s.program.Source) == "" && len(*top.problems) == 0 {
		return nil, fmt.Errorf("%ssource must not be empty", body.path)
	}
	switch config.GetKind() {
	case "ConfigMap":
		s.readConfigMap(body)
	case "PklRun":
		s.program.Language = engines.Pkl
		fallthrough
	default:
		s.readFields(body)
	}
	return s, errors.Join(*top.problems...)
}

func (s *spec) readConfigMap(data section) {
	if data.node != nil {
		s.params = with(valueOf(data.node), engine.String(engines.Redact(s.program.Source)), "source")
	}
	// Any other value is a parameter that happens to have this name.
	s.program.Language = cmp.Or(engines.LanguageNamed(strings.ToLower(data.text("language"))), engines.LanguageOfSource(s.program.Source))
}

func (s *spec) readFields(body section) {
	if params := body.object("params"); params.node != nil {
		s.params = valueOf(params.node)
	}
	login := body.object("credentials")
	s.program.Credentials = engines.Credentials{URL: login.text("url"), Username: login.text("username"), Password: login.text("password")}
	for _, r := range body.object("matchConstraints").list("resourceRules", yaml.MappingNode) {
		s.rules = append(s.rules, rule{r.texts("apiGroups"), r.texts("apiVersions"), r.texts("kinds")})
	}
	c := body.object("config")
	s.arguments = c.texts("arguments")
	for i, argument := range s.arguments {
		if !strings.Contains(argument, "=") {
			*c.problems = append(*c.problems, fmt.Errorf("%sarguments[%d] must be NAME=VALUE", c.path, i))
		}
	}
	s.settings = engine.KCLSettings{
		Files: c.texts("settings"), Overrides: c.texts("overrides"), PathSelectors: c.texts("pathSelectors"),
		Vendor: c.flag("vendor"), SortKeys: c.flag("sortKeys"), ShowHidden: c.flag("showHidden"),
		DisableNone: c.flag("disableNone"), Debug: c.flag("debug"), StrictRangeCheck: c.flag("strictRangeCheck"),
	}
}

// withoutCredentials returns a config as a program may see it.
func withoutCredentials(config engine.Value) engine.Value {
	config = with(with(config, nil, "spec", "credentials"), nil, "credentials")
	// This annotation holds a copy of the whole object.
	config = with(config, nil, "metadata", "annotations", conceal.LastApplied)
	for _, keys := range [][]string{{"source"}, {"spec", "source"}, {"data", "source"}} {
		if source := textAt(config, keys...); source != "" {
			config = with(config, engine.String(engines.Redact(source)), keys...)
		}
	}
	return config
}
