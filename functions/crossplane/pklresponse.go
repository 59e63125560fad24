package crossplane

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// pklOutput is what a program renders. Enums are protobuf's numbers.
type pklOutput struct {
	Meta struct {
		TTL *durationpb.Duration `json:"ttl"`
		// Tag is the request's, whatever the program says.
		Tag string `json:"tag"`
	} `json:"meta"`
	Desired *struct {
		Composite *pklResource           `json:"composite"`
		Resources map[string]pklComposed `json:"resources"`
	} `json:"desired"`
	Results      []*fnv1.Result    `json:"results"`
	Conditions   []*fnv1.Condition `json:"conditions"`
	Context      pklObject         `json:"context"`
	Output       pklObject         `json:"output"`
	Requirements struct {
		ExtraResources map[string]*pklSelector `json:"extraResources"`
		Resources      map[string]*pklSelector `json:"resources"`
		Schemas        map[string]*pklSelector `json:"schemas"`
	} `json:"requirements"`
}

// A pklObject has any fields.
type pklObject struct{ fields *structpb.Struct }

// DecodeNode implements [document.Decoder].
func (o *pklObject) DecodeNode(n *document.Node) (err error) {
	if n.Type() != document.Object {
		return n.Mismatch(document.Object.String())
	}
	o.fields, err = toStruct(n)
	return err
}

type pklResource struct {
	Resource     pklObject         `json:"resource"`
	Details      map[string]string `json:"connectionDetails"`
	SnakeDetails map[string]string `json:"connection_details"`
	Ready        fnv1.Ready        `json:"ready"`
}

type pklComposed struct {
	pklResource
	After []string `json:"after"`
}

type pklSelector struct {
	APIVersion string  `json:"apiVersion"`
	Kind       string  `json:"kind"`
	Namespace  *string `json:"namespace"`
	Match      struct {
		Name   string            `json:"matchName"`
		Labels *fnv1.MatchLabels `json:"matchLabels"`
	} `json:"match"`
}

func pklResponse(ctx context.Context, docs []*document.Node, after order) (*fnv1.RunFunctionResponse, error) {
	out, err := decodePklOutput(ctx, docs)
	if err != nil {
		return nil, err
	}
	if err := out.check(); err != nil {
		return nil, err
	}
	rsp := &fnv1.RunFunctionResponse{
		Meta:       &fnv1.ResponseMeta{Ttl: durationpb.New(defaultTTL)},
		Results:    slices.DeleteFunc(out.Results, func(r *fnv1.Result) bool { return r == nil }),
		Conditions: slices.DeleteFunc(out.Conditions, func(c *fnv1.Condition) bool { return c == nil }),
		Context:    out.Context.fields,
		Output:     out.Output.fields,
	}
	if ttl := out.Meta.TTL; ttl != nil {
		rsp.Meta.Ttl = durationpb.New(ttl.AsDuration())
	}
	if r := out.Requirements; len(r.ExtraResources)+len(r.Resources)+len(r.Schemas) > 0 {
		rsp.Requirements = &fnv1.Requirements{
			ExtraResources: pklSelectors(r.ExtraResources), //nolint:staticcheck // Crossplane v1 reads only this field.
			Resources:      pklSelectors(r.Resources),
			Schemas:        map[string]*fnv1.SchemaSelector{},
		}
		for name, s := range r.Schemas {
			if s != nil {
				rsp.Requirements.Schemas[name] = &fnv1.SchemaSelector{ApiVersion: s.APIVersion, Kind: s.Kind}
			}
		}
	}
	if out.Desired == nil {
		return rsp, nil
	}
	rsp.Desired = &fnv1.State{Resources: map[string]*fnv1.Resource{}}
	if xr := out.Desired.Composite; xr != nil {
		if rsp.Desired.Composite, err = xr.proto(); err != nil {
			return nil, fmt.Errorf("desired.composite.%w", err)
		}
	}
	for _, name := range sortedKeys(out.Desired.Resources) {
		if rsp.Desired.Resources[name], err = out.Desired.Resources[name].proto(); err != nil {
			return nil, fmt.Errorf("desired.resources[%q].%w", name, err)
		}
		if names := out.Desired.Resources[name].After; len(names) > 0 {
			after[name] = names
		}
	}
	return rsp, nil
}

