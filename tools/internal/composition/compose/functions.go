package compose

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/weft/weft/internal/document"
)

const (
	annotationRuntime = "render.crossplane.io/runtime"
	annotationTarget  = "render.crossplane.io/runtime-development-target"
	defaultTarget     = "localhost:9443"
	autoReady         = "function-auto-ready"
	// betaMethod is all that older functions serve. Its messages are the same on the wire.
	betaMethod = "/apiextensions.fn.proto.v1beta1.FunctionRunnerService/RunFunction"
)

// Functions is a [Runner] that takes the first of: a function's entry in Addresses,
// Own, a declared Development runtime, and a stand-in for function-auto-ready.
type Functions struct {
	// Addresses are gRPC targets by function name. They are called without TLS.
	Addresses map[string]string
	// Own runs the steps whose input Handles accepts.
	Own     func(context.Context, *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)
	Handles func(input *structpb.Struct) bool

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

// Run implements [Runner].
func (f *Functions) Run(ctx context.Context, name string, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	repository, _, _ := strings.Cut(f.packages[name], "@")
	switch {
	case f.Addresses[name] != "":
		return callAt(ctx, name, f.Addresses[name], req)
	case f.Handles(req.GetInput()):
		rsp, err := f.Own(ctx, req)
		return rsp, cmp.Or(ctx.Err(), err) // A gRPC status would only puzzle, as there was no call.
	case f.targets[name] != "":
		return callAt(ctx, name, f.targets[name], req)
	case strings.HasSuffix(name, autoReady) || strings.Contains(repository+":", "/"+autoReady+":"):
		return markReady(req), nil
	default:
		return nil, fmt.Errorf("its input is neither a KCLInput nor a Pkl, and Weft starts no containers: run %[1]s with --insecure, "+
			"then pass --function-address %[1]s=HOST:PORT, or annotate it with %[2]s: Development in a functions file", name, annotationRuntime)
	}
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

// markReady calls a resource ready if no step has said otherwise and its Ready condition is true.
func markReady(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	for name, desired := range req.GetDesired().GetResources() {
		conditions := conditionsOf(&Object{Object: req.GetObserved().GetResources()[name].GetResource().AsMap()})
		ready := slices.ContainsFunc(conditions, func(c map[string]any) bool { return c["type"] == "Ready" && c["status"] == "True" })
		if ready && desired.GetReady() == fnv1.Ready_READY_UNSPECIFIED {
			desired.Ready = fnv1.Ready_READY_TRUE
		}
	}
	return &fnv1.RunFunctionResponse{Desired: req.GetDesired(), Context: req.GetContext()}
}
