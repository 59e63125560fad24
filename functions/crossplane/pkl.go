package crossplane

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

// A pklInput is a step's Pkl input. It may have other fields, which its program can read.
type pklInput struct {
	Spec struct {
		Type   string `json:"type"`
		URI    string `json:"uri"`
		Inline string `json:"inline"`
		Local  struct {
			File       string `json:"file"`
			ProjectDir string `json:"projectDir"`
		} `json:"local"`
		Dependencies string              `json:"dependencies"`
		Credentials  engines.Credentials `json:"credentials"`
	} `json:"spec"`
}

// runPkl runs the program of a Pkl input, and adds to after what that says of its resources.
func (f *Function) runPkl(ctx context.Context, req *fnv1.RunFunctionRequest, after order) (*fnv1.RunFunctionResponse, error) {
	var in pklInput
	if err := decodeFields(req.GetInput(), &in, document.UnknownFields); err != nil {
		return nil, stepOf(ctx).refuseInput("Pkl input", err)
	}
	source, project, field := f.opts.DefaultSource, "", defaultField
	if in.namesProgram() || f.opts.defaultLanguage() != engines.Pkl {
		var err error
		if source, project, err = in.source(f.opts.Engines); err != nil {
			return nil, stepOf(ctx).refuseInput("Pkl input", err)
		}
		field = "spec." + in.Spec.Type
	}
	program := engines.Program{
		Language:     engines.Pkl,
		Source:       source,
		Inline:       in.Spec.Type == "inline",
		Dependencies: in.Spec.Dependencies,
		Credentials:  f.stepLogin(ctx, in.Spec.Credentials, kclRegistry, pklRegistry),
		Insecure:     allowsInsecure(req.GetInput()),
	}
	var ran *engine.Request
	out, err := f.run(ctx, program, field, func(run *engine.Request) {
		ran, run.Project = run, project
		run.Inputs = pklInputs(ctx, req)
		run.Resources = map[string]func() ([]byte, error){
			wholeRequest: func() ([]byte, error) { return pklWholeRequest(ctx, req) },
		}
	})
	if err != nil {
		return nil, err
	}
	rsp, err := pklResponse(ctx, out.Documents, after)
	if err != nil {
		return nil, fmt.Errorf("the program's output is not a response: %w", err)
	}
	step, desired := stepOf(ctx), document.Route{}.Item(0).Field("desired")
	step.note("", desired.Field("composite").Field("resource"))
	for name := range rsp.GetDesired().GetResources() {
		step.note(name, desired.Field("resources").Field(name).Field("resource"))
		if after[name] != nil && step.orders != nil {
			step.orders[name] = desired.Field("resources").Field(name).Field("after")
		}
	}
	// A function must pass on what it has no opinion of. Crossplane would else delete
	// all that earlier steps composed.
	if rsp.Desired == nil {
		rsp.Desired = proto.CloneOf(req.GetDesired())
	}
	if rsp.Context == nil {
		rsp.Context = proto.CloneOf(req.GetContext())
	}
	return rsp, f.checkKept(ctx, rsp, *ran)
}

func (in *pklInput) namesProgram() bool {
	return in.Spec.Type+in.Spec.URI+in.Spec.Inline+in.Spec.Local.File != ""
}

// source returns the source that spec.type picks, and the folder of its project if it names one.
func (in *pklInput) source(e *engines.Engines) (source, project string, err error) {
	switch spec := in.Spec; spec.Type {
	case "inline":
		if strings.TrimSpace(spec.Inline) == "" {
			return "", "", inputError{"spec.inline", "must not be empty"}
		}
		return spec.Inline, "", nil
	case "uri":
		uri := strings.TrimSpace(spec.URI)
		if uri == "" {
			return "", "", inputError{"spec.uri", "must not be empty"}
		}
		if strings.ContainsAny(uri, " \t\n\"") || !strings.ContainsAny(uri, ":/") && engines.LanguageOf(uri) == nil {
			return "", "", inputError{"spec.uri", "must be an address such as package://HOST/NAME@VERSION#/FILE"}
		}
		return uri, "", nil
	case "local":
		return pklLocal(e, spec.Local.File, spec.Local.ProjectDir)
	default:
		return "", "", inputError{"spec.type", fmt.Sprintf("must be uri, inline or local, not %q", spec.Type)}
	}
}

// pklLocal looks for a relative file in the project, and then in the working directory.
func pklLocal(e *engines.Engines, file, dir string) (source, project string, err error) {
	if file == "" {
		return "", "", inputError{"spec.local.file", "must not be empty"}
	}
	if dir != "" {
		if project, err = filepath.Abs(e.Path(dir)); err != nil {
			return "", "", fmt.Errorf("spec.local.projectDir: %w", err)
		}
		inside := filepath.Join(project, file)
		if _, err := os.Stat(inside); err == nil && !filepath.IsAbs(file) {
			file = inside
		}
	}
	source, err = filepath.Abs(e.Path(file))
	return source, project, err
}
