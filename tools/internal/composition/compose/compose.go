// Package compose does for one composite resource (XR) what Crossplane's
// reconciler does, with files in place of a cluster.
//
// [Render] reads the inputs, and is the way in. [Job.Run] prepares the XR (composite.go), runs the
// Composition's steps (pipeline.go) until each has what it requires
// (requirements.go), and gives the desired resources their names, labels and owner
// (composed.go). [Functions] decides where a step runs, and [Schemas] defaults and
// judges what goes in and comes out. place.go finds the lines that set what is refused.
//
// Crossplane's own code for this is internal to its module. The tests in
// e2e/crossplane hold the two to the same output.
package compose

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/document"
)

// An Object is a Kubernetes object of any kind.
type Object = unstructured.Unstructured

// A Runner calls the function that a step names.
type Runner interface {
	Run(ctx context.Context, function string, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)
}

// A Job is one reconciliation. Only XR, Composition and Runner are needed.
type Job struct {
	// XR already has its defaults.
	XR *Object
	// Legacy means that the XR has the scope LegacyCluster, as in Crossplane v1.
	Legacy      bool
	Composition *Composition
	Runner      Runner

	// Dir is the folder of the programs that Runner runs in this process.
	Dir string
	// Observed are the composed resources that exist.
	Observed []*document.Document
	// Required are the objects that steps can ask for.
	Required []*document.Document
	// Secrets hold the credentials of steps, and connection details.
	Secrets []*document.Document
	// OpenAPI holds the schemas that steps can ask for.
	OpenAPI OpenAPI
	// Context is given to the first step, as decoded JSON.
	Context map[string]any
}

// An Event is what Crossplane would record about the XR.
type Event struct{ Severity, Reason, Message string }

// The severities of events.
const (
	Normal  = "Normal"
	Warning = "Warning"
)

// An Outcome is what Crossplane would apply.
type Outcome struct {
	// XR has only its name, its references to composed resources and its status.
	XR *Object
	// FullXR also has the metadata and spec that it came with.
	FullXR *Object
	// Composed is keyed by the names that the steps gave.
	Composed map[string]*Object
	Events   []Event
	// Context is as the last step left it.
	Context map[string]any

	secrets *conceal.Set
	steps   []*crossplane.Step
}

// Run runs the pipeline. A step's fatal result is an error. The outcome is never
// nil, but after an error it holds only events.
func (j Job) Run(ctx context.Context) (*Outcome, error) {
	out := &Outcome{Composed: make(map[string]*Object), secrets: &conceal.Set{}}
	if err := j.Composition.accepts(j.XR, j.Legacy); err != nil {
		return out, err
	}
	xr := j.identified()
	observed, err := observe(xr, j.Observed)
	if err != nil {
		return out, err
	}
	if err := j.prepare(xr); err != nil {
		return out, err
	}
	out.Events = []Event{{Normal, "SelectComposition", "Successfully selected composition: " + j.Composition.Metadata.Name}}
	p, err := j.newPipeline(xr, observed)
	if err != nil {
		return out, err
	}
	out.secrets, err = &p.secrets, p.run(ctx)
	if out.Events = append(out.Events, p.events...); err != nil {
		return out, err
	}
	out.steps = p.steps
	var unready []string
	for _, name := range slices.Sorted(maps.Keys(p.desired.GetResources())) {
		desired := p.desired.GetResources()[name]
		if err := out.adopt(name, desired.GetResource().AsMap(), observed[name], xr); err != nil {
			return out, out.refuse(ctx, name, desired.GetResource().AsMap(), err)
		}
		if desired.GetReady() != fnv1.Ready_READY_TRUE {
			unready = append(unready, name)
			out.Events = append(out.Events, Event{Normal, reasonCompose, fmt.Sprintf("Composed resource %q is not yet ready", name)})
		}
	}
	out.Context = p.context.AsMap()
	return out, j.finish(out, p, unready)
}

// Include chooses what is printed besides the XR and the composed resources.
type Include struct{ FullXR, Results, Context bool }

// Print writes the outcome as crossplane render does, or nothing if it cannot be encoded.
func (o *Outcome) Print(w io.Writer, include Include) error {
	const apiVersion = "render.crossplane.io/v1beta1"
	docs := []map[string]any{o.XR.Object}
	if include.FullXR {
		docs[0] = o.FullXR.Object
	}
	for _, name := range slices.Sorted(maps.Keys(o.Composed)) {
		docs = append(docs, o.Composed[name].Object)
	}
	if include.Results {
		for _, e := range o.Events {
			docs = append(docs, map[string]any{"apiVersion": apiVersion, "kind": "Result", "severity": e.Severity, "reason": e.Reason, "message": e.Message})
		}
	}
	if include.Context {
		docs = append(docs, map[string]any{"apiVersion": apiVersion, "kind": "Context", "fields": o.Context})
	}
	var stream []byte
	for _, doc := range docs {
		text, err := yaml.Marshal(doc)
		if err != nil {
			return fmt.Errorf("cannot encode a %s: %w", doc["kind"], err)
		}
		stream = append(append(stream, "---\n"...), text...)
	}
	_, err := w.Write(stream)
	return err
}
