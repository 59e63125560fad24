package compose

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/example"
)

// A phase is how far a composed resource has come.
type phase int

const (
	// created has no status yet.
	created phase = iota
	ready
	// relapsed keeps what it has reported, but is unready again, as during an update or an outage.
	relapsed
)

// builtinStatus has the status of each built-in kind that needs one to be healthy. N is the number of replicas.
var builtinStatus = map[string]string{
	"PersistentVolumeClaim":   `{phase: Bound}`,
	"Pod":                     `{phase: Running, podIP: 203.0.113.7, conditions: [{type: Ready, status: "True"}]}`,
	"Service":                 `{loadBalancer: {ingress: [{ip: 203.0.113.7, hostname: made-up.example.org}]}}`,
	"Ingress":                 `{loadBalancer: {ingress: [{ip: 203.0.113.7, hostname: made-up.example.org}]}}`,
	"DaemonSet":               `{desiredNumberScheduled: 1, currentNumberScheduled: 1, numberMisscheduled: 0, numberReady: 1, updatedNumberScheduled: 1, numberAvailable: 1}`,
	"Deployment":              `{observedGeneration: 1, replicas: N, readyReplicas: N, updatedReplicas: N, availableReplicas: N, conditions: [{type: Available, status: "True"}]}`,
	"ReplicaSet":              `{observedGeneration: 1, replicas: N, readyReplicas: N, availableReplicas: N}`,
	"StatefulSet":             `{observedGeneration: 1, replicas: N, readyReplicas: N, currentReplicas: N, availableReplicas: N, currentRevision: made-up, updateRevision: made-up}`,
	"HorizontalPodAutoscaler": `{desiredReplicas: 1, conditions: [{type: ScalingActive, status: "True"}]}`,
	"Job":                     `{succeeded: 1, conditions: [{type: Complete, status: "True"}]}`,
	"CronJob":                 `{lastScheduleTime: "` + transitionTime + `", lastSuccessfulTime: "` + transitionTime + `"}`,
}

// observed returns a resource as a cluster would have it some time after it was applied. Given is what a user said of it, or nil.
func (s *Schemas) observed(name string, applied *Object, given *document.Document, now phase) *document.Document {
	o := &Object{Object: map[string]any{}}
	if given != nil {
		o.Object, _ = given.Value().(map[string]any)
	}
	sent, _ := document.From(applied.Object).With(nil, "status").Value().(map[string]any)
	overlay(o.Object, sent)
	kind, _ := s.kindOf(o)
	group := o.GroupVersionKind().Group
	s.fillIn(o)
	root := document.From(o.Object)
	fill := func(value *document.Node, keys ...string) {
		if root.Get(keys...) == nil {
			root = root.With(value, keys...)
		}
	}
	madeUp := func(field string) string {
		sum := sha256.Sum256([]byte(name))
		return fmt.Sprintf("made-up-%s-%x", strings.ToLower(field), sum[:3])
	}
	fill(document.NewString(uuid.NewSHA1(uuid.Nil, []byte(name)).String()), "metadata", "uid")
	fill(document.NewString(transitionTime), "metadata", "creationTimestamp")
	fill(document.NewInt(1), "metadata", "generation")
	switch {
	case group == "" && o.GetKind() == "Secret":
		for _, entry := range root.Get("stringData").Fields() {
			root = root.With(document.NewString(base64.StdEncoding.EncodeToString([]byte(entry.Text()))), "data", entry.Key())
		}
		root = root.With(nil, "stringData")
	case group == "" && o.GetKind() == "Service":
		fill(document.NewString("203.0.113.7"), "spec", "clusterIP")
	}
	switch {
	case now == created:
	case !builtin.IsGroup(group):
		if root.Get("spec", "forProvider") != nil {
			fill(document.NewString(madeUp("id")), "metadata", "annotations", "crossplane.io/external-name")
		}
		root = root.With(customStatus(kind, root, madeUp, now == ready), "status")
	case now == relapsed && (group == "apps" || o.GetKind() == "Pod"):
		root = root.With(document.NewObject(), "status")
	case builtinStatus[o.GetKind()] != "":
		replicas := cmp.Or(root.Get("spec", "replicas"), document.NewInt(1)).String()
		status, _ := document.Parse("", []byte(strings.ReplaceAll(builtinStatus[o.GetKind()], ": N", ": "+replicas))) // A test reads each.
		root = root.With(document.NewArray(status...).Follow(document.Route{}.Item(0)), "status")
	}
	return document.Of(document.Rooted(root))
}

// customStatus makes up every field of the status of an object, whose kind may be nil. What it has is kept, but for its readiness.
func customStatus(kind *schemas.Kind, object *document.Node, madeUp func(field string) string, isReady bool) *document.Node {
	status, hasConditions := &Object{Object: map[string]any{}}, true
	forProvider := object.Get("spec", "forProvider")
	var value *document.Node
	if kind == nil {
		if forProvider != nil {
			value = document.NewObject(forProvider.With(document.NewString(madeUp("id")), "id").As("atProvider"))
		}
	} else {
		schema := kind.Schema.Property("status")
		if schema == nil && !kind.Schema.PreserveUnknownFields {
			return nil
		}
		schema = example.Inner(kind.Schema, document.Step{Key: "status", Index: -1})
		value, hasConditions = example.New(kind, 0).Full(schema, madeUp).With(nil, "conditions"), schema.Property("conditions") != nil || schema.PreserveUnknownFields
		// Providers report what they were asked for.
		for _, asked := range forProvider.Fields() {
			if value.Get("atProvider", asked.Key()).Type() == asked.Type() {
				value = value.With(asked, "atProvider", asked.Key())
			}
		}
	}
	for _, layer := range []*document.Node{value, object.Get("status")} {
		if fields, ok := layer.Value().(map[string]any); ok {
			overlay(status.Object, map[string]any{"status": fields})
		}
	}
	if hasConditions {
		state := condition("Ready", "True", "Available", "")
		if !isReady {
			state = condition("Ready", "False", "Unavailable", "")
		}
		_ = setConditions(status, condition("Synced", "True", "ReconcileSuccess", ""), state) // The status is an object.
	}
	return document.From(status.Object).Get("status")
}
