package compose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
)

const environmentKey = "apiextensions.crossplane.io/environment"

// An environmentSpec is the input of function-environment-configs.
type environmentSpec struct {
	DefaultData        map[string]any      `json:"defaultData"`
	EnvironmentConfigs []environmentSource `json:"environmentConfigs"`
	Policy             struct {
		Resolution string `json:"resolution"`
	} `json:"policy"`
}

type environmentSource struct {
	Type string `json:"type"`
	Ref  struct {
		Name string `json:"name"`
	} `json:"ref"`
	Selector struct {
		Mode            string `json:"mode"`
		MinMatch        int    `json:"minMatch"`
		MaxMatch        *int   `json:"maxMatch"`
		SortByFieldPath string `json:"sortByFieldPath"`
		MatchLabels     []struct {
			Type                string `json:"type"`
			Key                 string `json:"key"`
			Value               string `json:"value"`
			ValueFromFieldPath  string `json:"valueFromFieldPath"`
			FromFieldPathPolicy string `json:"fromFieldPathPolicy"`
		} `json:"matchLabels"`
	} `json:"selector"`
	ToFieldPath string `json:"toFieldPath"`
}

func namesEnvironment(input *structpb.Struct) bool {
	return strings.HasPrefix(input.GetFields()["apiVersion"].GetStringValue(), "environmentconfigs.fn.crossplane.io/")
}

// loadEnvironment stands in for function-environment-configs. It asks for EnvironmentConfigs, and merges their data into the context.
func loadEnvironment(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	rsp := &fnv1.RunFunctionResponse{Desired: req.GetDesired(), Context: req.GetContext()}
	var spec environmentSpec
	err := document.Decode(document.Rooted(document.From(req.GetInput().AsMap())).Get("spec"), &spec, document.Strict).Err()
	if err == nil && spec.EnvironmentConfigs != nil {
		err = spec.load(req, rsp)
	}
	if err != nil {
		rsp.Results = []*fnv1.Result{{Severity: fnv1.Severity_SEVERITY_FATAL, Message: err.Error()}}
	}
	return rsp
}

func (spec environmentSpec) load(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) (err error) {
	context, environment := req.GetContext().AsMap(), map[string]any{}
	earlier, _ := context[environmentKey].(map[string]any)
	overlay(environment, spec.DefaultData)
	overlay(environment, earlier)
	rsp.Requirements = &fnv1.Requirements{Resources: map[string]*fnv1.ResourceSelector{}}
	isAnswered := true
	for i, source := range spec.EnvironmentConfigs {
		key := fmt.Sprintf("environment-config-%d", i)
		selector, err := source.selector(req.GetObserved().GetComposite())
		found, isThere := req.GetRequiredResources()[key]
		if selector != nil {
			rsp.Requirements.Resources[key], isAnswered = selector, isAnswered && isThere
		}
		if err == nil && isThere {
			err = source.merge(environment, found.GetItems(), spec.Policy.Resolution == "Optional")
		}
		if err != nil {
			return fmt.Errorf("spec.environmentConfigs[%d]: %w", i, err)
		}
	}
	// The function waits for a second call, which Crossplane does not make if nothing is asked for.
	if !isAnswered || len(req.GetRequiredResources()) == 0 {
		return nil
	}
	if environment["apiVersion"] == nil && environment["kind"] == nil {
		environment["apiVersion"], environment["kind"] = "internal.crossplane.io/v1alpha1", "Environment"
	}
	context[environmentKey] = environment
	rsp.Context, err = structpb.NewStruct(context)
	return err
}

// selector returns nil if all of the labels are optional and absent.
func (s environmentSource) selector(xr *fnv1.Resource) (*fnv1.ResourceSelector, error) {
	wanted := requirement{kindRequirement: kindRequirement{APIVersion: "apiextensions.crossplane.io/v1beta1", Kind: "EnvironmentConfig"}}
	switch s.Type {
	case "", "Reference":
		wanted.Name = &s.Ref.Name
		return wanted.selector(), nil
	case "Selector":
	default:
		return nil, errors.New("type must be Reference or Selector")
	}
	for _, label := range s.Selector.MatchLabels {
		if label.Type == "Value" {
			wanted.MatchLabels = with(wanted.MatchLabels, label.Key, label.Value)
		} else if value := valueAt(xr, label.ValueFromFieldPath); value.Type() == document.String {
			wanted.MatchLabels = with(wanted.MatchLabels, label.Key, value.Text())
		} else if label.FromFieldPathPolicy != "Optional" {
			return nil, fmt.Errorf("the XR has no string at %q for the label %s", label.ValueFromFieldPath, label.Key)
		}
	}
	if len(wanted.MatchLabels) == 0 {
		return nil, nil //nolint:nilnil // Nothing is asked for.
	}
	return wanted.selector(), nil
}

func (s environmentSource) merge(environment map[string]any, found []*fnv1.Resource, isOptional bool) error {
	const remedy = "; EnvironmentConfigs of v1beta1 come from --required-resources, or a test's extraResources"
	switch selector := s.Selector; {
	case s.Type != "Selector" && len(found) == 0 && !isOptional:
		return fmt.Errorf("there is no EnvironmentConfig %q%s", s.Ref.Name, remedy)
	case s.Type != "Selector":
	case selector.Mode != "Multiple" && len(found) != 1:
		return fmt.Errorf("the labels must match one EnvironmentConfig, and match %d%s", len(found), remedy)
	case selector.Mode != "Multiple":
	case len(found) < selector.MinMatch:
		return fmt.Errorf("the labels must match at least %d EnvironmentConfigs, and match %d%s", selector.MinMatch, len(found), remedy)
	default:
		rank := func(r *fnv1.Resource) (number float64, text string) {
			value := valueAt(r, cmp.Or(selector.SortByFieldPath, "metadata.name"))
			number, _ = value.Float()
			return number, value.Text()
		}
		slices.SortStableFunc(found, func(a, b *fnv1.Resource) int {
			aNumber, aText := rank(a)
			bNumber, bText := rank(b)
			return cmp.Or(cmp.Compare(aNumber, bNumber), cmp.Compare(aText, bText))
		})
		if selector.MaxMatch != nil {
			found = found[:max(min(len(found), *selector.MaxMatch), 0)]
		}
	}
	for _, config := range found {
		data, _ := config.GetResource().AsMap()["data"].(map[string]any)
		for _, key := range slices.Backward(segments(s.ToFieldPath)) {
			data = map[string]any{key: data}
		}
		overlay(environment, data)
	}
	return nil
}

var segment = lazy.Regexp(`\[[^\]]*\]|[^.\[]+`)

// segments splits a field path of Crossplane's, whose package for those would link all of controller-runtime.
func segments(path string) []string {
	all := segment().FindAllString(path, -1)
	for i, s := range all {
		all[i] = strings.Trim(s, `[]'"`)
	}
	return all
}

func valueAt(r *fnv1.Resource, path string) *document.Node {
	value := document.From(r.GetResource().AsMap())
	for _, key := range segments(path) {
		index, err := strconv.Atoi(key)
		if err != nil || value.Type() != document.Array {
			index = -1
		}
		value = value.Follow(document.Route{{Key: key, Index: index}})
	}
	return value
}
