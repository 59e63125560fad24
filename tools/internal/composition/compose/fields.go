package compose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
)

// compositionFields has the fields that Crossplane 1 or 2 admits in each object
// that bears on rendering. The items of a list have the path of the list.
var compositionFields = map[string][]string{
	"spec": {
		"compositeTypeRef", "mode", "pipeline", "writeConnectionSecretsToNamespace",
		"environment", "patchSets", "publishConnectionDetailsWithStoreConfigRef", "resources",
	},
	"spec.compositeTypeRef":                        {"apiVersion", "kind"},
	"spec.pipeline":                                {"step", "functionRef", "input", "credentials", "requirements"},
	"spec.pipeline.functionRef":                    {"name"},
	"spec.pipeline.credentials":                    {"name", "source", "secretRef"},
	"spec.pipeline.credentials.secretRef":          {"name", "namespace"},
	"spec.pipeline.requirements":                   {"requiredResources", "requiredSchemas"},
	"spec.pipeline.requirements.requiredResources": {"requirementName", "apiVersion", "kind", "name", "namespace", "matchLabels"},
	"spec.pipeline.requirements.requiredSchemas":   {"requirementName", "apiVersion", "kind"},
}

// unknownFields finds what a cluster would refuse, and decoding would drop or take in another case.
func unknownFields(n *document.Node, path string) (problems diag.List) {
	known, closed := compositionFields[path]
	if !closed {
		return nil
	}
	for _, c := range n.Children() {
		switch {
		case n.Type() == document.Array:
			problems = append(problems, unknownFields(c, path)...)
		case slices.Contains(known, c.Key()):
			problems = append(problems, unknownFields(c, path+"."+c.Key())...)
		default:
			hint := "known are: " + strings.Join(known, ", ")
			if near := suggest.Nearest(c.Key(), known); near != "" {
				hint = fmt.Sprintf("did you mean %q?", near)
			}
			problems.Addf(c.Pos(), c.Path(), "unknown field; %s", hint)
		}
	}
	return problems
}
