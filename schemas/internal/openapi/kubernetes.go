package openapi

import (
	"slices"

	"github.com/weft/weft/schemas"
)

// specialType returns the true schema of a type that has a decoder of its own,
// or nil. OpenAPI 2 calls both of these strings.
func specialType(def *schemas.Definition) *schemas.Schema {
	s := &schemas.Schema{Pos: def.Schema.Pos, Description: def.Schema.Description}
	switch def.Name {
	case schemas.QuantityName:
		s.AnyOf = []*schemas.Schema{{Type: schemas.Number}, {Type: schemas.String}}
	case "io.k8s.apimachinery.pkg.util.intstr.IntOrString":
		s.IntOrString = true
	case "io.k8s.apimachinery.pkg.runtime.RawExtension":
		s.PreserveUnknownFields = true
	default:
		return nil
	}
	return s
}

// optional lists the fields that the documents call required, but that the
// server fills in or does without. The generator of those documents goes by Go
// struct tags, and not by validation.
var optional = map[string][]string{
	"apps.v1.StatefulSetSpec":                          {"serviceName"},
	"autoscaling.v1.HorizontalPodAutoscalerStatus":     {"currentReplicas", "desiredReplicas"},
	"autoscaling.v2.HorizontalPodAutoscalerStatus":     {"desiredReplicas"},
	"apps.v1.DaemonSetStatus":                          {"currentNumberScheduled", "desiredNumberScheduled", "numberMisscheduled", "numberReady"},
	"apps.v1.ReplicaSetStatus":                         {"replicas"},
	"apps.v1.StatefulSetStatus":                        {"replicas"},
	"apps.v1.ControllerRevision":                       {"revision"},
	"authentication.v1.TokenRequestSpec":               {"audiences"},
	"batch.v1.PodFailurePolicy":                        {"rules"},
	"batch.v1.PodFailurePolicyOnPodConditionsPattern":  {"status"},
	"core.v1.Event":                                    {"involvedObject"},
	"core.v1.HTTPHeader":                               {"value"},
	"core.v1.ISCSIPersistentVolumeSource":              {"lun"},
	"core.v1.ISCSIVolumeSource":                        {"lun"},
	"core.v1.SleepAction":                              {"seconds"},
	"resource.v1.ResourcePool":                         {"generation"},
	"storage.v1.TokenRequest":                          {"audience"},
	"core.v1.LimitRangeSpec":                           {"limits"},
	"core.v1.PreferredSchedulingTerm":                  {"preference"},
	"core.v1.ReplicationControllerStatus":              {"replicas"},
	"core.v1.Sysctl":                                   {"value"},
	"discovery.v1.EndpointSlice":                       {"endpoints"},
	"meta.v1.GroupResource":                            {"group"},
	"networking.v1.NetworkPolicySpec":                  {"podSelector"},
	"policy.v1.PodDisruptionBudgetStatus":              {"currentHealthy", "desiredHealthy", "disruptionsAllowed", "expectedPods"},
	"rbac.v1.RoleRef":                                  {"apiGroup"},
	"resource.v1.DeviceClass":                          {"spec"},
	"resource.v1.ResourceClaim":                        {"spec"},
	"resource.v1.ResourceClaimTemplate":                {"spec"},
	"resource.v1.ResourceClaimTemplateSpec":            {"spec"},
	"scheduling.v1.PriorityClass":                      {"value"},
	"storage.v1.CSIDriver":                             {"spec"},
	"storage.v1.CSINode":                               {"spec"},
	"storage.v1.CSINodeSpec":                           {"drivers"},
	"apiextensions.v1.CustomResourceDefinitionVersion": {"served", "storage"},
	"apiextensions.v1.CustomResourceDefinitionStatus":  {"acceptedNames", "storedVersions"},
}

// base64Text is what Go's decoder takes, but for the length of the padding. The
// format byte of a CRD would refuse an empty text and line breaks.
const base64Text = `^[A-Za-z0-9+/\r\n]*[=\r\n]*$`

// correct makes a built-in definition say what the server does.
func correct(def *schemas.Definition) {
	s := def.Schema
	lenient := optional[def.ShortName()]
	s.Required = slices.DeleteFunc(slices.Clone(s.Required), func(name string) bool { return slices.Contains(lenient, name) })
	for _, p := range s.Properties {
		// Go cannot tell an empty text from none.
		if len(p.Schema.Enum) > 0 && !s.Requires(p.Name) && !slices.Contains(p.Schema.Enum, "") {
			p.Schema.Enum = append(p.Schema.Enum, "")
		}
		correctValue(p.Schema)
	}
}

func correctValue(s *schemas.Schema) {
	// The documents give Go's zero value as the default of whatever is not a pointer.
	if fields, isObject := s.Default.(map[string]schemas.Value); isObject && len(fields) == 0 || s.Default == "" || s.Default == int64(0) || s.Default == false {
		s.Default = nil
	}
	s.MayRepeat = s.ListType == schemas.ListMap || s.ListType == schemas.ListSet
	if s.Format == "byte" {
		s.Format, s.Pattern = schemas.Base64Format, base64Text
	}
	for child := range s.Children() {
		correctValue(child)
	}
}
