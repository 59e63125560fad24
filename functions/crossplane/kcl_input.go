package crossplane

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/BurntSushi/toml"
	"google.golang.org/protobuf/types/known/structpb"
	strictjson "sigs.k8s.io/json"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/engine"
)

// A kclInput is a step's KCLInput. Its params are read from the request, when a program asks.
type kclInput struct {
	APIVersion string                     `json:"apiVersion"`
	Kind       string                     `json:"kind"`
	Metadata   map[string]json.RawMessage `json:"metadata"`
	Spec       struct {
		Source       string                     `json:"source"`
		Target       string                     `json:"target"`
		Params       map[string]json.RawMessage `json:"params"`
		Dependencies string                     `json:"dependencies"`
		Credentials  login                      `json:"credentials"`
		Config       struct {
			Arguments        []string `json:"arguments"`
			Settings         []string `json:"settings"`
			Overrides        []string `json:"overrides"`
			PathSelectors    []string `json:"pathSelectors"`
			Vendor           bool     `json:"vendor"`
			SortKeys         bool     `json:"sortKeys"`
			ShowHidden       bool     `json:"showHidden"`
			DisableNone      bool     `json:"disableNone"`
			Debug            bool     `json:"debug"`
			StrictRangeCheck bool     `json:"strictRangeCheck"`
		} `json:"config"`
		Resources []struct {
			Name string           `json:"name"`
			Base *structpb.Struct `json:"base"`
		} `json:"resources"`
	} `json:"spec"`

	insecure bool
}

func readKCLInput(input *structpb.Struct) (*kclInput, error) {
	in := &kclInput{}
	if err := decodeFields(input, in, strictjson.DisallowUnknownFields); err != nil {
		return nil, err
	}
	in.insecure = allowsInsecure(input)
	for i, argument := range in.Spec.Config.Arguments {
		if !strings.Contains(argument, "=") {
			return nil, fmt.Errorf("spec.config.arguments[%d] must be NAME=VALUE", i)
		}
	}
	if in.Spec.Target == "PatchResources" {
		if len(in.Spec.Resources) == 0 {
			return nil, errors.New("spec.resources must not be empty for the target PatchResources")
		}
		for i, r := range in.Spec.Resources {
			if r.Name == "" || r.Base == nil {
				return nil, fmt.Errorf("spec.resources[%d] needs a name and a base", i)
			}
		}
	}
	return in, nil
}

func allowsInsecure(input *structpb.Struct) bool {
	return engines.AllowsInsecure(func(key string) string { return stringAt(input, "metadata", "annotations", key) })
}

// decodeFields fills a Go struct from an object. Errors name fields, and never quote values.
func decodeFields(object *structpb.Struct, into any, strict ...strictjson.StrictOption) error {
	if len(strict) == 0 {
		strict = []strictjson.StrictOption{strictjson.DisallowDuplicateFields} // None would mean all.
	}
	unknown, err := strictjson.UnmarshalStrict(engine.AppendJSON(nil, fromStruct(object)), into, strict...)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		wanted := map[reflect.Kind]string{reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "a list"}
		return fmt.Errorf("%s: found %s where %s belongs", mistyped.Field, mistyped.Value, cmp.Or(wanted[mistyped.Type.Kind()], "an object"))
	}
	return errors.Join(append(unknown, err)...)
}

func (in *kclInput) program(opts Options) (engines.Program, error) {
	source := in.Spec.Source
	if strings.TrimSpace(source) == "" {
		source = opts.DefaultSource
	}
	if strings.TrimSpace(source) == "" {
		return engines.Program{}, errors.New("spec.source must not be empty, as the function has no default source")
	}
	return engines.Program{
		Language:     engines.KCL,
		Source:       source,
		Dependencies: joinDependencies(opts.Dependencies, in.Spec.Dependencies),
		Insecure:     in.insecure,
	}, nil
}

func (in *kclInput) settings() engine.KCLSettings {
	c := in.Spec.Config
	return engine.KCLSettings{
		Files: c.Settings, Overrides: c.Overrides, PathSelectors: c.PathSelectors, Vendor: c.Vendor, SortKeys: c.SortKeys,
		ShowHidden: c.ShowHidden, DisableNone: c.DisableNone, Debug: c.Debug, StrictRangeCheck: c.StrictRangeCheck,
	}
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
