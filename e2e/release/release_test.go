//go:build release

package release

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/builtin"
)

// imageVersion returns the version of the images in dist, which the rest of a release must share.
func imageVersion(t *testing.T) string {
	var index struct {
		Manifests []struct{ Annotations map[string]string }
	}
	check(t, json.Unmarshal([]byte(run(t, testenv.Root(t), nil, "tar", "-xOf", "dist/images/weft.tar", "index.json")), &index))
	return index.Manifests[0].Annotations["org.opencontainers.image.ref.name"]
}

// mage runs a target for this platform alone, with packages in the place of dist/packages.
func mage(t *testing.T, packages string, env []string, args ...string) error {
	env = append([]string{"WEFT_VERSION=" + imageVersion(t), "WEFT_ARCHIVES=" + runtime.GOOS + "/" + runtime.GOARCH, "WEFT_PACKAGES_DIR=" + packages}, env...)
	_, err := try(t, testenv.Root(t), env, "go", append([]string{"tool", "mage"}, args...)...)
	return err
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// digests returns the SHA-256 of the files in some folders, by name.
func digests(t *testing.T, dirs ...string) map[string]string {
	sums := map[string]string{}
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir)
		check(t, err)
		for _, entry := range entries {
			data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			check(t, err)
			sums[entry.Name()] = fmt.Sprintf("%x", sha256.Sum256(data))
		}
	}
	return sums
}

func released(t *testing.T, packages string) map[string]string {
	return digests(t, filepath.Join(packages, "cli"), filepath.Join(packages, "pkl", "hosted"))
}

func TestRelease(t *testing.T) {
	packages, version := t.TempDir(), imageVersion(t)
	check(t, mage(t, packages, nil, "package"))

	t.Run("archive", func(t *testing.T) {
		weft := unpack(t, packages, version)
		quickStart(t, weft, version)
		completion(t, weft)
	})
	t.Run("extension", func(t *testing.T) { extension(t, packages, version) })
	t.Run("default names", func(t *testing.T) {
		data, err := os.ReadFile(filepath.Join(packages, "pkl", "hosted", "krm@0.1.0"))
		check(t, err)
		contains(t, string(data), `"package://pkg.pkl-lang.org/`+module+`/krm@0.1.0"`, `"https://`+module+`/releases/download/krm@0.1.0/krm@0.1.0.zip"`)
	})
	t.Run("publish", func(t *testing.T) { publish(t, packages, version) })
	t.Run("other names", func(t *testing.T) {
		renamed := t.TempDir()
		server := fetchtest.ServeTLS(t, http.StripPrefix("/pkl", http.FileServer(http.Dir(filepath.Join(renamed, "pkl", "hosted")))))
		certificate, base := os.Getenv("SSL_CERT_FILE"), "package://"+server.Host+"/pkl"
		check(t, mage(t, renamed, []string{"WEFT_PKL_BASE_URI=" + base}, "package"))
		stockPkl(t, base, certificate)

		// Only the metadata holds the names, so the rest shows that two runs give the same bytes.
		first := released(t, packages)
		for name, sum := range released(t, renamed) {
			if strings.HasSuffix(name, ".zip") || strings.HasPrefix(name, "weft_") {
				same(t, name+" "+first[name], name+" "+sum)
			}
		}
	})
}

// stockPkl has pkl alone fetch every package, and evaluate a Composition and its step.
func stockPkl(t *testing.T, base, certificate string) {
	dir, cache := t.TempDir(), t.TempDir()
	pkl := func(args ...string) string {
		return run(t, dir, nil, testenv.Program(t, "pkl"), append(args, "--ca-certificates", certificate, "--cache-dir", cache)...)
	}
	project := "amends \"pkl:Project\"\ndependencies {\n"
	for _, name := range libraries(t, "pkl") {
		project += fmt.Sprintf("  [%q] { uri = \"%s/%[1]s@0.1.0\" }\n", name, base)
	}
	write(t, dir, "PklProject", project+fmt.Sprintf("  [\"k8s\"] { uri = \"%s/k8s@%s.0\" }\n}\n", base, builtin.Default))
	pkl("project", "resolve")
	for _, minor := range builtin.Minors() {
		pkl("download-package", base+"/k8s@"+minor+".0")
	}

	write(t, dir, "composition.pkl", `amends "@crossplane.contrib/Composition.pkl"
import "@crossplane.contrib/Pkl.pkl"

metadata { name = "app" }
spec {
  compositeTypeRef { apiVersion = "example.org/v1"; kind = "App" }
  pipeline {
    new { step = "app"; functionRef { name = "weft" }; input = new Pkl { spec { type = "uri"; uri = "./step.pkl" } } }
  }
}
`)
	contains(t, pkl("eval", "composition.pkl"), "kind: Composition", "kind: Pkl", "uri: ./step.pkl")
	write(t, dir, "step.pkl", `amends "@crossplane.contrib/CompositionResponse.pkl"
import "@k8s/api/core/v1/ConfigMap.pkl"

desired { resources { ["settings"] { resource = new ConfigMap { data { ["size"] = "large" } } } } }
`)
	contains(t, pkl("eval", "step.pkl"), "settings", "ConfigMap", "large")
}

func libraries(t *testing.T, lang string) []string {
	entries, err := os.ReadDir(filepath.Join(testenv.Root(t), lang, "packages"))
	check(t, err)
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

func publish(t *testing.T, packages, version string) {
	fetchtest.Isolate(t)
	var (
		broken atomic.Bool
		writes atomic.Int64
	)
	registry := fetchtest.NewRegistry(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet && r.Method != http.MethodHead {
				writes.Add(1)
				if broken.Load() && strings.Contains(r.URL.Path, "/weft-krm/manifests/") {
					http.Error(w, "closed for repairs", http.StatusForbidden)
					return
				}
			}
			next.ServeHTTP(w, r)
		})
	})
	folder := t.TempDir()
	send := func(flags ...string) error {
		return mage(t, packages, []string{"WEFT_PLAIN_HTTP=" + registry.Host}, append([]string{"publish", registry.Host + "/team", folder}, flags...)...)
	}
	refused := func(reason string) {
		t.Helper()
		contains(t, fmt.Sprint(send()), reason)
	}

	broken.Store(true)
	refused("closed for repairs")
	broken.Store(false)
	check(t, send())
	same(t, released(t, packages), digests(t, folder))
	want := map[string][]string{"weft": {version}, "weft-krm": {version}, "function-weft": {version}}
	for _, name := range libraries(t, "kcl") {
		want["kcl/"+name] = []string{"0.1.0"}
	}
	for _, minor := range builtin.Minors() {
		want["kcl/k8s"] = append(want["kcl/k8s"], minor+".0")
	}
	for repository, tags := range want {
		response := httptest.NewRecorder()
		registry.Handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/v2/team/"+repository+"/tags/list", nil))
		var got struct{ Tags []string }
		check(t, json.Unmarshal(response.Body.Bytes(), &got))
		same(t, tags, slices.Sorted(slices.Values(got.Tags)))
	}

	writes.Store(0)
	check(t, send())
	same(t, 0, writes.Load())

	write(t, folder, "krm@0.1.0.zip", "someone else's")
	refused("krm@0.1.0.zip")
	check(t, os.Remove(filepath.Join(folder, "krm@0.1.0.zip")))
	registry.Push("team/weft", version, fetchtest.Layer{Data: []byte("someone else's")})
	refused("already names another image")
	same(t, 0, writes.Load())

	write(t, folder, "krm@0.1.0.zip", "someone else's")
	check(t, send("-force"))
	check(t, send())
	same(t, released(t, packages), digests(t, folder))
}
