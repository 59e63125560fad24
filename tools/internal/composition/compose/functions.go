package compose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/functions/crossplane/health"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/tools/internal/render/project"
)

const (
	annotationRuntime  = "render.crossplane.io/runtime"
	annotationTarget   = "render.crossplane.io/runtime-development-target"
	autoReady          = "function-auto-ready"
	environmentConfigs = "function-environment-configs"
	defaultTarget      = "localhost:9443"
	// betaMethod is all that older functions serve. Its messages are the same on the wire.
	betaMethod = "/apiextensions.fn.proto.v1beta1.FunctionRunnerService/RunFunction"
)

var errForeign = errors.New("Weft starts no containers") //nolint:staticcheck // It is a name.

// A misspelt is the error for a function that cannot run, and whose name is near that of one that can.
type misspelt struct {
	error
	meant string
}

func (e misspelt) Unwrap() error { return e.error }

// Functions is a [Runner] that takes the first of: a function's entry in Addresses,
// a project's own function, Own, a declared Development runtime, and a stand-in.
type Functions struct {
	// Addresses are gRPC targets by function name. They are called without TLS.
	Addresses map[string]string
	// Own is what runs steps in this process, and Embedded are the functions of the project.
	Own      crossplane.Options
	Embedded []project.Function
	// Folder is where the relative paths in the inputs of steps begin.
	Folder string

	targets, packages map[string]string
}

// Declare takes note of the Functions of a functions file. Overrides are annotations for all of them.
func (f *Functions) Declare(docs []*document.Document, overrides map[string]string) error {
	for _, doc := range docs {
		o, err := ObjectOf(doc)
		if err != nil {
			return err
		}
		if doc.Kind != "Function" {
			return problem(doc, "kind", "must be Function, not %q", doc.Kind)
		}
		annotations := make(map[string]string)
		maps.Copy(annotations, o.GetAnnotations())
		maps.Copy(annotations, overrides)
		if annotations[annotationRuntime] == "Development" {
			f.targets = with(f.targets, o.GetName(), cmp.Or(annotations[annotationTarget], defaultTarget))
		}
		f.packages = with(f.packages, o.GetName(), text(o, "spec", "package"))
	}
	return nil
}

func (f *Functions) embedded(name string) project.Function {
	if i := slices.IndexFunc(f.Embedded, func(e project.Function) bool { return e.Name == name }); i >= 0 {
		return f.Embedded[i]
	}
	return project.Function{}
}

// Dir implements [Runner].
func (f *Functions) Dir(name string) string {
	if f.embedded(name).Dir != "" {
		return ""
	}
	return f.Folder
}

// Run implements [Runner].
func (f *Functions) Run(ctx context.Context, name string, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	embedded := f.embedded(name)
	repository, _, _ := strings.Cut(f.packages[name], "@")
	is := func(function string) bool {
		return strings.HasSuffix(name, function) || strings.Contains(repository+":", "/"+function+":")
	}
	switch {
	case f.Addresses[name] != "":
		return callAt(ctx, name, f.Addresses[name], req)
	case embedded.Language != nil || crossplane.Handles(req.GetInput()):
		opts := f.Own
		if opts.Engines = opts.Engines.In(f.Dir(name)); embedded.Dir != "" {
			// A source that is a relative path must begin with a dot.
			if opts.DefaultSource = project.Shown(embedded.Dir); filepath.IsLocal(opts.DefaultSource) {
				opts.DefaultSource = "./" + opts.DefaultSource
			}
		}
		rsp, err := crossplane.New(opts).RunFunction(ctx, req)
		return rsp, cmp.Or(ctx.Err(), err) // A gRPC status would only puzzle, as there was no call.
	case f.targets[name] != "":
		return callAt(ctx, name, f.targets[name], req)
	case is(autoReady):
		return markReady(req), nil
	case is(environmentConfigs) || namesEnvironment(req.GetInput()):
		return loadEnvironment(req), nil
	}
	var names []string
	for _, e := range f.Embedded {
		names = append(names, e.Name)
	}
	why := "its input is neither a KCLInput nor a Pkl"
	if embedded.Dir != "" {
		why = project.Shown(embedded.Dir) + " is neither KCL nor Pkl"
	} else if len(f.Embedded) > 0 && req.GetInput() == nil {
		why = fmt.Sprintf("it calls none of the project's functions (%s)", strings.Join(names, ", "))
	}
	err := fmt.Errorf("%[3]s, and %[4]w: run %[1]s with --insecure, "+
		"then pass --function-address %[1]s=HOST:PORT, or annotate it with %[2]s: Development in a functions file", name, annotationRuntime, why, errForeign)
	if meant := suggest.Meant(name, append(names, autoReady, environmentConfigs)); meant != "" {
		err = misspelt{fmt.Errorf("did you mean %q? If not, %w", meant, err), meant}
	}
	return nil, err
}

func callAt(ctx context.Context, name, target string, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	conn, err := grpc.NewClient(target, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return nil, fmt.Errorf("cannot use the address %q of %s: %w", target, name, err)
	}
	defer conn.Close() //nolint:errcheck // The call is over.
	rsp, err := fnv1.NewFunctionRunnerServiceClient(conn).RunFunction(ctx, req)
	if status.Code(err) == codes.Unimplemented {
		rsp = &fnv1.RunFunctionResponse{}
		err = conn.Invoke(ctx, betaMethod, req, rsp)
	}
	switch {
	case status.Code(err) == codes.Unavailable:
		return nil, fmt.Errorf("cannot reach %s at %s (is it running, with --insecure?): %w", name, target, err)
	case status.Code(err) == codes.ResourceExhausted:
		return nil, fmt.Errorf("%s at %s failed (a reply may have 4 MiB, and a request what the function's --max-recv-message-size allows): %w", name, target, err)
	case err != nil:
		return nil, fmt.Errorf("%s at %s failed: %w", name, target, err)
	}
	return rsp, nil
}

// markReady stands in for function-auto-ready. It calls a healthy resource ready if no step has said otherwise.
func markReady(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	for name, desired := range req.GetDesired().GetResources() {
		if desired.GetReady() == fnv1.Ready_READY_UNSPECIFIED && health.Healthy(req.GetObserved().GetResources()[name].GetResource().AsMap()) {
			desired.Ready = fnv1.Ready_READY_TRUE
		}
	}
	return &fnv1.RunFunctionResponse{Desired: req.GetDesired(), Context: req.GetContext()}
}
