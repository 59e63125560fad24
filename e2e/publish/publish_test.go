package publish

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/internal/testenv"
)

func TestMain(m *testing.M) { weft.Main(m) }

func TestKCL(t *testing.T) { script(t, "kcl") }

func TestPkl(t *testing.T) { script(t, "pkl", "PKL_EXEC="+testenv.Program(t, "pkl")) }

func TestConfiguration(t *testing.T) {
	script(t, "configuration", "PKL_EXEC="+testenv.Program(t, "pkl"))
}

func TestProject(t *testing.T) { script(t, "project", "PKL_EXEC="+testenv.Program(t, "pkl")) }

func TestCrossplaneReads(t *testing.T) {
	if os.Getenv("WEFT_CROSSPLANE") == "" {
		t.Skip("run `go tool mage test:crossplane`")
	}
	cli := "CROSSPLANE=" + testenv.Program(t, "crossplane")
	script(t, "crossplane", cli)
	script(t, "project", cli, "PKL_EXEC="+testenv.Program(t, "pkl"))
}

// script runs a script that has a private registry at $REGISTRY, a Docker
// configuration for it in $LOGIN, and the folder $SITE served over https at $HOST.
func script(t *testing.T, name string, vars ...string) {
	t.Helper()
	program, err := weft.Path()
	if err != nil {
		t.Fatal(err)
	}
	site, login := t.TempDir(), t.TempDir()
	registry := fetchtest.NewRegistry(t, fetchtest.Private)
	server := fetchtest.ServeTLS(t, http.FileServer(http.Dir(site)))
	auth := base64.StdEncoding.EncodeToString([]byte(fetchtest.Username + ":" + fetchtest.Password))
	config := fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, registry.Host, auth)
	if err := os.WriteFile(filepath.Join(login, "config.json"), config, 0o600); err != nil {
		t.Fatal(err)
	}
	vars = append(vars,
		"PATH="+filepath.Dir(program)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"REGISTRY="+registry.Host, "LOGIN="+login, "USERNAME="+fetchtest.Username, "PASSWORD="+fetchtest.Password,
		"SITE="+site, "HOST="+server.Host, "SSL_CERT_FILE="+os.Getenv("SSL_CERT_FILE"),
		"HOME="+t.TempDir(), "KCL_LIB_HOME="+t.TempDir(), "EXAMPLES="+filepath.Join(testenv.Root(t), "examples"))
	testscript.Run(t, testscript.Params{
		Files: []string{filepath.Join("testdata", name+".txtar")},
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"expand": expand, "base": base, "unpack": unpack, "await": await},
		// The only condition is [crossplane], for a script that is given Crossplane's CLI.
		Condition: func(string) (bool, error) {
			return slices.ContainsFunc(vars, func(v string) bool { return strings.HasPrefix(v, "CROSSPLANE=") }), nil
		},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, vars...)
			return nil
		},
	})
}

// expand FILE... fills in the script's variables.
func expand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(os.Expand(ts.ReadFile(file), ts.Getenv)), 0o600))
	}
}
