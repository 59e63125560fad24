package packages_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine/enginetest"

	"github.com/weft/weft/internal/document"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/engine"
)

const request = `
oxr: {apiVersion: a.io/v1, kind: X, spec: {size: 2}}
dxr: {apiVersion: a.io/v1, kind: X, status: {seen: true}}
ocds:
  db:
    Resource: {status: {id: db-1, tier: newer, added: 1, conditions: [{type: Ready, status: "True"}, {type: Synced, status: "False"}]}}
    ConnectionDetails: {user: cm9vdA==}
  bare: {Resource: {kind: Bare}, ConnectionDetails: {}}
dcds: {db: {Resource: {kind: DB}, Ready: Unspecified}}
ctx: {apiextensions.crossplane.io/environment: {stage: prod}}
requiredResources: {found: [{Resource: {kind: A}}], empty: []}
requiredSchemas: {a: {type: object}}
extraResources: {older: [{Resource: {kind: B}}]}
`

const prelude = `import crossplane
schema Status:
    id?: str
    tier?: "small" | "large"
schema Meta:
    name?: str
    annotations?: {str:str}
schema DB:
    metadata?: Meta
    status?: Status
`

func TestCrossplane(t *testing.T) {
	cases := map[string]struct {
		code, want, wantErr string
		// sent are the parts of the request that the program must be given, and no others.
		sent []string
	}{
		"Nothing":  {code: `out = crossplane.annotations("a")`, want: `{krm.kcl.dev/composition-resource-name: a}`},
		"XR":       {code: `out = [crossplane.xr().spec.size, crossplane.desiredXR().status.seen]`, want: `[2, true]`, sent: []string{"dxr", "oxr"}},
		"Status":   {code: `out = crossplane.status(Status {id = "x"})`, want: `{apiVersion: a.io/v1, kind: X, status: {id: x}}`, sent: []string{"oxr"}},
		"Desired":  {code: `out = [crossplane.desired("db"), crossplane.desired("no"), crossplane.allDesired()]`, want: `[{kind: DB}, null, {db: {kind: DB}}]`, sent: []string{"dcds"}},
		"Observed": {code: `out = [crossplane.observed("no"), len(crossplane.allObserved()), crossplane.observedDetails("db"), crossplane.observedDetails("no")]`, want: `[null, 2, {user: root}, {}]`, sent: []string{"ocds"}},
		"Context":  {code: `out = [crossplane.environment(), len(crossplane.context())]`, want: `[{stage: prod}, 1]`, sent: []string{"ctx"}},
		"Required": {
			code: `out = [crossplane.required(key) for key in ["found", "empty", "older", "later"]]`,
			want: `[[{kind: A}], [], [{kind: B}], null]`, sent: []string{"extraResources", "requiredResources"},
		},
		"Schema": {code: `out = [crossplane.requiredSchema("a"), crossplane.requiredSchema("no")]`, want: `[{type: object}, null]`, sent: []string{"requiredSchemas"}},
		"Readiness": {
			code: `out = [crossplane.isReady("db"), crossplane.isReady("db", "Synced"), crossplane.isReady("bare"), crossplane.isReady("no")]`,
			want: `[true, false, false, false]`, sent: []string{"ocds"},
		},
		"NewerThanTheType": {
			code: "_db: (str) -> DB = crossplane.observed\nout = [_db(\"db\").status.id, _db(\"db\").status.tier, _db(\"no\")?.status?.id]",
			want: `[db-1, newer, null]`, sent: []string{"ocds"},
		},
		"View":          {code: "_as: (any) -> Status = crossplane.view\nout = _as({id = \"a\", more = 1}).id", want: `a`},
		"MisspeltField": {code: "_db: (str) -> DB = crossplane.observed\nout = _db(\"db\").status.idd", wantErr: "'idd' not found in 'Status'"},
		"Resource": {
			code: "_db = DB {metadata = {name = \"n\", annotations = {own = \"1\"}}}\nout = [crossplane.resource(\"a\", _db, False), _db, crossplane.resource(\"b\", DB {})]",
			want: `[{metadata: {name: "n", annotations: {own: "1", krm.kcl.dev/composition-resource-name: a, krm.kcl.dev/ready: "False"}}},
  {metadata: {name: "n", annotations: {own: "1"}}}, {metadata: {annotations: {krm.kcl.dev/composition-resource-name: b}}}]`,
		},
		"NoName": {code: `out = crossplane.annotations("")`, wantErr: "needs a name"},
		"ConnectionDetails": {
			code: `out = crossplane.connectionDetails({user = "root"})`,
			want: `{apiVersion: meta.krm.kcl.dev/v1alpha1, kind: CompositeConnectionDetails, data: {user: cm9vdA==}}`,
		},
		"ReservedCondition": {code: `out = crossplane.Condition {type = "Ready", status = "True", reason = "R"}`, wantErr: "for itself"},
		"NameAndLabels":     {code: `out = crossplane.Requirement {apiVersion = "v1", kind = "A", name = "a", matchLabels = {a = "b"}}`, wantErr: "not both"},
	}
	all := engines.New(engines.Options{})
	t.Cleanup(func() { _ = all.Close() })
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			var sent []string
			params := engine.Input{Name: "params"}
			for _, part := range parse(t, request).Fields() {
				params.Fields = append(params.Fields, engine.Input{Name: part.Key(), Build: func() *document.Node {
					sent = append(sent, part.Key())
					return part
				}})
			}
			docs, err := enginetest.Run(t.Context(), all.For(engines.KCL), engine.Request{Text: prelude + c.code + "\n", Inputs: []engine.Input{params}})
			if c.wantErr != "" {
				if err == nil || !strings.Contains(err.Error(), c.wantErr) {
					t.Fatalf("got the error %v, want %q", err, c.wantErr)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(parse(t, "out: "+c.want).Value(), docs[0].Value()); diff != "" {
				t.Errorf("result (-want +got):\n%s", diff)
			}
			slices.Sort(sent)
			if diff := cmp.Diff(c.sent, slices.Compact(sent)); diff != "" {
				t.Errorf("parts sent (-want +got):\n%s", diff)
			}
		})
	}
}

func parse(t *testing.T, text string) *document.Node {
	t.Helper()
	docs, err := document.Parse("", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return docs[0]
}
