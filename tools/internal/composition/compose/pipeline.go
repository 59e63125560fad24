package compose

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
)

const (
	reasonCompose = "ComposeResources"
	reasonOperate = "RunPipelineStep"
	// maxCalls is how often Crossplane calls one step: once, and five times more for requirements.
	maxCalls = 6
)

var errNoSecret = errors.New("give it with --function-credentials")

var capabilities = []fnv1.Capability{
	fnv1.Capability_CAPABILITY_CAPABILITIES,
	fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES,
	fnv1.Capability_CAPABILITY_CREDENTIALS,
	fnv1.Capability_CAPABILITY_CONDITIONS,
	fnv1.Capability_CAPABILITY_REQUIRED_SCHEMAS,
}

// A pipeline is the state that passes from step to step.
type pipeline struct {
	job Job
	of  steps
	// xr is nil in an Operation.
	xr                *Object
	cluster           *cluster
	observed, desired *fnv1.State
	// secrets are hidden from what any function says, since not all are Weft's.
	secrets    conceal.Set
	context    *structpb.Struct
	conditions []*fnv1.Condition
	events     []Event
	// outputs are what the steps of an Operation report, as its status lists them.
	outputs []any
	steps   []*crossplane.Step
	// partial means that a step of a draft was passed over, and notes say why if the user can help it.
	partial bool
	notes   diag.List
}

