package compose

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"

	"github.com/weft/weft/internal/document"
)

func parse(t *testing.T, text string) []*document.Document {
	t.Helper()
	docs, problems := document.Read("test.yaml", []byte(text))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return docs
}

// A server notes what each call was given, and asks for what ask returns.
type server struct {
	fnv1.UnimplementedFunctionRunnerServiceServer
	ask   func(call int) *fnv1.Requirements
	calls chan string
}

func (s *server) RunFunction(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	properties := req.GetRequiredSchemas()["it"].GetOpenapiV3().AsMap()["properties"]
	password := req.GetCredentials()["db"].GetCredentialData().GetData()["password"]
	s.calls <- fmt.Sprintf("%s %d %v", password, len(req.GetRequiredResources()["it"].GetItems()), properties)
	return &fnv1.RunFunctionResponse{Requirements: s.ask(len(s.calls))}, nil
}

func TestRequirementsOverGRPC(t *testing.T) {
	secret := func(name string) *fnv1.Requirements {
		return &fnv1.Requirements{Resources: map[string]*fnv1.ResourceSelector{
			"it": {ApiVersion: "v1", Kind: "Secret", Namespace: new("team"), Match: &fnv1.ResourceSelector_MatchName{MatchName: name}},
		}}
	}
	const bare = "pw 0 <nil>"
	for name, c := range map[string]struct {
		ask   func(call int) *fnv1.Requirements
		calls []string
		err   string
	}{
		"Nothing":  {ask: func(int) *fnv1.Requirements { return nil }, calls: []string{bare}},
		"Resource": {ask: func(int) *fnv1.Requirements { return secret("db") }, calls: []string{bare, "pw 1 <nil>"}},
		"Schema": {
			ask: func(int) *fnv1.Requirements {
				return &fnv1.Requirements{Schemas: map[string]*fnv1.SchemaSelector{"it": {ApiVersion: "example.org/v1", Kind: "App"}}}
			},
			calls: []string{bare, "pw 0 map[spec:map[type:object]]"},
		},
		"Restless": {
			ask:   func(call int) *fnv1.Requirements { return secret(strings.Repeat("x", call)) },
			calls: []string{bare, bare, bare, bare, bare, bare},
			err:   `test.yaml:4:14: cannot run pipeline step "one": its requirements still changed after 6 calls`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			must(err)
			s, rpc := &server{ask: c.ask, calls: make(chan string, 20)}, grpc.NewServer()
			fnv1.RegisterFunctionRunnerServiceServer(rpc, s)
			go rpc.Serve(listener) //nolint:errcheck // A failure shows in the calls.
			defer rpc.Stop()

			functions := &Functions{}
			must(functions.Declare(parse(t, "apiVersion: pkg.crossplane.io/v1\nkind: Function\nmetadata: {name: f}"),
				map[string]string{annotationRuntime: "Development", annotationTarget: listener.Addr().String()}))
			job := Job{Runner: functions}
			job.Secrets = parse(t, "apiVersion: v1\nkind: Secret\nmetadata: {name: db, namespace: team}\ndata: {password: cHc=}")
			job.XR, err = ObjectOf(parse(t, "apiVersion: example.org/v1\nkind: App\nmetadata: {name: a}")[0])
			must(err)
			job.Composition, err = FindComposition("test.yaml", parse(t, `kind: Composition
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: App}
  pipeline: [{step: one, functionRef: {name: f}, credentials: [{name: db, source: Secret, secretRef: {namespace: team, name: db}}]}]`))
			must(err)
			dir := t.TempDir()
			must(os.WriteFile(filepath.Join(dir, "v1.json"), []byte(`{"components": {"schemas": {"Spec": {"type": "object"}, "App": {
				"properties": {"spec": {"$ref": "#/components/schemas/Spec"}},
				"x-kubernetes-group-version-kind": [{"group": "example.org", "version": "v1", "kind": "App"}]}}}}`), 0o600))
			job.OpenAPI, err = ReadOpenAPI(dir)
			must(err)

			var failure string
			if _, err := job.Run(t.Context()); err != nil {
				failure = err.Error()
			}
			close(s.calls)
			var calls []string
			for call := range s.calls {
				calls = append(calls, call)
			}
			if diff := cmp.Diff(c.calls, calls) + cmp.Diff(c.err, failure); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
