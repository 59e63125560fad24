package server

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/proto/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/testenv"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type fixture struct {
	t       *testing.T
	address string
	stop    func()
	engines *engines.Engines
}

// start serves fn, or the real function if it is nil.
func start(t *testing.T, fn fnv1.FunctionRunnerServiceServer, opts Options) fixture {
	both := engines.New(engines.Options{Config: engine.Config{Sandbox: &engine.Sandbox{}, Limits: engine.Limits{Workers: 2}}})
	if fn == nil {
		fn = crossplane.New(crossplane.Options{Engines: both, Cache: DefaultCache})
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- Serve(ctx, listener, fn, opts) }()
	t.Cleanup(func() { stop(); check(t, <-done); check(t, both.Close()) })
	return fixture{t, listener.Addr().String(), stop, both}
}

func (f fixture) dial(creds credentials.TransportCredentials) *grpc.ClientConn {
	conn, err := grpc.NewClient(f.address, grpc.WithTransportCredentials(creds))
	check(f.t, err)
	f.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (f fixture) client() fnv1.FunctionRunnerServiceClient {
	return fnv1.NewFunctionRunnerServiceClient(f.dial(insecure.NewCredentials()))
}

func request(t *testing.T, format string, args ...any) *fnv1.RunFunctionRequest {
	req := &fnv1.RunFunctionRequest{}
	check(t, protojson.Unmarshal(fmt.Appendf(nil, format, args...), req))
	return req
}

// certificates writes one that serves as authority, server and client.
func certificates(t *testing.T) (dir string, config *tls.Config) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	check(t, err)
	template := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	check(t, err)
	dir, crt := t.TempDir(), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	for name, data := range map[string][]byte{"ca.crt": crt, "tls.crt": crt, "tls.key": pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})} {
		check(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	config = &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
	config.RootCAs.AppendCertsFromPEM(crt)
	return dir, config
}

func TestMutualTLS(t *testing.T) {
	dir, trusted := certificates(t)
	_, stranger := certificates(t)
	f := start(t, nil, Options{CertsDir: dir})
	for name, tc := range map[string]struct {
		creds credentials.TransportCredentials
		want  codes.Code
	}{
		"Trusted":       {credentials.NewTLS(trusted), codes.OK},
		"NoCertificate": {credentials.NewTLS(&tls.Config{RootCAs: trusted.RootCAs}), codes.Unavailable},
		"Stranger":      {credentials.NewTLS(&tls.Config{RootCAs: trusted.RootCAs, Certificates: stranger.Certificates}), codes.Unavailable},
		"Plaintext":     {insecure.NewCredentials(), codes.Unavailable},
	} {
		rsp, err := v1beta1.NewFunctionRunnerServiceClient(f.dial(tc.creds)).RunFunction(t.Context(), &v1beta1.RunFunctionRequest{Meta: &v1beta1.RequestMeta{Tag: name}})
		if status.Code(err) != tc.want || err == nil && rsp.GetMeta().GetTag() != name {
			t.Errorf("%s: got %v, %v; want %s", name, rsp, err, tc.want)
		}
	}
}

func TestProgramCannotReadTheKey(t *testing.T) {
	dir, trusted := certificates(t)
	key := filepath.Join(dir, "tls.key")
	text, err := os.ReadFile(key)
	check(t, err)
	client := fnv1.NewFunctionRunnerServiceClient(start(t, nil, Options{CertsDir: dir}).dial(credentials.NewTLS(trusted)))
	read := fmt.Sprintf("import file\nassert False, file.read(%q)", key)
	for name, input := range map[string]string{
		"KCL":           fmt.Sprintf(`{"spec":{"source":%q}}`, read),
		"KCLSource":     fmt.Sprintf(`{"spec":{"source":%q}}`, key),
		"KCLSettings":   fmt.Sprintf(`{"spec":{"source":"assert False","config":{"settings":[%q]}}}`, key),
		"KCLDependency": fmt.Sprintf(`{"spec":{"source":%q,"dependencies":%q}}`, read, fmt.Sprintf("tls = { path = %q }", dir)),
		"Pkl":           fmt.Sprintf(`{"kind":"Pkl","spec":{"type":"inline","inline":%q}}`, fmt.Sprintf("x = throw(read(%q).text)", "file://"+key)),
		"PklSource":     fmt.Sprintf(`{"kind":"Pkl","spec":{"type":"local","local":{"file":%q}}}`, key),
	} {
		t.Run(name, func(t *testing.T) {
			if strings.HasPrefix(name, "Pkl") {
				t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
			}
			rsp, err := client.RunFunction(t.Context(), request(t, `{"input":%s}`, input))
			if outcomeOf(rsp, err) != "fatal" || strings.Contains(rsp.String(), strings.Split(string(text), "\n")[1][22:50]) {
				t.Errorf("got %v, %v; want a fatal result without the key", rsp, err)
			}
		})
	}
}

// A language has the inputs of two steps: one composes a resource for each that is
// observed, and the other does not end.
type language struct {
	name          *engines.Language
	echo, endless string
}

func eachLanguage(t *testing.T, test func(*testing.T, language)) {
	kcl := func(text string) string { return fmt.Sprintf(`{"spec":{"source":%q}}`, text) }
	pkl := func(text string) string {
		return fmt.Sprintf(`{"kind":"Pkl","spec":{"type":"inline","inline":%q}}`, text)
	}
	t.Run("KCL", func(t *testing.T) {
		test(t, language{
			engines.KCL,
			kcl(`items = [{apiVersion = "v1", kind = "A", metadata.name = n} for n in option("params").ocds]`),
			kcl("_r = range(9999)\nx = all a in _r { all b in _r { all c in _r { c >= 0 } } }"),
		})
	})
	t.Run("Pkl", func(t *testing.T) {
		t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
		test(t, language{
			engines.Pkl,
			pkl(`amends "@crossplane.contrib/CompositionResponse.pkl"
import "@crossplane.contrib/crossplane.pkl"
desired { resources { for (n, _ in crossplane.Request.observed.resources) { [n] { resource = new Dynamic { apiVersion = "v1"; kind = "A" } } } } }`),
			pkl("x = IntSeq(0, 999999999999).fold(0, (a, _) -> a)"),
		})
	})
}

func TestWorkerKilledUnderLoad(t *testing.T) {
	eachLanguage(t, func(t *testing.T, lang language) {
		f := start(t, nil, Options{Insecure: true})
		client, e := f.client(), f.engines.For(lang.name)
		var clients sync.WaitGroup
		lost := make(chan string, 80)
		for i := range 4 {
			clients.Go(func() {
				for j := range 20 {
					name := fmt.Sprintf("n-%d-%d", i, j)
					rsp, err := client.RunFunction(t.Context(), request(t, `{"observed":{"resources":{%q:{}}},"input":%s}`, name, lang.echo))
					if composed := rsp.GetDesired().GetResources(); len(composed) != 1 || composed[name] == nil {
						lost <- fmt.Sprint(rsp, err)
					}
					if pids := e.Stats().PIDs; i == 0 && j == 2 && len(pids) > 0 {
						if worker, err := os.FindProcess(pids[0]); err != nil || worker.Kill() != nil {
							t.Error("cannot kill a worker")
						}
					}
				}
			})
		}
		clients.Wait()
		if len(lost) > 1 {
			t.Errorf("%d calls failed, but the worker had at most one: %s", len(lost), <-lost)
		}
	})
}

func TestDeadlineEndsTheProgram(t *testing.T) {
	eachLanguage(t, func(t *testing.T, lang language) {
		f := start(t, nil, Options{Insecure: true, DrainTimeout: time.Hour})
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		if _, err := f.client().RunFunction(ctx, request(t, `{"input":%s}`, lang.endless)); status.Code(err) != codes.DeadlineExceeded {
			t.Errorf("got %v, want the deadline", err)
		}
		if rsp, err := f.client().RunFunction(t.Context(), request(t, `{"observed":{},"input":%s}`, lang.echo)); outcomeOf(rsp, err) != "ok" {
			t.Errorf("the next call got %v, %v", rsp, err)
		}
	})
}

// No step waits for a time: the looping calls end only when the test ends them.
func TestLoopingProgramLeavesRoom(t *testing.T) {
	eachLanguage(t, func(t *testing.T, lang language) {
		const seats = 5
		f := start(t, nil, Options{Insecure: true, MaxCalls: seats})
		client, looping := f.client(), make(chan error, seats+1)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		for range seats + 1 {
			go func() { _, err := client.RunFunction(ctx, request(t, `{"input":%s}`, lang.endless)); looping <- err }()
		}
		isShed := func(what string) {
			if err := <-looping; status.Code(err) != codes.Unavailable {
				t.Fatalf("%s got %v, want Unavailable", what, err)
			}
		}
		isShed("the call that found all seats taken")
		for f.engines.For(lang.name).Stats().Busy < 2 {
			time.Sleep(time.Millisecond)
		}
		for i := range 3 {
			if rsp, err := client.RunFunction(t.Context(), request(t, `{"observed":{"resources":{"r%d":{}}},"input":%s}`, i, lang.echo)); outcomeOf(rsp, err) != "ok" {
				t.Fatalf("another program got %v, %v", rsp, err)
			}
		}
		isShed("the call that gave up its seat")
		if len(looping) > 0 {
			t.Errorf("the other program has waited for a looping call, which got %v", <-looping)
		}
	})
}

// A held function answers when it is told to.
type held struct {
	fnv1.UnimplementedFunctionRunnerServiceServer

	entered, release chan struct{}
}

func (h held) RunFunction(ctx context.Context, _ *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	h.entered <- struct{}{}
	select {
	case <-h.release:
		return &fnv1.RunFunctionResponse{}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func TestShedsThenDrains(t *testing.T) {
	for name, drain := range map[string]time.Duration{"Finishes": time.Hour, "GivesUp": time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			h := held{entered: make(chan struct{}), release: make(chan struct{})}
			f := start(t, h, Options{Insecure: true, MaxCalls: 1, DrainTimeout: drain})
			client, first := f.client(), make(chan error)
			go func() { _, err := client.RunFunction(t.Context(), &fnv1.RunFunctionRequest{}); first <- err }()
			<-h.entered
			if _, err := client.RunFunction(t.Context(), &fnv1.RunFunctionRequest{}); status.Code(err) != codes.Unavailable {
				t.Errorf("a second call got %v, want Unavailable", err)
			}
			health := healthv1.NewHealthClient(f.dial(insecure.NewCredentials()))
			_, err := health.Check(t.Context(), &healthv1.HealthCheckRequest{})
			check(t, err)
			for f.stop(); err == nil; {
				_, err = health.Check(t.Context(), &healthv1.HealthCheckRequest{})
			}
			if name == "Finishes" {
				close(h.release)
			}
			if err := <-first; (err == nil) != (name == "Finishes") {
				t.Errorf("the call in flight got %v", err)
			}
		})
	}
}
