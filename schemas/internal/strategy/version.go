package strategy

import (
	"sync"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/version"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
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
