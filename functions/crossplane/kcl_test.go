package crossplane

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"sigs.k8s.io/yaml"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/conceal"
)

func fromYAML[M proto.Message](t *testing.T, m M, text string) M {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = protojson.Unmarshal(data, m)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// kclCaller returns a way to run a program, with more fields for the spec and the request.
func kclCaller(t *testing.T, opts Options) (*Function, func(source, spec, rest string) *fnv1.RunFunctionResponse) {
	opts.Engines = engines.New(engines.Options{})
	t.Cleanup(func() { _ = opts.Engines.Close() })
	f := New(opts)
	return f, func(source, spec, rest string) *fnv1.RunFunctionResponse {
		rsp, err := f.RunFunction(t.Context(), fromYAML(t, &fnv1.RunFunctionRequest{}, fmt.Sprintf("{input: {spec: {source: %q, %s}}, %s}", source, spec, rest)))
		if err != nil {
			t.Fatal(err)
		}
		return rsp
	}
}

func TestKCLInput(t *testing.T) {
	const (
		a       = `apiVersion = "v1", kind = "A", metadata.name = "a"`
		meta    = `apiVersion = "meta.krm.kcl.dev/v1alpha1", kind = `
		ready   = `metadata.annotations = {"krm.kcl.dev/ready" = "True"}`
		isA     = `apiVersion: v1, kind: A, metadata: {name: a}`
		earlier = `desired: {resources: {a: {ready: READY_FALSE, resource: {` + isA + `, keep: 1, spec: {l: [1, 2], x: 1}}}}}`
		xr      = `observed: {composite: {resource: {apiVersion: v1, kind: X, size: 2}}}`
	)
	_, call := kclCaller(t, Options{})
	for name, tc := range map[string]struct{ items, spec, rest, want, fatal string }{
		"DefaultReplaces":  {items: `None, {` + a + `, ` + ready + `}`, rest: earlier, want: `desired: {resources: {a: {ready: READY_TRUE, resource: {` + isA + `}}}}`},
		"ResourcesShallow": {items: `{` + a + `, spec.z = 1}`, spec: "target: Resources", rest: earlier, want: `desired: {resources: {a: {resource: {` + isA + `, keep: 1, spec: {z: 1}}}}}`},
		"PatchDesired":     {items: `{kind = "B", metadata.name = "a", spec = {l = [9], e = {}, "a.b" = 1}}`, spec: "target: PatchDesired", rest: earlier, want: `desired: {resources: {a: {ready: READY_FALSE, resource: {` + isA + `, keep: 1, spec: {l: [9, 2], x: 1, a.b: 1}}}}}`},
		"PatchResources":   {items: `{metadata.name = "a", x = 1}`, spec: "target: PatchResources, resources: [{name: a, base: {kind: A}}]", want: `desired: {resources: {a: {resource: {kind: A, x: 1}}}}`},
		"XR":               {items: `{spec.t = typeof(option("params").oxr.size)}`, spec: "target: XR, params: {oxr: 1}", rest: xr, want: `desired: {composite: {resource: {apiVersion: v1, kind: X, spec: {t: int}}}}`},
		"Status":           {items: `{**option("params").oxr, status.a = option("a"), ` + ready + `}`, spec: "config: {arguments: [a=1]}", rest: xr, want: `desired: {composite: {ready: READY_TRUE, resource: {apiVersion: v1, kind: X, status: {a: 1}}}}`},
		"Details":          {items: `{` + meta + `"CompositeConnectionDetails", data = option("credentials").c}`, rest: `credentials: {c: {credentialData: {data: {k: eA==}}}}`, want: `desired: {composite: {resource: {}, connectionDetails: {k: eA==}}}`},
		"Context":          {items: `{` + meta + `"Context", data.a.c = 2}`, rest: `context: {a: {b: 1}}`, want: `desired: {}, context: {a: {b: 1, c: 2}}`},
		"Conditions":       {items: `{` + meta + `"Conditions", conditions = [{condition = {type = "T", status = s}} for s in ["True", "False"]]}`, want: `desired: {}, conditions: [{type: T, status: STATUS_CONDITION_TRUE, target: TARGET_COMPOSITE}]`},
		"Required":         {items: `{` + meta + `"RequiredResources", requirements.k = {apiVersion = "v1", kind = "A", name = "a"}}`, want: `desired: {}, requirements: {resources: {k: {apiVersion: v1, kind: A, matchName: a}}}`},
		"FatalEvent":       {items: `{` + meta + `"Events", events = [{event = {type = "Fatal", message = "no way"}}]}`, fatal: "no way"},
		"Mistyped":         {items: `{` + meta + `"Events", events = 1}`, fatal: "events: must be a list, not a number"},
		"BadTTL":           {items: `{` + meta + `"TTL", ttl = 1}`, fatal: "ttl must be a duration"},
		"UnknownField":     {spec: "matchConstraints: {}", fatal: "spec.matchConstraints: unknown field"},
		"UnknownTarget":    {spec: "target: PatchDesierd", fatal: `not "PatchDesierd"; did you mean "PatchDesired"?`},
		"SameName":         {items: `{` + a + `}, {` + a + `}`, fatal: `multiple composed resources with name "a"`},
		"Unmatched":        {items: `{` + a + `}`, spec: "target: PatchDesired", fatal: `no desired resource is called "a"`},
		"NotAnObject":      {items: `1`, fatal: "items[0] must be an object"},
		"BigNumber":        {items: `{` + a + `, spec.id = 9007199254740993}`, fatal: `items[0] (A "a"): spec.id`},
		"Line":             {items: `missing.x + 1`, fatal: "spec.source line 1, column 10"},
		"Nameless":         {items: `{apiVersion = "v1", kind = "A"}`, fatal: "items[0] (A): a composed resource needs metadata.name"},
		"LargeReply":       {items: `{` + a + `, data = "x" * 4194304}`, fatal: "the limit is 4 MiB"},
		"Request":          {items: `{` + meta + `"Context", data = option("request")}`, rest: `meta: {capabilities: [CAPABILITY_CONDITIONS]}, observed: {composite: {connectionDetails: {k: eA==}}}`, want: `desired: {}, context: {capabilities: [CAPABILITY_CONDITIONS], connectionDetails: {k: eA==}}`},
		"LoginsAreHidden":  {items: `{` + meta + `"Context", data = option("credentials")}`, rest: `credentials: {own: {}, kcl-registry: {}, pkl-registry: {}}`, want: `desired: {}, context: {own: {}}`},
		"PassesThrough":    {rest: earlier + ", context: {a: 1}", want: earlier + ", context: {a: 1}"},
	} {
		got := call("items = ["+tc.items+"]", tc.spec, tc.rest)
		if tc.fatal != "" {
			if r := got.GetResults(); len(r) != 1 || r[0].GetSeverity() != fnv1.Severity_SEVERITY_FATAL || !strings.Contains(r[0].GetMessage(), tc.fatal) {
				t.Errorf("%s: got %v, want a fatal result with %q", name, r, tc.fatal)
			}
		} else if diff := cmp.Diff(fromYAML(t, &fnv1.RunFunctionResponse{}, "{meta: {ttl: 60s}, "+tc.want+"}"), got, protocmp.Transform()); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}

func TestReplyCache(t *testing.T) {
	f, call := kclCaller(t, Options{Cache: CacheLimits{Entries: 2, Bytes: 1 << 20}})
	file := filepath.Join(t.TempDir(), "main.k")
	const observed, reads = "observed: {resources: {a: {}}}", "_n = len(option('params').ocds)\nitems = [None] * _n"
	for i, step := range []struct {
		reason, program, rest string
		hit                   bool
	}{
		{"first", "items = []", "", false},
		{"only the tag differs", "items = []", "", true},
		{"unread resources differ", "items = []", observed, true},
		{"credentials differ", "items = []", "credentials: {c: {}}", false},
		{"the file was edited", reads, "", false},
		{"read resources are the same", reads, "", true},
		{"read resources differ", reads, observed, false},
		{"a clock", "import datetime\n_t = datetime.ticks()\nitems = [None if _t else None]", "context: {}", false},
		{"a clock again", "import datetime\n_t = datetime.ticks()\nitems = [None if _t else None]", "context: {}", false},
	} {
		if err := os.WriteFile(file, []byte(step.program), 0o600); err != nil {
			t.Fatal(err)
		}
		before := f.CacheStats().Hits
		rsp := call(file, "", fmt.Sprintf("meta: {tag: t%d}, %s", i, step.rest))
		if stats := f.CacheStats(); stats.Hits > before != step.hit || stats.Entries > 2 || rsp.GetMeta().GetTag() != fmt.Sprint("t", i) || len(rsp.GetResults()) > 0 {
			t.Errorf("%s: got %+v and %v, want hit=%t", step.reason, stats, rsp, step.hit)
		}
	}
}

func TestSecretsStayOutOfLogsAndErrors(t *testing.T) {
	var log strings.Builder
	_, call := kclCaller(t, Options{Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	rsp := call("import base64\n_all = str([option('params'), option('credentials'), base64.decode(option('credentials').c.k)])\nprint(_all)\nassert False, _all", "",
		`credentials: {c: {credentialData: {data: {k: aHVudGVyMQ==}}}}, observed: {resources: {s: {connectionDetails: {k: aHVudGVyMg==}, resource: {kind: Secret, data: {k: aHVudGVyMw==}}}}}`)
	for _, text := range []string{log.String(), rsp.String()} {
		if strings.Contains(text, "hunter") || strings.Contains(text, "aHVudGVy") || !strings.Contains(text, conceal.Mark) {
			t.Errorf("got %s", text)
		}
	}
}
