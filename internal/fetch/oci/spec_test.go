package oci_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/internal/fetch/oci"
)

// on has handle answer the requests whose path holds part.
func on(part string, handle func(w http.ResponseWriter, req *http.Request, next http.Handler)) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if strings.Contains(req.URL.Path, part) {
				handle(w, req, next)
			} else {
				next.ServeHTTP(w, req)
			}
		})
	}
}

func reply(status int, body string) func(http.ResponseWriter, *http.Request, http.Handler) {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", fmt.Sprint(len(body)))
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestOddReplies(t *testing.T) {
	var cuts atomic.Int32
	for name, tc := range map[string]struct {
		middleware func(http.Handler) http.Handler
		want       string
	}{
		"ErrorCode":     {on("manifests", reply(400, `{"errors":[{"code":"TAG_INVALID","message":"secret"}]}`)), "the registry answered 400 Bad Request (TAG_INVALID)"},
		"EchoAsCode":    {on("manifests", reply(400, `{"errors":[{"code":"Basic secret"}]}`)), "the registry answered 400 Bad Request"},
		"EmptyManifest": {on("manifests", reply(200, "")), "is not an OCI or a Docker version 2 manifest"},
		"LargeManifest": {on("manifests", reply(200, strings.Repeat(" ", 4<<20+1))), "the manifest is larger than the limit of 4 MiB"},
		"NullTags":      {on("tags", reply(200, `{"name":"p","tags":null}`)), "no tag is a version, so name one (such as: none)"},
		"EmptyTags":     {on("tags", reply(200, "")), "failed to decode response: EOF"},
		"OneLargePage":  {on("tags", reply(200, `{"tags":[`+strings.Repeat(`"sha256-`+strings.Repeat("a", 64)+`.sig",`, 60_000)+`"1.0.0"]}`)), "good"},
		"ChunkedManifest": {on("manifests", func(w http.ResponseWriter, req *http.Request, next http.Handler) {
			if req.Method == http.MethodGet {
				_ = http.NewResponseController(w).Flush()
			}
			next.ServeHTTP(w, req)
		}), "good"},
		"CutCleanlyOnce": {on("blobs/sha", func(w http.ResponseWriter, req *http.Request, next http.Handler) {
			if cuts.Add(1) == 1 {
				_ = http.NewResponseController(w).Flush()
			} else {
				next.ServeHTTP(w, req)
			}
		}), "good"},
	} {
		t.Run(name, func(t *testing.T) {
			fetchtest.Isolate(t)
			r := fetchtest.NewRegistry(t, tc.middleware)
			r.Push("p", "1.0.0", fetchtest.Layer{Data: []byte("good")})
			got := "good"
			a, err := oci.Pull(t.Context(), fetch.Client{Options: fetch.Options{Backoff: 1}}, oci.Reference{Host: r.Host, Repository: "p"}, "")
			if err == nil {
				_, err = a.Blob(t.Context(), a.Manifest.Layers[0])
			}
			if err != nil {
				got = err.Error()
			}
			if !strings.HasSuffix(got, tc.want) || strings.Contains(got, "secret") {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestBlobsFromStorage(t *testing.T) {
	fetchtest.Isolate(t)
	var r *fetchtest.Registry
	storage := fetchtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Authorization") != "" {
			t.Error("credentials followed the redirect")
		}
		r.Handler.ServeHTTP(w, req)
	}))
	r = fetchtest.NewRegistry(t, on("blobs/", func(w http.ResponseWriter, req *http.Request, _ http.Handler) {
		http.Redirect(w, req, storage.URL+req.URL.Path+"?signature=1", http.StatusTemporaryRedirect)
	}), fetchtest.Private)
	r.Push("p", "v", layer(t, "1"))
	expect(t, fetch.Client{Credentials: r.Credentials()}, r.Host+"/p:v", "", "1", nil)
}

// tokens demands a token from issue, which lasts for as long as valid says.
func tokens(issue func(scope string) string, valid func(token string) bool) func(http.Handler) http.Handler {
	return on("/", func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		token, _ := strings.CutPrefix(req.Header.Get("Authorization"), "Bearer ")
		switch {
		case req.URL.Path == "/token":
			fmt.Fprintf(w, `{"access_token":%q}`, issue(req.FormValue("scope")))
		case valid(token):
			next.ServeHTTP(w, req)
		default:
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+req.Host+`/token",service="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
}

func TestExpiredTokensAreReplaced(t *testing.T) {
	fetchtest.Isolate(t)
	var current atomic.Int32
	r := fetchtest.NewRegistry(t, tokens(
		func(string) string { return fmt.Sprint(current.Load()) },
		func(token string) bool { return token == fmt.Sprint(current.Load()) && current.Add(1) > 0 }))
	r.Push("p", "1.0.0", layer(t, "1"))
	expect(t, fetch.Client{}, r.Host+"/p", "", "1", nil)
}

func TestPush(t *testing.T) {
	blob := []byte("{}")
	manifest := ocispec.Manifest{MediaType: ocispec.MediaTypeImageManifest, Config: ocispec.Descriptor{Digest: digest.FromBytes(blob), Size: 2}}
	for name, tc := range map[string]struct {
		middleware func(http.Handler) http.Handler
		maxBytes   int64
		want       string
	}{
		"NewRepositoryNeedsThePushScope": {want: "<nil>", middleware: tokens(func(scope string) string { return scope }, func(token string) bool { return strings.HasSuffix(token, "push") })},
		"ReadOnlyAccount":                {want: "(DENIED); the account may lack the right", middleware: on("uploads", reply(403, `{"errors":[{"code":"DENIED"}]}`))},
		"TooLargeToPull":                 {want: "over the limit of 1 bytes", middleware: fetchtest.Private, maxBytes: 1},
	} {
		t.Run(name, func(t *testing.T) {
			fetchtest.Isolate(t)
			r := fetchtest.NewRegistry(t, tc.middleware)
			c := fetch.Client{Credentials: r.Credentials(), Options: fetch.Options{MaxBytes: tc.maxBytes}}
			_, err := oci.Push(t.Context(), c, oci.Reference{Host: r.Host, Repository: "p", Tag: "v"}, manifest, [][]byte{blob}, false)
			if !strings.Contains(fmt.Sprint(err), tc.want) {
				t.Errorf("got %v, want %q", err, tc.want)
			}
		})
	}
}
