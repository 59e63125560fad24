package compose

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// These are fixed, as in crossplane render, so that output holds still.
const (
	transitionTime  = "2024-01-01T00:00:00Z"
	resourceVersion = "999"
)

// systemConditions are those that functions cannot set.
var systemConditions = []string{"Ready", "Synced", "Healthy", "UpToDate", "Responsive"}

// machinery returns the path of one of Crossplane's own fields in an XR.
func machinery(legacy bool, field ...string) []string {
	if legacy {
		return append([]string{"spec"}, field...)
	}
	return append([]string{"spec", "crossplane"}, field...)
}

// identified returns a copy of the XR with a UID, from which the names of composed resources derive: its own,
// the one that an observed resource knows it by, or the one that crossplane render gives it.
func (j Job) identified() *Object {
	xr := j.XR.DeepCopy()
	for _, doc := range j.Observed {
		for _, owner := range doc.Root.Get("metadata", "ownerReferences").Items() {
			if xr.GetUID() == "" && owner.Get("kind").Text() == xr.GetKind() && owner.Get("name").Text() == xr.GetName() {
				xr.SetUID(types.UID(owner.Get("uid").Text()))
			}
		}
	}
	if xr.GetUID() == "" {
		seed := strings.Join([]string{xr.GroupVersionKind().String(), xr.GetNamespace(), xr.GetName()}, "\x00")
		xr.SetUID(types.UID(uuid.NewSHA1(uuid.Nil, []byte(seed)).String()))
	}
	xr.SetResourceVersion(resourceVersion)
	if xr.GetLabels()[labelComposite] == "" {
		xr.SetLabels(with(xr.GetLabels(), labelComposite, xr.GetName()))
	}
	return xr
}

// prepare writes to the XR what the reconciler does before the first step.
func (j Job) prepare(xr *Object) error {
	if xr.Object["spec"] == nil {
		delete(xr.Object, "spec")
	}
	err := unstructured.SetNestedField(xr.Object, j.Composition.Metadata.Name, machinery(j.Legacy, "compositionRef", "name")...)
	var refs []any
	for _, doc := range j.Observed {
		fields, _ := doc.Value().(map[string]any)
		if o := (&Object{Object: fields}); o.GetName() != "" {
			refs = append(refs, reference(o, xr))
		}
	}
	if len(refs) > 0 {
		err = cmp.Or(err, unstructured.SetNestedSlice(xr.Object, refs, machinery(j.Legacy, "resourceRefs")...))
	}
	const secretRef = "writeConnectionSecretToRef"
	if namespace := j.Composition.Spec.WriteConnectionSecretsToNamespace; j.Legacy && namespace != "" && text(xr, "spec", secretRef, "name") == "" {
		ref := map[string]string{"name": string(xr.GetUID()), "namespace": namespace}
		err = cmp.Or(err, unstructured.SetNestedStringMap(xr.Object, ref, "spec", secretRef))
	}
	if err = cmp.Or(err, setConditions(xr, condition("Responsive", "True", "WatchCircuitClosed", ""))); err != nil {
		return fmt.Errorf("the XR is malformed: %w", err)
	}
	return nil
}

func reference(o, xr *Object) map[string]any {
	ref := map[string]any{"apiVersion": o.GetAPIVersion(), "kind": o.GetKind(), "name": o.GetName()}
	if xr.GetNamespace() == "" && o.GetNamespace() != "" {
		ref["namespace"] = o.GetNamespace()
	}
	return ref
}

