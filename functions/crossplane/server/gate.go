package server

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/weft/weft/functions/crossplane"
)

// A gate counts calls, and refuses those beyond its size. Calls that it lets in
// wait for a worker of their language, so its size bounds that queue.
type gate struct {
	seats *seats
	log   *slog.Logger
	// aborted ends when the server gives up on its calls.
	aborted context.Context
	abort   context.CancelFunc

	calls    *prometheus.CounterVec
	duration prometheus.Histogram
	inFlight prometheus.GaugeFunc
}

func newGate(size int, log *slog.Logger) *gate {
	g := &gate{
		seats: &seats{size: size, byProgram: map[string][]*seat{}},
		log:   log,
		calls: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "weft_function_calls_total", Help: "Calls, by outcome."}, []string{"outcome"}),
		duration: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "weft_function_call_duration_seconds", Help: "Time to answer a call, with its wait for a worker.",
			Buckets: prometheus.ExponentialBuckets(0.0005, 2, 18),
		}),
	}
	g.aborted, g.abort = context.WithCancel(context.Background())
	g.inFlight = prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "weft_function_calls_in_flight", Help: "Calls that run or wait."}, g.seats.count)
	for _, outcome := range []string{"ok", "fatal", "error", "shed"} {
		g.calls.WithLabelValues(outcome)
	}
	return g
}

func (g *gate) intercept(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (reply any, err error) {
	call, isCall := req.(*fnv1.RunFunctionRequest)
	if !isCall { // A busy server still passes its health check.
		return handler(ctx, req)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	own := &seat{crossplane.ProgramOf(call), cancel}
	if !g.seats.take(own) {
		return nil, g.shed()
	}
	defer context.AfterFunc(g.aborted, cancel)()
	start := time.Now()
	defer func() {
		evicted := !g.seats.leave(own)
		if p := recover(); p != nil {
			// Only the type is logged, as the value may hold a request's data.
			g.log.ErrorContext(ctx, "A call panicked", "type", fmt.Sprintf("%T", p), "stack", string(debug.Stack()))
			reply, err = nil, status.Error(codes.Internal, "the function failed; its log has the details")
		} else if evicted && err != nil {
			err = g.shed()
			return
		}
		g.duration.Observe(time.Since(start).Seconds())
		g.calls.WithLabelValues(outcomeOf(reply, err)).Inc()
	}()
	return handler(ctx, req)
}

func (g *gate) shed() error {
	g.calls.WithLabelValues("shed").Inc()
	return status.Errorf(codes.Unavailable, "the function already has %d calls in flight; try again, add replicas or raise --max-calls", g.seats.size)
}

func outcomeOf(reply any, err error) string {
	rsp, _ := reply.(*fnv1.RunFunctionResponse)
	switch {
	case err != nil:
		return "error"
	case slices.ContainsFunc(rsp.GetResults(), func(r *fnv1.Result) bool { return r.GetSeverity() == fnv1.Severity_SEVERITY_FATAL }):
		return "fatal"
	default:
		return "ok"
	}
}
