package augment

import (
	"slices"
	"strings"

	"github.com/weft/weft/schemas"
)

// infer returns what the shape of a field gives away. A wrong rewrite is worse
// than a missed one, so each rule asks for more than a name.
func infer(f *Field) statement {
	s := f.Schema.Resolved()
	switch {
	case s.Type == schemas.Array && s.Items != nil:
		if items := s.Items.Resolved(); isContainer(items) || isVolume(items) {
			return statement{Marks: Marks{Merge: &Merge{Strategy: MergeByKeys, Keys: []string{"name"}}}}
		}
	case f.step.name == "matchLabels" && isLabelSelector(f.parent.Schema.Resolved()):
		return statement{Marks: Marks{Meaning: &Meaning{Role: Selector, Propagate: selectorPropagation(f.parent)}}}
	case len(s.Properties) == 0:
	case isPodTemplate(s):
		return statement{Marks: Marks{Meaning: &Meaning{Role: PodTemplate}}}
	case hasContainers(s) && has(s, "restartPolicy"):
		return statement{Marks: Marks{Meaning: &Meaning{Role: PodSpec}}}
	case hasContainers(s):
		// An operator's own spec, which lends a pod some of its fields.
		return statement{like: podSpecName}
	case isContainer(s):
		return statement{like: containerName}
	case isVolume(s):
		return statement{like: volumeName}
	case hasString(s, "name"):
		return statement{Marks: Marks{Reference: inferReference(f.site().step.name, s)}}
	}
	return statement{}
}

func isContainer(s *schemas.Schema) bool {
	// Clouds' own container types have all of these but the pull policy.
	return hasString(s, "image") && hasString(s, "name") && has(s, "imagePullPolicy", "env", "volumeMounts")
}

func isVolume(s *schemas.Schema) bool {
	return has(s, "emptyDir", "configMap", "secret") && hasString(s, "name")
}

func hasContainers(s *schemas.Schema) bool {
	list := property(s, "containers")
	return list != nil && list.Items != nil && isContainer(list.Items.Resolved())
}

func isPodTemplate(s *schemas.Schema) bool {
	spec := property(s, "spec")
	return spec != nil && hasOnly(s, "metadata", "spec") && hasContainers(spec)
}

func isLabelSelector(s *schemas.Schema) bool {
	return len(s.Properties) == 2 && has(s, "matchLabels", "matchExpressions")
}

// selectorPropagation tells a workload's selector of its own pods, which must
// follow their labels, from a selector of other objects, which must not.
func selectorPropagation(selector *Field) Propagation {
	if selector.step.name == "selector" && selector.parent != nil {
		if template := property(selector.parent.Schema.Resolved(), "template"); template != nil && isPodTemplate(template) {
			return Existing
		}
	}
	return Never
}

// inferReference looks at an object with a name, in a field of the given name.
func inferReference(field string, s *schemas.Schema) *Reference {
	var ref *Reference
	if hasString(s, "kind") {
		ref = typedReference(field, s)
	} else if kind := coreTarget(strings.ToLower(field), s); kind != "" {
		ref = fixedReference(Origin{}, Target{Kind: kind})
	}
	if ref != nil {
		ref.NamespaceField = namespaceField(s)
	}
	return ref
}

// coreTarget returns Secret or ConfigMap for the usual ways to name one.
func coreTarget(field string, s *schemas.Schema) string {
	// Any further field suggests a store other than Kubernetes, as these words do.
	if !hasOnly(s, "name", "namespace", "key", "optional") ||
		slices.ContainsFunc([]string{"vault", "external", "remote", "sealed"}, func(w string) bool { return strings.Contains(field, w) }) {
		return ""
	}
	keySelector := len(s.Properties) == 3 && has(s, "key", "optional")
	switch {
	case hasSuffix(field, "secretref", "secretrefs", "secretkeyref", "secretkeyrefs", "pullsecrets", "connectionsecrettoref"):
		return "Secret"
	case hasSuffix(field, "configmapref", "configmaprefs", "configmapkeyref", "configmapkeyrefs"):
		return "ConfigMap"
	case !keySelector:
		return ""
	// A copy of SecretKeySelector keeps its description, whatever the field's name.
	case strings.HasPrefix(s.Property("key").Description, "The key of the secret to select from"), field == "secret":
		return "Secret"
	case strings.HasSuffix(field, "configmap"):
		return "ConfigMap"
	default:
		return ""
	}
}

// typedReference looks at an object with a name and a kind. Filters, patch
// targets and manifests have those too, so it must also be called a reference.
func typedReference(field string, s *schemas.Schema) *Reference {
	for _, foreign := range []string{"external", "selector", "labelSelector", "matchLabels", "cluster", "clusterName", "spec"} {
		if has(s, foreign) {
			return nil
		}
	}
	kind := property(s, "kind")
	ref := &Reference{KindField: "kind", NameField: "name", Default: Target{Group: AnyGroup}}
	ref.Default.Kind, _ = kind.Default.(string)
	switch {
	case hasString(s, "apiGroup"):
		// Kubernetes' own types leave it out for the core group.
		ref.GroupField, ref.Default.Group = "apiGroup", ""
	case hasString(s, "group"):
		ref.GroupField = "group"
	}
	if ref.GroupField != "" {
		if group, ok := property(s, ref.GroupField).Default.(string); ok {
			ref.Default.Group = group
		}
	}
	if hasString(s, "apiVersion") {
		ref.APIVersionField = "apiVersion"
		if apiVersion, ok := property(s, "apiVersion").Default.(string); ok {
			ref.Default.Group = schemas.Group(apiVersion)
		}
	}
	onlyData := len(kind.Enum) > 0
	for _, value := range kind.Enum {
		name, _ := value.(string)
		data := name == "Secret" || name == "ConfigMap"
		onlyData = onlyData && data
		if data && ref.GroupField == "" && ref.APIVersionField == "" {
			ref.Targets = append(ref.Targets, Target{Kind: name})
		} else if isKindName(name) {
			ref.Targets = append(ref.Targets, Target{AnyGroup, name})
		}
	}
	if len(kind.Enum) > 0 && ref.Targets == nil || !onlyData && !hasSuffix(field, "Ref", "Refs", "Reference", "References") {
		return nil
	}
	if len(kind.Enum) == 1 {
		ref.Default.Kind = ref.Targets[0].Kind
	}
	return ref
}