// finish gives the outcome its XR. Of what the steps desire for it, only the status counts.
func (j Job) finish(out *Outcome, p *pipeline) error {
	xr := &Object{Object: make(map[string]any)}
	xr.SetGroupVersionKind(j.XR.GroupVersionKind())
	xr.SetName(j.XR.GetName())
	xr.SetNamespace(j.XR.GetNamespace())
	key := func(o *Object) string { return o.GetAPIVersion() + o.GetKind() + o.GetName() + o.GetNamespace() }
	refs := []any{}
	for _, o := range slices.SortedFunc(maps.Values(out.Composed), func(a, b *Object) int { return cmp.Compare(key(a), key(b)) }) {
		refs = append(refs, reference(o, xr))
	}
	if status := p.desired.GetComposite().GetResource().AsMap()["status"]; status != nil {
		xr.Object["status"] = status
	}
	conditions := conditionsOf(p.xr)
	var forClaim []string
	for _, c := range p.conditions {
		if slices.Contains(systemConditions, c.GetType()) {
			continue
		}
		status := map[fnv1.Status]string{fnv1.Status_STATUS_CONDITION_TRUE: "True", fnv1.Status_STATUS_CONDITION_FALSE: "False"}[c.GetStatus()]
		conditions = append(conditions, condition(c.GetType(), cmp.Or(status, "Unknown"), c.GetReason(), c.GetMessage()))
		if j.Legacy && c.GetTarget() == fnv1.Target_TARGET_COMPOSITE_AND_CLAIM && !slices.Contains(forClaim, c.GetType()) {
			forClaim = append(forClaim, c.GetType())
		}
	}
	conditions = append(conditions, condition("Synced", "True", "ReconcileSuccess", ""), readiness(p.desired.GetComposite().GetReady(), slices.Sorted(maps.Keys(out.unready))))
	err := errors.Join(setConditions(xr, conditions...), unstructured.SetNestedSlice(xr.Object, refs, machinery(j.Legacy, "resourceRefs")...))
	if err == nil && len(forClaim) > 0 {
		err = unstructured.SetNestedStringSlice(xr.Object, forClaim, "status", "claimConditionTypes")
	}
	if err != nil {
		return fmt.Errorf("the status that the steps desire for the XR is malformed: %w", err)
	}
	out.XR, out.FullXR = xr, j.XR.DeepCopy()
	overlay(out.FullXR.Object, xr.Object)
	return nil
}

func readiness(stated fnv1.Ready, unready []string) map[string]any {
	const named = 3
	var list string
	switch n := len(unready); {
	case stated == fnv1.Ready_READY_FALSE:
		return condition("Ready", "False", "Creating", "")
	case stated == fnv1.Ready_READY_TRUE || n == 0:
		return condition("Ready", "True", "Available", "")
	case n > named:
		list = fmt.Sprintf("%s, and %d more", strings.Join(unready[:named], ", "), n-named)
	case n == named:
		list = strings.Join(unready[:n-1], ", ") + ", and " + unready[n-1]
	default:
		list = strings.Join(unready, ", ")
	}
	return condition("Ready", "False", "Creating", "Unready resources: "+list)
}

func condition(kind, status, reason, message string) map[string]any {
	c := map[string]any{"type": kind, "status": status, "reason": reason}
	if message != "" {
		c["message"] = message
	}
	return c
}

func conditionsOf(o *Object) (conditions []map[string]any) {
	list, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
	for _, item := range list {
		if c, ok := item.(map[string]any); ok {
			conditions = append(conditions, c)
		}
	}
	return conditions
}

// setConditions adds conditions, each in the place of any other of its type.
func setConditions(o *Object, conditions ...map[string]any) error {
	var list []any
	place := make(map[string]int)
	for _, c := range append(conditionsOf(o), conditions...) {
		c["lastTransitionTime"] = transitionTime
		kind, _ := c["type"].(string)
		if i, ok := place[kind]; ok {
			list[i] = c
		} else {
			place[kind], list = len(list), append(list, c)
		}
	}
	if o.Object["status"] == nil {
		delete(o.Object, "status")
	}
	return unstructured.SetNestedSlice(o.Object, list, "status", "conditions")
}

func overlay(base, top map[string]any) {
	for key, value := range top {
		below, _ := base[key].(map[string]any)
		if above, ok := value.(map[string]any); ok && below != nil {
			overlay(below, above)
		} else {
			base[key] = value
		}
	}
}
