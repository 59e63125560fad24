package health_test

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/weft/weft/functions/crossplane/health"
)

func TestHealthy(t *testing.T) {
	const (
		deployment = "apiVersion: apps/v1, kind: Deployment, "
		available  = "conditions: [{type: Available, status: 'True'}]"
		cron       = "apiVersion: batch/v1, kind: CronJob, "
		job        = "apiVersion: batch/v1, kind: Job, "
		set        = "apiVersion: apps/v1, kind: StatefulSet, "
	)
	for fields, want := range map[string]bool{
		"":                                      false,
		"apiVersion: v1, kind: ConfigMap":       true,
		"apiVersion: a.org/v1, kind: ConfigMap": false,
		"apiVersion: a.org/v1, kind: A, status: {conditions: [{type: Ready, status: 'True'}]}":  true,
		"apiVersion: a.org/v1, kind: A, status: {conditions: [{type: Ready, status: 'False'}]}": false,

		"apiVersion: v1, kind: Service":                             true,
		"apiVersion: v1, kind: Service, spec: {type: LoadBalancer}": false,
		"apiVersion: v1, kind: Service, spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{ip: 203.0.113.7}]}}": true,
		"apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Pending}":                                             false,
		"apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Bound}":                                               true,
		"apiVersion: v1, kind: Pod, status: {phase: Running}":                                                               false,
		"apiVersion: v1, kind: Pod, status: {phase: Succeeded}":                                                             true,

		deployment + "status: {updatedReplicas: 1, availableReplicas: 1, " + available + "}":                      true,
		deployment + "status: {updatedReplicas: 1, availableReplicas: 1}":                                         false,
		deployment + "spec: {replicas: 2}, status: {updatedReplicas: 2, availableReplicas: 1, " + available + "}": false,
		set + "status: {readyReplicas: 1, currentReplicas: 1, currentRevision: a, updateRevision: a}":             true,
		set + "status: {readyReplicas: 1, currentReplicas: 1, currentRevision: a, updateRevision: b}":             false,
		"apiVersion: apps/v1, kind: DaemonSet":                                                                    false,
		"apiVersion: apps/v1, kind: ReplicaSet, status: {availableReplicas: 1}":                                   true,
		"apiVersion: apps/v1, kind: ReplicaSet, metadata: {generation: 2}, status: {availableReplicas: 1}":        false,

		job + "status: {conditions: [{type: Complete, status: 'True'}]}":                                 true,
		job + "status: {conditions: [{type: Failed, status: 'True'}, {type: Complete, status: 'True'}]}": false,
		cron + "spec: {suspend: true}": true,
		cron + "status: {lastScheduleTime: '2030-01-02T00:00:00Z', lastSuccessfulTime: '2030-01-01T00:00:00Z'}": false,
		cron + "status: {lastScheduleTime: '2030-01-02T00:00:00Z', lastSuccessfulTime: '2030-01-02T00:00:00Z'}": true,
	} {
		var object map[string]any
		if err := yaml.Unmarshal([]byte("{"+fields+"}"), &object); err != nil {
			t.Fatal(err)
		}
		if got := health.Healthy(object); got != want {
			t.Errorf("Healthy(%s) = %v", fields, got)
		}
	}
}
