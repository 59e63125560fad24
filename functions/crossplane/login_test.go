package crossplane

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/internal/testenv"
)

func TestPklPrivateSources(t *testing.T) {
	t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	fetchtest.Isolate(t)
	// The step returns the address that it sees in its input.
	const step = `amends "@crossplane.contrib/CompositionResponse.pkl"
import "@crossplane.contrib/crossplane.pkl"
context { ["uri"] = crossplane.Request.input.spec.uri; ["login"] = crossplane.Request.input.spec.credentials != null }
`
	registry := fetchtest.NewRegistry(t, fetchtest.Private)
	registry.Push("step", "1.0.0", fetchtest.Layer{Data: fetchtest.TarGz(t, fetchtest.Files{"main.pkl": step})})
	web := fetchtest.ServeTLS(t, fetchtest.Private(http.FileServerFS(fstest.MapFS{"step.pkl": {Data: []byte(step)}})))
	e := engines.New(engines.Options{Config: engine.Config{Sandbox: &engine.Sandbox{}}})
	t.Cleanup(func() { _ = e.Close() })
	f := New(Options{Engines: e, Cache: CacheLimits{Entries: 9, Bytes: 1 << 20}})

	image, file := "oci://"+registry.Host+"/step:1.0.0", web.URL+"/step.pkl"
	field := fmt.Sprintf("credentials: {username: %s, password: %s}", fetchtest.Username, fetchtest.Password)
	// A case that wants no address is refused, even after one that had the login.
	for _, c := range []struct{ name, uri, spec, want string }{
		{"Registry", image, field, image},
		{"RegistryWithoutLogin", image, "", ""},
		{"File", file, field, file},
		{"FileWithoutLogin", file, "", ""},
		{"LoginInTheAddress", strings.Replace(file, "//", "//"+fetchtest.Username+":"+fetchtest.Password+"@", 1), "", file},
	} {
		rsp, err := f.RunFunction(t.Context(), fromYAML(t, &fnv1.RunFunctionRequest{}, fmt.Sprintf("input: {kind: Pkl, spec: {type: uri, uri: %q, %s}}", c.uri, c.spec)))
		refused := len(rsp.GetResults()) == 1 && strings.Contains(rsp.GetResults()[0].GetMessage(), "cannot fetch")
		if err != nil || stringAt(rsp.GetContext(), "uri") != c.want || refused != (c.want == "") || valueAt(rsp.GetContext(), "login").GetBoolValue() {
			t.Errorf("%s: got %v, %v; want the address %q", c.name, rsp, err, c.want)
		}
	}
}
