package server

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/engine"
)

func parsed(t *testing.T, args ...string) *Flags {
	set := pflag.NewFlagSet("test", pflag.ContinueOnError)
	flags := AddFlags(set)
	check(t, set.Parse(args))
	return flags
}

func configure(t *testing.T, args ...string) (Config, error) { return parsed(t, args...).Config() }

func TestFlags(t *testing.T) {
	dependencies := filepath.Join(t.TempDir(), "dependencies")
	check(t, os.WriteFile(dependencies, []byte(`k8s = "1.31"`), 0o600))
	variables := map[string]string{
		"TLS_SERVER_CERTS_DIR": "/env", "FUNCTION_KCL_DEFAULT_SOURCE": "./env", "FUNCTION_KCL_RENDER_CACHE_SIZE": "7",
		"FUNCTION_KCL_RENDER_CACHE_TTL": "7s", "FUNCTION_KCL_RECYCLE_DRAIN_TIMEOUT": "8s",
	}
	for name, tc := range map[string]struct {
		args   string
		env    map[string]string
		change func(*Config)
	}{
		"Defaults":       {"--insecure", nil, func(c *Config) { c.Server.Insecure = true }},
		"OtherSpelling":  {"--tls-server-certs-dir=/tls -d", nil, func(c *Config) { c.Server.CertsDir, c.Debug = "/tls", true }},
		"UnparsedValues": {"--insecure", map[string]string{"FUNCTION_KCL_RENDER_CACHE_SIZE": "many"}, func(c *Config) { c.Server.Insecure = true }},
		"Variables": {"", variables, func(c *Config) {
			c.Server.CertsDir, c.Server.DrainTimeout, c.Function.DefaultSource = "/env", 8*time.Second, "./env"
			c.Function.Cache.Entries, c.Function.Cache.TTL = 7, 7*time.Second
		}},
		"FlagsWin": {"--tls-certs-dir=/tls --default-source=./flag --cache-entries=0 --cache-ttl=0 --drain-timeout=1s", variables, func(c *Config) {
			c.Server.CertsDir, c.Server.DrainTimeout, c.Function.DefaultSource, c.Function.Cache.Entries = "/tls", time.Second, "./flag", 0
		}},
		"Sizes": {"--insecure --max-recv-message-size=16 --cache-size=1Mi --max-calls=3 --dependencies=" + dependencies, nil, func(c *Config) {
			c.Server.Insecure, c.Server.MaxMessage, c.Server.MaxCalls = true, 16<<20, 3
			c.Function.MaxReply, c.Function.Cache.Bytes, c.Function.Dependencies = 16<<20, 1<<20, `k8s = "1.31"`
		}},
	} {
		t.Run(name, func(t *testing.T) {
			for key := range variables {
				t.Setenv(key, tc.env[key])
			}
			want := Config{
				Network: "tcp", Address: ":9443", MetricsAddress: ":8080",
				Server:   Options{MaxMessage: 4 << 20, MaxCalls: 256, DrainTimeout: 25 * time.Second},
				Function: crossplane.Options{MaxReply: 4 << 20, Cache: crossplane.CacheLimits{Entries: 4096, Bytes: 64 << 20}},
				Engines: engines.Options{
					RefreshAfter: time.Minute,
					Config:       engine.Config{Limits: engine.Limits{Timeout: time.Minute, Memory: 2 << 30}, Sandbox: &engine.Sandbox{}},
				},
			}
			tc.change(&want)
			got, err := configure(t, strings.Fields(tc.args)...)
			check(t, err)
			isFetch := func(p cmp.Path) bool { return p.String() == "Engines.Fetch" }
			if diff := cmp.Diff(want, got, cmp.FilterPath(isFetch, cmp.Ignore())); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	t.Setenv("TLS_SERVER_CERTS_DIR", "")
	bad := strings.Fields("--tls-certs-dir= --cache-size=big --max-recv-message-size=2048 --max-calls=0 --drain-timeout=0 --cache-entries=-1 " +
		"--cache-ttl=-1s --refresh-after=-1s --dependencies=absent --timeout=0 --max-memory=1 --workers=-1")
	_, err := configure(t, bad...)
	for _, arg := range bad {
		if flag, _, _ := strings.Cut(arg, "="); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%s: got %v", arg, err)
		}
	}
}

// runWith runs the whole program on loopback, and returns the URL of its metrics too.
func runWith(t *testing.T, args ...string) (fnv1.FunctionRunnerServiceClient, string) {
	flags := parsed(t, append(args, "--insecure", "--address=127.0.0.1:0", "--metrics-address=127.0.0.1:0")...)
	log, stderr := io.Pipe()
	done := make(chan error, 1)
	go func() { done <- flags.Run(t.Context(), stderr); _ = stderr.Close() }()
	t.Cleanup(func() { check(t, <-done) })
	addresses := map[string]string{}
	for lines := bufio.NewScanner(log); addresses["Serving"] == "" && lines.Scan(); {
		var entry struct{ Msg, Address string }
		check(t, json.Unmarshal(lines.Bytes(), &entry))
		addresses[entry.Msg] = entry.Address
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return fixture{t: t, address: addresses["Serving"]}.client(), "http://" + addresses["Serving metrics"] + "/metrics"
}

func scrape(ctx context.Context, url string) (map[string]string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return nil, err
	}
	rsp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer rsp.Body.Close()
	metrics, lines := map[string]string{}, bufio.NewScanner(rsp.Body)
	for lines.Scan() {
		name, value, _ := strings.Cut(strings.TrimPrefix(lines.Text(), "weft_function_"), " ")
		metrics[name] = value
	}
	return metrics, lines.Err()
}

func TestMetrics(t *testing.T) {
	eachLanguage(t, func(t *testing.T, lang language) {
		client, url := runWith(t, "--workers=1", "--max-recv-message-size=1")
		good := request(t, `{"observed":{"resources":{"a":{}}},"input":%s}`, lang.echo)
		for _, req := range []*fnv1.RunFunctionRequest{good, good, good, {}} {
			_, err := client.RunFunction(t.Context(), req)
			check(t, err)
		}
		large := request(t, `{"context":{"a":%q}}`, strings.Repeat("x", 1<<20))
		if _, err := client.RunFunction(t.Context(), large); status.Code(err) != codes.ResourceExhausted {
			t.Errorf("a large request got %v", err)
		}
		label := `{language="` + lang.name.Name + `"}`
		want := map[string]string{
			`calls_total{outcome="ok"}`: "3", `calls_total{outcome="fatal"}`: "1", `calls_total{outcome="shed"}`: "0",
			"call_duration_seconds_count": "4", "calls_in_flight": "0",
			"cache_hits_total": "2", "cache_misses_total": "2", "cache_entries": "1",
			"workers" + label: "1", "workers_busy" + label: "0", "workers_started_total" + label: "1", "workers_failed_total" + label: "0",
			`grpc_server_started_total{grpc_method="RunFunction",grpc_service="apiextensions.fn.proto.v1beta1.FunctionRunnerService",grpc_type="unary"}`: "0",
		}
		all, err := scrape(t.Context(), url)
		check(t, err)
		got := map[string]string{}
		for name := range want {
			got[name] = all[name]
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}
