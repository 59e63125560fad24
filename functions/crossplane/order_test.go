package crossplane

import (
	"fmt"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/testenv"
)

// orderedSteps mean the same in both languages. The first composes what spec.parts of the XR lists.
type orderedSteps struct{ first, later string }

var ordered = map[string]orderedSteps{
	"KCL": {
		first: fmt.Sprintf("{spec: {source: %q}}", `import crossplane
items = [crossplane.resource(p.name, None if p.unknown else {apiVersion = "v1", kind = "A"}, p.ready, p.after or []) for p in crossplane.xr().spec.parts]`),
		later: fmt.Sprintf("{spec: {target: Default, source: %q}}", `import crossplane
items = [
    crossplane.resource("b", {spec.size = 1})
    crossplane.resource("z", {apiVersion = "v1", kind = "A"}, after=["b"])
    crossplane.resource("xr", crossplane.desiredXR(), True)
]`),
	},
	"Pkl": {
		first: pklOrdered(`for (p in crossplane.Request.observed.composite.resource.spec.parts) {
  [p.name] {
    when (!p.hasProperty("unknown")) { resource { apiVersion = "v1"; kind = "A" } }
    ready = p.getPropertyOrNull("ready")
    after = p.getPropertyOrNull("after")
  }
}`, ""),
		later: pklOrdered(`["b"] { resource { spec { size = 1 } } }
["z"] { resource { apiVersion = "v1"; kind = "A" }; after { "b" } }`, "composite { ready = true }"),
	},
}

func pklOrdered(resources, more string) string {
	return fmt.Sprintf("{kind: Pkl, spec: {type: inline, inline: %q}}", `amends "@crossplane.contrib/CompositionResponse.pkl"
import "@crossplane.contrib/crossplane.pkl"
context {}
desired = (crossplane.Request.desired) { resources { `+resources+" }\n"+more+"}")
}

func TestOrder(t *testing.T) {
	t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	e := engines.New(engines.Options{})
	t.Cleanup(func() { _ = e.Close() })
	// Neither program reads what is observed, and many cases differ only in that.
	f := New(Options{Engines: e, Cache: CacheLimits{Entries: 100, Bytes: 1 << 20}})
	const (
		ready   = "{resource: {status: {conditions: [{type: Ready, status: 'True'}]}}}"
		unready = "{resource: {status: {conditions: [{type: Ready, status: 'False'}]}}}"
		pair    = "{name: a}, {name: b, after: [a]}"
		chain   = pair + ", {name: c, after: [b]}"
		unknown = "{name: a}, {name: b, after: [a], unknown: true}"
	)
	for language, steps := range ordered {
		for _, tc := range []struct {
			name, parts, observed string
			later                 bool
			// want is the desired resources, then whether the XR is kept unready, and says a part of the results.
			want, says string
		}{
			{name: "Absent", parts: chain, want: "a unready", says: `NORMAL "b" waits for "a", which does not exist yet`},
			{name: "Unready", parts: chain, observed: "a: " + unready, want: "a unready", says: `"a", which is not ready`},
			{name: "Chain", parts: chain, observed: "a: " + ready, want: "a b unready", says: `"c" waits for "b"`},
			{name: "AllReady", parts: chain, observed: "a: " + ready + ", b: " + ready, want: "a b c"},
			{name: "NeverWithdrawn", parts: pair, observed: "a: " + unready + ", b: " + unready, want: "a b"},
			{name: "PrerequisiteIsGone", parts: pair, observed: "b: " + ready, want: "a b"},
			{name: "Several", parts: "{name: a}, {name: b}, {name: c, after: [a, b]}", observed: "a: " + ready, want: "a b unready", says: `"c" waits for "b"`},
			{name: "BuiltIn", parts: pair, observed: "a: {resource: {apiVersion: v1, kind: ConfigMap}}", want: "a b"},
			{name: "BuiltInUnready", parts: pair, observed: "a: {resource: {apiVersion: apps/v1, kind: Deployment}}", want: "a unready", says: "is not ready"},
			{name: "NoCondition", parts: pair, observed: "a: {resource: {kind: A}}", want: "a unready", says: "has no Ready condition"},
			{name: "Deleted", parts: pair, observed: "a: {resource: {apiVersion: v1, kind: Secret, metadata: {deletionTimestamp: now}}}", want: "a unready", says: "is being deleted"},
			{name: "MarkedReady", parts: "{name: a, ready: true}, {name: b, after: [a]}", observed: "a: {resource: {kind: A}}", want: "a b"},
			{name: "MarkedButAbsent", parts: "{name: a, ready: true}, {name: b, after: [a]}", want: "a unready", says: "does not exist"},
			{name: "MarkedUnready", parts: "{name: a, ready: false}, {name: b, after: [a]}", observed: "a: " + ready, want: "a unready", says: "marks as not ready"},
			{name: "Misspelt", parts: "{name: vpc}, {name: b, after: [vcp]}", says: `FATAL resource "b" comes after "vcp", which neither this step nor an earlier one composes; did you mean "vpc"?`},
			{name: "Cycle", parts: "{name: a, after: [c]}, {name: b, after: [a]}, {name: c, after: [b]}", says: "FATAL resources wait for each other: a after c after b after a"},
			{name: "Itself", parts: "{name: a, after: [a]}", says: "a after a"},
			{name: "NoObjectYet", parts: unknown, want: "a unready", says: `NORMAL "b" waits`},
			{name: "NoObjectStill", parts: unknown, observed: "a: " + ready, want: "a unready", says: `WARNING "b" has nothing left to wait for`},
			{name: "NoObjectAnyMore", parts: unknown, observed: "b: {resource: {apiVersion: v1, kind: A}}", want: "a b", says: `WARNING "b" is kept as it is`},
			{name: "LaterStep", parts: pair, later: true, want: "a unready", says: `"z" waits for "b"`},
		} {
			t.Run(language+"/"+tc.name, func(t *testing.T) {
				req := fromYAML(t, &fnv1.RunFunctionRequest{}, fmt.Sprintf("{input: %s, observed: {composite: {resource: {apiVersion: v1, kind: X, spec: {parts: [%s]}}}, resources: {%s}}}", steps.first, tc.parts, tc.observed))
				rsp, err := f.RunFunction(t.Context(), req)
				if err == nil && tc.later {
					req.Input, req.Desired, req.Context = fromYAML(t, &structpb.Struct{}, steps.later), rsp.GetDesired(), rsp.GetContext()
					rsp, err = f.RunFunction(t.Context(), req)
				}
				if err != nil {
					t.Fatal(err)
				}
				got := sortedKeys(rsp.GetDesired().GetResources())
				for name, r := range rsp.GetDesired().GetResources() {
					if stringAt(r.GetResource(), "kind") != "A" || valueAt(r.GetResource(), "metadata", "annotations") != nil {
						t.Errorf("%s is %v", name, r)
					}
				}
				if rsp.GetDesired().GetComposite().GetReady() == fnv1.Ready_READY_FALSE {
					got = append(got, "unready")
				}
				var says string
				for _, r := range rsp.GetResults() {
					says += fmt.Sprintln(r.GetSeverity(), r.GetMessage())
				}
				if strings.Join(got, " ") != tc.want || !strings.Contains(says, tc.says) || tc.says == "" && says != "" {
					t.Errorf("got %q and %s, want %q and %s", got, says, tc.want, tc.says)
				}
			})
		}
	}
}

