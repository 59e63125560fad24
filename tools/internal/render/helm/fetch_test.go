package helm

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/fetchtest"
)

func packChart(t *testing.T, version string, more fetchtest.Files) []byte {
	files := fetchtest.Files{"Chart.yaml": "apiVersion: v2\nname: web\nversion: " + version + "\n"}
	maps.Copy(files, more)
	inFolder := fetchtest.Files{}
	for name, text := range files {
		inFolder["web/"+name] = text
	}
	return fetchtest.TarGz(t, inFolder)
}

func files(content map[string][]byte) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if data, ok := content[r.URL.Path]; ok {
			_, _ = w.Write(data)
		} else {
			http.NotFound(w, r)
		}
	})
}

func TestFetch(t *testing.T) {
	first, second := packChart(t, "1.0.0", nil), packChart(t, "1.1.0", nil)
	elsewhere := fetchtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("credentials reached another server")
		}
		_, _ = w.Write(second)
	}))
	repository := fetchtest.Private(files(map[string][]byte{"/charts/a/web.tgz": first, "/charts/index.yaml": fmt.Appendf(nil, `entries:
  web:
  - {version: 2.0.0-rc.1, urls: [a/web.tgz], digest: %s}
  - {version: 1.0.0, urls: [a/web.tgz], digest: %s}
  - {version: 1.1.0, urls: ["%s/web.tgz"]}
`, digest.FromBytes(second).Encoded(), digest.FromBytes(first).Encoded(), elsewhere.URL)}))
	plain, secure, registry := fetchtest.Serve(t, repository), fetchtest.ServeTLS(t, repository), fetchtest.NewRegistry(t)
	for tag, data := range map[string][]byte{"1.0.0": first, "1.1.0": second} {
		registry.Push("charts/web", tag, fetchtest.Layer{MediaType: "application/vnd.cncf.helm.chart.content.v1.tar+gzip", Data: data})
	}
	client := fetch.Client{Credentials: plain.Credentials()}
	maps.Copy(client.Credentials, secure.Credentials())
	maps.Copy(client.Credentials, elsewhere.Credentials())
	root := t.TempDir()
	for name, data := range map[string][]byte{
		"web-1.0.0.tgz": first, "web-1.1.0.tgz": second,
		"Chart.yaml.tgz": packChart(t, "1.0.0\ndependencies: [{name: db, version: 1.0.0}]", nil),
	} {
		if err := os.WriteFile(filepath.Join(root, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	https, prefix := secure.URL+"/charts", "oci://"+registry.Host+"/charts"

	for name, c := range map[string]struct {
		ref       Ref
		pin, want string
	}{
		"RelativeURL":    {ref: Ref{https, "web", "1.0.0"}, want: "got web 1.0.0"},
		"PlainHTTP":      {ref: Ref{plain.URL + "/charts/", "web", "~1.0"}, want: "got web 1.0.0"},
		"LatestRelease":  {ref: Ref{https, "web", ""}, want: "got web 1.1.0"},
		"UnknownChart":   {ref: Ref{https, "wob", ""}, want: "no such chart; the nearest are web"},
		"UnknownVersion": {ref: Ref{https, "web", "1.0.7"}, want: "no version 1.0.7; the nearest are 1.0.0, 1.1.0"},
		"IndexDigest":    {ref: Ref{https, "web", "2.0.0-rc.1"}, want: "but the index says"},
		"Pin":            {ref: Ref{https, "web", "1.0.0"}, pin: digest.FromString("other").String(), want: "but is pinned to"},
		"PinInRange":     {ref: Ref{https, "web", "^1"}, pin: digest.FromBytes(first).String(), want: "got web 1.0.0"},
		"PinAmongTags":   {ref: Ref{prefix, "web", ""}, pin: digest.FromBytes(first).String(), want: "got web 1.0.0"},
		"PinOfNoTag":     {ref: Ref{prefix, "web", "^1"}, pin: digest.FromString("other").String(), want: "version 1.1.0 now has the digest"},
		"WrongLogin":     {ref: Ref{"http://a:secret@" + plain.Host + "/charts", "web", ""}, want: "from " + plain.URL + "/charts: index.yaml: the server answered 401"},
		"Registry":       {ref: Ref{prefix, "web", "^1"}, want: "got web 1.1.0"},
		"OwnPath":        {ref: Ref{prefix + "/web", "web", "1.0.0"}, want: "got web 1.0.0"},
		"UnknownTag":     {ref: Ref{prefix, "web", "1.0.7"}, want: "nearest: 1.0.0"},
		"Folder":         {ref: Ref{".", "web", ""}, want: "got web 1.1.0"},
		"Archive":        {ref: Ref{"web-1.0.0.tgz", "", ""}, want: "got web 1.0.0"},
		"NoDependency":   {ref: Ref{"Chart.yaml.tgz", "", ""}, want: "depends on db"},
	} {
		t.Run(name, func(t *testing.T) {
			fetchtest.Isolate(t)
			chart, err := Fetch(t.Context(), client, c.ref, root, c.pin)
			got := fmt.Sprint(err)
			if err == nil {
				got = "got " + chart.Ref.Name + " " + chart.Loaded.Metadata.Version
			}
			if !strings.Contains(got, c.want) {
				t.Fatalf("%s, want %s", got, c.want)
			}
			if err == nil && chart.Archive != nil {
				if _, err := Fetch(t.Context(), fetch.Client{Offline: true}, chart.Ref, root, digest.FromBytes(chart.Archive).String()); err != nil {
					t.Errorf("pinned and offline: %v", err)
				}
			}
		})
	}
}

// TestAsHelmDoes covers what real repositories and registries serve, and Helm takes.
func TestAsHelmDoes(t *testing.T) {
	const version = "1.0.0+b"
	chart := packChart(t, version, nil)
	content := map[string][]byte{
		"/web-1.0.0+b.tgz": chart, "/empty/index.yaml": nil, "/new/index.yaml": []byte("apiVersion: v1\nentries:\n"), "/page/index.yaml": []byte("<html>"),
		"/a/b/index.yaml":  fmt.Appendf(nil, "entries: {web: [null, {version: %s, urls: [../web-%[1]s.tgz], digest: %s}]}", version, digest.FromBytes(chart)),
		"/json/index.yaml": []byte(`{"apiVersion": "v1", "entries": {"web": [{"version": "1.0.0+b", "urls": ["/web-1.0.0%2Bb.tgz"]}]}}`),
	}
	server := fetchtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".tgz") {
			w.Header().Set("Content-Encoding", "gzip")
		}
		files(content).ServeHTTP(w, r)
	}))
	registry := fetchtest.NewRegistry(t)
	for _, tag := range []string{"1.0.0_b", "20260101", "9"} {
		registry.Push("web", tag, fetchtest.Layer{MediaType: "application/vnd.cncf.helm.chart.content.v1.tar+gzip", Data: chart})
	}
	own := "oci://" + registry.Host + "/web"
	for name, c := range map[string]struct {
		ref  Ref
		want string
	}{
		"NullEntryAndEscapedPath": {Ref{server.URL + "/a%2Fb", "web", ""}, version},
		"JSON":                    {Ref{server.URL + "/json", "web", "1.0.0"}, version},
		"EmptyIndex":              {Ref{server.URL + "/empty", "web", ""}, "its index.yaml is empty"},
		"NoCharts":                {Ref{server.URL + "/new", "web", ""}, "there is no such chart"},
		"WebPage":                 {Ref{server.URL + "/page", "web", ""}, "is not the index of a chart repository"},
		"NumberIsNoVersion":       {Ref{own, "", ""}, version},
		"NumberByName":            {Ref{own, "", "20260101"}, "20260101"},
		"Plus":                    {Ref{own, "", version}, version},
		"TagAgrees":               {Ref{own + ":1.0.0_b", "", "^1"}, version},
		"TagDisagrees":            {Ref{own + ":1.0.0_b", "", "2.0.0"}, "has the tag 1.0.0+b, but version 2.0.0 is asked for"},
	} {
		t.Run(name, func(t *testing.T) {
			fetchtest.Isolate(t)
			for _, offline := range []bool{false, true} {
				chart, err := Fetch(t.Context(), fetch.Client{Offline: offline}, c.ref, "", "")
				if err == nil && chart.Ref.Version != c.want || err != nil && !strings.HasSuffix(err.Error(), c.want) {
					t.Errorf("offline %t: got %v and %v, want %s", offline, chart, err, c.want)
				}
			}
		})
	}
}
