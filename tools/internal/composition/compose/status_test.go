package compose

import (
	"testing"

	"github.com/weft/weft/functions/crossplane/health"
	"github.com/weft/weft/schemas/registry"
)

func TestMadeUpStatusIsHealthyOnlyWhenReady(t *testing.T) {
	known, _, err := registry.Open(t.Context(), registry.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for apiVersion, kinds := range map[string][]string{
		"v1": {"PersistentVolumeClaim", "Pod", "Service"}, "apps/v1": {"DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"}, "batch/v1": {"CronJob", "Job"},
		"autoscaling/v2": {"HorizontalPodAutoscaler"}, "networking.k8s.io/v1": {"Ingress"}, "example.org/v1": {"Unknown"},
	} {
		for _, kind := range kinds {
			applied := &Object{Object: map[string]any{"apiVersion": apiVersion, "kind": kind, "spec": map[string]any{"replicas": 3.0, "type": "LoadBalancer"}}}
			mayRelapse := apiVersion == "apps/v1" || kind == "Pod" || kind == "Unknown"
			for now, want := range map[phase]bool{created: false, ready: true, relapsed: !mayRelapse} {
				observed, _ := (&Schemas{Registry: known}).observed("a", applied, nil, now).Value().(map[string]any)
				if health.Healthy(observed) != want {
					t.Errorf("in phase %d, healthy is not %v for %v", now, want, observed)
				}
			}
		}
	}
}
