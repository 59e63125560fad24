package cli_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protojson"
	"sigs.k8s.io/yaml"

	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startFunction runs weft xr serve on loopback until the test ends.
func startFunction(t *testing.T) fnv1.FunctionRunnerServiceClient {
	cmd := exec.CommandContext(t.Context(), "weft", "xr", "serve", "--insecure", "--address=127.0.0.1:0", "--metrics-address=")
	log, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // It is killed by then.
	var first struct{ Address string }
	line, err := bufio.NewReader(log).ReadBytes('\n')
	must(t, err)
	must(t, json.Unmarshal(line, &first))
	go func() { _, _ = io.Copy(io.Discard, log) }()
	conn, err := grpc.NewClient(first.Address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return fnv1.NewFunctionRunnerServiceClient(conn)
}

// composedBy returns the names of what a step composes for an XR, or its fatal result.
func composedBy(ctx context.Context, client fnv1.FunctionRunnerServiceClient, xr []byte, fields string) (string, error) {
	data, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{observed: {composite: {resource: %s}}, desired: {}, %s}", xr, fields))
	if err != nil {
		return "", err
	}
	req := &fnv1.RunFunctionRequest{}
	if err := protojson.Unmarshal(data, req); err != nil {
		return "", err
	}
	rsp, err := client.RunFunction(ctx, req)
	for _, r := range rsp.GetResults() {
		if r.GetSeverity() == fnv1.Severity_SEVERITY_FATAL {
			return "fatal: " + r.GetMessage(), err
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(rsp.GetDesired().GetResources())), " "), err
}

// The network example is published to a private server, and run from there by the function.
func TestPublishedStepThroughTheServer(t *testing.T) {
	testenv.Program(t, "git")
	example := filepath.Join(testenv.Root(t), "examples", "network")
	xr, err := os.ReadFile(filepath.Join(example, "xr.yaml"))
	must(t, err)
	xr, err = yaml.YAMLToJSON(xr)
	must(t, err)
	publish := func(t *testing.T, lang string, args ...string) {
		cmd := exec.CommandContext(t.Context(), "weft", append([]string{"publish", filepath.Join(example, lang)}, args...)...)
		cmd.Env = append(os.Environ(), "NAME="+fetchtest.Username, "WORD="+fetchtest.Password)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	for lang, published := range map[string]func(*testing.T) (input string){
		"kcl": func(t *testing.T) string {
			address := "oci://" + fetchtest.NewRegistry(t, fetchtest.Private).Host + "/platform/network"
			publish(t, "kcl", address, "--exclude=xrd.k", "--exclude=composition.k", "--username-env=NAME", "--password-env=WORD")
			return "kind: KCLInput, spec: {source: '" + address + ":0.0.1'"
		},
		"pkl": func(t *testing.T) string {
			t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
			site := t.TempDir()
			base := "package://" + fetchtest.ServeTLS(t, fetchtest.Private(http.FileServer(http.Dir(site)))).Host
			publish(t, "pkl", site, "--base-uri="+base, "--version=0.0.1")
			return "kind: Pkl, spec: {type: uri, uri: '" + base + "/pkl@0.0.1#/main.pkl'" // It is named after its folder.
		},
	} {
		t.Run(lang, func(t *testing.T) {
			fetchtest.Isolate(t)
			input := "input: {" + published(t)
			client := startFunction(t)
			field := func(password string) string {
				return fmt.Sprintf("%s, credentials: {username: %s, password: %s}}}", input, fetchtest.Username, password)
			}
			secret, err := json.Marshal(map[string][]byte{"username": []byte(fetchtest.Username), "password": []byte(fetchtest.Password)})
			must(t, err)
			const composed, refused = "vpc", "refused"
			for _, c := range []struct{ name, fields, want string }{
				{"NoLogin", input + "}}", refused},
				{"WrongPassword", field("hunter2"), refused},
				{"Field", field(fetchtest.Password), composed},
				{"StepCredentialWins", fmt.Sprintf("%s, credentials: {%s-registry: {credentialData: {data: %s}}}", field("hunter2"), lang, secret), composed},
				{"NoLoginAfterAnother", input + "}}", refused},
			} {
				got, err := composedBy(t.Context(), client, xr, c.fields)
				must(t, err)
				if strings.HasPrefix(got, "fatal: ") && (strings.Contains(got, "credentials") || strings.Contains(got, "401")) && !strings.Contains(got, "hunter2") {
					got = refused
				}
				if diff := cmp.Diff(c.want, got); diff != "" {
					t.Errorf("%s (-want +got):\n%s", c.name, diff)
				}
			}
		})
	}
}

// Pkl shortens a long string in its errors, and a program may report a part of one.
func TestPartsOfACredentialStayOutOfResults(t *testing.T) {
	t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	client := startFunction(t)
	secret, err := json.Marshal(map[string][]byte{"pw": []byte(strings.Repeat("a-made-up-password-", 5)), "file": []byte(`{"token": "made"}`)})
	must(t, err)
	const pkl = `amends "@crossplane.contrib/CompositionResponse.pkl"
import "@crossplane.contrib/crossplane.pkl"
import "@k8s/api/core/v1/Secret.pkl"
local pw = new crossplane {}.Request.credentials["db"]["pw"].base64Decoded
desired { resources { ["s"] { resource = new Secret { metadata { name = "s" }; %s } } } }`
	for input, want := range map[string]string{
		fmt.Sprintf("kind: Pkl, spec: {type: inline, inline: %q}", fmt.Sprintf(pkl, `data { ["token"] = pw }`)):                                                `data["token"]: must match`,
		fmt.Sprintf("kind: Pkl, spec: {type: inline, inline: %q}", fmt.Sprintf(pkl, `immutable = pw`)):                                                         `immutable: must be Boolean`,
		`kind: KCLInput, spec: {source: "import base64\nassert False, 'bad ' + base64.decode(option('credentials').db.pw)[3:30]"}`:                             "bad (redacted)",
		`kind: KCLInput, spec: {source: "import base64\nimport json\nassert False, 'bad ' + json.decode(base64.decode(option('credentials').db.file)).token"}`: "bad (redacted)",
	} {
		got, err := composedBy(t.Context(), client, []byte("{apiVersion: a.org/v1, kind: X, metadata: {name: x}}"),
			fmt.Sprintf("input: {%s}, credentials: {db: {credentialData: {data: %s}}}", input, secret))
		if must(t, err); !strings.Contains(got, want) || strings.Contains(got, "made") {
			t.Errorf("got %s, want %s and no part of the password", got, want)
		}
	}
}
