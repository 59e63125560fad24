package server

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	function "github.com/crossplane/function-sdk-go"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/functions/engines"
)

// A Config is all that [Flags.Run] needs.
type Config struct {
	Network, Address string
	// MetricsAddress is where /metrics is served, if anywhere.
	MetricsAddress string
	Debug          bool

	Server   Options
	Function crossplane.Options
	Engines  engines.Options
}

// Flags are the server's command line. They include those of function-kcl and function-pkl.
type Flags struct {
	set     *pflag.FlagSet
	engines *engines.Flags

	config                  Config
	messageMiB              int
	cacheSize, dependencies string
}

// AddFlags adds the flags to a set.
func AddFlags(set *pflag.FlagSet) *Flags {
	f := &Flags{set: set}
	c := &f.config
	set.StringVar(&c.Network, "network", function.DefaultNetwork, "`NETWORK` to listen on, such as tcp or unix")
	set.StringVar(&c.Address, "address", function.DefaultAddress, "listen at `ADDRESS`")
	set.StringVar(&c.Server.CertsDir, "tls-certs-dir", "", "`DIR` with tls.crt, tls.key and ca.crt ($TLS_SERVER_CERTS_DIR)")
	set.StringVar(&c.Server.CertsDir, "tls-server-certs-dir", "", "the same as --tls-certs-dir")
	set.Lookup("tls-server-certs-dir").Hidden = true
	set.BoolVar(&c.Server.Insecure, "insecure", false, "serve without TLS, for development")
	set.BoolVarP(&c.Debug, "debug", "d", false, "log each call, and what programs print")
	set.StringVar(&c.MetricsAddress, "metrics-address", function.DefaultMetricsAddress, "serve /metrics at `ADDRESS`; empty turns it off")
	set.IntVar(&f.messageMiB, "max-recv-message-size", function.DefaultMaxRecvMsgSize>>20, "refuse requests over `N` MiB")
	set.IntVar(&c.Server.MaxCalls, "max-calls", defaultMaxCalls, "allow `N` running or waiting calls")
	set.DurationVar(&c.Server.DrainTimeout, "drain-timeout", defaultDrainTimeout, "give calls `DURATION` to finish on shutdown")
	set.IntVar(&c.Function.Cache.Entries, "cache-entries", DefaultCache.Entries, "cache up to `N` replies; 0 is none ($FUNCTION_KCL_RENDER_CACHE_SIZE)")
	set.StringVar(&f.cacheSize, "cache-size", resource.NewQuantity(DefaultCache.Bytes, resource.BinarySI).String(), "cache up to `SIZE` of replies")
	set.DurationVar(&c.Function.Cache.TTL, "cache-ttl", 0, "cache replies for `DURATION`; 0 is forever ($FUNCTION_KCL_RENDER_CACHE_TTL)")
	set.DurationVar(&c.Engines.RefreshAfter, "refresh-after", time.Minute, "recheck tags, branches and URLs after `DURATION`; 0 is never")
	set.StringVar(&f.dependencies, "dependencies", "", "give every KCL program the dependencies in `FILE`")
	set.StringVar(&c.Function.DefaultSource, "default-source", "", "`PROGRAM` for steps that name none ($FUNCTION_KCL_DEFAULT_SOURCE)")
	f.engines = engines.AddFlags(set)
	return f
}

// DefaultCache bounds the cache of replies unless flags say otherwise.
var DefaultCache = crossplane.CacheLimits{Entries: 4096, Bytes: 64 << 20}

// Config returns the configuration, once the set has been parsed.
func (f *Flags) Config() (Config, error) {
	c := f.config
	c.Server.CertsDir = cmp.Or(c.Server.CertsDir, os.Getenv("TLS_SERVER_CERTS_DIR"))
	c.Function.DefaultSource = cmp.Or(c.Function.DefaultSource, os.Getenv("FUNCTION_KCL_DEFAULT_SOURCE"))
	// Function-kcl takes a value that it cannot parse for an absent one.
	if n, err := strconv.Atoi(os.Getenv("FUNCTION_KCL_RENDER_CACHE_SIZE")); err == nil && n >= 0 && !f.set.Changed("cache-entries") {
		c.Function.Cache.Entries = n
	}
	if d, err := time.ParseDuration(os.Getenv("FUNCTION_KCL_RENDER_CACHE_TTL")); err == nil && d >= 0 && !f.set.Changed("cache-ttl") {
		c.Function.Cache.TTL = d
	}
	if d, err := time.ParseDuration(os.Getenv("FUNCTION_KCL_RECYCLE_DRAIN_TIMEOUT")); err == nil && d > 0 && !f.set.Changed("drain-timeout") {
		c.Server.DrainTimeout = d
	}

	var err error
	c.Engines.Config, err = f.engines.Config()
	problems := []error{err}
	check := func(ok bool, format string, args ...any) {
		if !ok {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	size, err := resource.ParseQuantity(f.cacheSize)
	c.Function.Cache.Bytes, c.Server.MaxMessage = size.Value(), f.messageMiB<<20
	c.Function.MaxReply = max(c.Server.MaxMessage, function.DefaultMaxRecvMsgSize)
	check(err == nil && size.Sign() >= 0, "--cache-size must be a size such as 64Mi, not %q", f.cacheSize)
	check(c.Server.Insecure || c.Server.CertsDir != "", "%w", errNoCertificates)
	check(f.messageMiB > 0 && f.messageMiB < 2048, "--max-recv-message-size must be from 1 to 2047, not %d", f.messageMiB)
	check(c.Server.MaxCalls > 0, "--max-calls must be more than zero, not %d", c.Server.MaxCalls)
	check(c.Server.DrainTimeout > 0, "--drain-timeout must be more than zero, not %s", c.Server.DrainTimeout)
	check(c.Function.Cache.Entries >= 0, "--cache-entries cannot be %d", c.Function.Cache.Entries)
	check(c.Function.Cache.TTL >= 0, "--cache-ttl cannot be %s", c.Function.Cache.TTL)
	check(c.Engines.RefreshAfter >= 0, "--refresh-after cannot be %s", c.Engines.RefreshAfter)
	if f.dependencies != "" {
		text, err := os.ReadFile(f.dependencies)
		check(err == nil, "--dependencies: %w", err)
		c.Function.Dependencies = string(text)
	}
	return c, errors.Join(problems...)
}
