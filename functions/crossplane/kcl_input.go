package crossplane

import (
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
)

var targets = []string{"Default", "Resources", "PatchDesired", "PatchResources", "XR"}

// A kclInput is a step's KCLInput. Its params are read from the request, when a program asks.
type kclInput struct {
	APIVersion string                    `json:"apiVersion"`
	Kind       string                    `json:"kind"`
	Metadata   map[string]*document.Node `json:"metadata"`
	Spec       struct {
		Source       string                    `json:"source"`
		Target       string                    `json:"target"`
		Params       map[string]*document.Node `json:"params"`
		Dependencies string                    `json:"dependencies"`
		Credentials  engines.Credentials       `json:"credentials"`
		Config       engines.RunConfig         `json:"config"`
		Resources    []struct {
			Name string           `json:"name"`
			Base *structpb.Struct `json:"base"`
		} `json:"resources"`
	} `json:"spec"`

	insecure bool
}

func readKCLInput(input *structpb.Struct) (*kclInput, error) {
	in := &kclInput{}
	if err := decodeFields(input, in, document.Strict); err != nil {
		return nil, err
	}
	in.insecure = allowsInsecure(input)
	if err := in.Spec.Config.Check().Err(); err != nil {
		return nil, err
	}
	// Taken for Default, a misspelt PatchDesired would replace the resources that it was to patch.
	if target := in.Spec.Target; target != "" && !slices.Contains(targets, target) {
		return nil, inputError{"spec.target", fmt.Sprintf("must be %s, not %q%s", suggest.Either(targets), target, suggest.Hint(target, targets))}
	}
	if in.Spec.Target == "PatchResources" {
		if len(in.Spec.Resources) == 0 {
			return nil, inputError{"spec.resources", "must not be empty for the target PatchResources"}
		}
		for i, r := range in.Spec.Resources {
			if r.Name == "" || r.Base == nil {
				return nil, inputError{fmt.Sprintf("spec.resources[%d]", i), "needs a name and a base"}
			}
		}
	}
	return in, nil
}

func allowsInsecure(input *structpb.Struct) bool {
	return engines.AllowsInsecure(func(key string) string { return stringAt(input, "metadata", "annotations", key) })
}

func (in *kclInput) program(opts Options) (engines.Program, error) {
	source := in.Spec.Source
	if strings.TrimSpace(source) == "" {
		source = opts.DefaultSource
		if strings.TrimSpace(source) == "" || opts.defaultLanguage() != engines.KCL {
			return engines.Program{}, inputError{"spec.source", "must not be empty, as the function has no default source in KCL"}
		}
	}
	return engines.Program{
		Language:     engines.KCL,
		Source:       source,
		Dependencies: joinDependencies(opts.Dependencies, in.Spec.Dependencies),
		Insecure:     in.insecure,
	}, nil
}

// joinDependencies puts the server's lines before the input's, which win. The
// engine reports lines that are not TOML.
func joinDependencies(shared, own string) string {
	if shared == "" || own == "" {
		return shared + own
	}
	var overridden map[string]toml.Primitive
	_, _ = toml.Decode(own, &overridden)
	var joined strings.Builder
	for line := range strings.Lines(shared) {
		name, _, _ := strings.Cut(line, "=")
		if _, ok := overridden[strings.Trim(name, " \t\"'")]; !ok {
			joined.WriteString(line)
		}
	}
	return joined.String() + "\n" + own
}

// decodeFields fills a struct from a step's input or from an item. Errors name fields, and never quote values.
func decodeFields[T any](input *structpb.Struct, into *T, lenient document.Leniency) error {
	return document.Decode(document.Rooted(fromStruct(input)), into, lenient).Err()
}
