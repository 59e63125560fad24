package engines

import (
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

// A RunConfig is the field config of a KCLRun, a PklRun or a KCLInput.
type RunConfig struct {
	document.Origin
	engine.KCLSettings
	Arguments []string `yaml:"arguments"`
}

// Check returns what is wrong with a config that has been decoded.
func (c RunConfig) Check() (problems diag.List) {
	for _, argument := range c.Node.Get("arguments").Items() {
		if !strings.Contains(argument.Spelling(), "=") {
			problems = append(problems, argument.Problem(diag.InvalidValue, "must be NAME=VALUE"))
		}
	}
	return problems
}
