// Package server puts a composition function on the network.
//
// It serves what function-sdk-go's Serve does, with the SDK's own TLS set-up. That
// function cannot be stopped, so the gRPC server is built here, which also allows a
// bound on calls in flight (gate.go) and late decoding of observed resources (codec.go).
// [Flags] make a whole program of it.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	function "github.com/crossplane/function-sdk-go"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/proto/v1beta1"
	grpcprometheus "github.com/grpc-ecosystem/go-grpc-middleware/providers/prometheus"
	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	"github.com/weft/weft/functions/crossplane"
)

// The defaults of [Options].
const (
	defaultMaxCalls     = 256
	defaultDrainTimeout = 25 * time.Second // Kubernetes kills a pod 30 seconds after asking it to stop.
)

// Options configure [Serve]. A zero field takes its default.
type Options struct {
	// CertsDir holds tls.crt, tls.key and ca.crt. It is needed unless Insecure is set.
	CertsDir string
	Insecure bool
	// MaxMessage is the size of the largest request, in bytes.
	MaxMessage int
	// MaxCalls is how many calls may run or wait at once.
	MaxCalls int
	// DrainTimeout is how long calls may go on once the server is told to stop.
	DrainTimeout time.Duration
	// Registry, if set, gets the metrics of calls.
	Registry prometheus.Registerer
	Logger   *slog.Logger
}

// Serve answers calls until ctx ends and those in flight are done. It closes the listener.
func Serve(ctx context.Context, listener net.Listener, fn fnv1.FunctionRunnerServiceServer, opts Options) error {
	defer listener.Close()
	var sdk function.ServeOptions
	secure := function.MTLSCertificates(opts.CertsDir)
	if opts.Insecure {
		secure = function.Insecure(true)
	}
	if err := secure(&sdk); err != nil {
		return fmt.Errorf("cannot use the certificates in %s: %w", opts.CertsDir, err)
	}
	if sdk.Credentials == nil {
		return errNoCertificates
	}
	log := cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	g := newGate(cmp.Or(opts.MaxCalls, defaultMaxCalls), log)
	grpcMetrics := grpcprometheus.NewServerMetrics()
	options := []grpc.ServerOption{
		grpc.Creds(sdk.Credentials),
		grpc.MaxRecvMsgSize(cmp.Or(opts.MaxMessage, function.DefaultMaxRecvMsgSize)),
		grpc.ChainUnaryInterceptor(grpcMetrics.UnaryServerInterceptor(), g.intercept),
		grpc.WaitForHandlers(true),
	}
	if _, ours := fn.(*crossplane.Function); ours {
		options = append(options, grpc.ForceServerCodecV2(lateCodec{encoding.GetCodecV2(proto.Name)}))
	}
	srv, healthServer := grpc.NewServer(options...), health.NewServer()
	// The two versions are the same on the wire, so one handler serves both with no conversion.
	beta := fnv1.FunctionRunnerService_ServiceDesc
	beta.ServiceName, beta.Metadata = v1beta1.FunctionRunnerService_ServiceDesc.ServiceName, v1beta1.FunctionRunnerService_ServiceDesc.Metadata
	for _, service := range []*grpc.ServiceDesc{&fnv1.FunctionRunnerService_ServiceDesc, &beta} {
		srv.RegisterService(service, fn)
		healthServer.SetServingStatus(service.ServiceName, healthv1.HealthCheckResponse_SERVING)
	}
	healthv1.RegisterHealthServer(srv, healthServer)
	reflection.Register(srv)
	if r := opts.Registry; r != nil {
		grpcMetrics.InitializeMetrics(srv)
		if err := errors.Join(r.Register(grpcMetrics), r.Register(g.calls), r.Register(g.duration), r.Register(g.inFlight)); err != nil {
			return fmt.Errorf("cannot register the metrics: %w", err)
		}
	}

	served := make(chan error, 1)
	go func() { served <- srv.Serve(listener) }()
	log.InfoContext(ctx, "Serving", "address", listener.Addr().String(), "insecure", opts.Insecure)
	select {
	case err := <-served:
		srv.Stop()
		return fmt.Errorf("cannot serve: %w", err)
	case <-ctx.Done():
	}
	log.InfoContext(ctx, "Stopping once the calls in flight are done")
	healthServer.Shutdown()
	force := time.AfterFunc(cmp.Or(opts.DrainTimeout, defaultDrainTimeout), func() {
		g.abort()
		srv.Stop()
	})
	defer force.Stop()
	srv.GracefulStop()
	return nil
}

var errNoCertificates = errors.New("give --tls-certs-dir or $TLS_SERVER_CERTS_DIR, or --insecure for development")