func (j Job) newPipeline(of steps, xr *Object, observed map[string]*Object) (*pipeline, error) {
	c, err := newCluster(xr, j.Surroundings)
	if err != nil {
		return nil, err
	}
	p := &pipeline{job: j, of: of, xr: xr, cluster: c, desired: &fnv1.State{}}
	for _, doc := range slices.Concat(j.Observed, j.Required, j.Secrets) {
		p.secrets.AddValue(doc.Value())
	}
	p.secrets.AddValue(j.Context)
	if p.context, err = structpb.NewStruct(j.Context); err != nil {
		return nil, fmt.Errorf("cannot encode the context: %w", err)
	}
	if xr == nil {
		return p, nil
	}
	p.secrets.AddValue(xr.Object)
	p.observed = &fnv1.State{Resources: make(map[string]*fnv1.Resource)}
	if p.observed.Composite, err = c.state(xr); err != nil {
		return nil, err
	}
	for name, o := range observed {
		if p.observed.Resources[name], err = c.state(o); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *pipeline) run(ctx context.Context) error {
	for i, s := range p.of.list {
		if err := p.runStep(ctx, i, s); err != nil {
			return err
		}
	}
	return nil
}

func (p *pipeline) runStep(ctx context.Context, i int, s step) error {
	input := fmt.Sprintf("%s[%d].input", p.of.field, i)
	at := p.of.doc.Pos(input)
	step := &crossplane.Step{Dir: p.job.Runner.Dir(s.FunctionRef.Name)}
	p.steps = append(p.steps, step)
	if text := p.of.text; text != nil {
		step.In = engines.Enclosure{File: at.File, Text: text, Line: at.Line}
	}
	if p.of.draft != nil {
		step.In.File, step.In.Field = at.File, func(field string) diag.Position { return p.of.doc.Pos(input + "." + field) }
	}
	rsp, err := p.call(ctx, s, step)
	if slip, ok := errors.AsType[misspelt](err); ok {
		name := fmt.Sprintf("%s[%d].functionRef.name", p.of.field, i)
		d := p.of.doc.Root.ProblemAt(name, diag.NotEvaluated, "cannot run pipeline step %q: %v", s.Step, err)
		if d.Fix = diag.ValueFix(s.FunctionRef.Name, slip.meant); p.of.draft == nil {
			return d
		}
		p.notes = append(p.notes, diag.List{d}.AsWarnings()...)
	}
	if p.of.draft != nil && (errors.Is(err, errForeign) || errors.Is(err, errNoSecret) || p.of.draft.excuses(step.Err)) {
		p.passOver(at, step)
		return nil
	}
	if err != nil {
		failure := diag.Diagnostic{Pos: at, Message: fmt.Sprintf("cannot run pipeline step %q: %v", s.Step, p.secrets.Error(err))}
		if errors.Is(err, errForeign) {
			failure.Code = diag.NotEvaluated
		}
		return failure
	}
	if len(step.Failure) > 0 && (step.Failure[0].Pos.Line > 0 || step.Failure[0].Pos.Ordinal > 0) {
		in := diag.Related{Message: fmt.Sprintf("in the pipeline step %q at", s.Step), Pos: at}
		return step.Failure.Map(func(d *diag.Diagnostic) { d.Related = append(d.Related, in) }).Hidden(&p.secrets)
	}
	p.desired, p.context = rsp.GetDesired(), rsp.GetContext()
	p.conditions = append(p.conditions, rsp.GetConditions()...)
	if rsp.GetOutput() != nil {
		p.outputs = append(p.outputs, map[string]any{"step": s.Step, "output": rsp.GetOutput().AsMap()})
	}
	for _, r := range p.desired.GetResources() {
		p.secrets.AddValue(r.GetResource().AsMap())
	}
	for _, r := range rsp.GetResults() {
		if r.Message = p.secrets.Hide(r.GetMessage()); isFatal(r) {
			failure := diag.Diagnostic{Code: diag.ProgramFailed, Pos: at, Message: fmt.Sprintf("pipeline step %q returned a fatal result: %s", s.Step, r.GetMessage())}
			if step.Field != "" && s.Input != nil {
				failure.Field = input + "." + step.Field
				failure.Pos = p.of.doc.Pos(failure.Field)
			}
			return failure
		}
		e := Event{Severity: Warning, Reason: cmp.Or(r.GetReason(), reasonCompose), Step: s.Step, Message: r.GetMessage(), Pos: step.Places[r]}
		if p.xr == nil {
			e.Reason = reasonOperate
		}
		if r.GetSeverity() == fnv1.Severity_SEVERITY_NORMAL {
			e.Severity = Normal
		}
		p.events = append(p.events, e)
	}
	return nil
}

func isFatal(r *fnv1.Result) bool { return r.GetSeverity() == fnv1.Severity_SEVERITY_FATAL }

// call runs a step until it asks for what it asked for the time before.
func (p *pipeline) call(ctx context.Context, s step, followed *crossplane.Step) (*fnv1.RunFunctionResponse, error) {
	first, err := p.request(s)
	if err != nil {
		return nil, err
	}
	req := first
	var asked *fnv1.Requirements
	for i := range maxCalls {
		// A function in this process may change its request, which gRPC would prevent.
		rsp, err := p.job.Runner.Run(crossplane.WithStep(ctx, followed), s.FunctionRef.Name, proto.CloneOf(req))
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(rsp.GetResults(), isFatal) || proto.Equal(rsp.GetRequirements(), asked) {
			return rsp, nil
		}
		asked, req = rsp.GetRequirements(), proto.CloneOf(first)
		if err := p.cluster.supply(req, asked); err != nil {
			return nil, err
		}
		if i == 0 && proto.Equal(req, first) {
			return rsp, nil
		}
		req.Context = rsp.GetContext()
	}
	return nil, fmt.Errorf("its requirements still changed after %d calls", maxCalls)
}

func (p *pipeline) request(s step) (req *fnv1.RunFunctionRequest, err error) {
	req = &fnv1.RunFunctionRequest{Observed: p.observed, Desired: p.desired, Context: p.context, Credentials: make(map[string]*fnv1.Credentials)}
	if s.Input != nil {
		if req.Input, err = structpb.NewStruct(s.Input); err != nil {
			return nil, fmt.Errorf("cannot encode its input: %w", err)
		}
	}
	for _, c := range s.Credentials {
		if c.Source != "Secret" || c.SecretRef == nil {
			continue
		}
		data, ok := p.cluster.secrets[secretKey{c.SecretRef.Namespace, c.SecretRef.Name}]
		if !ok {
			return nil, fmt.Errorf("the credential %q needs the Secret %s/%s: %w", c.Name, c.SecretRef.Namespace, c.SecretRef.Name, errNoSecret)
		}
		req.Credentials[c.Name] = &fnv1.Credentials{Source: &fnv1.Credentials_CredentialData{CredentialData: &fnv1.CredentialData{Data: data}}}
	}
	bootstrap := &fnv1.Requirements{Resources: make(map[string]*fnv1.ResourceSelector), Schemas: make(map[string]*fnv1.SchemaSelector)}
	for _, r := range s.Requirements.RequiredResources {
		bootstrap.Resources[r.RequirementName] = r.selector()
	}
	for _, r := range s.Requirements.RequiredSchemas {
		bootstrap.Schemas[r.RequirementName] = &fnv1.SchemaSelector{ApiVersion: r.APIVersion, Kind: r.Kind}
	}
	supplied := p.cluster.supply(req, bootstrap)
	wire, err := proto.MarshalOptions{Deterministic: true}.Marshal(req)
	req.Meta = &fnv1.RequestMeta{Tag: fmt.Sprintf("%x", sha256.Sum256(wire)), Capabilities: capabilities}
	return req, errors.Join(supplied, err)
}
