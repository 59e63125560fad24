package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
)

// Run starts the engines and serves until ctx ends, once the set has been parsed. It logs lines of JSON to stderr.
func (f *Flags) Run(ctx context.Context, stderr io.Writer) (err error) {
	c, err := f.Config()
	if err != nil {
		return diag.Usagef("%v", err)
	}
	level := slog.LevelInfo
	if c.Debug {
		level = slog.LevelDebug
	}
	log := slog.New(slog.NewJSONHandler(stderr, &slog.HandlerOptions{Level: level}))
	c.Engines.RefreshAfter = cmp.Or(c.Engines.RefreshAfter, -1) // The flag's 0 is never.
	both := engines.New(c.Engines)
	defer func() { err = errors.Join(err, both.Close()) }()
	c.Function.Engines, c.Function.Logger, c.Server.Logger = both, log, log
	fn := crossplane.New(c.Function)

	var listen net.ListenConfig
	if c.MetricsAddress != "" {
		registry := newRegistry(fn, both)
		c.Server.Registry = registry
		// Several functions on a developer's machine all ask for the same port.
		if listener, err := listen.Listen(ctx, "tcp", c.MetricsAddress); err != nil {
			log.WarnContext(ctx, "Cannot serve metrics", "error", err)
		} else {
			mux := http.NewServeMux()
			mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
			web := &http.Server{Handler: mux, ReadHeaderTimeout: 30 * time.Second}
			defer web.Close()
			go func() { _ = web.Serve(listener) }() // It ends with an error when it is closed.
			log.InfoContext(ctx, "Serving metrics", "address", listener.Addr().String())
		}
	}
	listener, err := listen.Listen(ctx, c.Network, c.Address)
	if err != nil {
		return fmt.Errorf("cannot serve: %w", err)
	}
	return Serve(ctx, listener, fn, c.Server)
}
