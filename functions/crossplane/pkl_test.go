package crossplane_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/structpb"
	"sigs.k8s.io/yaml"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/testenv"
)

const pklStep = `amends "@crossplane.contrib/CompositionResponse.pkl"
import "@crossplane.contrib/crossplane.pkl"
import "EXAMPLE/vendored/schemas/aws/ec2/v1beta1/VPC.pkl"
import "EXAMPLE/vendored/schemas/platform/platform/v1alpha1/Network.pkl"
import "Official.pkl"
local request = new crossplane { customResourceTemplates {
  ["VPC"] { ["ec2.aws.example.org/v1beta1"] = VPC }
  ["Role"] { ["ex.io/v1"] = Official }
} }.Request
`

// pklOfficial is shaped like a kind of the official k8s package.
const pklOfficial = `extends "K8sResource.pkl"
import "K8sResource.pkl"
fixed apiVersion: "ex.io/v1"
fixed kind: "Role"
size: (String | DataSize)?
manifest: K8sResource?
`

func pklMessage[T proto.Message](t *testing.T, text string, m T) T {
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

func TestPklInput(t *testing.T) {
	t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	example := filepath.Join(testenv.Root(t), "examples", "network", "pkl")
	e := engines.New(engines.Options{})
	t.Cleanup(func() { _ = e.Close() })
	f := crossplane.New(crossplane.Options{Engines: e})
	const vpc = "apiVersion: ec2.aws.example.org/v1beta1, kind: VPC"
	const xr = "apiVersion: platform.example.org/v1alpha1, kind: Network"
	const earlier = "{desired: {resources: {a: {resource: {kind: X}, ready: READY_TRUE}}}, context: {k: v}}"
	const whole = `import "pkl:yaml"; local r = new yaml.Parser {}.parse(read("crossplane:request")); `
	// A case has a step, which follows pklStep, or a spec. A want after "! " is part of a fatal result.
	for _, c := range []struct{ name, step, spec, request, want string }{
		{name: "NoType", spec: "{}", want: "! spec.type must be"},
		{name: "BadURI", spec: "{type: uri, uri: 'a b'}", want: "! spec.uri must be"},
		{name: "NoLocal", spec: "{type: local}", want: "! spec.local.file"},
		{name: "NoResponse", spec: "{type: inline, inline: 'results = 1'}", want: "! results: must be a list, not a number"},
		{name: "MistypedField", spec: "{type: inline, inline: 'a = 1', credentials: me}", want: "! spec.credentials: must be an object, not a string"},
		{name: "InlineLikeAPath", spec: "{type: inline, inline: './a.pkl'}", want: "! spec.inline line 1"},
		{name: "Line", spec: `{type: inline, inline: "a = 1\nb = missing"}`, want: "! spec.inline line 2"},
		{name: "NegativeTTL", spec: "{type: inline, inline: 'meta { ttl { seconds = -1 } }'}", want: "! meta.ttl cannot be negative"},
		{name: "NoKind", step: `requirements { resources { ["r"] { apiVersion = "v1"; kind = "" } } }`, want: `! requirements.resources["r"] needs`},
		{name: "NoName", step: `desired { resources { [""] {} } }`, want: "! a name cannot be empty"},
		{name: "NoConditionType", step: `conditions { new { type = ""; status = "True"; reason = "R" } }`, want: "! conditions[0].type is missing"},
		{name: "PassesThrough", step: "meta {}", request: earlier, want: earlier},
		{name: "DropsOnPurpose", step: `desired = request.desiredWithout(List("a")); context {}`, request: earlier, want: "{desired: {}, context: {}}"},
		{name: "DropsUnread", step: `desired { resources { ["b"] {} } }`, request: earlier, want: `! Crossplane would delete "a": to keep them`},
		{name: "DropsForAStatus", step: `desired { composite = request.desired.composite }`, request: earlier, want: `! would delete "a"`},
		{name: "ReplacesByName", step: `desired { resources { ["a"] { resource { kind = "Z" } } } }; context {}`, request: earlier, want: "{desired: {resources: {a: {resource: {kind: Z}}}}, context: {}}"},
		{name: "DropsUnreadOfTheWhole", spec: `{type: inline, inline: '` + whole + `desired { resources {} }; context = r.context'}`, request: earlier, want: `! would delete "a"`},
		{
			name:    "FiltersTheWhole",
			spec:    `{type: inline, inline: '` + whole + `desired { resources = r.desired.resources.toMap().remove("a") }'}`,
			request: earlier,
			want:    "{desired: {}, context: {k: v}}",
		},
		{name: "Misspelt", spec: "{type: inline, inline: 'desierd {}'}", want: `! desierd: unknown field; did you mean "desired"?`},
		{name: "MisspeltBelow", spec: "{type: inline, inline: 'desired { resources { a { resorce {} } } }'}", want: `! desired.resources.a.resorce: unknown field`},
		{name: "MisspeltInAmends", step: "desierd {}", want: "! desierd"},
		{name: "MisspeltInExtends", spec: `{type: inline, inline: 'extends "@crossplane.contrib/CompositionResponse.pkl"; desierd {}'}`, want: `! did you mean "desired"?`},
		{name: "PublicHelper", spec: "{type: inline, inline: 'region = 1'}", want: "! must be local or hidden"},
		{name: "HiddenHelper", spec: `{type: inline, inline: 'extends "@crossplane.contrib/CompositionResponse.pkl"; hidden region = 1'}`, want: "{}"},
		{name: "BigNumber", step: `context { ["id"] = 9007199254740993 }`, want: "! context: id: Crossplane's protocol cannot carry"},
		{name: "OperationOutput", step: `output { value = (super.value as Map).put("output", Map("checked", 3)) }`, want: "output: {checked: 3}"},
		{
			name:    "LoginsAreHidden",
			spec:    `{type: inline, credentials: {username: u, password: p}, params: {a: 1}, inline: 'import "pkl:yaml"; local r = new yaml.Parser {}.parse(read("crossplane:request")); context { spec = r.input.spec.toMap().keys.toList(); names = r.credentials.toMap().keys.toList() }'}`,
			request: "credentials: {own: {}, kcl-registry: {}, pkl-registry: {}}",
			want:    "context: {spec: [inline, params, type], names: [own]}",
		},
		{
			name:    "WireFormat",
			spec:    `{type: inline, inline: 'output { text = read("crossplane:request").text }'}`,
			request: "{desired: {composite: {resource: {count: 1}, connectionDetails: {a: Yg==}}, resources: {a: {ready: READY_FALSE}}}, context: {k: v}}",
			want:    "{desired: {composite: {resource: {count: 1}, connectionDetails: {a: Yg==}}, resources: {a: {ready: READY_FALSE}}}, context: {k: v}}",
		},
		{
			name: "MixedPackagesAndStatusAlone",
			step: `desired {
  composite { resource = new Network { status { vpcId = "v" } }; ready = true; connectionDetails { ["a"] = "b".base64 } }
  resources {
    ["a"] { resource = new VPC { spec { forProvider { region = "r" } } } }
    ["b"] { resource = new Official { size = 1.kb }; ready = false }
  }
}`,
			want: "desired: {composite: {resource: {" + xr + ", status: {vpcId: v}}, ready: READY_TRUE, connectionDetails: {a: Yg==}}, resources: {" +
				"a: {resource: {" + vpc + ", spec: {forProvider: {region: r}}}}, b: {resource: {apiVersion: ex.io/v1, kind: Role, size: 1k}, ready: READY_FALSE}}}",
		},
		{
			name: "LibraryReadsTheWholeRequest",
			spec: `{type: inline, inline: 'amends "@crossplane.contrib/CompositionResponse.pkl"; import "@crossplane.contrib/internal/Reader.pkl"; import "@crossplane.contrib/internal/decode.pkl"; ` +
				`import "@crossplane.contrib/internal/input.pkl"; desired = new Reader { wire = decode.fromYaml(input.whole); lookup = (_, _) -> null }.request.desired'}`,
			request: "desired: {resources: {a: {resource: {kind: X, day: '2026-01-01', word: 'on'}, ready: READY_TRUE}}}",
			want:    "desired: {resources: {a: {resource: {kind: X, day: '2026-01-01', word: 'on'}, ready: READY_TRUE}}}",
		},
		{name: "InvalidResource", step: `desired { resources { ["a"] { resource = new VPC {} } } }`, want: "! region"},
		{
			name:    "EarlierStepsLoseNothing",
			step:    `desired = (request.desired) { resources { ["a"] { resource { spec { forProvider { cidrBlock = "c" } } } } } }`,
			request: "desired: {resources: {a: {resource: {" + vpc + ", spec: {newer: 1, forProvider: {instanceTenancy: odd}}}}, b: {resource: {kind: X, z: null, default: 1}}, c: {resource: {kind: X, z: null}}}}",
			want:    "desired: {resources: {a: {resource: {" + vpc + ", spec: {newer: 1, forProvider: {instanceTenancy: odd, cidrBlock: c}}}}, b: {resource: {kind: X, z: null, default: 1}}, c: {resource: {kind: X, z: null}}}}",
		},
		{
			name: "ObservedTypes",
			step: `local seen = request.observed.resources
context {
  ["refused"] = (seen["a"].resource as VPC).spec.forProvider.instanceTenancy == null
  ["nested"] = (seen["b"].resource as Official).manifest.kind
  ["builtIn"] = seen["c"].resource is Typed
  ["unknown"] = seen["d"].resource is Dynamic
  ["secret"] = seen["a"].connectionDetails["k"].base64Decoded
  ["required"] = request.getExtraResource("r", 0).resource.kind
  ["login"] = request.credentials["c"]["k"]
}`,
			request: "{observed: {resources: {a: {connectionDetails: {k: Yg==}, resource: {" + vpc + ", spec: {newer: 1, forProvider: {region: r, instanceTenancy: odd}}}}," +
				"b: {resource: {apiVersion: ex.io/v1, kind: Role, manifest: {apiVersion: ex.io/v1, kind: Role}}}, c: {resource: {apiVersion: v1, kind: ConfigMap}}, d: {resource: {apiVersion: a/v1, kind: X}}}}," +
				"requiredResources: {r: {items: [{resource: {kind: Z}}]}}, credentials: {c: {credentialData: {data: {k: Yg==}}}}}",
			want: "context: {refused: true, nested: Role, builtIn: true, unknown: true, secret: b, required: Z, login: Yg==}",
		},
		{
			name: "RequestInsideAConstraint",
			step: `local class Spec { id: String; kinds: List<String> }
local spec: Spec(id != "", !kinds.isEmpty) = new {
  id = request.observed.resources["a"].resource.status.id
  kinds = List(request.observed.resources["c"].resource.kind, request.getExtraResource("r", 0).resource.kind)
}
context { ["spec"] = spec }`,
			request: "{observed: {resources: {a: {resource: {kind: X, status: {id: i}}}, c: {resource: {apiVersion: v1, kind: ConfigMap}}}}, requiredResources: {r: {items: [{resource: {kind: Z}}]}}}",
			want:    "context: {spec: {id: i, kinds: [ConfigMap, Z]}}",
		},
		{
			name: "ConstraintLoadsNoOtherTemplate",
			step: `local own = new crossplane { customResourceTemplates { ["X"] { ["a/v1"] = throw("loaded") } } }.Request
local kind: String((_) -> own.observed.composite.resource.kind == "X") = "X"
context { ["kind"] = kind }`,
			request: "observed: {composite: {resource: {apiVersion: a/v2, kind: X}}}",
			want:    "context: {kind: X}",
		},
		{
			name: "CrossplaneV2",
			step: `meta { ttl = 1.5.s }
results { new { severity = "Warning"; message = "m"; reason = "R"; target = "CompositeAndClaim" } }
conditions { new { type = "T"; status = "False"; reason = "R" } }
requirements { resources { ["r"] { apiVersion = "v1"; kind = "K"; namespace = "ns"; match { matchLabels { labels { ["a"] = "b" } } } } } }`,
			want: "{meta: {ttl: 1.5s}, results: [{severity: SEVERITY_WARNING, message: m, reason: R, target: TARGET_COMPOSITE_AND_CLAIM}], conditions: [{type: T, status: STATUS_CONDITION_FALSE, reason: R}]," +
				"requirements: {resources: {r: {apiVersion: v1, kind: K, namespace: ns, matchLabels: {labels: {a: b}}}}}}",
		},
		{
			name:    "Example",
			spec:    "{type: local, local: {file: main.pkl, projectDir: '" + example + "'}}",
			request: "observed: {composite: {resource: {" + xr + ", metadata: {name: s}, spec: {region: r, subnets: [{zone: a, cidrBlock: c}]}}}, resources: {vpc: {resource: {" + vpc + ", status: {atProvider: {id: i}, conditions: [{type: Ready, status: 'True'}]}}}}}",
			want: "{conditions: [{type: SubnetsReady, status: STATUS_CONDITION_FALSE, reason: Creating, message: 0 of 1 subnets are ready}], desired: {composite: {resource: {" + xr + ", status: {vpcId: i, readySubnets: 0}}}, resources: {" +
				"vpc: {ready: READY_TRUE, resource: {" + vpc + ", metadata: {name: s-vpc}, spec: {forProvider: {region: r, cidrBlock: 10.0.0.0/16, enableDnsHostnames: true, tags: {network: s}}}}}," +
				"subnet-a: {resource: {apiVersion: ec2.aws.example.org/v1beta1, kind: Subnet, metadata: {name: s-subnet-a}, spec: {forProvider: {region: r, availabilityZone: ra, cidrBlock: c, mapPublicIpOnLaunch: false, vpcIdSelector: {matchControllerRef: true}, tags: {network: s}}}}}}}}",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.step != "" {
				dir := t.TempDir()
				for name, text := range map[string]string{
					"step.pkl":        strings.ReplaceAll(pklStep, "EXAMPLE", filepath.ToSlash(example)) + c.step,
					"Official.pkl":    pklOfficial,
					"K8sResource.pkl": "abstract module K8sResource\nfixed apiVersion: String\nfixed kind: String\n",
				} {
					if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
						t.Fatal(err)
					}
				}
				c.spec = "{type: local, local: {file: '" + filepath.Join(dir, "step.pkl") + "'}}"
			}
			req := &fnv1.RunFunctionRequest{}
			if c.request != "" {
				pklMessage(t, c.request, req)
			}
			req.Input = pklMessage(t, "{kind: Pkl, spec: "+c.spec+"}", &structpb.Struct{})
			got, err := f.RunFunction(t.Context(), req)
			if err != nil {
				t.Fatal(err)
			}
			var fatal string
			if r := got.GetResults(); len(r) == 1 && r[0].GetSeverity() == fnv1.Severity_SEVERITY_FATAL {
				fatal = r[0].GetMessage()
			}
			if part, fails := strings.CutPrefix(c.want, "! "); fails || fatal != "" {
				if !fails || !strings.Contains(fatal, part) {
					t.Fatalf("want %s\ngot the fatal result: %s", c.want, fatal)
				}
				return
			}
			want := pklMessage(t, c.want, &fnv1.RunFunctionResponse{})
			if want.GetMeta() == nil {
				want.Meta = pklMessage(t, "ttl: 60s", &fnv1.ResponseMeta{})
			}
			if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
