package catalog

import (
	"context"
	"errors"

	"github.com/weft/weft/internal/diag"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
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
	return function(func(ctx context.Context, list *krm.List) error {
		c, err := readConfig(list.Config, "SetLabels", "SetLabelConfig")
		if err != nil {
			return err
		}
		labels := c.entries(c.place("data", "labels")...)
		specs := append(c.fieldSpecs("additionalLabelFields"), fieldSpec{steps: []string{"metadata", "labels"}, reach: create})
		// kpt fn eval sends an empty function-input when it is given no config.
		if len(labels) == 0 && len(c.problems) == 0 && (v01 || text(c.node, "metadata", "name") == "function-input") {
			c.failf("%s must not be empty", c.place("data", "labels")[0])
		}
		if err := c.err(); err != nil {
			return err
		}
		if len(labels) == 0 {
			list.Results = append(list.Results, diag.Result{Message: "the functionConfig has no labels to set", Severity: diag.Warning})
			return nil
		}
		objects, err := readObjects(ctx, env, list, customKinds)
		if err != nil {
			return err
		}
		table, marks, set := labelFields(v01), withRoles(augment.Labels, augment.Selector), setEntries(labels)
		for _, o := range objects {
			if o.local && !v01 {
				continue
			}
			if err := errors.Join(o.apply(set, specs, table.of(o)), marks.apply(o, set)); err != nil {
				return err
			}
		}
		return nil
	})
}

func setAnnotations(env Env, _ string) krm.Function {
	return function(func(ctx context.Context, list *krm.List) error {
		c, err := readConfig(list.Config, "SetAnnotations", "SetAnnotationConfig")
		if err != nil {
			return err
		}
		place := c.place("data", "annotations")
		annotations := c.entries(place...)
		if len(annotations) == 0 && len(c.problems) == 0 {
			c.failf("%s must not be empty", place[0])
		}
		specs := append(c.fieldSpecs("additionalAnnotationFields"), fieldSpec{steps: []string{"metadata", "annotations"}, reach: create})
		if err := c.err(); err != nil {
			return err
		}
		objects, err := readObjects(ctx, env, list, customKinds)
		if err != nil {
			return err
		}
		table, marks, set := fieldTable{}.addTemplates("annotations", true), withRoles(augment.Annotations), setEntries(annotations)
		for _, o := range objects {
			if err := errors.Join(o.apply(set, specs, table.of(o)), marks.apply(o, set)); err != nil {
				return err
			}
		}
		return nil
	})
}

func setEntries(entries []entry) edit {
	// Whether a string needs quotes is worked out once.
	keys, values := make([]yaml.Node, len(entries)), make([]yaml.Node, len(entries))
	for i, e := range entries {
		setText(&keys[i], e.key)
		setText(&values[i], e.value)
	}
	return func(n *yaml.Node, r reach) error {
		if n.Kind != yaml.MappingNode && !isNull(n) {
			return errors.New("must be a map of strings")
		}
		for i, e := range entries {
			switch old := get(n, e.key); {
			case old != nil:
				if old.Value != e.value || old.Tag != yaml.NodeTagString || old.Style == 0 && values[i].Style != 0 {
					setText(old, e.value)
				}
			case r != knownKeys:
				appendField(n, new(keys[i]), new(values[i]))
			}
		}
		return nil
	}
}
