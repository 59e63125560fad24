package strategy

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kubernetes/pkg/apis/resource"
)

// gates guards the feature gates, of which the server's code has one set for the whole process.
var gates struct {
	sync.RWMutex
	minor string
}

// Emulate gives the server's code the feature gates that a version has by default, until
// the caller is done. Callers that want another version wait, so calls must not nest.
func Emulate(minor string) (done func()) {
	if gates.RLock(); gates.minor == minor {
		return gates.RUnlock
	}
	gates.RUnlock()
	gates.Lock()
	gates.minor = minor
	Scheme() // It silences the log.
	// This fails only for a gate that was set by hand.
	utilruntime.Must(utilfeature.DefaultMutableFeatureGate.SetEmulationVersion(version.MustParse(minor)))
	return gates.Unlock
}

// The rest is for what has changed without a gate. Its callers hold the gates.

// bindingErrorsOfVersion drops the rule for a node's name, which came in 1.37.
func bindingErrorsOfVersion(errs field.ErrorList) field.ErrorList {
	return slices.DeleteFunc(errs, func(err *field.Error) bool {
		return gates.minor < "1.37" && err.Field == "target.name" && err.Type == field.ErrorTypeInvalid
	})
}

// prepare runs a step that drops the fields whose gates are off. Of a claim's devices, 1.34 dropped only capacities.
func prepare(obj runtime.Object, step func()) {
	var spec *resource.ResourceClaimSpec
	switch obj := obj.(type) {
	case *resource.ResourceClaim:
		spec = &obj.Spec
	case *resource.ResourceClaimTemplate:
		spec = &obj.Spec.Spec
	}
	if spec == nil || gates.minor != "1.34" {
		step()
		return
	}
	written := spec.DeepCopy()
	step()
	for i, dropped := range spec.Devices.Requests {
		kept := written.Devices.Requests[i]
		if dropped.Exactly != nil {
			kept.Exactly.Capacity = dropped.Exactly.Capacity
		}
		for j, choice := range dropped.FirstAvailable {
			kept.FirstAvailable[j].Capacity = choice.Capacity
		}
	}
	*spec = *written
}
