package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/functions/crossplane/server"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/testenv"
	pklpackages "github.com/weft/weft/pkl/packages"
)

// A step is the typed program of the engines' benchmarks, as a composition runs it.
type step struct {
	language, file, models string
	input                  string // As JSON.
}

func (e env) steps(ctx context.Context) ([]step, error) {
	kclModels, errKCL := e.importPackage(ctx, "kcl", "k8s:1.34")
	pklModels, errPkl := e.importPackage(ctx, "pkl", "k8s:1.34")
	library, errLibrary := fs.Sub(pklpackages.FS, "crossplane.contrib")
	if err := errors.Join(errKCL, errPkl, errLibrary); err != nil {
		return nil, err
	}
	k := step{language: "KCL", models: kclModels, file: filepath.Join(filepath.Dir(kclModels), "app", "main.k")}
	k.input = fmt.Sprintf(`{"kind":"KCLInput","spec":{"source":%q,"dependencies":%q}}`, k.file, fmt.Sprintf("models = { path = %q }", kclModels))
	p := step{language: "Pkl", file: filepath.Join(filepath.Dir(pklModels), "main.pkl")}
	p.input = fmt.Sprintf(`{"kind":"Pkl","spec":{"type":"local","local":{"file":%q}}}`, p.file)
	// Composed resources need distinct names.
	kclStep := strings.NewReplacer(
		"_name\n        spec", "_name + \"-service\"\n        spec",
		"_name\n        data", "_name + \"-config\"\n        data",
	).Replace(kclApp)
	pklStep := `amends "lib/CompositionResponse.pkl"` + "\n" + strings.NewReplacer(
		`import "pkl:json"`, `import "lib/crossplane.pkl"`,
		`new json.Parser {}.parse(read("crossplane:request")).oxr`, "crossplane.Request.observed!!.composite.resource",
		"output = weft.stream(List(", "local objects = (List(",
	).Replace(pklApp) + "\ndesired { resources { for (object in objects) { [object.kind] { resource = object } } } }\n"
	return []step{k, p}, errors.Join(
		os.Mkdir(filepath.Dir(k.file), 0o700), os.WriteFile(k.file, []byte(kclStep), 0o600),
		os.CopyFS(filepath.Join(filepath.Dir(pklModels), "lib"), library), os.WriteFile(p.file, []byte(pklStep), 0o600))
}

// encodeRequest turns JSON into protobuf. Encoded messages merge when they are joined.
func encodeRequest(text string) ([]byte, error) {
	req := &fnv1.RunFunctionRequest{}
	if err := protojson.Unmarshal([]byte(text), req); err != nil {
		return nil, err
	}
	return proto.Marshal(req)
}

func (s step) request(n int) ([]byte, error) {
	return encodeRequest(fmt.Sprintf(`{"meta":{"tag":"%d"},"input":%s,"observed":{"composite":{"resource":{"apiVersion":"example.org/v1","kind":"App",`+
		`"metadata":{"name":%q},"spec":{"replicas":%d,"image":"app:%[1]d","region":"eu-west-1"}}}}}`, n, s.input, raceName(n), n%9+1))
}

func observedSubnets(count int) ([]byte, error) {
	resources := make([]string, count)
	for i := range resources {
		resources[i] = fmt.Sprintf(`"subnet-%d":{"resource":{"apiVersion":"ec2.aws.upbound.io/v1beta1","kind":"Subnet",
			"metadata":{"name":"subnet-%[1]d","uid":"5f0c2a9e-%[1]d","generation":2,"labels":{"crossplane.io/composite":"app"}},
			"spec":{"deletionPolicy":"Delete","forProvider":{"region":"eu-west-1","cidrBlock":"10.0.%[1]d.0/24","vpcId":"vpc-0a1b2c"}},
			"status":{"atProvider":{"id":"subnet-%[1]d","ownerId":"123456789012"},"conditions":[
				{"type":"Ready","status":"True","reason":"Available"},{"type":"Synced","status":"True","reason":"ReconcileSuccess"}]}}}`, i)
	}
	return encodeRequest(`{"observed":{"resources":{` + strings.Join(resources, ",") + `}}}`)
}

