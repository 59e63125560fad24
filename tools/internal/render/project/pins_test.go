package project_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/tools/internal/render/helm"
	"github.com/weft/weft/tools/internal/render/project"
)

func generate(t *testing.T, dir string, opts project.Options) (*project.Plan, error) {
	t.Helper()
	p, err := project.Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := p.Plan(t.Context(), opts)
	if err == nil {
		_, err = plan.Apply(t.Context())
	}
	return plan, err
}

func mustGenerate(t *testing.T, dir string, opts project.Options) string {
	t.Helper()
	plan, err := generate(t, dir, opts)
	if err != nil {
		t.Fatal(err)
	}
	lines := plan.Moved
	for _, b := range plan.Breaking {
		lines = append(lines, b.String())
	}
	return strings.Join(lines, "\n")
}

func declare(t *testing.T, entries string) string {
	t.Helper()
	fetchtest.Isolate(t)
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, project.ConfigName), []byte("version: 1\nlanguage: kcl\n"+entries), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestBranchStaysPinnedUntilUpdate(t *testing.T) {
	schema := func(field string) fetchtest.Files {
		return fetchtest.Files{"a.json": `{"x-kubernetes-group-version-kind": [{"group": "a.io", "version": "v1", "kind": "A"}], "properties": {"` + field + `": {"type": "string"}}}`}
	}
	repository := fetchtest.NewRepository(t)
	repository.Commit(schema("old"))
	dir := declare(t, fmt.Sprintf("schemas: [{name: a, sources: [%q]}]", repository.URL+"?ref=main"))
	mustGenerate(t, dir, project.Options{})
	commit := repository.Commit(schema("new"))
	if report := mustGenerate(t, dir, project.Options{}); report != "" {
		t.Errorf("the pin did not hold: %s", report)
	}
	if report := mustGenerate(t, dir, project.Options{Update: true}); !strings.Contains(report, commit[:12]) || !strings.Contains(report, "A (a.io/v1): old was removed") {
		t.Errorf("got the report %q", report)
	}
}

func TestPrivateChartIsVendoredAndVerified(t *testing.T) {
	latest := "1.0.0"
	charts := map[string][]byte{}
	for version, values := range map[string]string{"1.0.0": "old: 1", "1.1.0": "new: 1"} {
		charts["/web-"+version+".tgz"] = fetchtest.TarGz(t, fetchtest.Files{"web/Chart.yaml": "{apiVersion: v2, name: web, version: " + version + "}", "web/values.yaml": values})
	}
	server := fetchtest.ServeTLS(t, fetchtest.Private(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/index.yaml" {
			fmt.Fprintf(w, "apiVersion: v1\nentries:\n  web:\n  - {apiVersion: v2, name: web, version: %s, urls: [web-%[1]s.tgz]}\n", latest)
		} else {
			fmt.Fprintf(w, "%s", charts[r.URL.Path])
		}
	})))
	dir := declare(t, fmt.Sprintf("charts: [{name: web, repository: %q, version: ^1, usernameEnv: U, passwordEnv: P}]", server.URL))
	t.Setenv("U", fetchtest.Username)
	t.Setenv("P", fetchtest.Password)
	mustGenerate(t, dir, project.Options{})
	if lock, _ := os.ReadFile(filepath.Join(dir, project.LockName)); strings.Contains(string(lock), fetchtest.Password) || !strings.Contains(string(lock), "sha256:") {
		t.Errorf("the lock is:\n%s", lock)
	}

	latest = "1.1.0"
	t.Setenv("WEFT_CACHE", t.TempDir())
	before := server.Requests.Load()
	if report := mustGenerate(t, dir, project.Options{}); report != "" || server.Requests.Load() != before {
		t.Errorf("a vendored chart used the network: %q", report)
	}
	if report := mustGenerate(t, dir, project.Options{Update: true}); report != "web: 1.0.0 to 1.1.0\nweb: values: old was removed" {
		t.Errorf("got the report %q", report)
	}

	if err := os.WriteFile(filepath.Join(dir, "vendored", "helm", "web", "chart.tgz"), charts["/web-1.0.0.tgz"], 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := generate(t, dir, project.Options{}); err == nil || !strings.Contains(err.Error(), "but weft.lock says sha256:") {
		t.Errorf("got %v for a chart that was swapped", err)
	}
}

func TestWithoutCredentials(t *testing.T) {
	for source, want := range map[string]string{
		"https://me:pw@host/a.git//b?ref=v1&token=x": "https://host/a.git//b?ref=v1",
		"oci://token@host/a@sha256:00":               "oci://host/a@sha256:00",
		"ssh://git@host/a":                           "ssh://git@host/a",
		"git@host:a/b":                               "git@host:a/b",
	} {
		if got := project.WithoutCredentials(source); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestDamagedLockMovesNoPin(t *testing.T) {
	dir := declare(t, "")
	lock := "version: 1\npackages:\n  web: {repository: oci://registry.example/charts, version: 1.0.0, digest: 'sha256:00'}\n"
	if err := os.WriteFile(filepath.Join(dir, project.LockName), []byte(lock), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := project.Find(dir); err == nil || !strings.Contains(err.Error(), "weft.lock:3:3: packages.web.chart: is required") {
		t.Errorf("got %v", err)
	}
}

func TestRenamedChartStaysVendored(t *testing.T) {
	repository := t.TempDir()
	chart := fetchtest.TarGz(t, fetchtest.Files{"web/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}"})
	index := "apiVersion: v1\nentries: {web: [{apiVersion: v2, name: web, version: 1.0.0, urls: [web.tgz]}]}"
	if err := os.CopyFS(repository, fstest.MapFS{"web.tgz": {Data: chart}, "index.yaml": {Data: []byte(index)}}); err != nil {
		t.Fatal(err)
	}
	server := fetchtest.ServeTLS(t, http.FileServer(http.Dir(repository)))
	dir := declare(t, fmt.Sprintf("charts: [{name: web, repository: %q}]", server.URL))
	mustGenerate(t, dir, project.Options{})

	renamed := fmt.Appendf(nil, "version: 1\nlanguage: kcl\ncharts: [{name: site, chart: web, repository: %q}]", server.URL)
	if err := os.WriteFile(filepath.Join(dir, project.ConfigName), renamed, 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := project.Find(dir)
	if err == nil {
		_, err = p.LoadChart(t.Context(), fetch.Client{}, helm.Ref{Repository: server.URL, Name: "web", Version: "1.0.0"})
	}
	if err != nil {
		t.Fatal(err)
	}
	if len(p.Lock.Remotes) > 0 {
		t.Errorf("the render pinned %v", p.Lock.Remotes)
	}
}
