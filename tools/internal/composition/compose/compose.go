// Package compose does for one composite resource (XR) what Crossplane's
// reconciler does, with files in place of a cluster.
//
// A [Renderer] has the projects and the engines, and makes a [Composer] for each Composition. [Render] uses
// them once, for files. [Job.Run] prepares the XR (composite.go), runs the
// Composition's steps (pipeline.go) until each has what it requires
// (requirements.go), and gives the desired resources their names, labels and owner
// (composed.go). [Functions] decides where a step runs, and [Schemas] defaults and
// judges what goes in and comes out. place.go finds the lines that set what is refused. play.go runs one
// reconcile after another, with the status that status.go makes up, and operation.go runs an Operation.
// draft.go has the renderer of an editor, and memory.go what that keeps between keystrokes.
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
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// An Object is a Kubernetes object of any kind.
type Object = unstructured.Unstructured

// A Runner calls the function that a step names.
type Runner interface {
	Run(ctx context.Context, function string, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)
	// Dir is the folder from which a function in this process names the files of its programs.
	Dir(function string) string
}

// A Job is one reconciliation. Only XR, Composition and Runner are needed.
type Job struct {
	// XR already has its defaults.
	XR *Object
	// Legacy means that the XR has the scope LegacyCluster, as in Crossplane v1.
	Legacy      bool
	Composition *Composition
	Runner      Runner
	Surroundings

	// literal is as in [Composer].
	literal bool
}

// Surroundings stand in for the cluster.
type Surroundings struct {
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
	// Loose takes the fixtures of a test, which need no name, and need not agree with the XR.
	Loose bool
}

// An Event is what Crossplane would record about the XR.
type Event struct {
	Severity, Reason, Message string
	// Step is set for a step's result.
	Step string
	// Pos is the line of the step's program that a warning is about, if that is known.
	Pos diag.Position
}

func (e Event) String() string {
	if e.Step == "" {
		return e.Message
	}
	return fmt.Sprintf("Pipeline step %q: %s", e.Step, e.Message)
}

// The severities of events.
const (
	Normal  = "Normal"
	Warning = "Warning"
)

// An Outcome is what Crossplane would apply. An Operation stands in the place of the XR.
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
	// Warnings are set even after an error.
	Warnings diag.List
	// Partial means that a renderer from [Over] has passed over a step.
	Partial bool

	// unready has the composed resources that no step calls ready, and is true of those that one calls unready.
	unready map[string]bool
	// dropped are those that exist and are not kept.
	dropped []*document.Document
	// hasDetails means that the steps gave the XR connection details.
	hasDetails bool
	secrets    *conceal.Set
	steps      []*crossplane.Step
	known      *Schemas
}

func newOutcome() *Outcome {
	return &Outcome{Composed: make(map[string]*Object), secrets: &conceal.Set{}}
}

// Hide takes the secrets of the pipeline's inputs and results out of findings.
func (o *Outcome) Hide(found diag.List) diag.List { return found.Hidden(o.secrets) }

// Run runs the pipeline. A step's fatal result is an error. The outcome is never
// nil, but after an error it holds only events.
func (j Job) Run(ctx context.Context) (*Outcome, error) {
	out := newOutcome()
	if err := j.Composition.accepts(j.XR, j.Legacy); err != nil {
		return out, err
	}
	xr := j.identified()
	observed, err := j.observe(out, xr)
	if err != nil {
		return out, err
	}
	if err := j.prepare(xr); err != nil {
		return out, err
	}
	out.Events = []Event{{Severity: Normal, Reason: "SelectComposition", Message: "Successfully selected composition: " + j.Composition.Metadata.Name}}
	seen := xr
	if j.literal {
		seen = xr.DeepCopy()
		seen.SetUID(j.XR.GetUID())
	}
	p, err := j.newPipeline(j.Composition.steps, seen, observed)
	if err != nil {
		return out, err
	}
	out.secrets, err = &p.secrets, p.run(ctx)
	if out.Events, out.Partial = append(out.Events, p.events...), p.partial; err != nil {
		return out, err
	}
	out.steps = p.steps
	for _, name := range slices.Sorted(maps.Keys(p.desired.GetResources())) {
		desired := p.desired.GetResources()[name]
		err := out.adopt(name, desired.GetResource().AsMap(), observed[name], xr)
		if err == nil && !j.literal {
			err = checkName(out.Composed[name])
		}
		if err != nil {
			return out, out.refuse(ctx, name, desired.GetResource().AsMap(), err)
		}
		if desired.GetReady() != fnv1.Ready_READY_TRUE {
			out.unready = with(out.unready, name, desired.GetReady() == fnv1.Ready_READY_FALSE)
			out.Events = append(out.Events, Event{Severity: Normal, Reason: reasonCompose, Message: fmt.Sprintf("Composed resource %q is not yet ready", name)})
		}
	}
	out.dropped = slices.DeleteFunc(slices.Clone(j.Observed), func(doc *document.Document) bool { return NameOf(doc) == "" || out.Keeps(doc) })
	out.Context, out.hasDetails = p.context.AsMap(), len(p.desired.GetComposite().GetConnectionDetails()) > 0
	return out, j.finish(out, p)
}

// Notes say which resources wait, and for what.
func (o *Outcome) Notes() (notes diag.List) {
	for _, e := range o.Events {
		if e.Reason == crossplane.HeldBack && e.Severity == Normal {
			notes = append(notes, diag.Diagnostic{Severity: diag.Info, Message: e.String()})
		}
	}
	return notes
}

// Documents returns the composed resources, in the order of their names.
func (o *Outcome) Documents() (docs []*document.Document) {
	for _, name := range slices.Sorted(maps.Keys(o.Composed)) {
		docs = append(docs, unplaced(o.Composed[name].Object))
	}
	return docs
}

// Include chooses what is printed besides the XR and the composed resources.
type Include struct{ FullXR, Results, Context bool }

// RenderVersion is the apiVersion of the results and the context among an outcome's objects.
const RenderVersion = "render.crossplane.io/v1beta1"

// Objects returns what crossplane render prints.
func (o *Outcome) Objects(include Include) []map[string]any {
	docs := []map[string]any{o.XR.Object}
	if include.FullXR {
		docs[0] = o.FullXR.Object
	}
	for _, name := range slices.Sorted(maps.Keys(o.Composed)) {
		docs = append(docs, o.Composed[name].Object)
	}
	if include.Results {
		for _, e := range o.Events {
			docs = append(docs, map[string]any{"apiVersion": RenderVersion, "kind": "Result", "severity": e.Severity, "reason": e.Reason, "message": e.String()})
		}
	}
	if include.Context {
		docs = append(docs, map[string]any{"apiVersion": RenderVersion, "kind": "Context", "fields": o.Context})
	}
	return docs
}

// Print writes the outcome's objects, or nothing if one cannot be encoded.
func (o *Outcome) Print(w io.Writer, include Include) error {
	var stream []byte
	for _, doc := range o.Objects(include) {
		text, err := yaml.Marshal(doc)
		if err != nil {
			return fmt.Errorf("cannot encode a %s: %w", doc["kind"], err)
		}
		stream = append(append(stream, "---\n"...), text...)
	}
	_, err := w.Write(stream)
	return err
}
