package engines_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch/fetchtest"
)

func open(t *testing.T, refresh time.Duration) *engines.Engines {
	t.Helper()
	fetchtest.Isolate(t)
	e := engines.New(engines.Options{Config: engine.Config{Sandbox: &engine.Sandbox{}}, RefreshAfter: refresh})
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	return e
}

// code returns the text of the program, or of the error.
func code(t *testing.T, e *engines.Engines, p engines.Program) string {
	t.Helper()
	req, err := e.Resolve(t.Context(), p)
	if err != nil {
		return "error: " + err.Error()
	}
	if req.File == "" {
		return req.Text + req.URI
	}
	if filepath.Ext(req.File) != ".k" {
		req.File = filepath.Join(req.File, "main.k")
	}
	data, err := os.ReadFile(req.File)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSources(t *testing.T) {
	e := open(t, 0)
	archive := fetchtest.TarGz(t, fetchtest.Files{"main.k": "top", "sub/main.k": "below", "sub/kcl.mod": "[package]\nname = 'part'\nversion = '1.0.0'\n"})
	registry := fetchtest.NewRegistry(t)
	manifest := registry.Push("fn", "1.0.0", fetchtest.Layer{Data: archive})
	repo := fetchtest.NewRepository(t)
	repo.Commit(fetchtest.Files{"fn/main.k": "committed"})
	mux := http.NewServeMux()
	mux.Handle("/repo.git/", repo.Handler())
	mux.HandleFunc("/fn.tgz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) })
	mux.HandleFunc("/fn.k", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("alone")) })
	web, image := fetchtest.ServeTLS(t, mux).URL, "oci://"+registry.Host+"/fn"
	for source, want := range map[string]string{
		"a = 1":                                  "a = 1",
		"/// Doc.\na = 1":                        "/// Doc.",
		" \n":                                    "must not be empty",
		"main.k":                                 "write ./main.k",
		"./absent.k":                             "cannot read the program",
		"package://example.org/a@1.0.0#/a.pkl":   "is a Pkl program",
		image:                                    "top",
		image + ":1.0.0\n":                       "top",
		image + "@" + manifest.Digest.String():   "top",
		image + "?tag=1.0.0&mod=part:1.0.0":      "below",
		image + "?mod=part:2.0.0":                "no package part 2.0.0 (nearest: part:1.0.0)",
		web + "/fn.k":                            "alone",
		web + "/fn.tgz//sub":                     "below",
		web + "/fn.tgz//../x":                    "leads outside",
		"git::" + web + "/repo.git//fn?ref=main": "committed",
		"git::" + repo.URL:                       "its own host",
	} {
		if got := code(t, e, engines.Program{Language: engines.KCL, Source: source, Insecure: strings.HasPrefix(source, "oci")}); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func TestPklModuleIsNamedByURLOnlyForItsNeighbours(t *testing.T) {
	e := open(t, 0)
	for text, byURL := range map[string]bool{
		`amends "base.pkl"`:   true,
		`import #"a.pkl"#`:    true,
		`import "@k8s/a.pkl"`: false,
		`import "pkl:json"`:   false,
		`// import "old.pkl"`: false,
	} {
		web := fetchtest.ServeTLS(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(text)) }))
		req, err := e.Resolve(t.Context(), engines.Program{Language: engines.Pkl, Source: web.URL + "/fn.pkl"})
		if err != nil || (req.URI != "") != byURL {
			t.Errorf("%s: got the URI %q and error %v", text, req.URI, err)
		}
	}
}

func TestCredentialsStayWithTheirRequest(t *testing.T) {
	e := open(t, 0)
	registry := fetchtest.NewRegistry(t, fetchtest.Private)
	registry.Push("fn", "1.0.0", fetchtest.Layer{Data: fetchtest.TarGz(t, fetchtest.Files{"main.k": "hidden"})})
	anonymous := engines.Program{Source: "oci://" + registry.Host + "/fn:1.0.0", Insecure: true}
	known := anonymous
	known.Credentials = engines.Credentials{URL: registry.Host, Username: fetchtest.Username, Password: fetchtest.Password}
	if got := code(t, e, known); got != "hidden" {
		t.Errorf("with credentials: got %q", got)
	}
	if got := code(t, e, anonymous); !strings.HasPrefix(got, "error:") {
		t.Errorf("without credentials: got %q", got)
	}
	t.Setenv("KCL_SRC_PASSWORD", fetchtest.Password)
	known.Credentials.Password = "overridden"
	if got := code(t, e, known); got != "hidden" {
		t.Errorf("with the variable: got %q", got)
	}
}

func TestMovingTag(t *testing.T) {
	for refresh, want := range map[time.Duration]string{-1: "old", 0: "old", time.Hour: "old", time.Nanosecond: "new"} {
		e, registry := open(t, refresh), fetchtest.NewRegistry(t)
		p := engines.Program{Source: "oci://" + registry.Host + "/fn:edge", Insecure: true}
		var got string
		for _, text := range []string{"old", "new"} {
			registry.Push("fn", "edge", fetchtest.Layer{Data: fetchtest.TarGz(t, fetchtest.Files{"main.k": text})})
			got = code(t, e, p)
		}
		registry.Close()
		if down := code(t, e, p); got != want || down != want {
			t.Errorf("after %s: got %q, and %q with the server down; want %q", refresh, got, down, want)
		}
	}
}

func TestFlagsWinOverVariables(t *testing.T) {
	t.Setenv("WEFT_TIMEOUT", "9s")
	t.Setenv("WEFT_MAX_MEMORY", "64Mi")
	t.Setenv("WEFT_ALLOW_ENV", "A,B")
	set := pflag.NewFlagSet("test", pflag.ContinueOnError)
	flags := engines.AddFlags(set)
	if err := set.Parse([]string{"--timeout=2s"}); err != nil {
		t.Fatal(err)
	}
	got, err := flags.Config()
	want := engine.Config{Limits: engine.Limits{Timeout: 2 * time.Second, Memory: 64 << 20}, Sandbox: &engine.Sandbox{Env: []string{"A", "B"}}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
}

func TestEachCommandSeesAMovedTag(t *testing.T) {
	fetchtest.Isolate(t)
	registry := fetchtest.NewRegistry(t)
	p := engines.Program{Source: "oci://" + registry.Host + "/fn:edge", Insecure: true}
	command := func() string {
		e := engines.New(engines.Options{})
		t.Cleanup(func() { _ = e.Close() })
		return code(t, e, p)
	}
	for _, text := range []string{"old", "new"} {
		registry.Push("fn", "edge", fetchtest.Layer{Data: fetchtest.TarGz(t, fetchtest.Files{"main.k": text})})
		if got := command(); got != text {
			t.Errorf("got %q, want %q", got, text)
		}
	}
	registry.Close()
	if got := command(); got != "new" {
		t.Errorf("with the server down: got %q", got)
	}
}