// check refuses what Crossplane could not act on, as the meta kinds of KCL do.
func (out *pklOutput) check() error {
	var problems []error
	if out.Meta.TTL.AsDuration() < 0 {
		problems = append(problems, errors.New("meta.ttl cannot be negative"))
	}
	if out.Desired != nil {
		if _, ok := out.Desired.Resources[""]; ok {
			problems = append(problems, errors.New("desired.resources: a name cannot be empty"))
		}
	}
	for i, c := range out.Conditions {
		if c != nil && c.GetType() == "" {
			problems = append(problems, fmt.Errorf("conditions[%d].type is missing", i))
		}
	}
	needsKind := func(field string, all map[string]*pklSelector) {
		for _, name := range sortedKeys(all) {
			if s := all[name]; s != nil && (s.APIVersion == "" || s.Kind == "") {
				problems = append(problems, fmt.Errorf("requirements.%s[%q] needs an apiVersion and a kind", field, name))
			}
		}
	}
	needsKind("extraResources", out.Requirements.ExtraResources)
	needsKind("resources", out.Requirements.Resources)
	needsKind("schemas", out.Requirements.Schemas)
	return errors.Join(problems...)
}

func decodePklOutput(ctx context.Context, docs []*document.Node) (*pklOutput, error) {
	out := &pklOutput{}
	if len(docs) == 0 {
		return out, nil
	}
	doc := docs[0]
	if doc.Type() != document.Object || len(docs) > 1 {
		return nil, errors.New("it must be one object; amend @crossplane.contrib/CompositionResponse.pkl")
	}
	// A program may make its response by amending the whole request.
	if c := callOf(ctx); c.readWhole.Load() {
		for _, key := range []string{"observed", "input", "credentials", "extraResources", "extra_resources", "requiredResources", "requiredSchemas"} {
			doc = doc.With(nil, key)
		}
		doc = doc.With(nil, "meta", "capabilities")
	}
	// A misspelt key would lose what it holds.
	doc = document.Rooted(doc)
	return out, document.Decode(doc, out, document.AnyCase).Map(func(p *diag.Diagnostic) {
		field, _ := doc.Locate(p.Field)
		if p.Code == diag.UnknownField && p.Fix.New == "" && field.Parent() == doc {
			p.Message += "; a property that only helps the program must be local or hidden"
		}
		if step := stepOf(ctx); step.routes != nil {
			p.Pos = step.Locate(ctx, slices.Concat(document.Route{}.Item(0), field.Route()))[0]
		}
	}).Err()
}

func (r pklResource) proto() (*fnv1.Resource, error) {
	details := map[string]string{}
	maps.Copy(details, r.SnakeDetails)
	maps.Copy(details, r.Details)
	out := &fnv1.Resource{Resource: r.Resource.fields, Ready: r.Ready, ConnectionDetails: map[string][]byte{}}
	for _, key := range sortedKeys(details) {
		value, err := base64.StdEncoding.DecodeString(details[key])
		if err != nil {
			return nil, fmt.Errorf("connectionDetails[%q] must be in base64: add .base64 to the value", key)
		}
		out.ConnectionDetails[key] = value
	}
	return out, nil
}

// pklSelectors lets labels win over a name, unlike KCL's. With neither, it asks for the empty name.
func pklSelectors(all map[string]*pklSelector) map[string]*fnv1.ResourceSelector {
	out := map[string]*fnv1.ResourceSelector{}
	for name, s := range all {
		if s == nil {
			continue
		}
		selector := &fnv1.ResourceSelector{ApiVersion: s.APIVersion, Kind: s.Kind, Namespace: s.Namespace}
		if s.Match.Labels != nil {
			selector.Match = &fnv1.ResourceSelector_MatchLabels{MatchLabels: s.Match.Labels}
		} else {
			selector.Match = &fnv1.ResourceSelector_MatchName{MatchName: s.Match.Name}
		}
		out[name] = selector
	}
	return out
}
