package catalog

import (
	"errors"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/augment"
)

// addTemplates adds where workloads keep the labels or the annotations of what they make.
// Kustomize's tables make a template that is missing.
func (t fieldTable) addTemplates(name string, makesTemplates bool) fieldTable {
	add := func(kind, template string) {
		s := fieldSpec{steps: splitPath(template + "/metadata/" + name), reach: create}
		if !makesTemplates {
			s.within = splitPath(template)
		}
		t[kind] = append(t[kind], s)
	}
	add("CronJob", "spec/jobTemplate")
	for kind, template := range podTemplates {
		add(kind, template)
	}
	return t
}

// labelFields returns kustomize's commonLabels for v0.1, and the narrower table of later versions.
func labelFields(v01 bool) fieldTable {
	t, optional := fieldTable{}, knownKeys
	if v01 {
		optional = ifPresent
	}
	t.add("StatefulSet", create, "spec/volumeClaimTemplates[]/metadata/labels")
	t.add("Service", create, "spec/selector")
	t.add("ReplicationController", create, "spec/selector")
	for _, kind := range []string{"DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"} {
		t.add(kind, create, "spec/selector/matchLabels")
	}
	t.addTemplates("labels", v01)
	t.add("Job", optional, "spec/selector/matchLabels")
	t.add("CronJob", optional, "spec/jobTemplate/spec/selector/matchLabels")
	t.add("PodDisruptionBudget", optional, "spec/selector/matchLabels")
	t.add("NetworkPolicy", optional, "spec/podSelector/matchLabels", "spec/ingress/from/podSelector/matchLabels", "spec/egress/to/podSelector/matchLabels")
	for kind, template := range podTemplates {
		if v01 && kind != "Deployment" && kind != "StatefulSet" {
			continue
		}
		const selector = "/labelSelector/matchLabels"
		t.add(kind, optional, template+"/spec/topologySpreadConstraints"+selector)
		for _, affinity := range []string{"/spec/affinity/podAffinity/", "/spec/affinity/podAntiAffinity/"} {
			t.add(kind, optional,
				template+affinity+"requiredDuringSchedulingIgnoredDuringExecution"+selector,
				template+affinity+"preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm"+selector)
		}
	}
	return t
}

func setLabels(env Env, tag string) krm.Function {
	v01 := inSeries(tag, "v0.1")
	return transformer(env, customKinds, labelKinds, func(c *config) change {
		labels := read[map[string]string](c, c.Get(c.key("labels")))
		specs := append(c.fieldSpecs("additionalLabelFields"), fieldSpec{steps: []string{"metadata", "labels"}, reach: create})
		// kpt fn eval sends an empty function-input when it is given no config.
		c.refuse(len(labels) == 0 && (v01 || c.Get("metadata", "name").Text() == "function-input"), c.key("labels"), "must not be empty")
		return func(list *krm.List, objects []*object) error {
			if len(labels) == 0 {
				list.Results = append(list.Results, diag.Result{Message: "the functionConfig has no labels to set", Severity: diag.Warning})
				return nil
			}
			objects = slices.DeleteFunc(objects, func(o *object) bool { return o.local && !v01 })
			return setEverywhere(objects, setEntries(labels), specs, labelFields(v01), withRoles(augment.Labels, augment.Selector))
		}
	})
}

func setAnnotations(env Env, _ string) krm.Function {
	return transformer(env, customKinds, annotationKinds, func(c *config) change {
		annotations := read[map[string]string](c, c.Get(c.key("annotations")))
		c.refuse(len(annotations) == 0, c.key("annotations"), "must not be empty")
		specs := append(c.fieldSpecs("additionalAnnotationFields"), fieldSpec{steps: []string{"metadata", "annotations"}, reach: create})
		return func(_ *krm.List, objects []*object) error {
			return setEverywhere(objects, setEntries(annotations), specs, fieldTable{}.addTemplates("annotations", true), withRoles(augment.Annotations))
		}
	})
}

func setEverywhere(objects []*object, set edit, specs []fieldSpec, table fieldTable, marks *marked) error {
	for _, o := range objects {
		if err := errors.Join(o.apply(set, specs, table.of(o)), marks.apply(o, set)); err != nil {
			return err
		}
	}
	return nil
}

func setEntries(entries map[string]string) edit {
	// Whether a string needs quotes is worked out once.
	var fields [][2]*yaml.Node
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		fields = append(fields, [2]*yaml.Node{yamllayout.String(key), yamllayout.String(entries[key])})
	}
	return func(n *yaml.Node, r reach) error {
		if n.Kind != yaml.MappingNode && !yamllayout.IsNull(n) {
			return errors.New("must be a map of strings")
		}
		for _, f := range fields {
			switch key, value, old := f[0], f[1], yamllayout.Get(n, f[0].Value); {
			case old == nil && r != knownKeys:
				yamllayout.Append(n, new(*key), new(*value))
			case old != nil && (old.Value != value.Value || old.Tag != yaml.NodeTagString || old.Style == 0 && value.Style != 0):
				yamllayout.SetText(old, value.Value)
			}
		}
		return nil
	}
}