// A served function listens on loopback, in this process.
type served struct {
	conn *grpc.ClientConn
	pids func() []int
	stop func() error
}

func serveFunction(ctx context.Context, fn fnv1.FunctionRunnerServiceServer, pids func() []int, closeFn func() error) (*served, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, closeFn())
	}
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return nil, errors.Join(err, listener.Close(), closeFn())
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan error, 1)
	go func() { done <- server.Serve(ctx, listener, fn, server.Options{Insecure: true}) }()
	return &served{conn, pids, func() error {
		err := conn.Close()
		cancel()
		return errors.Join(err, <-done, closeFn())
	}}, nil
}

// serveWeft serves the function as it is by default: with its cache, and its sandbox.
func (e env) serveWeft(ctx context.Context) (*served, error) {
	command, err := testenv.FindProgram("pkl")
	if err := errors.Join(err, os.Setenv(testenv.ProgramVar("pkl"), command)); err != nil {
		return nil, err
	}
	both := engines.New(engines.Options{Config: engine.Config{Sandbox: &engine.Sandbox{Read: []string{e.scratch}}}})
	pids := func() []int {
		return withChildren(append(both.For(engines.KCL).Stats().PIDs, both.For(engines.Pkl).Stats().PIDs...))
	}
	return serveFunction(ctx, crossplane.New(crossplane.Options{Engines: both, Cache: server.DefaultCache}), pids, both.Close)
}

// call sends an encoded request and returns the encoded reply, so that the client costs little.
func (s *served) call(ctx context.Context, request []byte) (string, error) {
	var in, out emptypb.Empty
	in.ProtoReflect().SetUnknown(request)
	err := s.conn.Invoke(ctx, fnv1.FunctionRunnerService_RunFunction_FullMethodName, &in, &out)
	return string(out.ProtoReflect().GetUnknown()), err
}

// contender sends a new XR each time, or else always the first.
func (s *served) contender(program step, extra []byte, repeat bool) contender {
	first, errFirst := program.request(0)
	return contender{pids: s.pids, call: func(ctx context.Context, n int) (string, error) {
		request, err := first, errFirst
		if !repeat {
			request, err = program.request(n)
		}
		if err != nil {
			return "", err
		}
		out, err := s.call(ctx, append(slices.Clip(request), extra...))
		if repeat && strings.Contains(out, raceName(0)) {
			out = raceName(n)
		}
		return out, err
	}}
}

func crossplaneFunction(ctx context.Context, e env) (results []result, err error) {
	steps, errSteps := e.steps(ctx)
	observed, errObserved := observedSubnets(200)
	if err := errors.Join(errSteps, errObserved); err != nil {
		return nil, err
	}
	for _, s := range steps {
		measured, err := e.raceStep(ctx, s, observed)
		if results = append(results, measured...); err != nil {
			return results, err
		}
	}
	return results, nil
}

func (e env) raceStep(ctx context.Context, s step, observed []byte) (results []result, err error) {
	weft, err := e.serveWeft(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, weft.stop()) }()
	stock, err := serveStock(ctx, s, weft.pids)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, stock.stop()) }()
	for _, target := range []struct {
		what   string
		limit  float64
		extra  []byte
		repeat bool
	}{{"changing input", 5, nil, false}, {"200 unread observed resources", 5, observed, false}, {"repeated input", 50, nil, true}} {
		r, err := race{
			what: s.language + " step: " + target.what, limit: target.limit,
			weft: weft.contender(s, target.extra, target.repeat), stock: stock.contender(s, target.extra, target.repeat),
		}.run(ctx)
		if err != nil {
			return results, err
		}
		results = append(results, r)
	}
	return results, nil
}
