package publish_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/internal/fetch/oci"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/tools/internal/publish"
)

type files = fetchtest.Files

const mod = "[package]\nname = \"p\"\nversion = \"0.1.0\"\n"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder writes files, of which "-> TARGET" is a link, and returns their folder.
func folder(t *testing.T, all files) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "p")
	for name, text := range all {
		name = filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			check(t, os.Symlink(target, name))
		} else {
			check(t, os.WriteFile(name, []byte(text), 0o600))
		}
	}
	return dir
}

func unpack(t *testing.T, archive string) files {
	t.Helper()
	data, err := os.ReadFile(archive)
	check(t, err)
	plain, err := gzip.NewReader(bytes.NewReader(data))
	check(t, err)
	all := files{}
	for r := tar.NewReader(plain); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return all
		}
		check(t, err)
		if header.Typeflag != tar.TypeDir {
			text, err := io.ReadAll(r)
			check(t, err)
			all[header.Name] = string(text)
		}
	}
}

func TestKCLFiles(t *testing.T) {
	testenv.Program(t, "git")
	const dependency = "[dependencies]\nd = { path = \"d\" }\n"
	for name, c := range map[string]struct {
		files   files
		want    []string
		wantErr string
	}{
		"Hidden":      {files: files{".env": "", ".git/config": "", "a/.x": "", "a/b.k": ""}, want: []string{"a/b.k"}},
		"Credentials": {files: files{"id_rsa": "", "a/tls.key": "", "x.pem": "-----BEGIN EC PRIVATE KEY-----\n", "ca.pem": "c"}, want: []string{"ca.pem"}},
		"Named":       {files: files{"kcl.mod": mod + `include = [".keep/x", "*.k"]`, ".keep/x": "", ".h.k": "", "a.k": "", "b.md": ""}, want: []string{".keep/x", "a.k"}},
		"Exclude":     {files: files{"kcl.mod": mod + `exclude = ["*.md", "docs/"]`, "a.md": "", "docs/a.k": "", "b/c.md": ""}, want: []string{"b/c.md"}},
		"IncludeKeepsDependencies": {
			files: files{"kcl.mod": mod + "include = [\"a.k\"]\n" + dependency, "a.k": "", "b.k": "", "d/kcl.mod": "", "d/d.k": ""},
			want:  []string{"a.k", "d/d.k", "d/kcl.mod"},
		},
		"ExcludedDependency": {files: files{"kcl.mod": mod + "exclude = [\"d\"]\n" + dependency, "d/kcl.mod": ""}, wantErr: "hidden or excluded"},
		"MissingDependency":  {files: files{"kcl.mod": mod + dependency}, wantErr: `dependencies.d: the path "d" does not exist`},
		"OutsideDependency": {
			files:   files{"kcl.mod": mod + dependency, "d/kcl.mod": "[dependencies]\ne = { path = \"../../e\" }", "../e/kcl.mod": ""},
			wantErr: `dependencies.e: the path "../../e" is absolute or outside`,
		},
		"LinkInside":   {files: files{"a/b.k": "", "c": "-> a"}, want: []string{"a/b.k", "c/b.k"}},
		"LinkToHidden": {files: files{".env": "", "a.k": "-> .env"}},
		"LinkOut":      {files: files{"../x": "", "a.k": "-> ../x"}, wantErr: "leads out of"},
		"LinkLoop":     {files: files{"a/up": "-> .."}, wantErr: "a folder that holds it"},
		"NoVersion":    {files: files{"kcl.mod": "[package]\nname = \"p\""}, wantErr: "package.version: is missing"},
		"BadName":      {files: files{"kcl.mod": strings.Replace(mod, `"p"`, `"../p"`, 1)}, wantErr: "package.name"},
		"BadTOML":      {files: files{"kcl.mod": mod + "a = = 1"}, wantErr: "kcl.mod:4"},
	} {
		t.Run(name, func(t *testing.T) {
			all := files{"kcl.mod": mod}
			maps.Copy(all, c.files)
			dir := folder(t, all)
			out := filepath.Join(dir, "out")
			result, err := publish.Publish(t.Context(), dir, out, publish.Options{})
			if c.wantErr != "" {
				if err == nil || !strings.Contains(err.Error(), c.wantErr) {
					t.Fatalf("got the error %v, want %q", err, c.wantErr)
				}
				if _, err := os.Stat(out); err == nil {
					t.Error("the destination was made")
				}
				return
			}
			check(t, err)
			if diff := cmp.Diff(append(c.want, "kcl.mod"), slices.Sorted(maps.Keys(unpack(t, result.Packages[0].Address)))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			// Neither a file's time nor the first archive, now in the folder, changes the second.
			check(t, os.Chtimes(filepath.Join(dir, "kcl.mod"), time.Unix(1, 0), time.Unix(1, 0)))
			if result, err = publish.Publish(t.Context(), dir, out, publish.Options{}); err != nil || !result.Packages[0].Unchanged {
				t.Errorf("again: got %v and the error %v, want no change", result, err)
			}
		})
	}
}

func TestRegistry(t *testing.T) {
	fetchtest.Isolate(t)
	var broken atomic.Bool
	registry := fetchtest.NewRegistry(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if broken.Load() && r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/manifests/") {
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			next.ServeHTTP(w, r)
		})
	})
	client := fetch.Client{Policy: fetch.Refresh, Options: fetch.Options{Backoff: time.Millisecond}}
	dest := "oci://" + registry.Host + "/team/p"
	first, second := folder(t, files{"kcl.mod": mod, "a.k": "a = 1\n"}), folder(t, files{"kcl.mod": mod, "a.k": "a = 2\n"})
	push := func(dir string, opts publish.Options) error {
		opts.Fetch = client
		_, err := publish.Publish(t.Context(), dir, dest, opts)
		return err
	}
	pull := func(tag string) (*oci.Artifact, files) {
		artifact, err := oci.Pull(t.Context(), client, oci.Reference{Host: registry.Host, Repository: "team/p", Tag: tag}, "")
		check(t, err)
		archive, err := artifact.Blob(t.Context(), artifact.Manifest.Layers[0])
		check(t, err)
		return artifact, unpack(t, archive)
	}

	broken.Store(true)
	if err := push(first, publish.Options{}); !errors.Is(err, fetch.ErrUnreachable) {
		t.Fatalf("a broken registry gave the error %v", err)
	}
	broken.Store(false)
	check(t, push(first, publish.Options{}))
	if err := push(second, publish.Options{}); !errors.Is(err, publish.ErrExists) {
		t.Fatalf("other content gave the error %v", err)
	}
	artifact, _ := pull("0.1.0")
	got := maps.Clone(artifact.Manifest.Annotations)
	maps.Copy(got, artifact.Manifest.Layers[0].Annotations)
	if diff := cmp.Diff(map[string]string{
		"org.opencontainers.image.title": "p_0.1.0.tgz", "org.kcllang.package.name": "p", "org.kcllang.package.version": "0.1.0",
		"org.kcllang.package.description": "", "org.kcllang.package.sum": "VEJhDpKOFp2bxxaTpIAZMP/vyyWZOk9K21oUmy3n+TE=",
	}, got); diff != "" {
		t.Errorf("annotations (-want +got):\n%s", diff)
	}

	check(t, push(second, publish.Options{Force: true}))
	if _, got := pull("0.1.0"); got["a.k"] != "a = 2\n" {
		t.Errorf("after --force, the package holds %v", got)
	}
	check(t, push(first, publish.Options{Version: "v2.0.0+b1"}))
	if _, got := pull("2.0.0+b1"); !strings.Contains(got["kcl.mod"], `version = "2.0.0+b1"`) {
		t.Errorf("with --version, the package holds %v", got)
	}
}