func TestOrderOfPatches(t *testing.T) {
	_, call := kclCaller(t, Options{})
	const (
		xr    = "observed: {composite: {resource: {kind: X}}}, "
		patch = "import crossplane\nitems = [crossplane.resource('b', None, after=['a'])]"
	)
	rsp := call(patch, "target: PatchDesired", xr+"desired: {resources: {a: {resource: {kind: A}}, b: {resource: {kind: A}}}}")
	if desired := rsp.GetDesired().GetResources(); len(desired) != 1 || desired["a"] == nil {
		t.Errorf("a patch must order the resources of an earlier step: got %v", rsp)
	}
	rsp = call(patch, "target: PatchDesired", xr+"context: {weft.dev/held-back: {b: [a]}}, desired: {resources: {a: {resource: {kind: A}}}}")
	if len(rsp.GetResults()) > 0 || len(rsp.GetDesired().GetResources()) != 1 {
		t.Errorf("a patch of what is held back must do nothing: got %v", rsp)
	}
	if rsp = call(patch, "", ""); !strings.Contains(rsp.String(), "an Operation runs once") {
		t.Errorf("an Operation cannot wait: got %v", rsp)
	}
}

func TestLastApplied(t *testing.T) {
	const (
		head = "apiVersion: v1, kind: A, "
		rest = "name: a, uid: u, resourceVersion: '1', labels: {ours: a, theirs: b}}, spec: {id: i, late: 1, atomic: {a: {b: c}}, empty: {}, ports: [{port: 1}]}, status: {id: s}"
		ours = `{manager: apiextensions.crossplane.io/composed/0f, apiVersion: v1, fieldsV1: {"f:metadata": {"f:labels": {"f:ours": {}}}, "f:spec": {"f:id": {}, "f:atomic": {}, "f:empty": {}, "f:gone": {}, "f:ports": {'k:{"port":1}': {".": {}, "f:port": {}}}}}}`
	)
	for observed, want := range map[string]string{
		"metadata: {" + rest: "metadata: {name: a, labels: {ours: a, theirs: b}}, spec: {id: i, late: 1, atomic: {a: {b: c}}, empty: {}, ports: [{port: 1}]}",
		"metadata: {managedFields: [{manager: provider}, " + ours + "], " + rest: "metadata: {name: a, labels: {ours: a}}, spec: {id: i, atomic: {a: {b: c}}, empty: {}, ports: [{port: 1}]}",
	} {
		got := lastApplied(fromYAML(t, &structpb.Struct{}, "{"+head+observed+"}"))
		if diff := cmp.Diff(fromYAML(t, &structpb.Struct{}, "{"+head+want+"}"), got, protocmp.Transform()); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
}
