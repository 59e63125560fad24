// Package health says whether a composed resource is ready, by the rules of function-auto-ready:
// its Ready condition is true, or it is of a built-in kind and passes that kind's check.
package health

import (
	"slices"
	"time"

	"github.com/weft/weft/internal/document"
)

// Healthy reports whether an observed object is ready. Nil is not.
func Healthy(object map[string]any) bool {
	o := document.From(object)
	check := checks[kindOf(o)]
	return isTrue(o, "Ready") || check != nil && check(o)
}

// HasCheck reports whether a kind can be ready without a Ready condition.
func HasCheck(apiVersion, name string) bool { return checks[kind{apiVersion, name}] != nil }

type kind struct{ apiVersion, name string }

func kindOf(o *document.Node) kind { return kind{o.Get("apiVersion").Text(), o.Get("kind").Text()} }

var checks = map[kind]func(*document.Node) bool{
	{"v1", "ConfigMap"}:             exists,
	{"v1", "Namespace"}:             exists,
	{"v1", "Secret"}:                exists,
	{"v1", "ServiceAccount"}:        exists,
	{"v1", "PersistentVolumeClaim"}: func(o *document.Node) bool { return o.Get("status", "phase").Text() == "Bound" },
	{"v1", "Pod"}:                   func(o *document.Node) bool { return o.Get("status", "phase").Text() == "Succeeded" },
	{"v1", "Service"}:               func(o *document.Node) bool { return o.Get("spec", "type").Text() != "LoadBalancer" || hasAddress(o) },
	{"apps/v1", "DaemonSet"}: func(o *document.Node) bool {
		return allAre(o, o.Get("status", "desiredNumberScheduled"), "numberReady", "updatedNumberScheduled", "numberAvailable")
	},
	{"apps/v1", "Deployment"}: func(o *document.Node) bool {
		return allAre(o, replicas(o), "updatedReplicas", "availableReplicas") && isTrue(o, "Available")
	},
	{"apps/v1", "ReplicaSet"}: func(o *document.Node) bool {
		isSeen := count(o.Get("status", "observedGeneration")) >= count(o.Get("metadata", "generation"))
		return isSeen && !isTrue(o, "ReplicaFailure") && count(o.Get("status", "availableReplicas")) >= count(replicas(o))
	},
	{"apps/v1", "StatefulSet"}: func(o *document.Node) bool {
		revision := o.Get("status", "currentRevision")
		return allAre(o, replicas(o), "readyReplicas", "currentReplicas") && revision != nil && document.Equal(revision, o.Get("status", "updateRevision"))
	},
	{"autoscaling/v2", "HorizontalPodAutoscaler"}: func(o *document.Node) bool {
		return firstTrue(o, []string{"ScalingActive", "ScalingLimited"}, []string{"FailedGetScale", "FailedUpdateScale", "FailedGetResourceMetric", "InvalidSelector"})
	},
	{"batch/v1", "CronJob"}: ranWell,
	{"batch/v1", "Job"}: func(o *document.Node) bool {
		return firstTrue(o, []string{"Complete"}, []string{"Failed", "Suspended"})
	},
	{"networking.k8s.io/v1", "Ingress"}: hasAddress,
}

func exists(*document.Node) bool { return true }

func hasAddress(o *document.Node) bool {
	return len(o.Get("status", "loadBalancer", "ingress").Items()) > 0
}

// ranWell holds for a CronJob that is suspended or running, or whose last run succeeded.
func ranWell(o *document.Node) bool {
	scheduled, unscheduled := time.Parse(time.RFC3339, o.Get("status", "lastScheduleTime").Text())
	succeeded, never := time.Parse(time.RFC3339, o.Get("status", "lastSuccessfulTime").Text())
	isRunning := len(o.Get("status", "active").Items()) > 0
	return o.Get("spec", "suspend").Bool() || unscheduled == nil && (isRunning || never == nil && !succeeded.Before(scheduled))
}

func replicas(o *document.Node) *document.Node {
	if n := o.Get("spec", "replicas"); n.Type() == document.Number {
		return n
	}
	return document.NewInt(1)
}

func count(n *document.Node) int64 {
	whole, _ := n.Value().(int64)
	return whole
}

// allAre reports whether some fields of the status are there, and have a value.
func allAre(o, want *document.Node, fields ...string) bool {
	return want != nil && !slices.ContainsFunc(fields, func(field string) bool { return !document.Equal(o.Get("status", field), want) })
}

func isTrue(o *document.Node, condition string) bool { return firstTrue(o, []string{condition}, nil) }

// firstTrue reports whether a good condition is true before any bad one is.
func firstTrue(o *document.Node, good, bad []string) bool {
	for _, c := range o.Get("status", "conditions").Items() {
		if name := c.Get("type").Text(); c.Get("status").Text() == "True" && slices.Contains(slices.Concat(good, bad), name) {
			return slices.Contains(good, name)
		}
	}
	return false
}
