package catalog

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/yamllayout"
)

// namedLikeReference goes by a string's key, and by the key of the object that holds it.
func namedLikeReference(key, parent string) bool {
	if key == "name" {
		return endsInAny(parent, "Ref", "Refs", "Reference", "References", "Secret", "Secrets", "Service", "ConfigMap", "ServiceAccount")
	}
	return endsInAny(key, "Name", "Names", "Ref", "Refs", "Secret", "ConfigMap", "ServiceAccount")
}

// endsInAny reports whether the last words of a name in camel case are one of some.
func endsInAny(name string, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.HasSuffix(name, w) || strings.EqualFold(name, w) })
}

func isConfigConnector(group string) bool { return strings.HasSuffix(group, ".cnrm.cloud.google.com") }

// provider returns what the groups of one Config Connector or upjet provider
// end in, and "" for any other group.
func provider(group string) string {
	if !isConfigConnector(group) && !strings.HasSuffix(group, ".upbound.io") {
		return ""
	}
	_, rest, _ := strings.Cut(group, ".")
	return rest
}

// guess returns a test for the targets of a field that no schema describes, or
// nil if its shape does not say. A name alone is never enough, as examples give
// one name to objects of many kinds: the field must also spell the kind.
func guess(from *object, key, parent string, holder *yaml.Node) func(*object) bool {
	// The schemas of beta Ingresses are no longer built in.
	if !from.custom && from.Kind == "Ingress" && key == "serviceName" {
		return func(o *object) bool { return o.is("", "Service") }
	}
	family := provider(from.Group)
	stem, isRef := strings.CutSuffix(strings.TrimSuffix(parent, "s"), "Ref")
	if from.schema != nil || family == "" || key != "name" || !isRef || stem == "" || yamllayout.Get(holder, "external") != nil {
		return nil
	}
	inFamily := func(o *object) bool { return o.Group == family || provider(o.Group) == family }
	if kind := yamllayout.Text(holder, "kind"); kind != "" {
		return func(o *object) bool { return o.Kind == kind && inFamily(o) }
	}
	if endsInAny(stem, "SecretKey", "ConnectionSecretTo") || endsInAny(stem, "Secret") && yamllayout.Get(holder, "key") != nil {
		return func(o *object) bool { return o.is("", "Secret") }
	}
	for _, attribute := range []string{"Ids", "Id", "Arns", "Arn", "Names", "Name"} {
		if short := strings.TrimSuffix(stem, attribute); short != "" {
			stem = short
		}
	}
	word := strings.ToUpper(stem[:1]) + stem[1:]
	return func(o *object) bool {
		// networkRef fits ComputeNetwork, vpcIdRef fits VPC, and executionRoleArnRef fits Role.
		return inFamily(o) && (endsInAny(o.Kind, word) || o.Kind != "" && endsInAny(stem, o.Kind, o.Kind[:1]+strings.ToLower(o.Kind[1:])))
	}
}
