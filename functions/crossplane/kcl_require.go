package crossplane

import (
	"cmp"
	"fmt"

	"github.com/weft/weft/internal/document"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
)

// A kclRequirement selects resources or a schema. ExtraResources spells the name
// and the namespace in one way, and RequiredResources in the other. Both take
// either, since a selector whose name was ignored would match everything.
type kclRequirement struct {
	APIVersion     string            `json:"apiVersion"`
	Kind           string            `json:"kind"`
	MatchLabels    map[string]string `json:"matchLabels"`
	MatchName      string            `json:"matchName"`
	MatchNamespace string            `json:"matchNamespace"`
	Name           string            `json:"name"`
	Namespace      string            `json:"namespace"`
}

// resources lets a name win over labels. With neither, all objects of the kind match.
func (q kclRequirement) resources() *fnv1.ResourceSelector {
	s := &fnv1.ResourceSelector{ApiVersion: q.APIVersion, Kind: q.Kind}
	if name := cmp.Or(q.Name, q.MatchName); name != "" {
		s.Match = &fnv1.ResourceSelector_MatchName{MatchName: name}
	} else {
		s.Match = &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: q.MatchLabels}}
	}
	if namespace := cmp.Or(q.Namespace, q.MatchNamespace); namespace != "" {
		s.Namespace = &namespace
	}
	return s
}

func (q kclRequirement) schema() *fnv1.SchemaSelector {
	return &fnv1.SchemaSelector{ApiVersion: q.APIVersion, Kind: q.Kind}
}

func (r *kclReply) requirements() *fnv1.Requirements {
	r.rsp.Requirements = cmp.Or(r.rsp.GetRequirements(), &fnv1.Requirements{})
	return r.rsp.GetRequirements()
}

func (r *kclReply) requireExtra(object *structpb.Struct) error {
	return addKCLRequirements(&r.requirements().ExtraResources, object, kclRequirement.resources) //nolint:staticcheck // Crossplane v1 reads only the old field.
}

func (r *kclReply) requireResources(object *structpb.Struct) error {
	return addKCLRequirements(&r.requirements().Resources, object, kclRequirement.resources)
}

func (r *kclReply) requireSchemas(object *structpb.Struct) error {
	return addKCLRequirements(&r.requirements().Schemas, object, kclRequirement.schema)
}

func addKCLRequirements[T any](into *map[string]T, object *structpb.Struct, selector func(kclRequirement) T) error {
	var payload struct {
		Requirements map[string]kclRequirement `json:"requirements"`
	}
	if err := decodeFields(object, &payload, document.UnknownFields); err != nil {
		return err
	}
	if *into == nil {
		*into = map[string]T{}
	}
	for _, key := range sortedKeys(payload.Requirements) {
		q := payload.Requirements[key]
		if _, ok := (*into)[key]; ok {
			return fmt.Errorf("requirements[%q]: an earlier item has this key too", key)
		}
		if q.APIVersion == "" || q.Kind == "" {
			return fmt.Errorf("requirements[%q] needs an apiVersion and a kind", key)
		}
		(*into)[key] = selector(q)
	}
	return nil
}
